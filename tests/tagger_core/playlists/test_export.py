import csv
import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth import write_audio
from tagger_core.errors import FileError
from tagger_core.playlists import Entry, ForeignFileError, PathStyle, export
from tagger_core.tag import Category, Tag

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses names that only Linux allows")

SUFFIXES = [".m3u8", ".m3u", ".pls", ".xspf", ".xml", ".csv"]
NAMES = [
    "#1 hit",
    " space",
    "R&B <live>",
    "100%25 %",
    'it\'s "so"',
    "Тишина 静",
    "cafe\u0301",
    "a:b",
    "=1+1",
    "x?y",
]
JAZZ, CALM = Tag(Category.GENRE, "Jazz"), Tag(Category.MOOD, "Calm")


def locations(file):
    """The paths in a playlist, read the way that its format says."""
    if file.suffix in (".xspf", ".xml"):
        root = ElementTree.parse(file).getroot()
        urls = [each.text for each in root.findall(".//{*}location")]
        urls += [each.get("Location") for each in root.findall("COLLECTION/TRACK")]
        return [os.fsdecode(unquote_to_bytes(urlsplit(url).path)) for url in urls]
    if file.suffix == ".csv":
        return [row["path"] for row in rows(file)]
    lines = file.read_text("utf-8").split("\n")
    if file.suffix == ".pls":
        return [line.partition("=")[2].strip() for line in lines if line.startswith("File")]
    return [line.strip() for line in lines if line and not line.startswith("#")]


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def test_m3u8_is_extended_relative_and_without_a_byte_order_mark(tmp_path):
    entries = [
        Entry(tmp_path / "Miles/So What.flac", "So What", "Miles", duration=562.4),
        Entry(tmp_path / "é.mp3"),
    ]
    (tmp_path / "lists").mkdir()
    result = export(tmp_path / "lists/calm.m3u8", "Calm", entries)
    assert (result.count, result.left_out) == (2, ())
    assert result.file.read_bytes().decode().split("\n") == [
        *("#EXTM3U", "# Made by Earmark", "#PLAYLIST:Calm"),
        *("#EXTINF:562,Miles - So What", "../Miles/So What.flac", "#EXTINF:-1,é", "../é.mp3", ""),
    ]


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_odd_names_come_back_as_the_same_files(tmp_path, suffix, absolute):
    paths = [tmp_path / f"{name}.mp3" for name in NAMES]
    file = export(tmp_path / f"list{suffix}", "List", map(Entry, paths), PathStyle(absolute)).file
    assert [tmp_path / each for each in locations(file)] == paths


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(
    name=st.text(st.characters(exclude_characters="/\0", codec="utf-8"), max_size=6),
    text=st.text(st.characters()),
)
def test_any_text_stays_text_and_any_path_is_kept_or_reported(tmp_path_factory, suffix, name, text):
    folder = tmp_path_factory.getbasetemp()
    entry = Entry(folder / f"{name}a{name}", text, text, text, 1.0, (Tag(Category.GENRE, text),))
    result = export(folder / f"any{suffix}", text, [entry])
    assert [folder / each for each in locations(result.file)] + [each.path for each in result.left_out] == [
        entry.path
    ]


@pytest.mark.parametrize(
    ("suffix", "count"), [(".m3u8", 1), (".pls", 1), (".csv", 2), (".xspf", 3), (".xml", 3)]
)
def test_a_path_that_the_format_cannot_hold_is_left_out_and_reported(tmp_path, suffix, count):
    paths = [tmp_path / name for name in ("fine.mp3", "two\nlines.mp3", os.fsdecode(b"caf\xe9.mp3"))]
    result = export(tmp_path / f"list{suffix}", "List", map(Entry, paths))
    assert [tmp_path / each for each in locations(result.file)] == paths[:count]
    assert (result.count, [each.path for each in result.left_out]) == (count, paths[count:])


@pytest.mark.parametrize(
    ("suffix", "there", "expected"),
    [
        (".m3u8", "/srv/music/", "\n/srv/music/a b.mp3\n"),
        (".m3u8", "", "\na b.mp3\n"),
        (".m3u8", "D:\\Music", "\nD:/Music/a b.mp3\n"),
        (".m3u8", "smb://nas/music", "\nsmb://nas/music/a%20b.mp3\n"),
        (".xspf", "\\\\nas\\music", ">file://nas/music/a%20b.mp3<"),
        (".xml", "D:\\Music", '"file://localhost/D:/Music/a%20b.mp3"'),
    ],
)
def test_paths_can_be_those_that_the_server_resolves(tmp_path, suffix, there, expected):
    entries = [Entry(Path("/music/a b.mp3")), Entry(Path("/music2/c.mp3"))]
    result = export(tmp_path / f"list{suffix}", "List", entries, PathStyle(swap=(Path("/music"), there)))
    assert expected in result.file.read_text("utf-8")
    assert [each.path for each in result.left_out] == [Path("/music2/c.mp3")]


def test_a_swapped_folder_may_be_spelled_another_way(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "music").symlink_to(tmp_path / "disk")
    style = PathStyle(swap=(tmp_path / "disk", "/srv"))
    file = export(tmp_path / "list.m3u8", "List", [Entry(tmp_path / "music/a.mp3")], style).file
    assert locations(file) == ["/srv/a.mp3"]


def test_relative_paths_work_from_a_linked_folder(tmp_path):
    (tmp_path / "deep/down").mkdir(parents=True)
    (tmp_path / "lists").symlink_to(tmp_path / "deep/down")
    (song := tmp_path / "a.mp3").touch()
    file = export(tmp_path / "lists/list.m3u8", "List", [Entry(song)]).file
    assert (file.parent / locations(file)[0]).samefile(song)


def test_rekordbox_lists_each_track_once_and_refers_to_it(tmp_path):
    first, second = Entry(Path("/m/a.mp3"), "A", tags=(JAZZ, CALM), duration=61), Entry(Path("/m/b.mp3"))
    root = ElementTree.parse(export(tmp_path / "set.xml", "Set", [first, second, first]).file).getroot()
    track = {
        "TrackID": "1",
        "Name": "A",
        "Genre": "Jazz",
        "TotalTime": "61",
        "Location": "file://localhost/m/a.mp3",
    }
    assert (root.find("COLLECTION").get("Entries"), root.find("COLLECTION/TRACK").attrib) == ("2", track)
    assert [each.get("Key") for each in root.findall("PLAYLISTS/NODE/NODE[@Name='Set']/TRACK")] == [
        "1",
        "2",
        "1",
    ]


def test_csv_has_tags_and_scores_and_no_formulas(tmp_path):
    entry = Entry(tmp_path / "-a.mp3", "=HYPERLINK(1)", "\t@x", "+1", 61.04, (JAZZ, CALM), {JAZZ: 0.87654})
    first, second = rows(export(tmp_path / "all.csv", "All", [entry, Entry(tmp_path / "b.mp3")]).file)
    assert list(first.values()) == [
        "./-a.mp3",
        "'=HYPERLINK(1)",
        "'@x",
        "'+1",
        "61.0",
        "Jazz",
        "",
        "Calm",
        "0.877",
    ]
    assert second["genre:Jazz"] == ""


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_earmarks_own_files_are_overwritten_unasked(tmp_path, suffix):
    file = tmp_path / f"list{suffix}"
    file.write_text("#EXTM3U\nmine.mp3\n")
    with pytest.raises(ForeignFileError):
        export(file, "List", [])
    assert file.read_text() == "#EXTM3U\nmine.mp3\n"
    export(file, "List", [], overwrite=True)
    export(file, "List", [Entry(tmp_path / "a.mp3")])
    assert len(locations(file)) == 1


def test_a_read_only_playlist_is_left_alone(tmp_path):
    file = export(tmp_path / "list.m3u8", "List", [Entry(tmp_path / "a.mp3")]).file
    file.chmod(0o444)
    with pytest.raises(FileError, match="the file is read-only"):
        export(file, "List", [], overwrite=True)
    assert (locations(file), list(tmp_path.iterdir())) == (["a.mp3"], [file])


def test_a_failed_export_leaves_the_old_playlist(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = export(tmp_path / "list.m3u8", "List", [Entry(tmp_path / "a.mp3")]).file
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="the disk is full"):
        export(file, "List", [])
    assert (locations(file), list(tmp_path.iterdir())) == (["a.mp3"], [file])


@pytest.mark.parametrize(("name", "cause"), [("song.mp3", "extension must be"), ("nowhere/a.m3u", "No such")])
def test_a_wrong_target_is_named_with_its_cause(tmp_path, name, cause):
    with pytest.raises(FileError, match=cause):
        export(tmp_path / name, "List", [])


@pytest.mark.skipif(not shutil.which("mpv"), reason="needs mpv")
@pytest.mark.parametrize("suffix", [".m3u8", ".pls"])
def test_mpv_plays_every_entry(tmp_path, suffix):
    song = write_audio(tmp_path / "song.wav", seconds=0.3)
    paths = [shutil.copyfile(song, tmp_path / f"{name}.wav") for name in NAMES]
    file = export(tmp_path / f"list{suffix}", "List", map(Entry, paths)).file
    command = ["mpv", "--no-config", "--ao=null", "--ao-null-untimed", "--term-playing-msg=PLAYED ${path}"]
    lines = subprocess.run([*command, f"--playlist={file}"], capture_output=True, text=True).stdout.split(
        "\n"
    )
    assert [Path(line.removeprefix("PLAYED ")) for line in lines if line.startswith("PLAYED ")] == paths
