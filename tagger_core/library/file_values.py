"""Keep the file's part of track_tags in step with what was last read from it."""

import json
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, case, exists, null, select, update
from sqlalchemy.dialects.sqlite import insert

from tagger_core.library import queues, vocabulary
from tagger_core.library.arrays import among
from tagger_core.library.paths import storable
from tagger_core.library.records import Decision, Origin, TagState
from tagger_core.library.schema import tags, track_tags, tracks
from tagger_core.tag import Category, Tag


def pack(values: Mapping[Category, Sequence[str]]) -> str:
    return json.dumps({category: names for category, names in values.items() if names}, separators=(",", ":"))


def unpack(packed: str) -> tuple[Tag, ...]:
    return tuple(
        Tag(Category(category), name) for category, names in json.loads(packed).items() for name in names
    )


def refresh(db: Connection, ids: Sequence[int]) -> None:
    """Follow `tracks.file_values`. This is where a decision comes to be written only once."""
    stored = select(tracks.c.id, tracks.c.file_values).where(among(tracks.c.id, ids))
    values = {track_id: unpack(packed) for track_id, packed in db.execute(stored)}
    tag_ids = vocabulary.ensure(
        db, (tag for each in values.values() for tag in each), vocabulary.NamedBy.FILE
    )
    new: dict[tuple[int, int], str | None] = {
        (track_id, tag_ids[tag]): storable(tag.name)
        for track_id, each in values.items()
        for tag in reversed(each)
    }
    row = track_tags.c
    current = select(row.track_id, row.tag_id, row.in_file).where(
        among(row.track_id, ids), row.in_file.is_not(None)
    )
    for track_id, tag_id, spelling in db.execute(current).all():
        if new.setdefault((track_id, tag_id), None) == spelling:
            del new[track_id, tag_id]
    if new:
        put = insert(track_tags)
        gone = {Decision.ACCEPTED: Decision.RETURNED, Decision.REMOVE: Decision.REMOVED}
        back = {Decision.REMOVED: null(), Decision.RETURNED: null()}
        decision = case(
            (put.excluded.in_file.is_(None), case(gone, value=row.decision, else_=row.decision)),
            else_=case(back, value=row.decision, else_=row.decision),
        )
        changes = {"in_file": put.excluded.in_file, "decision": decision}
        changes["origin"] = case((decision.is_not(None), row.origin))
        is_bulk = row.origin.is_(Origin.BULK) | row.origin.is_(Origin.BULK_ADD)
        changes["from_bulk"] = put.excluded.in_file.is_not(None) & (
            row.from_bulk | (row.in_file.is_(None) & is_bulk)
        )
        rows = [
            {"track_id": track_id, "tag_id": tag_id, "in_file": name}
            for (track_id, tag_id), name in new.items()
        ]
        db.execute(put.on_conflict_do_update(["track_id", "tag_id"], set_=changes), rows)

    # A bulk accept was to fill an empty category. If another program has filled it since, that stands.
    filled = exists().where(
        tracks.c.id == row.track_id, tags.c.id == row.tag_id, queues.is_curated(tracks.c.curated)
    )
    waiting = (among(row.track_id, ids), row.state == TagState.ACCEPTED, row.origin == Origin.BULK)
    db.execute(update(track_tags).where(*waiting, filled).values(decision=None, origin=None))
    queues.settle(db, ids)
