"""Tracks that sound alike.

Reading 200,000 embeddings takes a second, so a search goes through their sketches first, and compares in
full only the nearest by those and the latest few, which have no sketch yet. A sketch is never changed: that
of a replaced or forgotten embedding has a serial that finds nothing.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, insert, select

from tagger_core.analysis.result import Analysis
from tagger_core.errors import EarmarkError, FileError
from tagger_core.learning import likeness
from tagger_core.learning.space import Floats, unit
from tagger_core.library import browsing, models, paths
from tagger_core.library.arrays import among
from tagger_core.library.records import Neighbour
from tagger_core.library.schema import embeddings, sketches, tracks
from tagger_core.models.spec import ModelSpec

MOST_IN_FLOW = 2000
_PAGE = 1000
_SHORTLIST = 900
_SAMPLE = 1000
_FEW = 10  # the mean of a few tracks is mostly those tracks, so it is drawn towards zero
_SERIAL = np.dtype("<i8")
_STORED = select(embeddings.c.track_id, embeddings.c.embedding, embeddings.c.serial, tracks.c.model_id).join(
    tracks
)


def keep_up(db: Connection) -> None:
    """Sketch the latest embeddings, once they fill a page."""
    last = _last_sketched(db)
    if (db.scalar(select(func.max(embeddings.c.serial))) or 0) - last < _PAGE:
        return
    rows = db.execute(_STORED.where(embeddings.c.serial > last)).all()
    for model_id in {row.model_id for row in rows}:
        _, packed, serials, _ = zip(*(row for row in rows if row.model_id == model_id), strict=True)
        page = {
            "last": max(serials),
            "model_id": model_id,
            "serials": np.array(serials, _SERIAL).tobytes(),
            "bits": likeness.sketch(models.points(packed)).tobytes(),
        }
        db.execute(insert(sketches).values(page))


def to_track(db: Connection, track_id: int, count: int) -> list[Neighbour]:
    stored = select(tracks.c.path, tracks.c.model_id, embeddings.c.embedding).outerjoin(embeddings)
    if (row := db.execute(stored.where(tracks.c.id == track_id)).first()) is None:
        raise EarmarkError("That track is no longer in the library.")
    if row.embedding is None:
        raise FileError(paths.decode(row.path), "it hasn't been analysed")
    return _nearest(db, paths.decode(row.path), row.model_id, models.points([row.embedding]), count, track_id)


def to_analysis(db: Connection, analysis: Analysis, spec: ModelSpec, count: int) -> list[Neighbour]:
    model_id = models.find(db, spec)
    if not db.scalar(select(tracks.c.id).where(tracks.c.model_id == (model_id or 0)).limit(1)):
        raise EarmarkError(f"The model {spec.name} has analysed no track of this library to compare with.")
    point = unit(analysis.embedding[None])
    return _nearest(db, analysis.path, model_id or 0, point, count, browsing.track_at(db, analysis.path))


def in_flow(db: Connection, ids: Sequence[int]) -> list[int]:
    """From the first on, each track close to the last. Those that can't be compared come at the end."""
    if len(ids) > MOST_IN_FLOW:
        raise EarmarkError(f"At most {MOST_IN_FLOW:,} tracks can be ordered by sound. Limit the length.")
    if not (rows := db.execute(_STORED.where(among(embeddings.c.track_id, ids))).all()):
        return list(ids)
    [(commonest, _)] = Counter(row.model_id for row in rows).most_common(1)
    packed = {row.track_id: row.embedding for row in rows if row.model_id == commonest}
    known = [track_id for track_id in ids if track_id in packed]
    order = likeness.flow(models.points([packed[track_id] for track_id in known]))
    return [known[place] for place in order] + [track_id for track_id in ids if track_id not in packed]


def _nearest(
    db: Connection, path: Path, model_id: int, point: Floats, count: int, itself: int | None
) -> list[Neighbour]:
    if count < 1:
        raise EarmarkError("Ask for one track or more.")
    if not point.any():
        raise FileError(path, "it is silent or too short to compare")
    pages = db.execute(
        select(sketches.c.serials, sketches.c.bits).where(sketches.c.model_id == model_id)
    ).all()
    own = likeness.sketch(point)
    serials = np.frombuffer(b"".join(page.serials for page in pages), _SERIAL)
    apart = np.concatenate(
        [np.empty(0, np.uint16)]
        + [
            likeness.differences(np.frombuffer(bits, np.uint64).reshape(len(own), -1), own)
            for _, bits in pages
        ]
    )
    centre = _centre(db, model_id)
    aim = unit(point - centre)[0]
    ranked = serials[np.argsort(apart, kind="stable")]

    def compare(which: ColumnElement[bool]) -> list[tuple[float, int]]:
        if not (rows := db.execute(_STORED.where(which, tracks.c.model_id == model_id)).all()):
            return []
        ids, packed, _, _ = zip(*rows, strict=True)
        points = models.points(packed)
        found = zip(
            (-unit(points - centre) @ aim).tolist(),
            ids,
            np.count_nonzero(points, axis=1).tolist(),
            strict=True,
        )
        return [(away, track_id) for away, track_id, is_sound in found if is_sound and track_id != itself]

    shortlist: list[tuple[float, int]] = []
    for start in range(0, len(ranked), _PAGE // 2):
        if len(shortlist) >= _SHORTLIST + 2 * count:
            break
        shortlist += compare(among(embeddings.c.serial, ranked[start : start + _PAGE // 2].tolist()))
    shortlist += compare(embeddings.c.serial > _last_sketched(db))
    return [Neighbour(track_id, -away) for away, track_id in sorted(shortlist)[:count]]


def _centre(db: Connection, model_id: int) -> Floats:
    """What the library's tracks have in common, which says nothing of which are alike."""
    last = db.scalar(select(func.max(embeddings.c.track_id))) or 0
    spread = among(embeddings.c.track_id, range(1, last + 1, last // _SAMPLE + 1))
    packed = [row.embedding for row in db.execute(_STORED.where(spread, tracks.c.model_id == model_id))]
    if not packed:
        return np.zeros(1, np.float32)
    return np.asarray(models.points(packed).sum(axis=0) / (len(packed) + _FEW), np.float32)


def _last_sketched(db: Connection) -> int:
    return db.scalar(select(func.max(sketches.c.last))) or 0
