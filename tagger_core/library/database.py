"""The SQLite file: opening it safely, and transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path
from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from tagger_core.library import migrations
from tagger_core.library.errors import LibraryError
from tagger_core.tag import spelling_key

APPLICATION_ID = int.from_bytes(b"Earm")
_BUSY_SECONDS = 600  # accepting on a whole large library is one transaction


def default_path() -> Path:
    named = os.environ.get("EARMARK_LIBRARY")
    return Path(named) if named else user_data_path("earmark", appauthor=False) / "library.db"


class Database:
    def __init__(self, path: Path) -> None:
        self._path = Path(os.path.realpath(path))
        # The connection that was used last has the warmest cache.
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1, pool_use_lifo=True
        )
        with self._errors():
            if self._revision() != migrations.HEAD:
                self._migrate()
            # data_version only tells of other connections' commits, so it needs one that makes none.
            self._watcher = self._connect()
        self._watching = threading.Lock()

    def close(self) -> None:
        self._watcher.close()
        self._engine.dispose()

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        # A deferred transaction that has read can't wait for the write lock; it would fail at once.
        return self._transaction("BEGIN IMMEDIATE")

    def version(self) -> int:
        with self._watching, self._errors():
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def lock(self, seconds: float) -> Iterator[bool]:
        """Try for `seconds` to be the only writer of music files. The system unlocks when a process dies."""
        from filelock import FileLock, Timeout  # slow to import, and a command that only reads has no need

        lock = FileLock(f"{self._path}.lock")
        with self._errors():
            try:
                lock.acquire(timeout=seconds)
                held = True
            except Timeout:
                held = False
        try:
            yield held
        finally:
            lock.release()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as db:
                db.exec_driver_sql(begin)
                yield db
        except DBAPIError as error:
            raise self._error(error.orig) from error

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._error(error) from error
        except OSError as error:
            raise self._error(error.strerror) from error

    def _error(self, cause: object) -> LibraryError:
        return LibraryError(f"The library {self._path} can't be used: {cause}.")

    def _open(self, mode: str) -> sqlite3.Connection:
        # Not `as_uri`, which names a host for a Windows share, and SQLite refuses that.
        uri = f"file:{quote(bytes(self._path))}?mode={mode}"
        return sqlite3.connect(uri, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)

    def _connect(self) -> sqlite3.Connection:
        connection = self._open("rwc")
        # FULL, because a journal entry has to be on the disk before its music file is replaced. On macOS
        # a plain fsync leaves it in the drive's cache.
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            " PRAGMA cache_size = -32000; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 64000000"
        )
        connection.create_function("spelling_key", 1, lru_cache(spelling_key), deterministic=True)
        return connection

    def _revision(self) -> str | None:
        """The schema's revision, or None for a file with nothing in it yet. Changes nothing."""
        if not self._path.exists():
            return None
        if not self._path.is_file():
            raise self._error("it is not a file")
        # Closing a writable connection would merge a log into the file; a read-only one leaves a new log.
        with closing(self._open("ro" if Path(f"{self._path}-wal").exists() else "rw")) as connection:
            try:
                connection.execute("BEGIN")
                (owner,) = connection.execute("PRAGMA application_id").fetchone()
                (objects,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                    raise
                owner = None
            # SQLite takes a file of one byte for an empty one.
            if owner != APPLICATION_ID and self._path.stat().st_size:
                raise LibraryError(f"{self._path} is not an Earmark library. It was left as it was.")
            if not objects:
                return None
            (revision,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
        if revision not in migrations.REVISIONS:
            raise LibraryError(
                f"The library {self._path} is from a newer version of Earmark. Upgrade Earmark to open it."
                " It was left as it was."
            )
        return str(revision)

    def _migrate(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        while self._revision() != migrations.HEAD:
            with self.lock(0.1) as held:
                if held:
                    with closing(self._open("rwc")) as connection:
                        connection.executescript(
                            f"PRAGMA page_size = 8192; PRAGMA application_id = {APPLICATION_ID};"
                            " PRAGMA journal_mode = WAL"
                        )
                    self._upgrade()

    def _upgrade(self) -> None:
        # Altering a table in SQLite drops the old one, which would cascade if foreign keys were enforced.
        with self._transaction("PRAGMA foreign_keys = OFF") as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            migrations.upgrade(db)
        self._engine.dispose()
