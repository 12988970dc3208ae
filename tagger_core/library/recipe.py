"""How a playlist is made, and what came of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from tagger_core.errors import EarmarkError, FileError
from tagger_core.library.records import Sort


@dataclass(frozen=True, slots=True)
class Recipe:
    query: str = ""
    name: str = ""
    """What it is saved under, and the playlist's title. An export without one takes the file's."""
    min_confidence: float = 0.0
    """An unreviewed suggestion below this score doesn't bring a track in."""
    max_tracks: int | None = None
    max_minutes: float | None = None
    order: Sort = Sort.PATH
    descending: bool = False
    seed: int = 0
    """The same seed gives the same shuffle."""
    tracks: tuple[int, ...] | None = None
    """The ids to pick from, in place of the whole library."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise EarmarkError("A confidence is a number from 0 to 1.")
        if any(limit is not None and not limit > 0 for limit in (self.max_tracks, self.max_minutes)):
            raise EarmarkError("A playlist's length must be above zero.")

    @property
    def file_stem(self) -> str:
        """The name, without what some system refuses in a file's."""
        return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", self.name)


@dataclass(frozen=True, slots=True)
class Picked:
    """The tracks of a recipe, in order."""

    ids: tuple[int, ...]
    seconds: float
    unreviewed: int
    """How many match only by suggestions or scores that nobody has accepted."""
    unwritten: int
    """How many others match only by accepted tags that aren't in the files yet."""


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    tracks: int
    picked: Picked
    left_out: tuple[FileError, ...]
    """Tracks whose paths the format can't hold."""
