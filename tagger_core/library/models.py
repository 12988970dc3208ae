"""The models that a library's results belong to, and how those results are packed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, insert, select

from tagger_core.analysis.suggest import Strictness, thresholds
from tagger_core.learning import fitting
from tagger_core.learning.space import Floats, unit
from tagger_core.library import vocabulary
from tagger_core.library.schema import lessons, models, tags
from tagger_core.models.spec import ModelSpec
from tagger_core.tag import Category, Tag

SCORE = np.dtype(">f2")
SCORE_STEPS = 1 << 24  # every float16 is a whole number of these to the unit
EMBEDDING = np.dtype("<f2")
CLIP_START = np.dtype("<f4")
WEIGHT = np.dtype("<f4")

_parse = lru_cache(maxsize=16)(ModelSpec.from_json)


@dataclass(frozen=True, slots=True)
class Learned:
    """A lesson that is in use."""

    tag_id: int
    category: Category
    weights: bytes


@dataclass(frozen=True)
class Model:
    id: int
    spec: ModelSpec
    tag_ids: tuple[int, ...]
    """The library's tag for each of `spec.tags`. Renaming can make two the same."""
    hidden: frozenset[int]
    learned: tuple[Learned, ...]
    """In the order of their stored scores. Each stands in for the model's own score of its tag."""

    @cached_property
    def learned_ids(self) -> tuple[int, ...]:
        return tuple(each.tag_id for each in self.learned)

    @cached_property
    def main_genre_ids(self) -> tuple[int, ...]:
        return tuple(
            self.tag_ids[self.spec.tags.index(Tag(Category.GENRE, name))] for name in self.spec.main_genres
        )

    @cached_property
    def shown_columns(self) -> NDArray[np.bool_]:
        """For the model's tags and then the learned ones: whether it is neither hidden nor stood in for."""
        own = [tag_id not in self.hidden and tag_id not in self.learned_ids for tag_id in self.tag_ids]
        return np.array(own + [tag_id not in self.hidden for tag_id in self.learned_ids])

    def columns(self, tag_id: int) -> list[int]:
        """Where the model itself scores a tag."""
        return [place for place, each in enumerate(self.tag_ids) if each == tag_id]

    def own_score(self, tag_id: int, scores: NDArray[np.float16]) -> Floats:
        """[tracks, width] -> [tracks]. A model has no opinion of a tag that it lacks."""
        columns = self.columns(tag_id)
        found = scores[:, columns].max(axis=1) if columns else np.full(len(scores), 0.5)
        return np.asarray(found, np.float32)

    def own_threshold(self, tag_id: int) -> float:
        return min((self.spec.thresholds[at] for at in self.columns(tag_id)), default=fitting.OWN_THRESHOLD)

    def learned_thresholds(self, strictness: Strictness) -> Floats:
        kinds = tuple(Tag(each.category, "") for each in self.learned)
        return thresholds(replace(self.spec, tags=kinds, thresholds=self._learned_limits), strictness)

    def learned_scores(self, scores: NDArray[np.float16], embeddings: Sequence[bytes]) -> list[bytes]:
        """Each track's scores for `learned`, packed."""
        if not self.learned:
            return [b""] * len(scores)
        weights = np.array([np.frombuffer(each.weights, WEIGHT) for each in self.learned])
        own = np.column_stack([self.own_score(tag_id, scores) for tag_id in self.learned_ids])
        return [row.tobytes() for row in fitting.score(points(embeddings), weights, own).astype(SCORE)]

    @cached_property
    def _learned_limits(self) -> tuple[float, ...]:
        return tuple(map(self.own_threshold, self.learned_ids))


def load(db: Connection) -> dict[int, Model]:
    specs = {model_id: _parse(text) for model_id, text in db.execute(select(models))}
    ids = vocabulary.find(db, [tag for spec in specs.values() for tag in spec.tags])
    hidden = frozenset(db.scalars(select(tags.c.id).where(tags.c.hidden)))
    learned: dict[int, list[Learned]] = {model_id: [] for model_id in specs}
    lesson = lessons.c
    in_use = select(
        lesson.model_id, func.coalesce(tags.c.renamed_to, tags.c.id), tags.c.category, lesson.weights
    )
    in_use = in_use.join_from(lessons, tags).where(lesson.weights.is_not(None)).order_by(lesson.tag_id)
    for model_id, tag_id, category, weights in db.execute(in_use):
        learned[model_id].append(Learned(tag_id, Category(category), weights))
    return {
        model_id: Model(
            model_id, spec, tuple(ids[tag] for tag in spec.tags), hidden, tuple(learned[model_id])
        )
        for model_id, spec in specs.items()
    }


def find(db: Connection, spec: ModelSpec) -> int | None:
    """By meaning and not by text, which changes when a release adds a field with a default."""
    return next(
        (
            model_id
            for model_id, text in db.execute(select(models)).all()
            if _parse(text) == _parse(spec.to_json())
        ),
        None,
    )


def register(db: Connection, spec: ModelSpec) -> int:
    if (model_id := find(db, spec)) is None:
        vocabulary.ensure(db, spec.tags, vocabulary.NamedBy.MODEL)
        model_id = db.execute(insert(models).values(spec=spec.to_json())).lastrowid
    return model_id


def unpack(packed: Sequence[bytes]) -> NDArray[np.float16]:
    """One model's stored scores as [tracks, width]."""
    return np.frombuffer(b"".join(packed), SCORE).astype(np.float16).reshape(len(packed), len(packed[0]) // 2)


def points(packed: Sequence[bytes]) -> Floats:
    """One model's stored embeddings as [tracks, size], each of length one."""
    return unit(np.frombuffer(b"".join(packed), EMBEDDING).reshape(len(packed), -1))
