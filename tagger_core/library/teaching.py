"""Work out one model's lessons from a library. It only reads."""

import hashlib
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, LargeBinary, func, select

from tagger_core.analysis.suggest import MUSIC_THRESHOLD
from tagger_core.job import Job
from tagger_core.learning import fitting
from tagger_core.learning.space import Floats
from tagger_core.library import evidence, models, results
from tagger_core.library.arrays import Numbers, among, fetch_ids
from tagger_core.library.evidence import Evidence
from tagger_core.library.query import flags
from tagger_core.library.schema import lessons, scores, tracks

MOST_LESSONS = 200
"""Each takes two bytes a track."""
_BACKGROUND = 3000
_MOST_YES, _MOST_NO, _MOST_UNANSWERED = 300, 900, 900
_IS_MUSIC = (
    func.substr(scores.c.scores, -models.SCORE.itemsize, type_=LargeBinary)
    >= np.array(MUSIC_THRESHOLD, models.SCORE).tobytes()
)


class Row(NamedTuple):
    """Of the table `lessons`."""

    model_id: int
    tag_id: int
    digest: bytes
    yes: int
    no: int
    quality: float | None = None
    baseline: float | None = None
    weights: bytes | None = None


class _Heard(NamedTuple):
    ids: Numbers
    features: Floats
    scores: NDArray[np.float16]
    groups: Numbers


def stored(db: Connection, model_id: int) -> list[Row]:
    rows = select(lessons).where(lessons.c.model_id == model_id).order_by(lessons.c.tag_id)
    return [Row(*row) for row in db.execute(rows)]


def teach(db: Connection, model: models.Model, from_files: bool, job: Job) -> list[Row]:
    """By tag. A lesson stays as it is until its examples change or the library grows by half."""
    eligible = _eligible(db, model)
    found = evidence.gather(db, model, eligible, from_files)
    # The tags with most examples, and before them the model's own, which are few.
    ranked = sorted(found, key=lambda i: (i not in model.tag_ids, -len(found[i].yes), i))[:MOST_LESSONS]
    old = {row.tag_id: row for row in stored(db, model.id)}
    size = int(np.emath.logn(1.5, len(eligible) + 1))
    rows, due = {}, {}
    for tag_id in ranked:
        each, columns = found[tag_id], model.columns(tag_id)
        digest = hashlib.sha256(
            f"{size} {columns} {len(each.yes)}".encode() + each.yes.tobytes() + each.no.tobytes()
        )
        rows[tag_id] = Row(model.id, tag_id, digest.digest(), len(each.yes), len(each.no))
        if tag_id in old and old[tag_id].digest == digest.digest():
            rows[tag_id] = old[tag_id]
        elif len(each.yes) + len(each.no) * bool(columns) >= fitting.FEWEST_EXAMPLES:
            due[tag_id] = each
    teacher = _Teacher(db, model, eligible, due)
    for tag_id in job.each("Learning", list(due)):
        rows[tag_id] = teacher.fit(rows[tag_id])
    job.check()
    return sorted(rows.values())


def _eligible(db: Connection, model: models.Model) -> Numbers:
    """Songs that the model takes for music."""
    songs = select(tracks.c.id).join(scores).where(tracks.c.model_id == model.id, flags.SONG)
    return np.sort(np.array(fetch_ids(db, songs.where(_IS_MUSIC)), np.int64))


class _Teacher:
    def __init__(
        self, db: Connection, model: models.Model, eligible: Numbers, due: dict[int, Evidence]
    ) -> None:
        self._db, self._model, self._eligible, self._due = db, model, eligible, due
        self._background = results.sample(eligible, _BACKGROUND)
        self._drawn = {tag_id: self._draw(each) for tag_id, each in due.items()}

    def fit(self, row: Row) -> Row:
        whole, drawn, heard = self._due[row.tag_id], self._drawn[row.tag_id], self._heard
        sizes = np.array([len(ids) for ids in drawn])
        totals = np.array(
            [len(whole.yes), len(whole.no), len(self._eligible) - len(whole.yes) - len(whole.no)]
        )
        places = np.searchsorted(heard.ids, np.concatenate(drawn))
        examples = fitting.Examples(
            heard.features[places],
            answers=np.repeat([1, -1, 0], sizes),
            groups=heard.groups[places],
            stands_for=np.repeat(totals / sizes.clip(1), sizes).astype(np.float32),
        )
        if self._model.columns(row.tag_id):
            own = self._model.own_score(row.tag_id, heard.scores)[places]
            fit = fitting.fit_adjustment(examples, own, self._model.own_threshold(row.tag_id))
        else:
            fit = fitting.fit_new(examples)
        weights = None if fit.coefficients is None else self._basis.weights(fit.coefficients)
        return row._replace(
            quality=fit.quality,
            baseline=fit.baseline,
            weights=None if weights is None else weights.astype(models.WEIGHT).tobytes(),
        )

    def _draw(self, each: Evidence) -> tuple[Numbers, Numbers, Numbers]:
        others = self._background[~np.isin(self._background, np.append(each.yes, each.no))]
        return (
            results.sample(each.yes, _MOST_YES),
            results.sample(each.no, _MOST_NO),
            others[:_MOST_UNANSWERED],
        )

    @cached_property
    def _basis(self) -> fitting.Basis:
        return fitting.Basis(models.points(results.read(self._db, self._background.tolist()).embeddings))

    @cached_property
    def _heard(self) -> _Heard:
        """Every track that some lesson needs, read once."""
        ids = np.unique(np.concatenate([ids for drawn in self._drawn.values() for ids in drawn]))
        features, matrices = [], []
        for some in Job().chunks("Reading", ids.tolist()):
            found = results.read(self._db, some)
            features.append(self._basis.features(models.points(found.embeddings)))
            matrices.append(found.scores)
        artists = select(flags.ARTIST).where(among(tracks.c.id, ids.tolist())).order_by(tracks.c.id)
        numbers: dict[object, int] = {}
        groups = [numbers.setdefault(artist, len(numbers)) for artist in self._db.scalars(artists)]
        return _Heard(ids, np.vstack(features), np.vstack(matrices), np.array(groups))
