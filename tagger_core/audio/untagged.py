"""A file as FFmpeg is shown it."""

import io
from typing import BinaryIO

from mutagen.id3 import BitPaddedInt

_HEADER = 10
_FOOTER_FLAG = 0x10
_MOST_TAGS = 16


class UntaggedFile:
    """A file less the ID3v2 tags at its start.

    FFmpeg would parse their covers on every opening, and can't find Monkey's Audio behind one. Monkey's
    Audio also loses the tags at its end, which FFmpeg would hand out as part of the last frame.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.name = file.name
        self._end = file.seek(0, io.SEEK_END)
        self._start = file.seek(0)
        for _ in range(_MOST_TAGS):
            header = file.read(_HEADER)
            if len(header) < _HEADER or not header.startswith(b"ID3"):
                break
            footer = _HEADER if header[5] & _FOOTER_FLAG else 0
            self._start = file.seek(BitPaddedInt(header[6:]) + footer, io.SEEK_CUR)
        file.seek(self._start)
        if file.read(4) == b"MAC ":
            from tagger_core.tags.raw.ape import find_tail  # slow to import, and few libraries need it
            from tagger_core.tags.source import Source

            self._end = find_tail(Source(file), self._start).start
        file.seek(self._start)

    def read(self, count: int) -> bytes:
        return self._file.read(max(0, min(count, self._end - self._file.tell())))

    def tell(self) -> int:
        return self._file.tell() - self._start

    def seek(self, offset: int, whence: int) -> int:
        """-1 for a place outside the file, where demuxers look for tags. PyAV would print an exception."""
        place = offset + (self._start, self._file.tell(), self._end)[whence]
        return self._file.seek(place) - self._start if self._start <= place < self._end + 2**32 else -1
