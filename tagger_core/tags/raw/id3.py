"""An ID3v2 tag as a list of frames."""

import re
from collections.abc import Iterable

from tagger_core.tags.raw import UNEXPLAINED, Id3Tag, Item
from tagger_core.tags.source import FormatError, Source, check_count

HEADER = re.compile(rb"ID3[\x02-\x04][^\xff].[\0-\x7f]{4}", re.DOTALL)
LONG_NAMES = {"TCO": "TCON", "TXX": "TXXX", "COM": "COMM", "GEO": "GEOB"}
_FRAME_ID = re.compile(rb"[A-Z0-9]{3}[A-Z0-9 \0]?")
_UNSYNCHRONISED, _EXTENDED, _FOOTER = 0x80, 0x40, 0x10
_FRAME_UNSYNCHRONISED, _FRAME_HAS_LENGTH = 0x02, 0x01
_CODECS = ("latin-1", "utf-16", "utf-16-be", "utf-8")


def leading_tags(source: Source) -> list[Id3Tag]:
    """The tags at the start of a file. Some programs stack a new one on the old."""
    tags: list[Id3Tag] = []
    while tag := find_tag(source, tags[-1].end if tags else 0):
        tags.append(tag)
        check_count(len(tags))
    return tags


def find_tag(source: Source, start: int) -> Id3Tag | None:
    """The tag that starts at `start`, if one does."""
    header = source.peek(start, 10)
    if not HEADER.match(header):
        return None
    major, flags, size = header[3], header[5], _from_syncsafe(header[6:])
    body, end = source.read(start + 10, size), start + 10 + size
    has_footer = bool(flags & _FOOTER) and source.peek(end, 3) == b"3DI"
    if flags & _UNSYNCHRONISED and major < 4:
        body = body.replace(b"\xff\0", b"\xff")
    # An extended header holds a checksum and sizes that an edit falsifies. Some writers set only the flag.
    if flags & _EXTENDED and not _FRAME_ID.fullmatch(body[: 3 if major == 2 else 4]):
        length = _from_syncsafe(body[:4]) if major == 4 else 4 + int.from_bytes(body[:4])
        if length > len(body) or major == 2:
            raise FormatError("its ID3v2 header is damaged")
        body = body[length:]
    frames, rest = _frames(body, major, syncsafe=major == 4)
    if major == 4 and rest:  # old iTunes wrote v2.4 with the plain sizes of v2.3
        plain_frames, plain_rest = _frames(body, major, syncsafe=False)
        if len(plain_rest.lstrip(b"\0")) < len(rest.lstrip(b"\0")):
            frames = [frame[:4] + _to_syncsafe(len(frame) - 10) + frame[8:] for frame in plain_frames]
            rest = plain_rest
    if flags & _UNSYNCHRONISED and major == 4:
        frames = [frame[:9] + bytes([frame[9] | _FRAME_UNSYNCHRONISED]) + frame[10:] for frame in frames]
    items = [Item(_key(frame, major), frame) for frame in frames]
    comments = [place for place, item in enumerate(items) if item.key == "COMM:"]
    comments.sort(key=lambda place: not any(strings(frames[place], major)))
    for place in comments[1:]:  # only the first with text is the comment that Earmark may extend
        items[place] = Item("COMM", items[place].data)
    if rest:
        items.append(Item(UNEXPLAINED, rest))
    return Id3Tag(start, end + 10 * has_footer, major, flags, has_footer, items)


def plain_tag(major: int, frames: Iterable[bytes], size: int = 0, has_footer: bool = False) -> bytes:
    """A tag around `frames` as they are, padded to `size` bytes."""
    body = b"".join(frames).ljust(size - 10, b"\0")
    header = bytes([major, 0, _FOOTER * has_footer]) + _to_syncsafe(len(body))
    return b"ID3" + header + body + (b"3DI" + header) * has_footer


def strings(frame: bytes, major: int) -> list[str]:
    """A rough reading of a text frame; nothing if it is compressed, encrypted or malformed."""
    data, flags = (frame[6:], 0) if major == 2 else (frame[10:], frame[9])
    if major == 4 and flags in (1, 2, 3):
        data = data.replace(b"\xff\0", b"\xff") if flags & _FRAME_UNSYNCHRONISED else data
        data, flags = data[4 * (flags & _FRAME_HAS_LENGTH) :], 0
    if flags or not data or data[0] >= len(_CODECS):
        return []
    text = data[4 if frame.startswith(b"COM") else 1 :].decode(_CODECS[data[0]], "replace")
    return text.replace("\ufeff", "").split("\0")


def _key(frame: bytes, major: int) -> str:
    name = frame[: 3 if major == 2 else 4].decode("latin-1")
    name = LONG_NAMES.get(name, name)
    if name in ("GEOB", "PRIV"):  # named only to tell whose data they hold
        return f"{name}:{frame[6:90].replace(bytes(1), b'').decode('latin-1')}"
    if name not in ("TCON", "TMOO", "TXXX", "COMM"):
        return name
    if not (found := strings(frame, major)):
        return f"{name}?"  # it stays as it is, beside any frame of ours
    return f"{name}:{found[0]}" if name in ("TXXX", "COMM") else name


def _frames(body: bytes, major: int, syncsafe: bool) -> tuple[list[bytes], bytes]:
    """The frames that aren't empty, and what follows them up to the padding."""
    width, header = (3, 6) if major == 2 else (4, 10)
    frames: list[bytes] = []
    position = 0
    while _FRAME_ID.fullmatch(body, position, position + width):
        size = body[position + width : position + 2 * width]
        end = position + header + (_from_syncsafe(size) if syncsafe else int.from_bytes(size))
        if end > len(body) or (syncsafe and not size.isascii()):
            break
        frames.append(body[position:end])
        check_count(len(frames))
        position = end
    return [frame for frame in frames if len(frame) > header], body[position:].rstrip(b"\0")


def _to_syncsafe(number: int) -> bytes:
    return bytes(number >> shift & 0x7F for shift in (21, 14, 7, 0))


def _from_syncsafe(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(data)))
