"""Swap a music file for a new one, unless another program is at work on it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tagger_core import atomic
from tagger_core.errors import FileError
from tagger_core.tags.change import ChangedError
from tagger_core.tags.properties import copy_properties

CHANGED = "another program changed it meanwhile"
# ctime gives away a program that puts the modification time back. On Windows it is the creation time, file
# numbers aren't steady on FAT and shares, and an open file can't be swapped for another anyway.
_WATCHED = ["st_size", "st_mtime_ns"] + ["st_ino", "st_ctime_ns"] * (sys.platform != "win32")


@contextmanager
def replacement(path: Path, original: BinaryIO, keep_mtime: bool) -> Iterator[BinaryIO]:
    """An empty file that takes the place of `original`, open at `path`, if the block ends well."""
    if not atomic.claim(original):
        raise FileError(path, "another program has locked the file")
    real = atomic.real_path(path)
    status = os.fstat(original.fileno())

    def check_unchanged() -> None:
        now = real.stat()
        if any(getattr(now, name) != getattr(status, name) for name in _WATCHED):
            raise ChangedError(path, CHANGED)

    with atomic.temporary_beside(real, 0o600) as (name, copy):
        try:
            yield copy
        except Exception:
            check_unchanged()  # the likelier cause of whatever went wrong
            raise
        copy.flush()
        copy_properties(original, copy, status, keep_mtime)
        if sys.platform == "win32":
            original.close()
        atomic.put_in_place(name, copy, real, check_unchanged)
