"""Open a file as audio, whatever its name says."""

import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path
from typing import BinaryIO, Protocol

import av
import numpy as np
from numpy.typing import NDArray

from tagger_core.audio.ffmpeg import FFmpegSource, NoAudio
from tagger_core.errors import FileError, NotAudioError, from_os_error

Samples = NDArray[np.float32]


class Source(Protocol):
    """One open audio stream."""

    guesses_duration: bool  # the stated duration may come from the file's size, tags and all

    def stated_duration(self) -> float:
        """Seconds, as far as the header knows; 0 if it doesn't."""

    def duration(self) -> float:
        """Seconds, checked against the audio where headers are known to be wrong."""

    def blocks(self, rate: int, start: float = 0.0, seconds: float = inf) -> Iterator[Samples]:
        """Mono audio at `rate`, in short blocks. Damaged stretches are left out."""

    def packets(self) -> Iterator[bytes]:
        """The encoded audio, without any tags."""

    def close(self) -> None: ...


@contextmanager
def open_audio(path: Path) -> Iterator[Source]:
    """Open `path`. Whatever goes wrong with it inside the block is raised as a `FileError`."""
    try:
        # Opening a named pipe would block for ever.
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise NoAudio("not a regular file")
        if not status.st_size:
            raise NoAudio("the file is empty")
        with path.open("rb") as file, closing(_source(file)) as source:
            yield source
    except NoAudio as error:
        raise NotAudioError(path, str(error)) from error
    except av.FFmpegError as error:
        raise FileError(path, f"the audio can't be decoded ({error.strerror})") from error
    except OSError as error:
        raise from_os_error(path, error) from error


def _source(file: BinaryIO) -> Source:
    is_ogg = file.read(4) == b"OggS"
    try:
        return FFmpegSource(file)
    except av.FFmpegError as error:
        if not is_ogg:
            raise NoAudio("no audio stream") from error
    # FFmpeg gives up on Vorbis files with a malformed comment header, which players accept.
    from tagger_core.audio.sndfile import SndfileSource

    return SndfileSource(file)
