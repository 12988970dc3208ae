"""Put lessons to use, and take them away."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, delete, insert, select

from tagger_core.job import CancelledError, Job
from tagger_core.library import models, results, settings, suggestions, teaching, vocabulary
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.records import Lesson
from tagger_core.library.schema import lessons, tracks
from tagger_core.models.spec import ModelSpec
from tagger_core.tag import fold

_PUT_SCORES = "UPDATE scores SET learned = ? WHERE track_id = ?"


def learn(database: Database, job: Job, unasked: bool) -> None:
    """The fitting holds no lock, and a run that learns nothing new writes nothing."""
    with database.read() as db:
        chosen = settings.load(db)
        if unasked and not chosen.keep_learning:
            return
        taught = {
            model.id: teaching.teach(db, model, chosen.learn_from_files, job)
            for model in models.load(db).values()
        }
        if chosen.keep_learning and all(rows == teaching.stored(db, i) for i, rows in taught.items()):
            return
    with database.write() as db:
        if unasked and not settings.load(db).keep_learning:  # forgotten meanwhile
            return
        _install(db, taught, job, keep_learning=True)


def forget(database: Database, job: Job) -> None:
    with database.write() as db:
        _install(db, {model_id: [] for model_id in models.load(db)}, job, keep_learning=False)


def follow_model(database: Database, spec: ModelSpec, job: Job) -> None:
    """Lessons don't carry over to another model's embeddings, so they are learned again."""
    with database.read() as db:
        is_due = db.scalar(select(lessons.c.tag_id).where(lessons.c.model_id != (models.find(db, spec) or 0)))
    if is_due:
        with suppress(CancelledError):
            learn(database, job, unasked=True)


def follow_names(database: Database) -> None:
    """Merging or parting tags changes their examples."""
    with database.read() as db:
        is_due = db.scalar(select(lessons.c.tag_id))
    if is_due:
        learn(database, Job(), unasked=True)


def listing(database: Database) -> list[Lesson]:
    with database.read() as db:
        if (model := results.commonest_model(db)) is None:
            return []
        rows = teaching.stored(db, model.id)
        names = vocabulary.shown(db, [row.tag_id for row in rows])
    found = [
        Lesson(
            names[row.tag_id],
            row.yes,
            row.no,
            is_built_in=row.tag_id in model.tag_ids,
            in_use=row.weights is not None,
            quality=row.quality,
            baseline=row.baseline,
        )
        for row in rows
        if row.tag_id not in model.hidden and not _is_moot(row)
    ]
    return sorted(found, key=lambda e: (not e.in_use, e.is_built_in, e.tag.category, fold(e.tag.name)))


def _is_moot(row: teaching.Row) -> bool:
    """A built-in tag that neither the model nor the person gives to any of the examples."""
    return not row.yes and row.weights is None and round(row.baseline or 0, 2) == 1


def _install(db: Connection, taught: dict[int, list[teaching.Row]], job: Job, keep_learning: bool) -> None:
    settings.save(db, replace(settings.load(db), keep_learning=keep_learning))
    before = models.load(db)
    db.execute(delete(lessons).where(lessons.c.model_id.in_(taught)))
    if rows := [row._asdict() for each in taught.values() for row in each]:
        db.execute(insert(lessons), rows)
    for model in models.load(db).values():
        if model.learned == before[model.id].learned:
            continue
        for some in job.chunks("Suggesting", selecting.ids(db, "", tracks.c.model_id == model.id)):
            found = results.read(db, some)
            learned = model.learned_scores(found.scores, found.embeddings)
            db.exec_driver_sql(_PUT_SCORES, list(zip(learned, some, strict=True)))
            suggestions.revise(db, some)
