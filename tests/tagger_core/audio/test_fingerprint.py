import struct

import mutagen
import numpy as np
import pytest
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

from synth import tune, write_audio, write_samples
from tagger_core.audio.fingerprint import fingerprint


def retag(path):
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    title = "Another title " * 2000
    if isinstance(file.tags, ID3):
        file.tags.add(TIT2(text=title))
    else:
        file["\xa9nam" if path.suffix == ".m4a" else "Title"] = title
    file.save()


@pytest.mark.parametrize("seconds", [4, 40])
@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg", ".opus", ".m4a", ".wav", ".aiff", ".wma", ".wv"])
def test_a_retagged_and_renamed_file_keeps_its_fingerprint(tmp_path, suffix, seconds):
    path = write_audio(tmp_path / f"a{suffix}", seconds, rate=22050)
    before = fingerprint(path)
    retag(path)
    assert fingerprint(path.rename(tmp_path / f"b{suffix}")) == before


@pytest.mark.parametrize("seconds", [1, 2, 3.3, 4, 7.1, 40])
def test_tags_after_the_audio_of_an_mp3_are_no_part_of_it(tmp_path, seconds):
    path = write_audio(tmp_path / "a.mp3", seconds)
    before = fingerprint(path)
    ape = APEv2()
    ape["Lyrics"] = "la " * 5000
    ape.save(path)
    path.write_bytes(path.read_bytes() + b"TAG" + b"A title".ljust(125, b"\0"))
    assert fingerprint(path) == before


def monkeys_audio(path, seed):
    """FFmpeg can't encode it, but a header and one frame of noise are enough for the demuxer."""
    frame = np.random.default_rng(seed).bytes(20_000)
    descriptor = struct.pack("<4sH2x7I16x", b"MAC ", 3990, 52, 24, 4, 0, len(frame), 0, 0)
    header = struct.pack("<HHIIIHHI", 2000, 0, 73728, 44100, 1, 16, 2, 44100)
    path.write_bytes(descriptor + header + struct.pack("<I", 80) + frame)
    return path


def test_tags_after_a_short_monkeys_audio_file_are_no_part_of_it(tmp_path):
    before = fingerprint(path := monkeys_audio(tmp_path / "a.ape", seed=1))
    retag(path)
    path.write_bytes(path.read_bytes() + b"TAG" + b"A title".ljust(125, b"\0"))
    assert fingerprint(path) == before != fingerprint(monkeys_audio(tmp_path / "b.ape", seed=2))


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".flac", ".m4a"])
def test_tracks_that_start_with_the_same_long_silence_differ(tmp_path, suffix):
    tracks = [np.concatenate([np.zeros(40 * 22050), tune(5, seed, 22050)]) for seed in (1, 2)]
    assert len({fingerprint(write_samples(tmp_path / f"a{suffix}", track, 22050)) for track in tracks}) == 2


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".m4a"])
def test_an_edit_differs_from_the_longer_mix_that_starts_the_same(tmp_path, suffix):
    assert (
        len({fingerprint(write_audio(tmp_path / f"a{suffix}", seconds, rate=22050)) for seconds in (40, 60)})
        == 2
    )
