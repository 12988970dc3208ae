"""Stored scores and embeddings of many tracks, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from tagger_core.library import models
from tagger_core.library.arrays import among
from tagger_core.library.query import selecting
from tagger_core.library.records import Selection
from tagger_core.library.schema import embeddings, scores, tracks


class Results(NamedTuple):
    ids: NDArray[np.int64]
    scores: NDArray[np.float16]
    embeddings: Sequence[bytes]


def read(db: Connection, ids: Sequence[int]) -> Results:
    """By rising id. There must be a track, and all must have the results of one model."""
    stored = select(scores.c.track_id, scores.c.scores, embeddings.c.embedding)
    stored = stored.join(embeddings, embeddings.c.track_id == scores.c.track_id)
    rows = db.execute(stored.where(among(scores.c.track_id, ids)).order_by(scores.c.track_id)).all()
    found, packed, packed_embeddings = zip(*rows, strict=True)
    return Results(np.array(found), models.unpack(packed), packed_embeddings)


def commonest_model(db: Connection, selection: Selection = "") -> models.Model | None:
    """The model that analysed most of the tracks."""
    model_id = tracks.c.model_id
    used = (
        selecting.matches(db, selection)
        .with_only_columns(model_id)
        .where(model_id.is_not(None))
        .group_by(model_id)
    )
    return models.load(db).get(db.scalar(used.order_by(func.count().desc(), model_id.desc()).limit(1)) or 0)


def sample(ids: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """As if drawn by lot, but nearly the same ones when a few are added."""
    lots = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return ids[np.argsort(lots)[:count]]
