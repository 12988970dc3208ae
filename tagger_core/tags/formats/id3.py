"""ID3: the tag of MP3, WAV and AIFF, and an older tag in other files.

mutagen decodes and encodes single frames. Given a whole tag, it would merge, convert or drop others.
"""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import Any

from mutagen import id3

from tagger_core.tags.block import Block, Dialect, Edits, Entry, Field, Keys, Picture
from tagger_core.tags.formats.placing import in_place
from tagger_core.tags.raw import UNEXPLAINED, Id3Tag, Item
from tagger_core.tags.raw.id3 import LONG_NAMES, plain_tag, strings

_KEYS: Keys = {
    Field.GENRE: ("TCON",),
    Field.MOOD: ("TXXX:MOOD", "TMOO"),
    Field.INSTRUMENT: ("TXXX:INSTRUMENT",),
    Field.COMMENT: ("COMM:",),
    Field.TITLE: ("TIT2",),
    Field.ARTIST: ("TPE1",),
    Field.ALBUM: ("TALB",),
    Field.ALBUM_ARTIST: ("TPE2",),
    Field.COMPOSER: ("TCOM",),
    Field.DATE: ("TDRC", "TYER"),
    Field.TRACK: ("TRCK",),
    Field.DISC: ("TPOS",),
    Field.COPYRIGHT: ("TCOP",),
    Field.SPOKEN: ("PCST", "PCS"),
}
_PADDING_BYTES = 1024
_ID3V1_REACH = 131  # mutagen takes the letters TAG this near the end for an ID3v1 tag, and cuts it off
_UNDEFINED_FLAGS = {2: 0x7F, 3: 0x1F, 4: 0x0F}
_SHORT_NAMES = {long.encode(): short.encode() for short, long in LONG_NAMES.items()}
_OTHER_SPELLINGS = {"TT2", "TP1", "TAL", "TP2", "TYE", "TRK", "TCO", "TCON?", "TMOO?"}


class TDRC(id3.TextFrame):
    """A date as it is written. mutagen's own class drops one that isn't ISO 8601."""


_FRAMES: dict[str, Any] = id3.Frames | id3.Frames_2_2 | {"TDRC": TDRC}


def _genre_names(text: str) -> list[str]:
    """The names for `17`, `(17)` or `(17)(RX)Indie`."""
    if not re.fullmatch(r"[0-9]{1,3}|RX|CR|\((\(|[0-9]{1,3}\)|RX\)|CR\)).*", text):
        return [text]
    names = [name.strip() for name in id3.TCON(text=[text]).genres]
    if "Unknown" in names:  # mutagen's word for a number without a name, of which 255 means none
        return [] if text.strip("()") == "255" else [text]
    return names


ID3V2 = {
    2: Dialect("ID3v2.2", _KEYS, has_multiple_values=False, genre_names=_genre_names),
    3: Dialect("ID3v2.3", _KEYS, has_multiple_values=False, genre_names=_genre_names),
    4: Dialect("ID3v2.4", _KEYS | {Field.MOOD: ("TMOO", "TXXX:MOOD")}, genre_names=_genre_names),
}
_ID3V1 = Dialect(
    "ID3v1",
    _KEYS | {Field.COMMENT: ("COMM:ID3v1 Comment",)},
    genre_names=lambda number: list(id3.TCON.GENRES[int(number) :][:1]),
)


def read_v1(tag: bytes) -> Block:
    frames = id3.ID3(BytesIO(tag), known_frames=_FRAMES, translate=False).values() if tag else ()
    return Block(_ID3V1, [_entry(frame) for frame in frames])


def read(tag: Id3Tag) -> Block:
    dialect = ID3V2[tag.major]
    wanted, entries = [], []
    for item in tag.items:
        field = dialect.field_in_any_case(item.key)
        if field is not Field.SPOKEN and (field or item.key.rstrip("\0") in _OTHER_SPELLINGS):
            wanted.append(item)
        else:
            entries.append(Entry(item.key, ("1",) if field else ()))
    return Block(dialect, entries + [_entry(frame) for frame in _parsed(tag, wanted)])


def pictures(tag: Id3Tag | None) -> Iterator[Picture]:
    for frame in _parsed(tag, [item for item in tag.items if item.key in ("APIC", "PIC")]) if tag else ():
        yield Picture(frame.type == id3.PictureType.COVER_FRONT, frame.data)


def refusal(tag: Id3Tag | None) -> str | None:
    if tag and tag.flags & _UNDEFINED_FLAGS[tag.major]:
        return "its ID3v2 header has flags that no standard defines"
    rest = tag.items[-1].data if tag and tag.items and tag.items[-1].key == UNEXPLAINED else b""
    is_hidden = re.match(rb"(?s)[^\0].*(TCON\0\0|TMOO\0\0|TCO\0\0)", rest)
    return "its ID3v2 tag is damaged ahead of the genre or mood" if is_hidden else None


def is_text(tag: Id3Tag | None, item: Item) -> bool:
    """Whether the frame is blank, or mutagen can decode it."""
    return not tag or not any(strings(item.data, tag.major)[":" in item.key :]) or bool(_parsed(tag, [item]))


def rendered(old: Id3Tag | None, edits: Edits) -> bytes:
    """The tag `old` with `edits`, in its own version and, if they fit, of its own size."""
    major, items = (old.major, old.items) if old else (4, ())
    comments = _parsed(old, [item for item in items if item.key == "COMM:"]) if old else []
    language = comments[0].lang if comments else "eng"
    ours = [Item(each.key, _encoded(each, major, language)) for each in chain.from_iterable(edits.values())]
    placed, new = in_place(ID3V2[major], items, edits, ours)
    frames = [item.data for item in new + placed]  # in front, since readers stop at a malformed frame
    if old and old.has_footer:  # which rules out padding
        return plain_tag(major, frames, has_footer=True)
    needed, room = 10 + sum(map(len, frames)), old.end - old.start if old else 0
    return plain_tag(major, frames, room if needed <= room else needed + _PADDING_BYTES)


def _parsed(tag: Id3Tag, items: Iterable[Item]) -> list[Any]:
    """Some of a tag's frames, decoded. They are handed over alone, as mutagen copies the tag for each."""
    data = plain_tag(tag.major, (item.data for item in items))
    return list(id3.ID3(BytesIO(data), known_frames=_FRAMES, translate=False, load_v1=False).values())


def _entry(frame: Any) -> Entry:
    key = f"{frame.FrameID}:{frame.desc}" if hasattr(frame, "desc") else frame.FrameID
    return Entry(key, tuple(dict.fromkeys(frame.text)), bool(frame.encoding) and _is_latin1(frame.text))


def _is_latin1(texts: Iterable[str]) -> bool:
    return max("".join(texts), default="") <= "\xff"


def _encoded(entry: Entry, major: int, language: str) -> bytes:
    # Text in an unknown code page was read as Latin-1, and written as Latin-1 it is the same bytes again.
    encoding = id3.Encoding.LATIN1
    if entry.is_unicode or not _is_latin1(entry.strings):
        encoding = id3.Encoding.UTF8 if major == 4 else id3.Encoding.UTF16
    name, _, description = entry.key.partition(":")
    text = list(entry.strings) if any(entry.strings) else ["", ""]  # mutagen leaves out one empty string
    alone, saved = id3.ID3(), BytesIO()
    alone.add(_FRAMES[name](encoding=encoding, desc=description, lang=language, text=text))
    alone.save(saved, v1=0, v2_version=max(3, major), v23_sep=None, padding=lambda info: _ID3V1_REACH)
    frame = saved.getvalue()[10:-_ID3V1_REACH]
    # mutagen can't write v2.2, whose frames differ only in their short headers.
    return _SHORT_NAMES[frame[:4]] + frame[5:8] + frame[10:] if major == 2 else frame
