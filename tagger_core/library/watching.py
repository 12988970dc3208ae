"""Notice changes in the library's folders, and tell of each file once it has finished copying."""

import errno
import os
import threading
from collections import Counter
from time import monotonic
from typing import Self

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from tagger_core.audio.files import AUDIO_SUFFIXES
from tagger_core.errors import FileError
from tagger_core.library import paths, rules
from tagger_core.library.database import Database
from tagger_core.library.reports import Noticed

# How long a copy may stall with its file open. Only Linux tells of opening and closing.
_PATIENCE_SECONDS = 120
_WHOLE_FOLDER = (events.DirDeletedEvent, events.DirMovedEvent, events.EventsLostEvent)
_RELEASES = (
    events.FileClosedEvent,
    events.FileClosedNoWriteEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
)
_TOO_MANY = "the system's limit on watched folders is reached; raise fs.inotify.max_user_watches"


class Watcher:
    """It follows the library's folders as they are added, forgotten, unplugged and plugged in again."""

    def __init__(self, database: Database, quiet_seconds: float) -> None:
        self._database = database
        self._changes = _Changes(quiet_seconds)
        self._watches: dict[bytes, tuple[tuple[int, int] | None, ObservedWatch | None]] = {}
        self._failures: list[FileError] = []
        self._observer = Observer()
        self._observer.start()
        self._follow_folders()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def poll(self) -> Noticed:
        """What has come to rest since the last call. Call it about once a second, from one thread."""
        returned = self._follow_folders()
        failures, self._failures = tuple(self._failures), []
        return Noticed(tuple(map(paths.decode, returned + self._changes.settled())), failures)

    def _follow_folders(self) -> list[bytes]:
        """The folders whose drive is back, which sends no event. One that drops out is only waited for."""
        with self._database.read() as db:
            added = set(rules.added(db))
        outermost = [root for root in added if len(added.intersection(paths.lineage(root))) == 1]
        wanted = {root: _identity(root) for root in outermost}
        # A folder that is deleted and made again may get its old inode, but its watch has ended.
        ended = {emitter.watch for emitter in self._observer.emitters if not emitter.is_alive()}
        replaced = []
        for root, (identity, watch) in list(self._watches.items()):
            if root not in wanted or wanted[root] != identity or watch in ended:
                del self._watches[root]
                replaced += [root] * (root in wanted and paths.has_entries(root))
                if watch:
                    self._observer.unschedule(watch)
        for root in wanted.keys() - self._watches.keys():
            self._watches[root] = wanted[root], self._start(root) if wanted[root] else None
        return replaced

    def _start(self, root: bytes) -> ObservedWatch | None:
        try:
            return self._observer.schedule(self._changes, os.fsdecode(root), recursive=True)
        except OSError as error:
            cause = _TOO_MANY if error.errno == errno.ENOSPC else error.strerror
            self._failures.append(FileError(paths.decode(root), f"it can't be watched: {cause}"))
            return None


class _Changes(events.FileSystemEventHandler):
    """The observer's thread fills it, and the poller's empties it."""

    def __init__(self, quiet_seconds: float) -> None:
        self._quiet_seconds = quiet_seconds
        self._lock = threading.Lock()
        self._waiting: dict[bytes, tuple[float, str | None]] = {}
        self._open: Counter[bytes] = Counter()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        source, target = os.fsencode(event.src_path), os.fsencode(event.dest_path)
        kind = event.event_type
        if event.is_directory:
            # The files in a folder that arrives have events of their own, and may still be copying.
            touched = [source] if isinstance(event, _WHOLE_FOLDER) else []
        else:
            touched = [
                path for path in (source, target) if paths.decode(path).suffix.lower() in AUDIO_SUFFIXES
            ]
        for path in filter(None, touched):
            is_reading = kind in (events.EVENT_TYPE_OPENED, events.EVENT_TYPE_CLOSED_NO_WRITE)
            stamp = None if is_reading else _stamp(path)
            with self._lock:
                if kind == events.EVENT_TYPE_OPENED:
                    self._open[path] += 1
                elif kind == events.EVENT_TYPE_CLOSED_NO_WRITE and self._open[path] > 1:
                    self._open[path] -= 1
                elif isinstance(event, _RELEASES):
                    self._open.pop(path, None)
                if not is_reading:
                    self._waiting[path] = monotonic(), stamp

    def settled(self) -> list[bytes]:
        with self._lock:
            quiet = {
                path: seen
                for path, seen in self._waiting.items()
                if monotonic() - seen[0] >= (_PATIENCE_SECONDS if self._open[path] else self._quiet_seconds)
            }
        # Some systems send no event for each write, so the file itself has the last word.
        stamps = {path: _stamp(path) for path in quiet}
        done = []
        with self._lock:
            for path, seen in quiet.items():
                if stamps[path] != seen[1]:
                    self._waiting[path] = monotonic(), stamps[path]
                elif self._waiting[path] == seen:
                    del self._waiting[path]
                    self._open.pop(path, None)
                    done.append(path)
        return done


def _stamp(path: bytes) -> str | None:
    return paths.stamp(status) if (status := paths.status(path)) else None


def _identity(folder: bytes) -> tuple[int, int] | None:
    return (status.st_dev, status.st_ino) if (status := paths.status(folder)) else None
