"""Drive letters and shares in playlists."""

import sys
from pathlib import Path

import pytest

from tagger_core.playlists import Entry, PathStyle, export

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.mark.parametrize(
    ("suffix", "path", "expected"),
    [
        (".m3u8", r"Q:\Music\a b.mp3", "\nQ:/Music/a b.mp3\n"),
        (".xspf", r"Q:\Music\a b.mp3", ">file:///Q:/Music/a%20b.mp3<"),
        (".xml", r"Q:\Music\a b.mp3", '"file://localhost/Q:/Music/a%20b.mp3"'),
        (".m3u8", r"\\nas\music\a b.mp3", "\n//nas/music/a b.mp3\n"),
        (".xspf", r"\\nas\music\a b.mp3", ">file://nas/music/a%20b.mp3<"),
    ],
)
def test_a_track_on_another_drive_gets_its_whole_path(tmp_path, suffix, path, expected):
    file = export(tmp_path / f"list{suffix}", "List", [Entry(Path(path))]).file
    assert expected in file.read_text("utf-8")


def test_a_track_on_the_same_drive_is_relative_with_forward_slashes(tmp_path):
    file = export(tmp_path / "list.m3u8", "List", [Entry(tmp_path / "Jazz" / "a.mp3")]).file
    assert file.read_bytes().endswith(b"\nJazz/a.mp3\n")


def test_capitals_do_not_matter_in_a_swapped_folder(tmp_path):
    style = PathStyle(swap=(Path(r"q:\music"), "/srv"))
    file = export(tmp_path / "list.m3u8", "List", [Entry(Path(r"Q:\Music\Jazz\a.mp3"))], style).file
    assert file.read_bytes().endswith(b"\n/srv/Jazz/a.mp3\n")
