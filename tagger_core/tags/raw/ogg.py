"""The pages of an Ogg file (RFC 3533). The tag is the second packet of the first audio stream."""

import hashlib
import struct
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tagger_core.tags.raw import Inventory, Item
from tagger_core.tags.raw.flac import comments
from tagger_core.tags.source import FormatError, Source, check_size, little

FIRST, LAST = 2, 4
MAX_PAGE_BYTES = 27 + 255 + 255 * 255
_FULL = b"\xff"  # the size of a segment that doesn't end its packet
_HEADER = struct.Struct("<5sBqII4xB")
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Page(NamedTuple):
    flags: int
    granule: int
    serial: int
    sequence: int
    header: bytes
    lacing: bytes
    body: bytes
    end: int

    @property
    def is_intact(self) -> bool:
        data = self.header[:22] + bytes(4) + self.header[26:] + self.lacing + self.body
        # Ogg's CRC is zlib's with the bits the other way round and no inversions.
        crc = zlib.crc32(data.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
        return int(f"{crc:032b}"[::-1], 2) == little(self.header[22:26])


class OggInventory(Inventory):
    def __init__(self, source: Source, start: int, head: Page, prefix_size: int) -> None:
        super().__init__(source, start)
        self._head, self._prefix_size = head, prefix_size

    def stream(self) -> Iterator[Page]:
        """The pages of the tagged stream after its first. A later link of a chain may reuse the serial."""
        for page in pages(self.source, self._head.end):
            if page.serial == self._head.serial:
                if page.flags & FIRST:
                    return
                yield page

    @cached_property
    def _packet(self) -> bytes:
        parts = []
        for page in self.stream():
            check_size(page.end - self._head.end)
            if not page.is_intact:
                raise FormatError("its Ogg comment header is damaged")
            full = len(page.lacing) - len(page.lacing.lstrip(_FULL))
            parts.append(page.body[: sum(page.lacing[: full + 1])])
            if full < len(page.lacing):
                return b"".join(parts)
        raise FormatError("the file ends inside its Ogg headers")

    @cached_property
    def items(self) -> list[Item]:
        return comments(self._packet[self._prefix_size :])

    def kept(self) -> Iterator[object]:
        """mutagen cuts the header pages anew, so the stream is hashed as one run of segments."""
        yield self.source.span(0, self._head.end), self._packet[: min(1, self._prefix_size)]
        lacings, bodies, others = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
        segments, size = -(len(self._packet) // 255 + 1), -len(self._packet)  # both are 0 after the comments
        end, running = self._head.end, True
        for page in pages(self.source, end):
            end = page.end
            running &= not (page.serial == self._head.serial and page.flags & FIRST)
            if not (running and page.serial == self._head.serial):
                others.update(page.header + page.lacing + page.body)
                continue
            lacings.update(page.lacing[max(0, -segments) :])
            bodies.update(page.body[max(0, -size) :])
            segments, size = segments + len(page.lacing), size + len(page.body)
            if page.granule > 0 or page.flags & LAST or not page.is_intact:
                yield size, page.flags, page.granule, page.is_intact
        yield lacings.digest(), bodies.digest(), others.digest(), self.source.span(end)

    def flaws(self) -> set[str]:
        steps = {after - before for before, after in pairwise(page.sequence for page in self.stream())}
        return set() if steps <= {1} else {"its Ogg pages are numbered wrongly"}


def pages(source: Source, position: int) -> Iterator[Page]:
    """The pages from `position` up to the first thing that isn't a whole page."""
    while len(header := source.peek(position, _HEADER.size)) == _HEADER.size and header[:5] == b"OggS\0":
        _, flags, granule, serial, sequence, count = _HEADER.unpack(header)
        lacing = source.peek(position + _HEADER.size, count)
        size = sum(lacing)
        body = source.peek(position + _HEADER.size + count, size)
        if len(lacing) + len(body) < count + size:
            return
        position += _HEADER.size + count + size
        yield Page(flags, granule, serial, sequence, header, lacing, body, position)
