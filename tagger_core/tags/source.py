"""Checked access to the bytes of a file."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

_MAX_TAG_BYTES = 128 << 20
_MAX_PARTS = 10_000
_CHUNK_BYTES = 1 << 20


class FormatError(Exception):
    """The file can't be understood, or can't be changed safely. The message is the cause."""


class Source:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, io.SEEK_END)

    def peek(self, start: int, count: int) -> bytes:
        """Up to `count` bytes; none if `start` is outside the file."""
        if not 0 <= start < self.size:
            return b""
        self.file.seek(start)
        return self.file.read(count)

    def read(self, start: int, count: int) -> bytes:
        if start + count <= self.size:
            check_size(count)
        if not 0 <= count <= self.size - start or len(data := self.peek(start, count)) != count:
            raise FormatError("the file is cut short or damaged")
        return data

    def span(self, start: int, end: int | None = None) -> "Span":
        return Span(self, start, self.size if end is None else end)


@dataclass(frozen=True, eq=False)
class Span:
    """A stretch of a file, too long to hold in memory. Equal to another with the same bytes."""

    source: Source
    start: int
    end: int

    def __len__(self) -> int:
        return max(0, self.end - self.start)

    def __iter__(self) -> Iterator[bytes]:
        for start in range(self.start, self.end, _CHUNK_BYTES):
            yield self.source.read(start, min(_CHUNK_BYTES, self.end - start))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Span) or len(self) != len(other):
            return False
        return all(ours == theirs for ours, theirs in zip(self, other, strict=True))


class Window:
    """Part of a file as a file of its own, without a name."""

    def __init__(self, file: BinaryIO, start: int, end: int | None = None) -> None:
        self._file, self._start, self._end = file, start, end
        self.flush, self.write = file.flush, file.write
        file.seek(start)

    def read(self, count: int = -1) -> bytes:
        position = self._file.tell()
        return self._file.read(count)[: self._end and max(0, self._end - position)]

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = self._file.tell()
        end = self._end or self._file.seek(0, io.SEEK_END)
        target = offset + (self._start, position, end)[whence]
        return self._file.seek(max(self._start, min(target, end))) - self._start

    def tell(self) -> int:
        return self._file.tell() - self._start

    def truncate(self, size: int) -> None:
        self._file.truncate(self._start + size)


class Cursor(io.BytesIO):
    """Reads consecutive values, and never past the end."""

    def take(self, count: int) -> bytes:
        if len(data := self.read(min(count, _MAX_TAG_BYTES))) != count:
            raise FormatError("a field runs past the end of its tag")
        return data

    def little(self, width: int) -> int:
        return little(self.take(width))


def little(data: bytes) -> int:
    return int.from_bytes(data, "little")


def overwrite(file: BinaryIO, start: int, data: bytes) -> None:
    file.seek(start)
    file.write(data)


def check_size(size: int) -> None:
    if size > _MAX_TAG_BYTES:
        raise FormatError(f"a tag is larger than {_MAX_TAG_BYTES >> 20} MB")


def check_count(count: int) -> None:
    """Stop at a tag or container with more parts than any real one has."""
    if count > _MAX_PARTS:
        raise FormatError(f"a tag or container has more than {_MAX_PARTS:,} parts")
