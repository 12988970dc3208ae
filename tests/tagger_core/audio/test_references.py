"""Before Python 3.12, the process aborts once a faulty compiled library has used up None."""

import gc
import sys

import pytest

from synth import write_audio
from tagger_core.audio.fingerprint import fingerprint
from tagger_core.audio.source import open_audio

ROUNDS = 50


def decode(path):
    with open_audio(path) as source:
        list(source.blocks(16000))


@pytest.mark.parametrize("read", [decode, fingerprint])
@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus"])
def test_reading_many_files_doesnt_use_up_none(tmp_path, suffix, read):
    path = write_audio(tmp_path / f"a{suffix}", 1)
    read(path)
    gc.collect()
    before = sys.getrefcount(None)
    for _ in range(ROUNDS):
        read(path)
    gc.collect()
    assert before - sys.getrefcount(None) < ROUNDS
