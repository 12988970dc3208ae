"""Put tracks in order, and pick a playlist's."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, select

from tagger_core.library import models, orders, similarity
from tagger_core.library.arrays import Numbers, among, columns, unpack
from tagger_core.library.query import flags
from tagger_core.library.query.parser import parse
from tagger_core.library.query.selecting import bulk_ids, songs_or_asked_for
from tagger_core.library.query.sql import WITH_SCORES, Evidence, Query
from tagger_core.library.recipe import Picked, Recipe
from tagger_core.library.records import CARRIED, IN_FILE, Sort, TagState
from tagger_core.library.schema import tracks
from tagger_core.query_tree import And, Like, Node, Text, TextField, terms, wanted_terms


def natural_order(query: str) -> Sort:
    return (
        Sort.CONFIDENCE if any(isinstance(term, Like) for term in wanted_terms(parse(query))) else Sort.PATH
    )


def sorted_ids(db: Connection, recipe: Recipe, *conditions: ColumnElement[bool]) -> list[int]:
    if recipe.order is Sort.FLOW:
        return _flowing(db, recipe, sorted_ids(db, _likeliest_first(recipe), *conditions))
    query = Query(db, recipe.query)
    score = query.likelihood(query.tree) if recipe.order is Sort.CONFIDENCE else None
    matches = select(tracks.c.id).select_from(query.source if score is None else WITH_SCORES)
    matches = matches.where(query.condition(Evidence(CARRIED, recipe.min_confidence)), *conditions)
    if recipe.order is Sort.SHUFFLE:
        ids = np.random.default_rng(abs(recipe.seed)).permutation(np.sort(columns(db, matches)[0]))
    elif recipe.order is Sort.CONFIDENCE and (given := query.nearest_first() or recipe.tracks):
        [found] = columns(db, matches)
        first = np.array(list(dict.fromkeys(given)))
        ids = np.append(first[np.isin(first, found)], np.sort(found[~np.isin(found, first)]))
        ids = ids[:: -1 if recipe.descending else 1]
    elif score is not None:
        ids = _by_score(db, matches, score, recipe.descending)
    elif not conditions and query.tree == And(()):
        ids = orders.of_all(db, recipe.order, recipe.descending)
    elif not conditions and recipe.order is Sort.PATH and _is_only_words(query.tree):
        [ids] = columns(db, orders.ordered(matches, recipe.order, recipe.descending))
    else:
        ids = orders.of_some(db, columns(db, matches)[0], recipe.order, recipe.descending)
    in_order: list[int] = ids.tolist()
    return in_order


def pick(db: Connection, recipe: Recipe) -> Picked:
    query = Query(db, recipe.query)
    allowed = (
        songs_or_asked_for(query.tree)
        if recipe.tracks is None
        else among(tracks.c.id, bulk_ids(db, recipe.tracks))
    )
    flows = recipe.order is Sort.FLOW
    ids = sorted_ids(db, _likeliest_first(recipe) if flows else recipe, flags.SOUND, allowed)
    ids = ids[: recipe.max_tracks]
    if recipe.max_minutes is not None:
        ids = _fitting(db, ids, recipe.max_minutes * 60)
    if flows:
        ids = _flowing(db, recipe, ids)
    accepted, written = (
        query.condition(Evidence(states)) for states in ((*IN_FILE, TagState.ACCEPTED), IN_FILE)
    )
    sums = select(func.total(tracks.c.duration), func.count().filter(accepted), func.count().filter(written))
    seconds, reviewed, in_files = db.execute(
        sums.select_from(query.source).where(among(tracks.c.id, sorted(ids)))
    ).one()
    return Picked(tuple(ids), seconds, unreviewed=len(ids) - reviewed, unwritten=reviewed - in_files)


def _likeliest_first(recipe: Recipe) -> Recipe:
    return replace(recipe, order=Sort.CONFIDENCE, descending=False)


def _flowing(db: Connection, recipe: Recipe, ids: list[int]) -> list[int]:
    return similarity.in_flow(db, ids)[:: -1 if recipe.descending else 1]


def _fitting(db: Connection, ids: list[int], seconds: float) -> list[int]:
    rows = db.execute(select(tracks.c.id, tracks.c.duration).where(among(tracks.c.id, ids)))
    durations = {track_id: duration or 0 for track_id, duration in rows}
    for count, track_id in enumerate(ids):
        if (seconds := seconds - durations[track_id]) < 0:
            return ids[:count]
    return ids


def _is_only_words(tree: Node) -> bool:
    """Then the index of the paths has all that the query reads."""
    return all(isinstance(term, Text) and term.field in (None, TextField.PATH) for term, _ in terms(tree))


def _by_score(db: Connection, matches: Select[Any], score: ColumnElement[Any], lowest_first: bool) -> Numbers:
    packed = func.hex(func.coalesce(score, np.array(np.nan, models.SCORE).tobytes()))
    row = matches.add_columns(packed.label("score")).subquery().c
    joined, digits = db.execute(select(func.group_concat(row.id), func.group_concat(row.score, ""))).one()
    ids, values = unpack(joined), np.frombuffer(bytes.fromhex(digits or ""), models.SCORE).astype(np.float32)
    return ids[np.lexsort((ids, values if lowest_first else -values))]
