"""ASF: a header of nested objects, then the data and an index whose offsets count from the data."""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tagger_core.tags.raw import Inventory, Item
from tagger_core.tags.source import Cursor, Source, check_count, little

# Objects are told apart by the first field of their GUID.
PROPERTIES, STREAM, _EXTENSION, _PADDING = 0x8CABDCA1, 0xB7DC0791, 0x5FBF03B5, 0x1806D474
_DESCRIPTION, _EXTENDED, _METADATA, _LIBRARY = _HOMES = 0x75B22633, 0xD2D0A440, 0xC5F8CBEA, 0x44231C94
_DESCRIPTIONS = ("Title", "Author", "Copyright", "Description", "Rating")
_TEXT, _BOOLEAN = 0, 2


class Object(NamedTuple):
    kind: int
    start: int
    guid: bytes
    body: bytes


class AsfInventory(Inventory):
    def __init__(self, source: Source, start: int) -> None:
        super().__init__(source, start)
        self.end = start + little(source.read(start + 16, 8))
        self.outer = _objects(source.read(start + 30, self.end - start - 30), start + 30)

    @cached_property
    def _all(self) -> list[Object]:
        nested = (_objects(each.body[22:], each.start + 46) for each in self.outer if each.kind == _EXTENSION)
        return self.outer + [each for inner in nested for each in inner]

    @cached_property
    def items(self) -> list[Item]:
        """Sorted, and in one form wherever they live, since mutagen moves attributes between objects."""
        return sorted(item for each in self._all if each.kind in _HOMES for item in _attributes(each))

    def kept(self) -> Iterator[object]:
        yield self.source.span(0, self.start + 16)
        for kind, _, guid, body in self._all:
            if kind == PROPERTIES:
                stated_size = little(body[16:24])
                yield body[:16], body[24:], stated_size and stated_size - self.source.size
            elif kind not in (*_HOMES, _EXTENSION, _PADDING):
                yield guid, body
        yield self.source.span(self.end)


def _objects(data: bytes, start: int) -> list[Object]:
    cursor, found = Cursor(data), []
    while (position := cursor.tell()) < len(data):
        guid = cursor.take(16)
        found.append(Object(little(guid[:4]), start + position, guid, cursor.take(cursor.little(8) - 24)))
        check_count(len(found))
    return found


def _attributes(home: Object) -> Iterator[Item]:
    cursor = Cursor(home.body)
    if home.kind == _DESCRIPTION:
        values = [cursor.take(size).rstrip(b"\0") for size in struct.unpack("<5H", cursor.take(10))]
        yield from (Item(name, value) for name, value in zip(_DESCRIPTIONS, values, strict=True) if value)
        return
    for _ in range(cursor.little(2)):
        if home.kind == _EXTENDED:
            scope, name = bytes(4), cursor.take(cursor.little(2))
            kind, size = struct.unpack("<HH", cursor.take(4))
        else:
            scope, name_size, kind, size = struct.unpack("<4sHHI", cursor.take(12))
            name = cursor.take(name_size)
        value = cursor.take(size)[: 2 if kind == _BOOLEAN else size]
        if kind == _TEXT:  # mutagen ends each with one NUL, however many it had
            value = value.rstrip(b"\0")
        yield Item(name.decode("utf-16-le", "replace").rstrip("\0"), scope + kind.to_bytes(2) + value)
