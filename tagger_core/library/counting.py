"""Numbers about many tracks."""

import numpy as np
from sqlalchemy import func, select

from tagger_core.library import models, schema, suggestions, vocabulary
from tagger_core.library.arrays import among, columns
from tagger_core.library.database import Database
from tagger_core.library.query import flags, selecting
from tagger_core.library.records import (
    CARRIED,
    Agreement,
    Counts,
    Queue,
    Selection,
    SharedTag,
    TagInfo,
    TagState,
)
from tagger_core.library.schema import track_tags, tracks
from tagger_core.query_tree import Flag
from tagger_core.tag import Category, Tag, fold

_STATES = max(TagState) + 1


def counts(database: Database) -> Counts:
    with database.read() as db:
        sizes = [func.count().filter(flags.condition(db, Flag(queue))) for queue in Queue]
        all_of_them = select(func.count(tracks.c.id), func.count().filter(flags.PENDING), *sizes)
        total, pending, *queues = db.execute(all_of_them).one()
    return Counts(total, pending, dict(zip(Queue, queues, strict=True)))


def pending(database: Database) -> int:
    with database.read() as db:
        return db.execute(select(func.count(tracks.c.id)).where(flags.PENDING)).scalar_one()


def tags(database: Database) -> list[TagInfo]:
    tag, row = schema.tags.c, track_tags.c
    # All rows less the few that don't count: naming a generated column makes SQLite visit the table.
    every = select(func.count()).where(row.tag_id == tag.id)
    carriers = every.scalar_subquery() - every.where(row.state > max(CARRIED)).scalar_subquery()
    rows = select(tag.category, vocabulary.shown_name, carriers, tag.hidden, tag.own_name.is_not(None))
    with database.read() as db:
        found = [
            TagInfo(Tag(Category(category), name), *rest)
            for category, name, *rest in db.execute(rows.where(tag.renamed_to.is_(None)))
        ]
    return sorted(found, key=lambda each: (each.tag.category, fold(each.tag.name)))


def agreement(database: Database, selection: Selection) -> Agreement:
    row = track_tags.c
    kind = row.tag_id * _STATES + row.state
    with database.read() as db:
        ids = selecting.ids(db, selection)
        # SQLite would sort a million rows to group them.
        kinds, steps = columns(db, select(kind, suggestions.STEPS).where(among(row.track_id, ids)))
        tag_ids = kinds // _STATES
        names = vocabulary.shown(db, np.flatnonzero(np.bincount(tag_ids)).tolist())
    sizes = np.bincount(kinds, minlength=(max(names, default=0) + 1) * _STATES).reshape(-1, _STATES).tolist()
    totals, suggested = (
        np.bincount(tag_ids, weights).tolist() for weights in (steps / models.SCORE_STEPS, steps > 0)
    )
    shared = [
        SharedTag(
            tag,
            {state: sizes[i][state] for state in TagState if sizes[i][state]},
            sum(sizes[i][state] for state in CARRIED),
            totals[i] / suggested[i] if suggested[i] else None,
        )
        for i, tag in names.items()
    ]
    shared.sort(key=lambda each: (each.tag.category, -each.tracks, -(each.confidence or 0), each.tag))
    return Agreement(len(ids), tuple(shared))
