"""Read one file for the library. Mutagen and PyAV are imported only when a file needs them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tagger_core.errors import FileError, NotAudioError, UnreachableError

if TYPE_CHECKING:
    from tagger_core.tags import FileTags

_AUDIO_OR_VIDEO = frozenset({".mp4", ".asf", ".webm"})


@dataclass(frozen=True, slots=True)
class Reading:
    path: Path
    stamp: str
    """Taken before the file was read, so that a change during the reading shows at the next scan."""
    tags: "FileTags | None" = None
    duration: float | None = None
    error: str | None = None
    is_video: bool = False


def read(path: Path, stamp: str) -> Reading:
    """Raises only `UnreachableError`. Audio whose tags are broken is read as audio without tags."""
    from tagger_core.tags import read as read_tags

    may_be_video = path.suffix.lower() in _AUDIO_OR_VIDEO
    try:
        found = read_tags(path)
    except UnreachableError:
        raise
    except FileError:
        found = None
    if found and not may_be_video:
        return Reading(path, stamp, found, found.duration or None)

    from tagger_core.audio.probe import probe

    try:
        return Reading(path, stamp, found, probe(path) or None)
    except UnreachableError:
        raise
    except FileError as error:
        is_video = may_be_video and isinstance(error, NotAudioError)
        return Reading(path, stamp, error=error.cause, is_video=is_video)


def fingerprint(path: Path) -> bytes | None:
    """None for a file whose audio can't be read. Raises only `UnreachableError`."""
    from tagger_core.audio import fingerprint

    try:
        return fingerprint.fingerprint(path)
    except UnreachableError:
        raise
    except FileError:
        return None


def has_other_length(reading: Reading, measured: float) -> bool:
    """Whether the audio was cut or completed since it was measured. A fingerprint covers only its start."""
    from tagger_core.audio.source import open_audio

    def differs(seconds: float) -> bool:
        return abs(seconds - measured) > max(1.0, measured / 100)

    if not differs(reading.duration or 0):
        return False
    try:
        with open_audio(reading.path) as source:
            return differs(source.duration())
    except FileError:
        return False
