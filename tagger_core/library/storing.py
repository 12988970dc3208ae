"""Put what was read from files into the library."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    LargeBinary,
    bindparam,
    case,
    cast,
    delete,
    func,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from tagger_core.library import file_values, paths, queues, suggestions, words
from tagger_core.library.arrays import among
from tagger_core.library.reading import Reading, has_other_length
from tagger_core.library.records import Decision
from tagger_core.library.schema import embeddings, journal, scores, track_tags, tracks
from tagger_core.tag import Category, spelling_key

_SPOKEN_GENRES = frozenset({"podcast", "podcasts", "audiobook", "audiobooks", "horbuch", "booksandspoken"})


class Known(NamedTuple):
    """A track as the library last saw it."""

    id: int
    path: bytes
    stamp: str
    missing: bool
    fingerprint: bytes | None
    measured: float | None
    """Its duration, if it was analysed."""


@dataclass(frozen=True, slots=True)
class Arrival:
    """A file that is new, changed or moved."""

    reading: Reading
    track: Known | None = None
    fingerprint: bytes | None = None
    other_length: bool = False

    @classmethod
    def of(cls, read: Reading, track: Known | None, fingerprint: bytes | None) -> "Arrival":
        measured = track.measured if track and fingerprint == track.fingerprint else None
        return cls(read, track, fingerprint, measured is not None and has_other_length(read, measured))

    @property
    def path(self) -> bytes:
        return os.fsencode(self.reading.path)

    @property
    def other_audio(self) -> bool:
        old = self.track and self.track.fingerprint
        return bool(old and self.fingerprint and old != self.fingerprint)


def known(db: Connection, *conditions: ColumnElement[bool]) -> list[Known]:
    column = tracks.c
    measured = case((column.model_id.is_not(None), column.duration))
    rows = select(column.id, column.path, column.stamp, column.missing, column.fingerprint, measured)
    return [Known(*row) for row in db.execute(rows.where(*conditions))]


def is_spoken_genre(name: str) -> bool:
    return spelling_key(name) in _SPOKEN_GENRES


def store(db: Connection, arrivals: Sequence[Arrival]) -> None:
    # A write or another scan may have stored a later reading since ours was made.
    old = {each.track.id: each for each in arrivals if each.track}
    now = {track.id: (track.path, track.stamp) for track in known(db, among(tracks.c.id, old))}
    old = {
        i: each for i, each in old.items() if each.track and now.get(i) == (each.track.path, each.track.stamp)
    }

    if moved := {i: each.path for i, each in old.items() if now[i][0] != each.path}:
        # Out of the way first, since files may have swapped names. What is still in the way was overwritten.
        db.execute(
            update(tracks).where(among(tracks.c.id, moved)).values(path=cast(tracks.c.id, LargeBinary))
        )
        db.execute(
            delete(tracks).where(tracks.c.path == bindparam("to")), [{"to": to} for to in moved.values()]
        )
    drop_audio(db, [i for i, each in old.items() if each.other_audio])
    for track_id, each in old.items():
        values = _place(each)
        if each.reading.error:  # a file that can't be read just now hasn't lost its tags
            names = db.execute(select(*words.NAMES).where(tracks.c.id == track_id)).first()
            values["words"] = words.join(each.reading.path, names or ())
        else:
            values |= _tag_columns(each.reading)
        if each.other_length:
            values["pending"] = True
        elif each.track and each.track.measured is not None and not each.other_audio:
            values.pop("duration", None)
        if each.fingerprint is None:
            del values["fingerprint"]
        db.execute(update(tracks).where(tracks.c.id == bindparam("track")), {"track": track_id, **values})

    last = db.scalar(select(func.max(tracks.c.id))) or 0
    if new := [_tag_columns(each.reading) | _place(each) for each in arrivals if not each.track]:
        db.execute(insert(tracks).on_conflict_do_nothing(["path"]), new)
    file_values.refresh(db, [*old, *db.scalars(select(tracks.c.id).where(tracks.c.id > last))])


def mark_missing(db: Connection, gone: Sequence[Known], missing: bool = True) -> None:
    """By id and path, because a track may have been found elsewhere meanwhile."""
    if gone:
        same = (tracks.c.id == bindparam("track"), tracks.c.path == bindparam("at"))
        rows = [{"track": track.id, "at": track.path} for track in gone]
        db.execute(update(tracks).where(*same).values(missing=missing), rows)


def drop_audio(db: Connection, ids: Sequence[int]) -> None:
    """These files hold other audio now. What was meant for the old audio must not be written to them."""
    if not ids:
        return
    for table in (scores, embeddings, journal):
        db.execute(delete(table).where(among(table.c.track_id, ids)))
    db.execute(update(tracks).where(among(tracks.c.id, ids)).values(model_id=None, pending=True))
    row = track_tags.c
    theirs = update(track_tags).where(among(row.track_id, ids))
    db.execute(
        theirs.where(row.decision == Decision.ACCEPTED, row.in_file.is_(None)).values(
            decision=Decision.RETURNED
        )
    )
    db.execute(theirs.where(row.decision == Decision.REMOVE).values(decision=None, origin=None))
    suggestions.refresh(db, ids)


def _place(arrival: Arrival) -> dict[str, Any]:
    read = arrival.reading
    return {
        "path": arrival.path,
        "stamp": read.stamp,
        "fingerprint": arrival.fingerprint,
        "missing": False,
        "error": read.error and paths.storable(read.error),
        "write_error": None,
    }


def _tag_columns(read: Reading) -> dict[str, Any]:
    from tagger_core.tags import FileTags

    found = read.tags or FileTags(
        "", 0, None, None, None, None, None, None, {}, has_dj_data=False, is_spoken=False
    )
    packed = file_values.pack(found.values)
    columns: dict[str, Any] = {
        "duration": read.duration,
        "stated": read.duration or 0,
        "container": found.container or None,
        "year": found.year,
        "track_number": found.track_number,
        "album_artist": found.album_artist and paths.storable(found.album_artist),
        "has_dj_data": found.has_dj_data,
        "is_spoken": found.is_spoken or any(map(is_spoken_genre, found.values.get(Category.GENRE, ()))),
        "file_values": packed,
        "curated": queues.curated_bits(file_values.unpack(packed)),
    }
    for name, text in (("title", found.title), ("artist", found.artist), ("album", found.album)):
        columns[name] = text and paths.storable(text)
        columns[f"{name}_key"] = text and paths.text_key(text)
    return columns | {"words": words.join(read.path, (columns[name.key] for name in words.NAMES))}
