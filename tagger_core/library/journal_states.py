"""Where a write and its journal entries stand."""

from enum import StrEnum

from sqlalchemy import exists, select

from tagger_core.library.database import Database
from tagger_core.library.schema import journal, writes


class EntryState(StrEnum):
    CHANGING = "changing"
    WRITTEN = "written"


class WriteState(StrEnum):
    WRITING = "writing"
    """Under way, or killed: then the next write carries it on."""
    DONE = "done"
    UNDOING = "undoing"
    """Under way, or killed: then the next undo carries it on."""
    STUCK = "stuck"
    """An undo failed on some of its files."""


def has_unfinished(database: Database) -> bool:
    """Whether a write is under way, or was killed."""
    in_doubt = exists().where(journal.c.state == EntryState.CHANGING)
    with database.read() as db:
        return bool(db.scalar(select(in_doubt | exists().where(writes.c.state == WriteState.WRITING))))
