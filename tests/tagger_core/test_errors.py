import errno
from pathlib import Path

import pytest

from tagger_core.errors import FileError, UnreachableError, from_os_error


@pytest.mark.parametrize(
    ("code", "windows_code", "kind", "cause"),
    [
        (errno.ENOSPC, None, FileError, "the disk is full"),
        (errno.EIO, None, UnreachableError, "The system's words"),
        (errno.EACCES, 32, FileError, "permission denied, or another program is using the file"),
        (errno.EACCES, 21, UnreachableError, "The system's words"),
        (errno.EINVAL, 64, UnreachableError, "The system's words"),
    ],
    ids=["full", "failing", "in use on Windows", "drive not ready on Windows", "share dropped on Windows"],
)
def test_a_drive_that_is_gone_says_nothing_about_the_file(code, windows_code, kind, cause):
    error = OSError(code, "The system's words")
    if windows_code:
        error.winerror = windows_code
    found = from_os_error(Path("a.mp3"), error)
    assert (type(found), str(found)) == (kind, f"a.mp3: {cause}")
