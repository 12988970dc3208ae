"""The errors that a front end shows to a person as they are."""

import errno
from pathlib import Path

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "the drive is read-only",
    errno.EACCES: "permission denied, or another program is using the file",
}
_NOT_THE_DRIVES_FAULT = {
    *_CAUSES,
    *(errno.EPERM, errno.EINVAL, errno.ELOOP, errno.ENAMETOOLONG, errno.EFBIG, errno.EBUSY, errno.ENOTSUP),
}
# Windows' codes for a drive that isn't ready, and for a share or device that has dropped. Python files them
# under "permission denied" and "invalid argument".
_WINDOWS_DRIVE_IS_GONE = {21, 51, 55, 59, 64, 121, 433, 1117, 1167, 1222, 1231, 1232}


class EarmarkError(Exception):
    """Something that the person can understand and act on."""


class FileError(EarmarkError):
    """One file could not be read, decoded or written. Batch calls return these and carry on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class UnreachableError(FileError):
    """The file is gone or its drive doesn't answer, which says nothing about the file itself."""


class NotAudioError(FileError):
    """The file holds no audio, or is a video."""


def from_os_error(path: Path, error: OSError) -> FileError:
    """`error` in a person's words: an `UnreachableError` unless the drive did answer."""
    if getattr(error, "winerror", None) in _WINDOWS_DRIVE_IS_GONE:
        return UnreachableError(path, error.strerror or str(error))
    kind = FileError if error.errno in _NOT_THE_DRIVES_FAULT else UnreachableError
    return kind(path, _CAUSES.get(error.errno or 0) or error.strerror or str(error))


def is_gone(path: Path) -> bool:
    """A file that we may not look at is there all the same."""
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
