"""Whatever happens during a write, the file is wholly old or wholly new."""

import errno
import os
import re
import signal
import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from mutagen.id3 import TPE3

from synth import tune, write_samples
from tagger_core import tags
from tagger_core.errors import FileError
from tagger_core.tags.formats import Container

from .builders import (
    KINDS,
    ONE_OF_EACH,
    WAV_FORMAT,
    audio,
    genre,
    genres,
    put,
    retag,
    riff,
    tagged,
    write,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's extended attributes")


def check_fails(path, cause):
    before = path.read_bytes()
    with pytest.raises(FileError, match=cause):
        write(path, ONE_OF_EACH)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def spoil_copies(monkeypatch, spoil):
    write_copy = Container.write_copy

    def write_spoiled(container, copy, block):
        write_copy(container, copy, block)
        copy.seek(0)
        data = spoil(copy.read())
        copy.seek(0)
        copy.write(data)

    monkeypatch.setattr(Container, "write_copy", write_spoiled)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_with_one_wrong_audio_bit_is_rejected(tmp_path, monkeypatch, kind):
    at = len(audio(kind)) * 3 // 4
    stretch = audio(kind)[at : at + 64]

    def flip(data):
        place = data.index(stretch)
        return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]

    spoil_copies(monkeypatch, flip)
    check_fails(put(tmp_path, kind), "failed its check: the audio")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"cue 1:02", b"cue 1:03", "other fields"),
        (b"Wistful", b"Wishful", "don't read back"),
        (b"fLaC", b"flac", "not a kind"),
    ],
)
def test_a_copy_with_wrong_fields_is_rejected(tmp_path, monkeypatch, old, new, cause):
    spoil_copies(monkeypatch, lambda data: data.replace(old, new))
    check_fails(tagged(tmp_path, "flac", cues="cue 1:02"), cause)


@pytest.mark.parametrize(
    ("kind", "key"),
    [("ogg", "cues"), ("m4a", "©lyr"), ("wma", "cues"), ("wv", "cues"), ("mp3", "TPE3"), ("aiff", "TPE3")],
)
def test_a_copy_with_another_field_changed_is_rejected(tmp_path, monkeypatch, kind, key):
    path = put(tmp_path, kind)
    write(path, [genre("Rock")])
    retag(path, **{key: TPE3(encoding=0, text="cue 1:02") if key == "TPE3" else "cue 1:02"})
    old, new = (text.encode("utf-16-le" if kind == "wma" else "ascii") for text in ("1:02", "1:03"))
    spoil_copies(monkeypatch, lambda data: data.replace(old, new))
    check_fails(path, "damaged" if kind == "ogg" else f"other fields are different, starting with '{key}'")


@pytest.mark.parametrize(
    ("overlooked", "cause"), [(False, "the audio or the data"), (True, "a player would")]
)
def test_a_copy_whose_offsets_did_not_move_is_rejected(tmp_path, monkeypatch, overlooked, cause):
    path = write_samples(tmp_path / "a.m4a", tune(1), options={"movflags": "faststart"})
    table = path.read_bytes().partition(b"stco")[2][:12]
    spoil_copies(
        monkeypatch, lambda data: re.sub(rb"(?s)stco.{12}", lambda _: b"stco" + table, data, count=1)
    )
    if overlooked:
        monkeypatch.setattr("tagger_core.tags.raw.mp4._OFFSET_CODES", {})
    check_fails(path, cause)


def test_a_large_file_takes_little_memory(tmp_path):
    size = 96 << 20
    path = put(tmp_path, "wav", riff(WAV_FORMAT, b"data" + struct.pack("<I", size), size=size + 36))
    os.truncate(path, size + 44)
    tracemalloc.start()
    write(path, ONE_OF_EACH)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (genres(path), peak < 16 << 20) == (("Zydeco",), True)


@posix
def test_a_symlink_stays_one_and_its_target_is_written(tmp_path):
    (tmp_path / "real").mkdir()
    path, link = put(tmp_path / "real", "flac"), tmp_path / "link.flac"
    link.symlink_to(path)
    write(link, ONE_OF_EACH)
    assert (link.is_symlink(), genres(path)) == (True, ("Zydeco",))


def test_a_hard_link_is_announced_and_keeps_the_old_bytes(tmp_path):
    path, seeded = put(tmp_path, "flac"), tmp_path / "seeded.flac"
    seeded.hardlink_to(path)
    second = tags.plan(seeded, tags.Edit(add=(genre("Cajun"),)))
    assert write(path, ONE_OF_EACH).hard_links == 1
    assert seeded.read_bytes() == audio("flac")
    tags.apply(second)
    assert (genres(path), genres(seeded)) == (("Zydeco",), ("Cajun",))


@posix
def test_mode_and_owner_are_kept(tmp_path):
    path = put(tmp_path, "mp3")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o2750)
    before = path.stat()
    write(path, ONE_OF_EACH)
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def _acl(user):
    entries = [(1, 6, -1), (2, 4, user), (4, 4, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@linux
@pytest.mark.parametrize("attributes", [{}, {"user.rating": b"5", "system.posix_acl_access": _acl(1234)}])
def test_extended_attributes_and_the_acl_stay_as_they_were(tmp_path, attributes):
    path = put(tmp_path, "mp3")
    try:
        os.setxattr(tmp_path, "system.posix_acl_default", _acl(999))
        for name, value in attributes.items():
            os.setxattr(path, name, value)
    except OSError:
        pytest.skip("the file system has no ACLs or user attributes")
    before = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    write(path, ONE_OF_EACH)
    assert {name: os.getxattr(path, name) for name in os.listxattr(path)} == before


@pytest.mark.parametrize("keep", [False, True])
def test_the_modification_time_is_kept_only_when_asked(tmp_path, keep):
    path = put(tmp_path, "mp3")
    os.utime(path, ns=(10**18, 10**18 + 100))
    write(path, ONE_OF_EACH, keep_mtime=keep)
    assert (path.stat().st_mtime_ns == 10**18 + 100) == keep


def test_a_read_only_file_is_refused(tmp_path):
    path = put(tmp_path, "mp3")
    change = tags.plan(path, tags.Edit(add=ONE_OF_EACH))
    path.chmod(0o444)
    check_fails(path, "the file is read-only")
    with pytest.raises(FileError, match="read-only"):
        tags.apply(change)


@posix
def test_a_read_only_folder_is_refused(tmp_path):
    path = put(tmp_path, "mp3")
    tmp_path.chmod(0o555)
    try:
        check_fails(path, "folder is read-only")
    finally:
        tmp_path.chmod(0o755)


def test_a_full_disk_leaves_the_file_and_no_copy(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    check_fails(put(tmp_path, "flac"), "the disk is full")


@posix
def test_running_out_of_room_midway_leaves_the_file_and_no_copy(tmp_path):
    import resource

    path = put(tmp_path, "wav")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(audio("wav")) + 10, limits[1]))
    try:
        check_fails(path, "too large")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix
@pytest.mark.parametrize("lock", ["flock", "lockf"])
def test_a_file_locked_by_a_player_waits_for_the_next_run(tmp_path, lock):
    path = put(tmp_path, "mp3")
    script = (
        f"import fcntl, sys; f = open(sys.argv[1]); fcntl.{lock}(f, fcntl.LOCK_SH); print(); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script, path], **pipes) as player:
        player.stdout.readline()
        check_fails(path, "locked")
    write(path, ONE_OF_EACH)
    assert genres(path) == ("Zydeco",)


def test_a_change_since_the_plan_is_kept(tmp_path):
    path = tagged(tmp_path, "flac", genre="Rock")
    change, status = tags.plan(path, tags.Edit(add=ONE_OF_EACH)), path.stat()
    retag(path, genre="Soul")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(tags.ChangedError):
        tags.apply(change)
    assert genres(path) == ("Soul",)


@posix
def test_a_change_in_the_middle_of_a_write_is_kept(tmp_path, monkeypatch):
    path = tagged(tmp_path, "flac", title="Old")
    os.utime(path, (10**9, 10**9))
    monkeypatch.setattr(os, "fsync", lambda descriptor: retag(path, title="New"))
    with pytest.raises(tags.ChangedError):
        write(path, ONE_OF_EACH)
    assert (tags.read(path).title, list(tmp_path.iterdir())) == ("New", [path])


@linux
@pytest.mark.parametrize("name", ["x" * 251 + ".mp3", "caf\udce9.mp3", "cafe\u0301 [1].mp3"])
def test_any_file_name_can_be_written(tmp_path, name):
    path = put(tmp_path, "mp3").rename(tmp_path / name)
    write(path, ONE_OF_EACH)
    assert (genres(path), list(tmp_path.iterdir())) == (("Zydeco",), [path])


@posix
def test_a_kill_at_any_moment_leaves_the_file_whole(tmp_path):
    path = put(tmp_path, "flac")
    write(path, [genre("Zydeco")])
    new = path.read_bytes()
    victim = [sys.executable, Path(__file__).with_name("killed_write.py"), path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    seen = set()
    with subprocess.Popen(victim, **pipes) as runner:
        for moment in range(1, 1000):
            put(tmp_path, "flac")
            print(moment, file=runner.stdin)
            if int(runner.stdout.readline()) != -signal.SIGKILL:
                break
            assert path.read_bytes() in (audio("flac"), new)
            seen.add((path.read_bytes() == new, tags.sweep([path])))
            assert list(tmp_path.iterdir()) == [path]
    assert seen == {(False, 0), (False, 1), (True, 0)}
    assert path.read_bytes() == new


def test_a_sweep_leaves_a_running_write_and_other_files(tmp_path, monkeypatch):
    path, other = put(tmp_path, "flac"), tmp_path / ".earmark-notes.tmp"
    other.touch()
    swept = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: swept.append(tags.sweep([path])))
    write(path, ONE_OF_EACH)
    assert (set(swept), genres(path), other.exists()) == ({0}, ("Zydeco",), True)
