"""Walk the bytes of each container without mutagen, to see what a write did to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tagger_core.tags.source import Source, Span

UNEXPLAINED = "(unexplained bytes)"


class Item(NamedTuple):
    """One field of a tag, undecoded."""

    key: str
    data: bytes


@dataclass(frozen=True)
class Id3Tag:
    start: int
    end: int
    major: int
    flags: int
    has_footer: bool
    items: Sequence[Item]
    """The frames, each valid in a tag without flags, then whatever isn't padding."""


class Inventory:
    """Everything in a file but its padding. The audio stays on the disk. As it stands, that of an MP3."""

    def __init__(self, source: Source, start: int, id3: Id3Tag | None = None) -> None:
        self.source = source
        self.start = start
        """Where the container starts, after any ID3v2 tags."""
        self.id3 = id3
        """The tag that Earmark writes, if that is ID3."""

    @cached_property
    def items(self) -> Sequence[Item]:
        """The contents of the tag that Earmark writes."""
        return self.id3.items if self.id3 else ()

    def kept(self) -> Iterator[object]:
        """Everything else, in a form that a correct write leaves equal."""
        yield bool(self.id3 and self.id3.has_footer), self.source.span(self.id3.end if self.id3 else 0)

    def flaws(self) -> set[str]:
        """Wrong sizes and numbers, which a write may mend but not cause."""
        return set()

    def playable(self) -> Span:
        """The part of the file to give a demuxer."""
        return self.source.span(0)
