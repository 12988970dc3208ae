import os
import shlex
import sys

import pytest

from synth import write_audio
from tagger_core.audio.pool import DecoderPool
from tagger_core.errors import EarmarkError, UnreachableError
from tagger_core.models.spec import FrontEnd

# Runs as each worker starts, and stands in for a codec that crashes or hangs on one file.
SABOTAGE = """
import os, sys, time

def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("crash.mp3"):
        os.abort()
    if event == "open" and str(arguments[0]).endswith("hang.mp3"):
        time.sleep(600)
    if event == "open" and str(arguments[0]).endswith("good.mp3") and {"torch", "PySide6"} & set(sys.modules):
        os.abort()

sys.addaudithook(watch)
"""


@pytest.fixture
def pool(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    pool = DecoderPool(1, patience=3)
    yield pool
    pool.close()


@pytest.mark.parametrize(("name", "cause"), [("crash.mp3", "crashed"), ("hang.mp3", "hung")])
def test_a_crash_or_a_hang_costs_that_file_alone(tmp_path, pool, name, cause):
    paths = [write_audio(tmp_path / name, 4) for name in ("1-good.mp3", name, "2-good.mp3")]
    first, failure, last = pool.read(paths, FrontEnd(), ahead=2)
    assert (first.path, failure.path, last.path) == tuple(paths)
    assert failure.cause == f"the decoder {cause} on this file"
    assert first.samples.any() and (first.samples == last.samples).all()


def test_a_vanished_file_is_unreachable(tmp_path, pool):
    [result] = pool.read([tmp_path / "gone.mp3"], FrontEnd(), ahead=1)
    assert isinstance(result, UnreachableError)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_name_that_is_not_utf8_is_decoded(tmp_path, pool):
    path = write_audio(tmp_path / "a.mp3", 4).rename(tmp_path / os.fsdecode(b"caf\xe9.mp3"))
    [clips] = pool.read([path], FrontEnd(), ahead=1)
    assert (clips.path, round(clips.duration)) == (path, 4)


def test_paths_are_taken_only_as_they_are_needed(tmp_path, pool):
    paths = iter([write_audio(tmp_path / "good.mp3", 4)] * 100)
    next(pool.read(paths, FrontEnd(), ahead=2))
    assert len(list(paths)) == 97


@pytest.mark.skipif(sys.platform == "win32", reason="a script stands in for the bundle's decoder")
def test_a_bundle_decodes_with_the_program_beside_it_even_without_a_console(tmp_path, pool, monkeypatch):
    decoder = tmp_path / "earmark-decoder"
    decoder.write_text(
        f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -c 'import sys, tagger_core.audio.worker as worker;"
        " sys.stdin = sys.stdout = sys.stderr = None; worker.serve()'"
    )
    decoder.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "earmark-window"))
    [clips] = pool.read([write_audio(tmp_path / "good.mp3", 4)], FrontEnd(), ahead=1)
    assert clips.duration == pytest.approx(4, abs=0.1)


def test_a_bundle_that_lost_its_decoder_says_so(tmp_path, pool, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "earmark"))
    with pytest.raises(EarmarkError, match="could not be started"):
        list(pool.read([write_audio(tmp_path / "good.mp3", 4)], FrontEnd(), ahead=1))


def test_a_decoder_that_cannot_start_blames_no_file(tmp_path, pool):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(1)")
    with pytest.raises(EarmarkError, match="could not be started"):
        list(pool.read([write_audio(tmp_path / "good.mp3", 4)], FrontEnd(), ahead=1))
