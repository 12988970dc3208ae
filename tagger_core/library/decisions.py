"""The person's part of track_tags. Every change is a list of assignments, so that each can be taken back."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from sqlalchemy import Connection, Select, bindparam, distinct, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from tagger_core.errors import UnreachableError
from tagger_core.job import Job
from tagger_core.library import paths, queues, reading, rereading, storing, vocabulary
from tagger_core.library.arrays import among
from tagger_core.library.database import Database
from tagger_core.library.query import flags, selecting
from tagger_core.library.records import Decision, Origin, Selection, TagState
from tagger_core.library.reports import Acceptable, Assignment, Decided
from tagger_core.library.schema import tags, track_tags, tracks
from tagger_core.tag import Tag

_Rows: TypeAlias = "Select[Any, Any, Any, Any]"  # quoted, since SQLAlchemy 2.0 takes one parameter
_row = track_tags.c
_ROWS = select(_row.track_id, _row.tag_id, _row.decision, _row.origin)
_FINGERPRINT_BATCH = 100

# For some tracks: the rows to change, shaped as _ROWS, each with the decision that they get.
_Plan = Callable[[Sequence[int]], Iterable[tuple[_Rows, Decision | None]]]


def acceptable(database: Database, selection: Selection, add: bool, above: float) -> Acceptable:
    with database.read() as db:
        rows = _open_suggestions(selecting.bulk_ids(db, selection), add, above).subquery()
        return Acceptable(*db.execute(select(func.count(distinct(rows.c.track_id)), func.count())).one())


def accept_suggestions(
    database: Database, selection: Selection, add: bool, above: float, job: Job
) -> Decided:
    with database.write() as db:
        return _carry_out(
            db,
            selecting.bulk_ids(db, selection),
            lambda ids: [(_open_suggestions(ids, add, above), Decision.ACCEPTED)],
            Origin.BULK_ADD if add else Origin.BULK,
            job,
        )


def decide(
    database: Database, selection: Selection, named: Iterable[Tag], decision: Decision, job: Job
) -> Decided:
    named = list(named)
    with database.read() as db:
        ids = selecting.ids(db, selection)
        moot = _moot(db, ids, named, decision)
    rereading.refresh_all(database, moot, job)
    with database.write() as db:
        # Files hold values that couldn't be written, and those can be rejected and removed.
        known = {} if decision is Decision.ACCEPTED else vocabulary.find(db, named)
        if decision is not Decision.REMOVE and ids:
            typed = [vocabulary.checked(tag) for tag in named if tag not in known]
            known |= vocabulary.ensure(db, typed, vocabulary.NamedBy.PERSON)
        tag_ids = sorted(set(known.values()))
        decided = _carry_out(db, ids, lambda some: _by_name(some, tag_ids, decision), Origin.NAMED, job)
    _take_fingerprints(database, decided, job)
    return decided


def clear(database: Database, selection: Selection, named: Iterable[Tag] | None, job: Job) -> Decided:
    with database.write() as db:
        rows = _ROWS.where(_row.decision.is_not(None))
        if named is not None:
            rows = rows.where(among(_row.tag_id + 0, vocabulary.find(db, named).values()))
        ids = selecting.ids(db, selection)
        return _carry_out(db, ids, lambda some: [(rows.where(among(_row.track_id, some)), None)], None, job)


def restore(database: Database, assignments: Sequence[Assignment], job: Job) -> None:
    with database.write() as db:
        renamed = {old: new for old, new in db.execute(select(tags.c.id, tags.c.renamed_to)) if new}
        for done, each in enumerate(assignments):
            job.check()
            _assign(db, [replace(each, tag_id=renamed.get(each.tag_id, each.tag_id))])
            job.report("Deciding", done + 1, len(assignments))
        for some in job.chunks("Updating", sorted(_track_ids(assignments))):
            _settle(db, some)


def _moot(db: Connection, ids: list[int], named: list[Tag], decision: Decision) -> list[storing.Known]:
    """The tracks where the decision seems to ask for nothing. No write would read those files again."""
    if decision is Decision.REJECTED:
        return []
    tag_ids = vocabulary.find(db, named).values()
    present = (_row.track_id == tracks.c.id, among(_row.tag_id + 0, tag_ids), _row.in_file.is_not(None))
    count = select(func.count()).where(*present).scalar_subquery()
    is_moot = count > 0 if decision is Decision.ACCEPTED else count < len(named)
    return storing.known(db, among(tracks.c.id, ids), flags.SOUND, is_moot)


def _open_suggestions(ids: Sequence[int], add: bool, above: float) -> _Rows:
    rows = _ROWS.where(among(_row.track_id, ids), _row.state == TagState.SUGGESTED, _row.confidence >= above)
    return rows if add else rows.join(tracks).join(tags).where(~queues.is_curated(tracks.c.curated))


def _by_name(ids: Sequence[int], tag_ids: list[int], decision: Decision) -> list[tuple[_Rows, Decision]]:
    if decision is Decision.REMOVE:
        rows = _ROWS.where(among(_row.track_id, ids), among(_row.tag_id + 0, tag_ids))
        outside = (TagState.ACCEPTED, TagState.SUGGESTED, TagState.RETURNED)
        return [
            (rows.where(_row.state == TagState.IN_FILE), Decision.REMOVE),
            (rows.where(_row.state.in_(outside)), Decision.REJECTED),
        ]
    # A removal is a rejection too, and rejecting again mustn't call it off.
    same = (decision,) if decision is Decision.ACCEPTED else (decision, Decision.REMOVE, Decision.REMOVED)
    differs = func.coalesce(_row.decision.not_in(same) | (_row.origin != Origin.NAMED), True)
    plans: list[tuple[_Rows, Decision]] = []
    for tag_id in tag_ids:
        pairs = tracks.outerjoin(track_tags, (_row.track_id == tracks.c.id) & (_row.tag_id == tag_id))
        columns = (tracks.c.id.label("track_id"), literal(tag_id).label("tag_id"), _row.decision, _row.origin)
        plans.append((select(*columns).select_from(pairs).where(among(tracks.c.id, ids), differs), decision))
    return plans


def _carry_out(db: Connection, ids: Sequence[int], plan: _Plan, origin: Origin | None, job: Job) -> Decided:
    before: list[Assignment] = []
    after: list[Assignment] = []
    touched = decisions = 0
    for some in job.chunks("Deciding", ids):
        new = []
        for rows, decision in plan(some):
            row = rows.subquery().c
            kind = (row.tag_id, row.decision, row.origin)
            groups = select(*kind, func.json_group_array(row.track_id), func.count()).group_by(*kind)
            for tag_id, was, was_from, track_ids, count in db.execute(groups):
                before.append(
                    Assignment(tag_id, was and Decision(was), was_from and Origin(was_from), track_ids)
                )
                new.append(Assignment(tag_id, decision, origin, track_ids))
                decisions += count
        if changed := sorted(_track_ids(new)):
            _assign(db, new)
            _settle(db, changed)
        touched += len(changed)
        after += new
    return Decided(touched, decisions, tuple(before), tuple(after))


def _assign(db: Connection, assignments: Sequence[Assignment]) -> None:
    names = ["track_id", "tag_id", "decision", "origin"]
    # Through `tracks`, since some may have been forgotten by the time a decision is undone.
    rows = select(tracks.c.id, *map(bindparam, names[1:])).where(among(tracks.c.id, bindparam("ids")))
    put = insert(track_tags).from_select(names, rows)
    values = {"decision": put.excluded.decision, "origin": put.excluded.origin}
    db.execute(
        put.on_conflict_do_update(names[:2], set_=values),
        [
            {"ids": a.track_ids, "tag_id": a.tag_id, "decision": a.decision, "origin": a.origin}
            for a in assignments
        ],
    )


def _settle(db: Connection, ids: Sequence[int]) -> None:
    queues.settle(db, ids)
    moot = (among(tracks.c.id, ids), tracks.c.write_error.is_not(None), ~tracks.c.ready)
    db.execute(update(tracks).where(*moot).values(write_error=None))


def _track_ids(assignments: Iterable[Assignment]) -> set[int]:
    return {track_id for each in assignments for track_id in json.loads(each.track_ids)}


def _take_fingerprints(database: Database, decided: Decided, job: Job) -> None:
    """So that the decisions follow a file that moves before it is analysed. Cancelling skips only this."""
    lacking = tracks.c.fingerprint.is_(None)
    with database.read() as db:
        todo = storing.known(db, among(tracks.c.id, _track_ids(decided.after)), lacking, flags.SOUND)
    taken = []
    for done, track in enumerate(job.each("Fingerprinting", todo), 1):
        with suppress(UnreachableError):
            taken.append({"track": track.id, "fingerprint": reading.fingerprint(paths.decode(track.path))})
        if taken and (len(taken) == _FINGERPRINT_BATCH or done == len(todo)):
            with database.write() as db:
                db.execute(update(tracks).where(tracks.c.id == bindparam("track"), lacking), taken)
            taken = []
