"""Feed pending tracks to an analyser, and commit its results as they come."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Protocol

import numpy as np
from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from tagger_core.analysis.result import Analysis
from tagger_core.errors import FileError, UnreachableError, is_gone
from tagger_core.job import Job
from tagger_core.library import learning, models, paths, rules, similarity, storing, suggestions
from tagger_core.library.arrays import among
from tagger_core.library.database import Database
from tagger_core.library.query import flags, selecting
from tagger_core.library.records import Selection
from tagger_core.library.reports import Outcome
from tagger_core.library.schema import embeddings, scores, tracks
from tagger_core.library.storing import Known
from tagger_core.models.spec import ModelSpec

_PAGE = 64
_BATCH_SECONDS = 0.1


class AnalyserLike(Protocol):
    """What the library needs of `tagger_core.analysis.analyser.Analyser`, whose import brings in torch."""

    @property
    def spec(self) -> ModelSpec: ...

    def analyse(self, paths: Iterable[Path]) -> Generator[Analysis | FileError, None, None]: ...


def request(database: Database, selection: Selection, unless_by: ModelSpec | None) -> int:
    with database.write() as db:
        chosen = update(tracks).where(among(tracks.c.id, selecting.ids(db, selection)))
        if unless_by:
            chosen = chosen.where(_by_another(db, unless_by))
        return db.execute(chosen.values(pending=True, error=None)).rowcount


def outdated(database: Database, spec: ModelSpec) -> int:
    with database.read() as db:
        return len(selecting.ids(db, "", _by_another(db, spec), ~tracks.c.pending))


def _by_another(db: Connection, spec: ModelSpec) -> ColumnElement[bool]:
    return tracks.c.model_id != (models.find(db, spec) or 0)


def analyse(database: Database, analyser: AnalyserLike, job: Job) -> Generator[Outcome, None, None]:
    run = _Run(database, analyser.spec, job)
    while not job.cancelled and run.has_more():
        try:
            with closing(analyser.analyse(run.feed())) as results:
                due = 0.0
                for result in results:
                    # Ctrl+C reaches the decoders too, and their death is no fault of a file.
                    if not (job.cancelled and isinstance(result, FileError)):
                        run.take(result)
                    if time.monotonic() > due:
                        yield from run.commit()
                        due = time.monotonic() + _BATCH_SECONDS
                    if job.cancelled:
                        break
        finally:
            last = run.commit()
        yield from last
    if not job.cancelled:
        learning.follow_model(database, analyser.spec, job)


class _Run:
    def __init__(self, database: Database, spec: ModelSpec, job: Job) -> None:
        self._database = database
        self._spec = spec
        self._job = job
        self._cursor = 0
        self._done = 0
        self._left = 0
        self._counted = 0.0
        self._sent: dict[Path, Known] = {}
        self._results: list[tuple[Known, Analysis | FileError]] = []
        self._gone: list[Known] = []
        self._aside: set[int] = set()  # still pending, but not for this run

    def has_more(self) -> bool:
        """Start over, since tracks that were passed may have become pending."""
        self._cursor = 0
        self._aside.update(track.id for track in self._sent.values())
        self._sent.clear()
        with self._database.read() as db:
            self._count(db)
        self._job.report("Analysing", self._done, self._done + self._left)
        return self._left > 0

    def feed(self) -> Iterator[Path]:
        while True:
            with self._database.read() as db:
                ids = select(tracks.c.id).where(flags.PENDING, tracks.c.id > self._cursor)
                page = storing.known(
                    db, among(tracks.c.id, db.scalars(ids.order_by(tracks.c.id).limit(_PAGE)))
                )
            if not page:
                return
            for track in sorted(page):
                self._cursor = track.id
                if self._job.cancelled:
                    return
                if track.id not in self._aside:
                    self._sent[path := paths.decode(track.path)] = track
                    yield path

    def take(self, result: Analysis | FileError) -> None:
        track = self._sent.pop(result.path)
        # A share that drops while a file is being read can look like a broken file.
        if isinstance(result, FileError) and (
            isinstance(result, UnreachableError) or is_gone(paths.decode(track.path))
        ):
            if track.id in self._aside:
                return
            result = self._unreachable(track, result)
        self._results.append((track, result))

    def commit(self) -> list[Outcome]:
        results, self._results = self._results, []
        if not results:
            return []
        with self._database.write() as db:
            _store(db, self._spec, results)
            storing.mark_missing(db, self._gone)
            self._gone = []
            self._done += len(results)
            self._left = max(0, self._left - len(results))
            if time.monotonic() > self._counted + 2:
                self._count(db)
        self._job.report("Analysing", self._done, self._done + self._left)
        return [Outcome(track.id, each if isinstance(each, FileError) else None) for track, each in results]

    def _unreachable(self, track: Known, error: FileError) -> UnreachableError:
        with self._database.read() as db:
            around = [folder for folder in rules.added(db) if paths.is_within(track.path, folder)]
        parent = bytes(error.path.parent)
        for folder in [*around, parent]:
            if not paths.has_entries(folder):
                with self._database.read() as db:
                    self._aside.update(
                        db.scalars(select(tracks.c.id).where(paths.within(tracks.c.path, folder)))
                    )
                self._aside.add(track.id)
                return UnreachableError(
                    paths.decode(folder), "the folder is gone or doesn't answer; its tracks wait"
                )
        self._aside.add(track.id)
        if is_gone(paths.decode(track.path)):
            self._gone.append(track)
        return UnreachableError(error.path, error.cause)

    def _count(self, db: Connection) -> None:
        self._left = len(set(selecting.ids(db, "", flags.PENDING)) - self._aside)
        self._counted = time.monotonic()


def _store(db: Connection, spec: ModelSpec, results: list[tuple[Known, Analysis | FileError]]) -> None:
    now = {
        track.id: track for track in storing.known(db, among(tracks.c.id, [track.id for track, _ in results]))
    }
    one = update(tracks).where(tracks.c.id == bindparam("track"))
    analysed: dict[int, Analysis] = {}
    for track, result in results:
        if (current := now.get(track.id)) is None:
            continue
        # A file that changed meanwhile stays pending, unless its audio is known to be the same.
        unchanged = current.stamp == track.stamp
        if isinstance(result, Analysis):
            if unchanged or result.fingerprint == current.fingerprint:
                analysed[track.id] = result
        elif unchanged and not isinstance(result, UnreachableError):
            db.execute(one, {"track": track.id, "error": paths.storable(result.cause)})
    if not analysed:
        return
    storing.drop_audio(
        db, [i for i, each in analysed.items() if now[i].fingerprint not in (None, each.fingerprint)]
    )
    model_id = models.register(db, spec)
    done = {"model_id": model_id, "pending": False, "error": None}
    db.execute(
        one,
        [
            {"track": i, "duration": each.duration, "fingerprint": each.fingerprint, **done}
            for i, each in analysed.items()
        ],
    )
    packed_embeddings = [each.embedding.astype(models.EMBEDDING).tobytes() for each in analysed.values()]
    matrix = np.array([each.scores for each in analysed.values()])
    learned = models.load(db)[model_id].learned_scores(matrix, packed_embeddings)
    packed = [
        {
            "track_id": track_id,
            "scores": each.scores.astype(models.SCORE).tobytes(),
            "learned": learned_scores,
            "embedding": embedding,
            "clip_starts": np.array(each.clip_starts, models.CLIP_START).tobytes(),
        }
        for (track_id, each), embedding, learned_scores in zip(
            analysed.items(), packed_embeddings, learned, strict=True
        )
    ]
    for table in (scores, embeddings):
        db.execute(insert(table).prefix_with("OR REPLACE"), packed)
    suggestions.refresh(db, list(analysed))
    similarity.keep_up(db)
