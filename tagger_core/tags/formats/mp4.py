"""MP4 and M4A, with the item list that iTunes writes."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from mutagen.id3 import TCON
from mutagen.mp4 import MP4, AtomDataType, MP4FreeForm, MP4Tags

from tagger_core.tags.block import Block, Dialect, Edits, Entry, Field, Keys, Picture
from tagger_core.tags.demuxing import has_samples_in
from tagger_core.tags.formats.base import Container, NotOursError
from tagger_core.tags.formats.placing import in_place
from tagger_core.tags.raw import Item
from tagger_core.tags.raw.mp4 import PADDING, Mp4Inventory
from tagger_core.tags.source import FormatError, Source, overwrite

_KEYS: Keys = {
    Field.GENRE: ("©gen", "gnre"),
    Field.MOOD: ("----:com.apple.iTunes:MOOD",),
    Field.INSTRUMENT: ("----:com.apple.iTunes:INSTRUMENT",),
    Field.COMMENT: ("©cmt",),
    Field.TITLE: ("©nam",),
    Field.ARTIST: ("©ART",),
    Field.ALBUM: ("©alb",),
    Field.ALBUM_ARTIST: ("aART",),
    Field.DATE: ("©day",),
    Field.TRACK: ("trkn",),
    Field.SPOKEN: ("pcst", "stik"),
}
_SPOKEN_MEDIA_KINDS = (2, 21)  # audiobook, podcast
_UNTAGGABLE = {
    b"moof": "it is a fragmented MP4, whose audio a new tag would displace",
    b"saio": "it is encrypted",
    b"iloc": "it has file offsets that can't be moved",
}


class Mp4(Container):
    signature = b"....(ftyp|moov)"
    name = "MP4"
    new_dialect = Dialect("iTunes", _KEYS)
    raw: Mp4Inventory

    def _load(self) -> None:
        self.raw = Mp4Inventory(self.source, self.start)
        if not self.raw.chain:
            raise FormatError("the MP4 index (moov) is missing or cut short")
        if not self._is_audio():
            raise NotOursError
        file = self._opened(MP4)
        self._tags = file.tags or {}
        self.is_audiobook = self.source.peek(8, 4) == b"M4B " or self.path.suffix.lower() == ".m4b"
        if len(self.raw.chain) > 2:
            self.block = Block(self.new_dialect, [self._entry(*each) for each in self._tags.items()])

    def _is_audio(self) -> bool:
        """mutagen doesn't tell a film from a song, or from an audiobook with chapter images."""
        raw = self.raw
        tracks = (raw.find(each, b"mdia") for each in raw.children(raw.chain[0]) if each.name == b"trak")
        media = [(raw.handler(each), each) for each in tracks if each]
        pictures = (box for kind, each in media if kind == b"vide" for box in raw.walk(each))
        codecs = {self.source.peek(box.body + 12, 4) for box in pictures if box.name == b"stsd"}
        return any(kind == b"soun" for kind, _ in media) and codecs <= {b"jpeg", b"png "}

    def _entry(self, key: str, values: Any) -> Entry:
        if key in ("pcst", "stik"):
            is_spoken = values if key == "pcst" else any(kind in _SPOKEN_MEDIA_KINDS for kind in values)
            return Entry(key, ("1",) if is_spoken else ())
        if not self.new_dialect.field_in_any_case(key):
            return Entry(key, ())
        if key == "©gen" and not self.raw.find(self.raw.chain[-1], b"\xa9gen"):
            key = "gnre"  # which mutagen reads as ©gen
        return Entry(key, tuple(map(_text, values)))

    def pictures(self) -> Iterator[Picture]:
        return (Picture(True, bytes(cover)) for cover in self._tags.get("covr", ()))

    def _refusal(self) -> str | None:
        raw = self.raw
        if self.leading:
            return "an ID3 tag comes before its MP4 data"
        if names := _UNTAGGABLE.keys() & {box.name for box in raw.walk(raw.root)}:
            return _UNTAGGABLE[min(names)]
        if has_samples_in(self.source.span(raw.chain[0].start, raw.chain[0].end)):
            return "its MP4 index is damaged, and places audio where the tags are"
        if self.block:
            meta = raw.chain[2]
            is_foreign = raw.handler(meta) not in (b"mdir", b"", bytes(4)) or meta.body == meta.start + 8
        else:
            udtas = (box for box in raw.children(raw.chain[0]) if box.name == b"udta")
            is_foreign = any(raw.find(parent, b"meta") for parent in (raw.chain[0], *udtas))
        return "its tags are in QuickTime's form, which a second tag would hide" if is_foreign else None

    def _is_text(self, item: Item) -> bool:
        is_blank_or_number = len(item.data) <= (26 if item.key == "gnre" else 24)
        return is_blank_or_number or item.key in self._tags

    def _cut(self) -> int:
        return self.raw.chain[0].end

    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        """mutagen writes our items and moves the offsets. The others go as bytes into room that it leaves.

        Left to itself it relabels BMP and GIF covers, merges repeated items and changes types and widths.
        """
        siblings = self._blank_meta(copy) if edits is None or len(self.raw.chain) == 3 else b""
        if edits is None:
            return
        tags, numeric = MP4Tags(), []
        for key, texts, _ in chain.from_iterable(edits.values()):
            if key == "gnre":  # only an undo asks for it, and mutagen can't write it
                numbers = (bytes(8) + (TCON.GENRES.index(name) + 1).to_bytes(2) for name in texts)
                numeric.append(Item(key, _box(b"gnre", b"".join(_box(b"data", each) for each in numbers))))
            else:
                tags[key] = [MP4FreeForm(text.encode()) if key[:4] == "----" else text for text in texts]
        room = len(siblings) + sum(len(item.data) for item in self.items_apart_from(edits) + numeric)
        tags.save(copy, padding=lambda info: max(info.get_default_padding(), room))
        saved = Mp4Inventory(Source(copy), 0)
        items = chain(*in_place(self.dialect, self.raw.items, edits, numeric + saved.items))
        *_, meta, listed = saved.chain
        free = next(box for box in saved.children(meta) if box.start == listed.end)
        start = meta.body if siblings else listed.start
        data = siblings + _box(b"ilst", b"".join(item.data for item in items))
        overwrite(copy, start, data + _free(free.end - start - len(data)))

    def _blank_meta(self, copy: BinaryIO) -> bytes:
        """Make padding of the meta box, and return what it held.

        mutagen never takes one away, and adds a second beside one that has no item list.
        """
        meta = self.raw.chain[2]
        overwrite(copy, meta.start, _free(meta.end - meta.start))
        return b"".join(self.raw.whole(box) for box in self.raw.children(meta) if box.name not in PADDING)


def _text(value: Any) -> str:
    if isinstance(value, MP4FreeForm):
        return value.decode("utf-16-be" if value.dataformat == AtomDataType.UTF16 else "utf-8", "replace")
    return str(value[0] if isinstance(value, tuple) else value)


def _box(name: bytes, body: bytes) -> bytes:
    return (8 + len(body)).to_bytes(4) + name + body


def _free(size: int) -> bytes:
    return _box(b"free", bytes(size - 8))
