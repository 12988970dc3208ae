"""FLAC, and Vorbis, Opus, FLAC and Speex in Ogg, which all have Vorbis comments."""

import re
from base64 import b64decode
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import Any, BinaryIO

from mutagen import MutagenError, flac
from mutagen.id3 import PictureType
from mutagen.oggflac import OggFLAC
from mutagen.oggopus import OggOpus
from mutagen.oggspeex import OggSpeex
from mutagen.oggvorbis import OggVorbis

from tagger_core.tags.block import Block, Dialect, Edits, Entry, Field, Keys, Picture
from tagger_core.tags.formats.base import Container, NotOursError
from tagger_core.tags.formats.placing import in_place
from tagger_core.tags.raw import UNEXPLAINED, Item
from tagger_core.tags.raw.flac import VENDOR, FlacInventory
from tagger_core.tags.raw.ogg import FIRST, LAST, MAX_PAGE_BYTES, OggInventory, pages
from tagger_core.tags.source import FormatError

_KEYS: Keys = {
    Field.GENRE: ("GENRE",),
    Field.MOOD: ("MOOD",),
    Field.INSTRUMENT: ("INSTRUMENT",),
    Field.COMMENT: ("COMMENT",),
    Field.TITLE: ("TITLE",),
    Field.ARTIST: ("ARTIST",),
    Field.ALBUM: ("ALBUM",),
    Field.ALBUM_ARTIST: ("ALBUMARTIST", "ALBUM ARTIST", "ALBUM_ARTIST"),
    Field.DATE: ("DATE", "YEAR"),
    Field.TRACK: ("TRACKNUMBER",),
    Field.SPOKEN: ("PODCAST",),
}
# By the start of the first packet: the name, mutagen's class, and the bytes ahead of the comments.
_OGG_CODECS: dict[bytes, tuple[str, Any, int]] = {
    b"\1vorb": ("Ogg Vorbis", OggVorbis, 7),
    b"OpusH": ("Opus", OggOpus, 8),
    b"Speex": ("Speex", OggSpeex, 0),
    b"\x7fFLAC": ("Ogg FLAC", OggFLAC, 4),
}


class _Verbatim(str):
    """Text that mutagen saves as the bytes that it came from, even those that aren't UTF-8."""

    def encode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> bytes:
        return super().encode(encoding, errors)


class _UnparsedFlac(flac.FLAC):
    """mutagen encodes anew the seek table, cue sheet and pictures that it has parsed."""

    METADATA_BLOCKS = [flac.StreamInfo, flac.Padding, None, None, flac.VCFLACDict]  # noqa: RUF012


class _Commented(Container):
    new_dialect = Dialect("Vorbis comment", _KEYS, ignores_case=True)

    def _read(self, kind: Any) -> None:
        self._file = self._opened(kind)
        if self._file.tags is not None:
            self.block = Block(self.new_dialect, [Entry(key, (text,)) for key, text in self._file.tags])

    def pictures(self) -> Iterator[Picture]:
        stored = list(getattr(self._file, "pictures", ()))
        for key, text in self._file.tags or ():
            with suppress(ValueError, MutagenError):  # a damaged picture is no picture
                if key.upper() == "METADATA_BLOCK_PICTURE":
                    stored.append(flac.Picture(b64decode(text)))
                elif key.upper() == "COVERART":
                    yield Picture(False, b64decode(text))
        yield from (Picture(each.type == PictureType.COVER_FRONT, each.data) for each in stored)
        yield from super().pictures()

    def _refusal(self) -> str | None:
        is_named = all(re.fullmatch("[ -}]+", item.key) for item in self.raw.items)
        return None if is_named else "one of its Vorbis comments has no valid name, and a write would lose it"

    def _edit(self, tags: Any, edits: Edits) -> None:
        entries = chain.from_iterable(edits.values())
        ours = [Item(key, f"{key}={text}".encode()) for key, texts, _ in entries for text in texts]
        tags[:] = []
        for key, data in chain(*in_place(self.dialect, self.raw.items, edits, ours)):
            text = data.decode(errors="surrogateescape")
            if key == VENDOR:
                tags.vendor = _Verbatim(text)
            elif key != UNEXPLAINED:
                tags.append((key, _Verbatim(text.partition("=")[2])))


class Flac(_Commented):
    signature = b"fLaC"
    name = "FLAC"
    raw: FlacInventory

    def _load(self) -> None:
        self.raw = FlacInventory(self.source, self.start)
        self._read(flac.FLAC)

    def _cut(self) -> int:
        return self.raw.blocks[-1][1].end

    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        file: Any = _UnparsedFlac(self._rewound(copy))  # type: ignore[no-untyped-call]
        if edits is None:
            file.delete(self._rewound(copy))
            return
        if file.tags is None:
            file.add_tags()
        self._edit(file.tags, edits)
        file.save(self._rewound(copy))


class Ogg(_Commented):
    signature = b"OggS"
    raw: OggInventory

    def _load(self) -> None:
        heads = list(takewhile(lambda page: page.flags & FIRST, islice(pages(self.source, self.start), 64)))
        head = next((page for page in heads if page.body[:5] in _OGG_CODECS), None)
        if head is None or any(page.body.startswith(b"\x80theora") for page in heads):
            raise NotOursError
        self.name, kind, prefix_size = _OGG_CODECS[head.body[:5]]
        self.raw = OggInventory(self.source, self.start, head, prefix_size)
        self._read(kind)

    def _cut(self) -> int:
        """The end of the tagged stream, all of which mutagen may have to renumber."""
        [last] = deque(self.raw.stream(), maxlen=1)
        goes_on = not last.flags & LAST and self.source.size - last.end > MAX_PAGE_BYTES
        if goes_on and not any(page.flags & FIRST for page in pages(self.source, last.end)):
            raise FormatError("its Ogg pages are damaged, so they can't be renumbered")
        return last.end

    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        self._edit(self._file.tags, edits or {})
        self._file.save(self._rewound(copy))
