"""Put tracks in order, and pick a playlist's."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, select

from tagger_core.library import models, similarity
from tagger_core.library.arrays import Numbers, among, columns, unpack
from tagger_core.library.query import flags
from tagger_core.library.query.parser import parse
from tagger_core.library.query.selecting import bulk_ids, songs_or_asked_for
from tagger_core.library.query.sql import WITH_SCORES, Evidence, Query
from tagger_core.library.recipe import Picked, Recipe
from tagger_core.library.records import CARRIED, IN_FILE, Sort, TagState
from tagger_core.library.schema import tracks
from tagger_core.query_tree import Like, Node, Text, TextField, terms, wanted_terms

_FEW = 5000
# Each is an index, but for the status, which has few values.
_KEYS: dict[Sort, tuple[ColumnElement[Any], ...]] = {
    Sort.PATH: (tracks.c.words,),
    Sort.TITLE: (tracks.c.title_key,),
    Sort.ARTIST: (tracks.c.artist_key, tracks.c.album_key, tracks.c.track_number),
    Sort.ALBUM: (tracks.c.album_key, tracks.c.track_number),
    Sort.YEAR: (tracks.c.year,),
    Sort.DURATION: (tracks.c.duration,),
    Sort.ADDED: (),
    Sort.STATUS: (flags.STATUS,),
    Sort.GENRE: (tracks.c.genre_key,),
    Sort.INSTRUMENT: (tracks.c.instrument_key,),
    Sort.MOOD: (tracks.c.mood_key,),
    Sort.CONFIDENCE: (tracks.c.best_score,),
}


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
    elif not conditions and _one_index_serves(query.tree, recipe.order):
        [ids] = columns(db, _ordered(matches, recipe.order, recipe.descending))
    else:
        ids = _in_order(db, columns(db, matches)[0], recipe.order, recipe.descending)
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


def _one_index_serves(tree: Node, order: Sort) -> bool:
    """Whether the order's index has all that the query reads. That of the paths has the words too."""
    return all(
        order is Sort.PATH and isinstance(term, Text) and term.field in (None, TextField.PATH)
        for term, _ in terms(tree)
    )


def _ordered(rows: Select[Any], order: Sort, descending: bool) -> Select[Any]:
    falling = descending != (order is Sort.CONFIDENCE)
    first, *rest = (key.desc() if falling else key.asc() for key in (*_KEYS[order], tracks.c.id))
    return rows.order_by(first.nulls_last(), *rest)


def _in_order(db: Connection, found: Numbers, order: Sort, descending: bool) -> Numbers:
    ordered = _ordered(select(tracks.c.id), order, descending)
    if len(found) < _FEW:
        return columns(db, ordered.where(among(tracks.c.id, found.tolist())))[0]
    # Reading a whole index beats sorting, and beats hopping between it and the table as SQLite would.
    [ids] = columns(db, ordered)
    return ids[np.isin(ids, found)]


def _by_score(db: Connection, matches: Select[Any], score: ColumnElement[Any], lowest_first: bool) -> Numbers:
    packed = func.hex(func.coalesce(score, np.array(np.nan, models.SCORE).tobytes()))
    row = matches.add_columns(packed.label("score")).subquery().c
    joined, digits = db.execute(select(func.group_concat(row.id), func.group_concat(row.score, ""))).one()
    ids, values = unpack(joined), np.frombuffer(bytes.fromhex(digits or ""), models.SCORE).astype(np.float32)
    return ids[np.lexsort((ids, values if lowest_first else -values))]
