"""A playlist's tracks, and what a format is given and has to offer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagger_core.query_tree import Node
from tagger_core.tag import Category, Tag

MARK = "Made by Earmark"
_NOT_TEXT = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    title: str | None = None
    artist: str | None = None
    album: str | None = None
    duration: float | None = None
    tags: tuple[Tag, ...] = ()
    scores: Mapping[Tag, float] = field(default_factory=dict)

    @property
    def shown_title(self) -> str:
        return one_line(self.title) or one_line(self.path.stem)

    @property
    def label(self) -> str:
        return " - ".join(filter(None, [one_line(self.artist), self.shown_title]))

    @property
    def seconds(self) -> int:
        """The duration as playlists give it: whole, and -1 if unknown."""
        return max(1, round(self.duration)) if self.duration else -1

    def names(self, category: Category) -> str:
        return one_line("; ".join(tag.name for tag in self.tags if tag.category == category))


@dataclass(frozen=True, slots=True)
class Rules:
    """How the tracks were chosen, for a smart playlist, which holds that instead of the tracks."""

    query: Node
    known_tags: Sequence[Tag] = ()
    """The library's tags, for the spellings that its files use."""
    order: str | None = None
    """`title`, `artist`, `album`, `path`, `year`, `duration`, `added` or `shuffle`."""
    descending: bool = False
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Playlist:
    name: str
    tracks: Sequence[tuple[str, Entry]]
    """Each entry with its location, as the format spells it."""


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    render: Callable[[Playlist], str]
    spell: Callable[[str], str]
    """A path with forward slashes as the format holds it. Raises ValueError with the cause if it can't."""
    mark: str = MARK
    """What the start of a file that Earmark made contains."""
    needs_absolute_paths: bool = False


def one_line(text: str | None) -> str:
    """`text` without the line breaks and control characters that would end a line or break XML."""
    return _NOT_TEXT.sub(" ", text or "").strip()
