"""Keep the model's part of track_tags in step with the stored scores."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Integer, func, select

from tagger_core.analysis.suggest import MOST, Strictness, is_music, suggest, thresholds
from tagger_core.library import models, queues, settings
from tagger_core.library.arrays import Numbers, among, columns
from tagger_core.library.schema import scores, track_tags, tracks
from tagger_core.tag import Category

# A category is unsure when this much more strictness would leave it without a suggestion.
_SURE_MARGIN = 0.5
# A suggestion is two whole numbers, so that a library's worth are compared in NumPy: a key for the track
# and the tag, and a value for the score, which is a multiple of float16's least step, and for the doubt.
_TAGS = 1 << 24
STEPS = func.coalesce((track_tags.c.confidence * models.SCORE_STEPS).cast(Integer), 0)
"""A suggestion's score as a whole number, and 0 where there is none."""
_PUT = """
    INSERT INTO track_tags (track_id, tag_id, confidence, unsure) VALUES (?, ?, nullif(?, 0), ?)
    ON CONFLICT (track_id, tag_id) DO UPDATE SET confidence = excluded.confidence, unsure = excluded.unsure
"""


def refresh(db: Connection, ids: Sequence[int]) -> None:
    """Work out these tracks' suggestions, and store those that differ. Decisions stay as they are."""
    _restate(db, ids)
    queues.settle(db, ids)


def revise(db: Connection, ids: Sequence[int]) -> None:
    """As `refresh`, but faster, for when nothing else about these tracks has changed."""
    queues.settle(db, _restate(db, ids))


def _restate(db: Connection, ids: Sequence[int]) -> list[int]:
    """The tracks that changed."""
    by_model: dict[int, list[Any]] = defaultdict(list)
    stored = select(tracks.c.model_id, tracks.c.id, scores.c.scores, scores.c.learned).join(scores)
    for each in db.execute(stored.where(among(tracks.c.id, ids))).all():
        by_model[each[0]].append(each)
    known, strictness = models.load(db), settings.load(db).strictness
    found = [np.empty((2, 0), np.int64)]
    for model_id, rows in by_model.items():
        _, track_ids, packed, learned = zip(*rows, strict=True)
        matrices = models.unpack(packed), models.unpack(learned)
        found.append(_suggest(known[model_id], np.array(track_ids), *matrices, strictness))
    new, old = np.hstack(found), _stored(db, ids)

    keys, places = np.unique(np.append(new[0], old[0]), return_inverse=True)
    values, before = np.zeros((2, len(keys)), np.int64)
    # Of two tags renamed to one, the higher score stays.
    np.maximum.at(values, places[: new.shape[1]], new[1])
    before[places[new.shape[1] :]] = old[1]
    keys, values = keys[values != before], values[values != before]
    if len(keys):
        parts = (keys // _TAGS, keys % _TAGS, values // 2 / models.SCORE_STEPS, values % 2)
        db.exec_driver_sql(_PUT, list(zip(*(column.tolist() for column in parts), strict=True)))
    changed: list[int] = np.unique(keys // _TAGS).tolist()
    return changed


def _stored(db: Connection, ids: Sequence[int]) -> Numbers:
    row = track_tags.c
    numbers = (row.track_id * _TAGS + row.tag_id, STEPS * 2 + row.unsure)
    return np.array(
        columns(db, select(*numbers).where(among(row.track_id, ids), row.confidence.is_not(None)))
    )


def _suggest(
    model: models.Model,
    ids: Numbers,
    own: NDArray[np.float16],
    learned: NDArray[np.float16],
    strictness: Strictness,
) -> Numbers:
    """Keys and values: [2, suggestions]. The columns here are the model's tags, then the learned ones."""
    spec, count = model.spec, len(model.tag_ids)
    tag_ids = np.array(model.tag_ids + model.learned_ids)
    categories = np.array([each.category for each in spec.tags] + [each.category for each in model.learned])
    matrix = np.hstack([own[:, :count], learned]).astype(np.float32)

    def passing(level: Strictness) -> NDArray[np.bool_]:
        taught = (matrix[:, count:] >= model.learned_thresholds(level)) & is_music(own)[:, None]
        return np.hstack([suggest(spec, own, level), taught]) & model.shown_columns

    chosen = passing(strictness)
    sure = passing({category: strictness[category] + _SURE_MARGIN for category in Category})
    margin = matrix / np.append(thresholds(spec, strictness), model.learned_thresholds(strictness))
    margin[:, count:] += margin.max()  # where a category is full, the person's own ear comes first
    unsure = np.zeros_like(chosen)
    for category in Category:
        theirs = np.flatnonzero(categories == category)
        full = np.ix_(np.flatnonzero(chosen[:, theirs].sum(axis=1) > MOST[category]), theirs)
        chosen[full] &= np.argsort(np.argsort(-margin[full] * chosen[full])) < MOST[category]
        unsure[:, theirs] = ~(sure & chosen)[:, theirs].any(axis=1, keepdims=True)
    rows, places = np.nonzero(chosen)
    values = (matrix[rows, places] * models.SCORE_STEPS).astype(np.int64) * 2 + unsure[rows, places]
    return np.array([ids[rows] * _TAGS + tag_ids[places], values])
