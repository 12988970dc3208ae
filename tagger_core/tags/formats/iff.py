"""WAV and AIFF, with ID3v2 in a chunk. Their own text chunks are read and left alone."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import BinaryIO, ClassVar

from mutagen.aiff import AIFFInfo

from tagger_core.tags.block import Block, Dialect, Edits, Entry, Field, Keys, Picture, Texts
from tagger_core.tags.formats import id3
from tagger_core.tags.formats.base import Container
from tagger_core.tags.raw import Item
from tagger_core.tags.raw.iff import UNKNOWN_SIZE, Chunk, IffInventory
from tagger_core.tags.source import FormatError, little, overwrite

_TEXT_KEYS: Keys = {
    Field.GENRE: ("IGNR",),
    Field.COMMENT: ("ICMT", "ANNO"),
    Field.TITLE: ("INAM", "NAME"),
    Field.ARTIST: ("IART", "AUTH"),
    Field.ALBUM: ("IPRD",),
    Field.DATE: ("ICRD",),
    Field.TRACK: ("IPRT", "ITRK"),
    Field.COPYRIGHT: ("ICOP", "(c) "),
}
_TEXT_CHUNKS = Dialect("text chunks", _TEXT_KEYS)


class _Chunked(Container):
    new_dialect = id3.ID3V2[4]
    format_chunk: ClassVar[bytes]
    tag_chunk: ClassVar[bytes]
    raw: IffInventory

    @abstractmethod
    def _duration(self) -> float: ...

    @abstractmethod
    def _text_chunks(self) -> Iterator[Chunk]:
        """RIFF INFO or its like, which mutagen doesn't read."""

    def _load(self) -> None:
        self.raw = raw = IffInventory(self.source, self.start)
        self.duration = self._duration()
        self.block = id3.read(raw.id3) if raw.id3 else None
        tail = raw.tail.id3v1 if raw.end < self.source.size else b""
        self.others = [self._read_texts("utf-8"), id3.read_v1(tail)]

    def _read_texts(self, codec: str) -> Block:
        entries = [
            Entry(key, (self.raw.body(chunk).partition(b"\0")[0].strip().decode(codec, "replace"),))
            for chunk in self._text_chunks()
            if _TEXT_CHUNKS.field(key := chunk.name.decode())
        ]
        return Block(_TEXT_CHUNKS, entries)

    def _seeds(self) -> Texts:
        """Text in an unknown code page is repeated byte for byte, which in ID3 is Latin-1."""
        verbatim = self._read_texts("latin-1").texts
        return {
            field: verbatim.get(field, texts) if "\ufffd" in "".join(texts) else texts
            for field, texts in super()._seeds().items()
        }

    def pictures(self) -> Iterator[Picture]:
        yield from id3.pictures(self.raw.id3)
        yield from super().pictures()

    def _refusal(self) -> str | None:
        own, tag = self.raw.own, self.raw.id3
        if self.raw.is_rf64:
            return "RF64, the form of WAV for over 4 GB, is read but not written"
        if own and own.size:
            after = own.body + own.size - tag.end if tag else -1
            if not tag or after < 0 or self.source.peek(tag.end, after).strip(b"\0"):
                return "its ID3 chunk is damaged"
        if own and any((chunk.end - chunk.start) % 2 for chunk in self.raw.chunks if chunk.start < own.start):
            return "a chunk ahead of its tag lacks a pad byte"
        if not own and self._cut() < self.raw.find(self.format_chunk).end:
            return "its chunks are damaged ahead of the audio"
        return id3.refusal(tag)

    def _is_text(self, item: Item) -> bool:
        return id3.is_text(self.raw.id3, item)

    def _cut(self) -> int:
        """After the tag or the last chunk, or ahead of the first that is cut short or followed by junk.

        A chunk at the very end would be lost in the audio of a streamed file, or after a missing pad byte.
        """
        raw = self.raw
        if raw.own:
            return raw.own.end
        for chunk in raw.chunks:
            is_whole = chunk.end == chunk.body + chunk.size + chunk.size % 2
            if not is_whole or (raw.size and chunk.end > raw.stated_end):
                return chunk.start
        last = raw.chunks[-1]
        return last.end if last.end >= min(raw.stated_end, raw.end) else last.start

    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        raw, cut = self.raw, copy.tell()
        name, start = (raw.own.name, raw.own.start) if raw.own else (self.tag_chunk, cut)
        copy.truncate(copy.seek(start))
        if edits is not None:
            tag = id3.rendered(raw.id3, edits)
            copy.write(name + len(tag).to_bytes(4, raw.byte_order) + tag + bytes(len(tag) % 2))
        end, size = copy.tell(), raw.size
        if cut == raw.end and abs(raw.stated_end - cut) <= 1:
            size = end - self.start - 8
        elif size not in (0, UNKNOWN_SIZE) and start <= raw.stated_end:
            size += end - cut
        if size > UNKNOWN_SIZE:
            raise FormatError(f"a tag would take it past the 4 GB that {self.name} can hold")
        overwrite(copy, self.start + 4, size.to_bytes(4, raw.byte_order))


class Wav(_Chunked):
    signature = b"(RIFF|RF64|BW64)....WAVE"
    name = "WAV"
    format_chunk, tag_chunk = b"fmt ", b"id3 "

    def _duration(self) -> float:
        """mutagen's is wrong for streamed and compressed files, and it doesn't open RF64."""
        audio, byte_rate = (
            self.raw.find(b"data"),
            little(self.raw.body(self.raw.find(self.format_chunk))[8:12]),
        )
        return min(audio.size, audio.end - audio.body) / byte_rate if byte_rate else 0.0

    def _text_chunks(self) -> Iterator[Chunk]:
        for chunk in self.raw.chunks:
            if chunk.name == b"LIST" and self.source.peek(chunk.body, 4) == b"INFO":
                yield from self.raw.walk(chunk.body + 4, chunk.end)


class Aiff(_Chunked):
    signature = b"FORM....AIF[FC]"
    name = "AIFF"
    format_chunk, tag_chunk = b"COMM", b"ID3 "

    def _duration(self) -> float:
        return float(AIFFInfo(self._rewound(self.source.file)).length)

    def _text_chunks(self) -> Iterator[Chunk]:
        return iter(self.raw.chunks)
