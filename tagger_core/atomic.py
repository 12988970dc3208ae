"""Replace a file in one step, by way of a temporary copy beside it. Clear such copies up after a kill."""

import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tagger_core.errors import FileError

if sys.platform != "win32":
    import fcntl

_NAME = re.compile(r"\.earmark-[0-9a-f]{16}\.tmp")
_LONGEST_PLAIN_PATH = 225  # Windows ends a path at 260 characters, and a temporary name takes 30
_IN_USE = (5, 32)  # Windows' codes for a file that another program has open
_PAUSES = (0.05, 0.1, 0.2, 0.4)


def real_path(path: Path) -> Path:
    """The file behind any links, spelled so that a temporary copy fits beside it."""
    real = os.path.realpath(path)
    if sys.platform == "win32" and len(real) > _LONGEST_PLAIN_PATH and not real.startswith("\\\\?\\"):
        real = "\\\\?\\" + ("UNC" + real[1:] if real.startswith("\\\\") else real)
    return Path(real)


def check_replaceable(path: Path) -> None:
    """Refuse what the owner has protected. A rename would get round that, and root may write anything."""
    real = real_path(path)
    if _is_read_only(real):
        raise FileError(path, "the file is read-only")
    if sys.platform != "win32" and _is_read_only(real.parent):  # there, a folder's flag means something else
        raise FileError(path, "its folder is read-only")


def _is_read_only(path: Path) -> bool:
    return not path.stat().st_mode & stat.S_IWUSR or not os.access(path, os.W_OK)


def is_temporary(name: str) -> bool:
    """Whether a file name is that of a temporary copy."""
    return _NAME.fullmatch(name) is not None


def sweep(paths: Iterable[Path]) -> int:
    """Delete the copies that killed writes left in the folders of the files `paths`, and count them.

    Copies that a running write is using stay.
    """
    count = 0
    for folder in {real_path(path).parent for path in paths}:
        for stale in folder.glob(".earmark-*.tmp"):
            with suppress(OSError):
                if is_temporary(stale.name) and stale.is_file():
                    with stale.open("r+b") as file:
                        if not claim(file):
                            continue
                    stale.unlink()
                    count += 1
    return count


@contextmanager
def temporary_beside(path: Path, mode: int) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file in the folder of `path`, deleted at the end unless it was renamed."""
    # The name doesn't hold the file's own, which may already be as long as a name can be.
    name = path.with_name(f".earmark-{secrets.token_hex(8)}.tmp")
    try:
        with open(name, "x+b", opener=lambda target, flags: os.open(target, flags, mode)) as file:
            claim(file)
            yield name, file
    finally:
        with suppress(OSError):
            name.unlink()


def put_in_place(name: Path, file: BinaryIO, target: Path, check: Callable[[], None] = lambda: None) -> None:
    """Get the temporary `file` onto the disk and rename it to `target`, unless `check` raises just before."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":
        with suppress(OSError):  # there, fsync stops at the drive's cache; shares offer no more than that
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
    if sys.platform == "win32":
        file.close()
    for pause in (*_PAUSES, None):
        check()
        try:
            name.replace(target)
            break
        except PermissionError as error:  # virus scanners and indexers open each new file for a moment
            if pause is None or getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(pause)
    with suppress(OSError):  # the file is replaced by now, and not every system can sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def claim(file: BinaryIO) -> bool:
    """Lock `file` until it is closed. False if another program has locked it.

    Windows needs no lock: there, an open file can be neither replaced nor deleted.
    """
    if sys.platform != "win32":
        try:
            # The two kinds of lock don't see each other on Linux, and collide on NFS and macOS.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(file, fcntl.LOCK_UN)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        except OSError:  # a file system without locks
            return True
    return True
