import os
import re
import shutil
import unicodedata

import av
import numpy as np
import pytest
from mutagen.apev2 import APEv2

from synth import tune, write_audio, write_samples
from tagger_core import Category, FileError, Job, Tag
from tagger_core.library import FolderRule, Skip, Status

OWN = Tag(Category.MOOD, "Warm-up")


def write_video(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=10, width=16, height=16)
        for _ in range(20):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        container.mux(stream.encode(None))


def test_tracks_appear_with_their_tags(library, music):
    music.add("a.mp3", title="So What", artist="Davis", album="Blue", date="1959", genre="Jazz; Bebop")
    assert library.scan([music.folder]).added == 1
    [track] = library.tracks()
    assert (track.label, track.artist, track.album, track.year) == ("So What", "Davis", "Blue", 1959)
    assert [tag.name for tag in track.in_file] == ["Jazz", "Bebop"]
    assert (track.status, track.duration) == (Status.NEW, pytest.approx(1, abs=0.1))


def test_a_rescan_opens_no_unchanged_file(library, music, monkeypatch):
    music.add("a.flac")
    (music.folder / "broken.mp3").write_bytes(b"")
    write_video(music.folder / "clip.mp4")
    library.scan([music.folder])
    monkeypatch.setattr("pathlib.Path.open", lambda *_, **__: pytest.fail("opened a file"))
    report = library.scan()
    assert (report.unchanged, report.changed, report.failures, report.skipped) == (2, 0, (), {Skip.VIDEO: 1})


def test_a_retag_that_keeps_size_and_time_is_noticed(library, music, find):
    path = music.add("a.flac", genre="Jazz")
    library.scan([music.folder])
    status = path.stat()
    music.retag(path, genre="Rock")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert library.scan().changed == 1
    assert find("genre:rock") == ["a"]


def test_single_files_are_added_and_refreshed(library, music, find):
    path, _ = music.add("a.flac"), music.add("b.flac")
    (cover := music.folder / "cover.jpg").touch()
    assert library.scan([path, path, cover]).skipped == {Skip.NOT_AUDIO: 1}
    music.retag(path, genre="Rock")
    library.scan()
    assert find() == find("genre:rock") == ["a"]
    assert library.folders() == []


def test_any_name_is_kept_as_it_is_on_disk(library, music):
    names = ["東京/夜.flac", "Ελλάς.flac", "é.flac", unicodedata.normalize("NFD", "é.flac"), "a\nb %_'.flac"]
    paths = [music.add(name) for name in [*names, os.fsdecode(b"caf\xe9/\xff.flac")]]
    library.scan([music.folder])
    assert {track.path for track in library.tracks()} == set(paths)
    assert len(library.ids("path:é.flac")) == 2
    assert [track.path for track in library.tracks(os.fsdecode(b"caf\xe9"))] == [paths[-1]]
    library.accept("", [OWN])
    assert library.write().files == library.undo().files == library.scan().unchanged == 6


def test_overlapping_folders_and_links_give_each_file_once(library, music, new_music, tmp_path, find):
    path = music.add("jazz/a.flac")
    outside = new_music(tmp_path / "outside")
    outside.add("b.flac", seed=9)
    links = {"jazz/loop": music.folder, "up": tmp_path, "self.mp3": "self.mp3", "dead.mp3": "nowhere"}
    links |= {"alias.flac": path, "x": outside.folder, "y": outside.folder, "x/back": music.folder}
    for name, target in links.items():
        (music.folder / name).symlink_to(target)
    (tmp_path / "door").symlink_to(music.folder)
    for folders in ([music.folder / "jazz", music.folder], [tmp_path / "door"], None):
        assert library.scan(folders).failures == ()
        assert [track.path for track in library.tracks()] == [path, music.folder / "x" / "b.flac"]
    library.scan([outside.folder])
    library.scan()
    assert find() == find("is:new") == ["a", "b"]


def test_what_is_no_music_is_skipped_and_counted(library, music, find):
    for name in (
        "keep",
        "._keep",
        "$RECYCLE.BIN/a",
        ".Trash-1000/a",
        "#snapshot/a",
        "@eaDir/a",
        "no/a",
        "...and/b",
    ):
        music.add(f"{name}.flac", seed=1)
    for name in ("some/live/x", "some/demo", "some/studio"):
        music.add(f"{name}.flac", seed=1)
    for name in ("no/.ndignore", "film.mkv", ".song.mp3.icloud", "notes.txt"):
        (music.folder / name).touch()
    (music.folder / "some/.ndignore").write_text("live/\r\n# nor these\r\nde*.flac\r\n", "utf-8-sig")
    write_video(music.folder / "clip.mp4")
    os.mkfifo(music.folder / "pipe.mp3")
    assert library.scan([music.folder]).skipped == {
        Skip.RESOURCE_FORK: 1,
        Skip.RECYCLE_BIN: 2,
        Skip.SNAPSHOT: 2,
        Skip.IGNORED: 3,
        Skip.VIDEO: 2,
        Skip.PLACEHOLDER: 1,
    }
    assert find() == ["b", "keep", "studio"]


def test_broken_files_are_listed_with_their_cause_and_never_analysed(library, music, hear):
    music.add("good.au")
    (music.folder / "empty.mp3").touch()
    (music.folder / "list.mp3").write_text("#EXTM3U\ngood.au\n")
    assert [failure.path.name for failure in library.scan([music.folder]).failures] == [
        "empty.mp3",
        "list.mp3",
    ]
    assert hear() == ["good.au"]
    assert "empty" in library.tracks("is:failed")[0].error


def test_an_unreadable_folder_is_named_and_the_rest_is_scanned(library, music, find, monkeypatch):
    music.add("locked/a.flac")
    music.add("open/b.flac")
    scandir = os.scandir

    def guarded(path):  # modes don't stop root
        if os.fsdecode(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    [failure] = library.scan([music.folder]).failures
    assert (failure.path.name, find()) == ("locked", ["b"])


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_offline_share_does_not_empty_the_library(library, music, hear, tmp_path, leaves_mount_point):
    music.add("a.flac")
    hear(a={"Jazz": 0.9})
    library.accept("", [OWN])
    before = library.tracks()
    music.folder.rename(tmp_path / "away")
    if leaves_mount_point:
        music.folder.mkdir()
    assert library.scan().missing == 1
    assert library.tracks()[0].status is Status.MISSING
    (tmp_path / "away").replace(music.folder)
    assert hear() == []
    assert library.tracks() == before


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus"])
def test_a_moved_and_retagged_file_keeps_its_analysis_and_decisions(library, music, hear, tmp_path, suffix):
    path = music.add(f"a{suffix}")
    hear(a={"Jazz": 0.9})
    library.accept("", [OWN])
    [before] = library.tracks()
    (tmp_path / "elsewhere").mkdir()
    music.retag(moved := path.rename(tmp_path / "elsewhere" / f"b{suffix}"), title="New " * 2000)
    assert library.scan([moved.parent]).moved == 1
    [after] = library.tracks()
    assert (after.id, after.path, after.tags, after.status) == (
        before.id,
        moved,
        before.tags,
        Status.ANALYSED,
    )
    assert library.counts().pending == 0


@pytest.mark.parametrize("gains", [True, False], ids=["added", "removed"])
def test_a_moved_mp3_with_no_stated_length_is_known_whatever_the_tag_at_its_end(
    library, music, hear, tmp_path, gains
):
    def set_cover(path, is_there):
        cover = APEv2()
        cover["Cover Art (Front)"] = bytes(200_000)
        cover.save(path) if is_there else cover.delete(path)

    path = write_samples(music.folder / "a.mp3", tune(4), options={"write_xing": "0"})
    set_cover(path, not gains)
    hear(a={"Jazz": 0.9})
    library.accept("", [OWN])
    [before] = library.tracks()
    (tmp_path / "elsewhere").mkdir()
    set_cover(moved := path.rename(tmp_path / "elsewhere" / "b.mp3"), gains)
    assert library.scan([moved.parent]).moved == 1
    [after] = library.tracks()
    assert (after.id, after.tags, after.status) == (before.id, before.tags, Status.ANALYSED)


def test_a_move_before_analysis_keeps_the_track_and_its_decisions(library, music, find):
    decided, untouched = music.add("a.flac"), music.add("b.flac")
    library.scan([music.folder])
    library.accept("path:a.flac", [OWN])
    music.retag(decided.rename(music.folder / "c.flac"), title="New")
    untouched.rename(music.folder / "d.flac")
    assert library.scan().moved == 2
    assert (find(), find("mood:warm-up")) == (["c", "d"], ["c"])


def test_files_that_swap_names_keep_their_own_data(library, music, hear, find):
    a, b = music.add("a.flac"), music.add("b.flac")
    hear(a={"Jazz": 0.9}, b={"Rock": 0.9})
    spare = a.rename(music.folder / "spare")
    b.rename(a)
    spare.rename(b)
    assert hear() == []
    assert (find("genre:jazz"), find("genre:rock"), find("is:missing")) == (["b"], ["a"], [])


@pytest.mark.parametrize("new_name", ["0", "z"])
def test_a_renamed_file_is_followed_when_another_takes_its_name(library, music, hear, find, new_name):
    path = music.add("a.flac")
    hear(a={"Jazz": 0.9})
    path.rename(music.folder / f"{new_name}.flac")
    music.add("a.flac")
    assert hear() == ["a.flac"]
    assert (find("genre:jazz"), len(find("is:analysed"))) == ([new_name], 2)


def test_two_copies_stay_two_tracks(library, music, hear, find):
    path = music.add("a.flac")
    hear()
    library.accept("", [OWN])
    shutil.copy2(path, music.folder / "b.flac")
    os.link(path, music.folder / "c.flac")
    hear()
    assert (find(), find("mood:warm-up")) == (["a", "b", "c"], ["a"])
    path.unlink()
    hear()
    assert find("is:missing") == find("mood:warm-up") == ["a"]


def test_other_audio_under_the_same_name_is_analysed_and_gets_none_of_the_old_tags(
    library, music, hear, find
):
    music.add("a.flac")
    hear(a={"Jazz": 0.9})
    library.accept("", [OWN])
    music.add("a.flac")
    assert "other audio" in library.write().failures[0].cause
    assert hear(a={"Rock": 0.9}) == ["a.flac"]
    assert (find("genre:rock"), find("genre:jazz"), library.write().files) == (["a"], [], 0)


def test_a_download_that_has_completed_is_analysed_again(music, hear):
    whole = write_audio(path := music.folder / "a.au", 8).read_bytes()
    whole = whole[:8] + b"\xff" * 4 + whole[12:]  # a header that doesn't state the length
    path.write_bytes(whole[: len(whole) // 2])
    hear()
    path.write_bytes(whole)
    assert hear() == ["a.au"]


def test_an_excluded_folder_is_not_scanned_and_loses_nothing(library, music, find):
    music.add("a.flac")
    music.add("private/b.flac")
    library.scan([music.folder])
    library.set_folder_rule(music.folder / "private", FolderRule.EXCLUDED)
    music.add("private/c.flac")
    assert library.scan().skipped == {Skip.EXCLUDED: 1}
    assert (find(), find("is:missing")) == (["a", "b"], ["b"])
    library.set_folder_rule(music.folder / "private", FolderRule.NORMAL)
    library.scan()
    assert find("is:new") == ["a", "b", "c"]
    with pytest.raises(FileError, match="no such folder"):
        library.set_folder_rule(music.folder / "privte", FolderRule.NEVER_WRITE)


def test_folders_are_counted_and_forgetting_deletes_no_file(library, music, find):
    for name in ("new/a", "new/deep/b", "newer/c", "d"):
        music.add(f"{name}.flac")
    library.scan([music.folder])
    before = music.contents()
    assert [(each.path, each.tracks) for each in library.folders()] == [(music.folder, 4)]
    assert [(each.path.name, each.tracks) for each in library.folders(music.folder)] == [
        ("new", 2),
        ("newer", 1),
    ]
    assert (library.forget_folder(music.folder / "new"), library.forget("path:d.flac"), find()) == (
        2,
        1,
        ["c"],
    )
    library.forget_folder(music.folder)
    library.scan()
    assert (find(), library.folders(), music.contents()) == ([], [], before)


def test_a_folder_that_is_gone_is_not_counted_as_a_skipped_file(library, music, tmp_path_factory):
    music.add("a.flac")
    library.scan([music.folder])
    music.folder.rename(tmp_path_factory.mktemp("away") / "music")
    report = library.scan()
    assert (report.missing, report.skipped) == (1, {})


def test_a_cancelled_scan_marks_nothing_missing(library, music, find):
    music.add("a.flac")
    library.scan([music.folder])
    (job := Job()).cancel()
    assert library.scan(job=job).cancelled
    assert find("is:new") == ["a"]


def test_a_folder_named_in_another_case_is_the_same_folder_where_the_system_says_so(
    library, music, find, monkeypatch
):
    music.add("Live/a.flac")

    def ignoring_case(call):
        def wrapped(path, **options):
            return call(re.sub("(?i)/live", "/Live", os.fsdecode(path)), **options)

        return wrapped

    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    library.scan([music.folder, music.folder / "live"])
    library.set_folder_rule(music.folder / "LIVE", FolderRule.NEVER_WRITE)
    library.accept("", [OWN])
    assert (find(), library.write().protected) == (["a"], 1)
