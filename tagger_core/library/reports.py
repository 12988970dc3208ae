"""What the calls that change something hand back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from tagger_core.errors import FileError
from tagger_core.library.records import Decision, Origin
from tagger_core.tag import Category


class Skip(StrEnum):
    """Why a scan passed a file or folder by."""

    EXCLUDED = "excluded"
    RECYCLE_BIN = "recycle bin"
    SNAPSHOT = "NAS snapshot or index"
    IGNORED = "in .ndignore"
    VIDEO = "video"
    RESOURCE_FORK = "._ file"
    PLACEHOLDER = "cloud placeholder"
    LINK = "link to nothing new"
    NOT_AUDIO = "not named like audio"
    """Counted only for files that were named one by one."""


@dataclass(frozen=True, slots=True)
class ScanReport:
    added: int
    changed: int
    moved: int
    unchanged: int
    missing: int
    """Known tracks in the scanned folders that aren't there now."""
    skipped: Mapping[Skip, int]
    failures: tuple[FileError, ...]
    """New or changed files that are broken, and folders that can't be read."""
    cancelled: bool

    @property
    def has_news(self) -> bool:
        return bool(self.added or self.changed or self.moved or self.failures)


@dataclass(frozen=True, slots=True)
class Noticed:
    """What a watcher saw."""

    paths: tuple[Path, ...]
    """Files and folders that are new, changed or gone, for `Library.refresh`."""
    failures: tuple[FileError, ...]
    """Folders that can't be watched. Each is told of once."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """One committed result of analysis."""

    track_id: int
    error: FileError | None
    """An `UnreachableError` fails nothing. If it names a folder, that folder waits for the next run."""


@dataclass(frozen=True, slots=True)
class Assignment:
    """One decision, or none, for one tag on many tracks."""

    tag_id: int
    decision: Decision | None
    origin: Origin | None
    track_ids: str
    """A JSON array, so that a million decisions cost no million objects."""


@dataclass(frozen=True, slots=True)
class Decided:
    """What one call decided. `Library.undo_decisions` and `redo_decisions` take it."""

    tracks: int
    decisions: int
    before: tuple[Assignment, ...] = field(repr=False)
    after: tuple[Assignment, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Acceptable:
    """What accepting in bulk would take."""

    tracks: int
    suggestions: int


@dataclass(frozen=True, slots=True)
class FileChange:
    track_id: int
    path: Path
    old: Mapping[Category, tuple[str, ...]]
    new: Mapping[Category, tuple[str, ...]]
    old_comment: str
    new_comment: str
    """Differs from the old one only under the DJ comment setting."""
    size: int
    """Bytes to copy."""
    hard_links: int
    """Other names of the file, which keep the old tags."""
    has_dj_data: bool


@dataclass(frozen=True, slots=True)
class WritePreview:
    changes: tuple[FileChange, ...]
    refused: tuple[FileError, ...]
    protected: int
    """Tracks left out because their folder is excluded or never written."""
    seconds: float
    """A rough estimate, from the speed of this library's last write."""
    offer_dj_profile: bool
    """Files carry DJ programs' data, the profile is off, and nothing was ever written."""

    @property
    def size(self) -> int:
        return sum(change.size for change in self.changes)


@dataclass(frozen=True, slots=True)
class WriteReport:
    """Of a write or an undo."""

    files: int
    """How many were changed."""
    failures: tuple[FileError, ...]
    protected: int
    cancelled: bool


@dataclass(frozen=True, slots=True)
class PastWrite:
    time: datetime
    files: int
    """How many an undo would take back."""
