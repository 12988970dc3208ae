"""Take writes back, the latest first."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, distinct, exists, func, select, update

from tagger_core import tags
from tagger_core.errors import FileError
from tagger_core.job import Job
from tagger_core.library import journal, paths, rereading, rules, schema, storing
from tagger_core.library.database import Database
from tagger_core.library.journal_states import EntryState, WriteState
from tagger_core.library.reports import PastWrite, WriteReport
from tagger_core.library.schema import tracks, writes

_entry = schema.journal.c
_ANY_STATE = _entry.state.in_(EntryState)  # lets SQLite use the index that starts with the state


def last_write(database: Database) -> PastWrite | None:
    with database.read() as db:
        for write in _undoable(db):
            files = select(func.count(distinct(_entry.track_id))).where(
                _ANY_STATE, _entry.write_id == write.id
            )
            return PastWrite(datetime.fromtimestamp(write.time).astimezone(), db.execute(files).scalar_one())
    return None


def undo(database: Database, job: Job) -> WriteReport:
    """Files that an earlier undo failed on are tried again. If all fail again, they don't bar the way."""
    undone: set[int] = set()
    failures: dict[int, FileError] = {}
    with journal.exclusive(database, job):
        with database.read() as db:
            candidates = _undoable(db)
        for write in candidates:
            _set_state(database, write.id, WriteState.UNDOING)
            with database.read() as db:
                entries = select(_entry.id, _entry.track_id).where(_ANY_STATE, _entry.write_id == write.id)
                todo = db.execute(entries.order_by(_entry.id.desc())).all()
            progressed = False
            for entry_id, track_id in job.each("Undoing", todo):
                # A file's changes come off in order, or not at all.
                if track_id in failures:
                    continue
                try:
                    if _take_back(database, entry_id):
                        undone.add(track_id)
                    progressed = True
                except FileError as error:
                    journal.note_failure(database, track_id, error)
                    failures[track_id] = error
            _set_state(
                database, write.id, WriteState.STUCK if failures and not job.cancelled else WriteState.DONE
            )
            if progressed or write.state != WriteState.STUCK or job.cancelled:
                break
    return WriteReport(len(undone), tuple(failures.values()), 0, job.cancelled)


def _undoable(db: Connection) -> list[Row[Any]]:
    # An undo that was killed after its last file still has to be finished, or the next would go one too far.
    is_open = exists().where(_ANY_STATE, _entry.write_id == writes.c.id) | (
        writes.c.state == WriteState.UNDOING
    )
    return list(db.execute(select(writes).where(is_open).order_by(writes.c.id.desc())))


def _set_state(database: Database, write_id: int, state: WriteState) -> None:
    with database.write() as db:
        db.execute(update(writes).where(writes.c.id == write_id).values(state=state))


def _take_back(database: Database, entry_id: int) -> bool:
    """Whether the file had to be changed. Raises FileError."""
    with database.read() as db:
        entry = db.execute(select(schema.journal).where(_entry.id == entry_id)).first()
        if entry is None:  # its track was forgotten meanwhile
            return False
        [track] = storing.known(db, tracks.c.id == entry.track_id)
        path = paths.decode(track.path)
        if rules.is_protected(db, track.path):
            raise FileError(path, "its folder is excluded or never written")
    track = rereading.refreshed(database, track)
    change = tags.plan_undo(path, tags.Fields.from_json(entry.old), tags.Fields.from_json(entry.new))
    with database.write() as db:
        db.execute(update(schema.journal).where(_entry.id == entry_id).values(state=EntryState.CHANGING))
    journal.apply(database, entry_id, track, change, undoing=True)
    return not change.is_empty
