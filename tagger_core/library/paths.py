"""Paths as the library stores and compares them: the bytes that name the file on disk."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sqlalchemy import ColumnElement, and_, or_

from tagger_core.tag import fold

SEPARATOR = os.fsencode(os.sep)


def decode(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def real(path: Path | str) -> bytes:
    """One spelling for a folder, however it was reached."""
    resolved = Path(os.path.realpath(path))
    spelled = Path(resolved.anchor)
    for name in resolved.parts[1:]:
        spelled /= _listed_name(spelled, name)
    return os.fsencode(spelled)


def _listed_name(folder: Path, name: str) -> str:
    """macOS, and FAT or SMB anywhere, answer to any case of a name, and `realpath` leaves it as typed."""
    if not name.isascii() or (name != name.swapcase() and os.path.lexists(folder / name.swapcase())):
        with suppress(OSError):
            if name not in _names(folder, folder.stat().st_mtime_ns):
                alike = (each for each in folder.iterdir() if fold(each.name) == fold(name))
                return next((each.name for each in alike if each.samefile(folder / name)), name)
    return name


@lru_cache(maxsize=32)
def _names(folder: Path, modified: int) -> frozenset[str]:
    """Kept until the folder changes, since each of its thousands of files may ask."""
    return frozenset(entry.name for entry in folder.iterdir())


def prefix(folder: bytes) -> bytes:
    return folder.rstrip(SEPARATOR) + SEPARATOR


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(prefix(folder))


def lineage(path: bytes) -> Iterator[bytes]:
    """`path`, and each folder above it."""
    yield path
    while path != (path := os.path.dirname(path)):  # noqa: PTH120 (these are bytes)
        yield path


def within(column: ColumnElement[bytes], folder: bytes) -> ColumnElement[bool]:
    """`is_within` as a range of the column's index."""
    start = prefix(folder)
    end = start[:-1] + bytes([start[-1] + 1])
    return and_(column >= folder, column < end, or_(column == folder, column >= start))


def storable(text: str) -> str:
    """SQLite's text can't hold the lone surrogates that stand for a name's undecodable bytes."""
    return text.encode(errors="backslashreplace").decode()


def text_key(text: str) -> str:
    """What searching and sorting compare. A NUL would end GLOB's text, and words.py uses the next two."""
    return re.sub("[\0-\2]", "\ufffd", storable(fold(text)))


def path_key(path: Path | str) -> str:
    return text_key(str(path).replace(os.sep, "/"))


def stamp(status: os.stat_result) -> str:
    """What tells that a file changed. The ctime gives away a tagger that puts the mtime back."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def status(path: bytes) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116 (these are bytes)
    except OSError:
        return None


def has_entries(folder: bytes) -> bool:
    """The mount point of a share that has dropped is an empty folder."""
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def is_folder(path: bytes | Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a share that doesn't answer)
