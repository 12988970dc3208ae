"""What a write has to do differently on Windows."""

import ctypes
import os
import stat
import sys
import time
from pathlib import Path

import pytest

from tagger_core.errors import FileError

from .builders import ONE_OF_EACH, audio, genres, put, write

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def test_a_file_that_a_player_has_open_is_left_as_it_was(tmp_path):
    path = put(tmp_path, "flac")
    with path.open("rb"), pytest.raises(FileError, match="another program is using"):
        write(path, ONE_OF_EACH)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (audio("flac"), [path])


def test_a_write_waits_for_a_scanner_to_let_go(tmp_path, monkeypatch):
    path = put(tmp_path, "flac")
    with path.open("rb") as scanner:
        monkeypatch.setattr(time, "sleep", lambda seconds: scanner.close())
        write(path, ONE_OF_EACH)
    assert genres(path) == ("Zydeco",)


def test_a_hidden_file_stays_hidden(tmp_path):
    path = put(tmp_path, "flac")
    ctypes.windll.kernel32.SetFileAttributesW(str(path), stat.FILE_ATTRIBUTE_HIDDEN)
    write(path, ONE_OF_EACH)
    assert path.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN


def test_a_path_with_no_room_for_the_temporary_name_is_written(tmp_path):
    folder = Path(os.path.realpath(tmp_path))
    (folder := folder / ("x" * (244 - len(str(folder))))).mkdir()
    write(path := put(folder, "flac"), ONE_OF_EACH)
    assert (genres(path), list(folder.iterdir())) == (("Zydeco",), [path])
