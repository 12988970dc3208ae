"""MP3, with ID3v2 in front. The tags at its end are read and left alone."""

from collections.abc import Iterator
from typing import BinaryIO

from mutagen.mp3 import HeaderNotFoundError, MPEGInfo

from tagger_core.tags.block import Edits, Picture
from tagger_core.tags.demuxing import opening_packets
from tagger_core.tags.formats import ape, id3
from tagger_core.tags.formats.base import Container, NotOursError
from tagger_core.tags.raw import Inventory, Item
from tagger_core.tags.raw.ape import find_tail
from tagger_core.tags.raw.id3 import HEADER, find_tag

_MAX_FILL_BYTES = 1 << 20


class Mp3(Container):
    signature = b""
    name = "MP3"
    new_dialect = id3.ID3V2[4]

    def _load(self) -> None:
        self._tag = self.leading[0] if self.leading else None
        self.raw = Inventory(self.source, 0, self._tag)
        self._junk = self._find_audio()
        self.block = id3.read(self._tag) if self._tag else None
        stray = HEADER.search(self._junk)
        if stray and (tag := find_tag(self.source, self.start + stray.start())):
            self.others.append(id3.read(tag))
        tail = find_tail(self.source, self.start)
        self._ape = ape.load(tail.ape)
        self.others += [ape.read(self._ape), id3.read_v1(tail.id3v1)]

    def _find_audio(self) -> bytes:
        """Set the duration, and return what lies between the tags and the first frame."""
        could_have_junk = bool(self.leading) or self.path.suffix.lower() in (".mp3", ".mp2", ".mpga")
        if not could_have_junk and self.source.peek(0, 1) not in (b"\xff", b"\0"):
            raise NotOursError
        first = self.start
        if self.source.peek(first, 3) == b"\xff\xff\xff":  # so many false starts would make mutagen give up
            fill = self.source.peek(first, _MAX_FILL_BYTES)
            first += len(fill) - len(fill.lstrip(b"\xff")) - 1
        try:
            info = MPEGInfo(self.source.file, first)
        except HeaderNotFoundError:
            raise NotOursError from None
        self.duration = info.length
        junk = self.source.read(self.start, vars(info)["frame_offset"] - self.start)
        if junk.strip(b"\0"):
            # Matroska, AVI and others hold MPEG frames too, and a tag in front would break them.
            heard = opening_packets(self.source.span(self.start)) if could_have_junk else None
            if heard is None or heard[0] != "mp3":
                raise NotOursError
        return junk

    def pictures(self) -> Iterator[Picture]:
        yield from super().pictures()
        yield from ape.pictures(self._ape)

    def _refusal(self) -> str | None:
        return "its ID3v2 header is damaged" if self._junk.startswith(b"ID3") else id3.refusal(self._tag)

    def _is_text(self, item: Item) -> bool:
        return id3.is_text(self._tag, item)

    def _cut(self) -> int:
        return self._tag.end if self._tag else 0

    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        copy.truncate(copy.seek(0))
        if edits is not None:
            copy.write(id3.rendered(self._tag, edits))
