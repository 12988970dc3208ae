"""The record of every change to a music file, made before the change and confirmed after it.

An entry is `changing` while its file may be in either state, and `written` once it is known to be changed.
One that was undone or never took effect is deleted.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete, exists, select, update

from tagger_core import tags
from tagger_core.errors import FileError, UnreachableError
from tagger_core.job import Job
from tagger_core.library import paths, reading, rereading, settings, storing
from tagger_core.library.database import Database
from tagger_core.library.journal_states import EntryState, WriteState
from tagger_core.library.query import flags
from tagger_core.library.schema import journal, tracks, writes
from tagger_core.library.storing import Arrival, Known
from tagger_core.query_tree import Flag


@contextmanager
def exclusive(database: Database, job: Job) -> Iterator[None]:
    """Be the only one to change this library's files, with whatever a killed run left in order."""
    while True:
        with database.lock(0.2) as held:
            if held:
                _recover(database)
                yield
                return
        job.check()
        job.report("Waiting for another write", 0, None)


def recover_if_idle(database: Database) -> None:
    with database.lock(0) as held:
        if held:
            _recover(database)


def write_options(db: Connection) -> tags.WriteOptions:
    chosen = settings.load(db)
    return tags.WriteOptions(chosen.dj_profile, chosen.dj_comment, chosen.keep_mtime)


def apply(database: Database, entry_id: int, track: Known, change: tags.Change, undoing: bool) -> None:
    """Change the file of a `changing` entry, and confirm the entry. Raises FileError."""
    with database.read() as db:
        options = write_options(db)
    try:
        tags.apply(change, options)
    except FileError:
        _resolve(database, entry_id)
        raise
    # If the file can't be read back just now, the entry stays for the next run to resolve.
    with suppress(UnreachableError):
        read = reading.read(change.path, rereading.current_stamp(track))
        # The audio was verified to be the same. But where a decoder mistakes a tag for audio, the
        # fingerprint moves with it, and the next scan must not take our own write for another recording.
        fingerprint = track.fingerprint and reading.fingerprint(change.path)
        with database.write() as db:
            _confirm(db, entry_id, written=not undoing)
            for now in storing.known(db, tracks.c.id == track.id):
                storing.store(db, [Arrival(read, now._replace(fingerprint=None), fingerprint)])


def note_failure(database: Database, track_id: int, error: FileError) -> None:
    if not isinstance(error, UnreachableError):
        with database.write() as db:
            db.execute(
                update(tracks).where(tracks.c.id == track_id).values(write_error=paths.storable(error.cause))
            )


def _recover(database: Database) -> None:
    with database.read() as db:
        in_doubt = db.scalars(select(journal.c.id).where(journal.c.state == EntryState.CHANGING)).all()
    for entry_id in in_doubt:
        _resolve(database, entry_id)
    with database.write() as db:
        work_left = exists().where(flags.condition(db, Flag.READY))
        db.execute(
            update(writes)
            .where(writes.c.state == WriteState.WRITING, ~work_left)
            .values(state=WriteState.DONE)
        )


def _resolve(database: Database, entry_id: int) -> None:
    """Ask the file. It is wholly old or wholly new, unless another program has changed it since."""
    with database.read() as db:
        entry = db.execute(select(journal).where(journal.c.id == entry_id)).first()
        if entry is None:  # its track was forgotten meanwhile
            return
        [track] = storing.known(db, tracks.c.id == entry.track_id)
    path = paths.decode(track.path)
    tags.sweep([path])
    with suppress(FileError):
        written = tags.read_fields(path) != tags.Fields.from_json(entry.old)
        rereading.refreshed(database, track)
        with database.write() as db:
            _confirm(db, entry_id, written)


def _confirm(db: Connection, entry_id: int, written: bool) -> None:
    change = update(journal).values(state=EntryState.WRITTEN) if written else delete(journal)
    db.execute(change.where(journal.c.id == entry_id))
