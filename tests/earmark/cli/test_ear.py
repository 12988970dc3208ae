"""learn, similar and scan --watch."""

import json
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from earmark.cli import main, options
from synth import write_audio
from tagger_core import Library


@pytest.fixture
def library():
    with Library() as library:
        yield library


@pytest.fixture
def earmark(capsys):
    def run(*words, status=0):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert stopped.value.code == status, err
        return out.splitlines() if status == 0 else err

    return run


def test_learned_tags_are_in_the_scores_until_they_are_forgotten(earmark, styles, library):
    assert earmark("learn")[0].startswith("There is nothing to learn from")
    earmark("accept", "path:soft/0", "--tag", "mood:Warm-up")
    [line] = earmark("learn", "--from-files")
    assert line.startswith("mood:Warm-up\t10 for, 0 against\tLearned well")
    assert library.settings().learn_from_files
    rows = [json.loads(line) for line in earmark("list", "path:soft/1 mood:warm-up>0.5", "--json")]
    assert len(rows) >= 7
    assert all(
        row["scores"]["mood"]["Warm-up"] > 0.5 and "Warm-up" in row["suggested"]["mood"] for row in rows
    )
    earmark("learn", "--forget")
    assert earmark("list", "path:soft/1 mood:warm-up") == []


def test_similar_lists_the_nearest_and_exports_them(earmark, styles, tmp_path, monkeypatch):
    monkeypatch.chdir(styles / "grim")
    rows = [json.loads(line) for line in earmark("similar", "04.flac", "-n", 19, "--json")]
    assert {Path(row["path"]) for row in rows} == set((styles / "grim").iterdir()) - {styles / "grim/04.flac"}
    assert rows[0].keys() == {*json.loads(earmark("list", "--json")[0]), "likeness"}
    assert [row["likeness"] for row in rows] == sorted((row["likeness"] for row in rows), reverse=True)
    assert earmark("similar", "04.flac")[0].startswith(rows[0]["path"])
    earmark("similar", "04.flac", "-n", 5, "-o", tmp_path / "near.m3u8", "--flow")
    assert (tmp_path / "near.m3u8").read_text().count("styles/grim/") == 5
    earmark("similar", "04.flac", "-n", 0, status=2)


def test_similar_listens_to_a_file_outside_the_library(earmark, library, analyser, tmp_path, monkeypatch):
    monkeypatch.setattr(options, "open_analyser", lambda _: nullcontext(analyser))  # load the model once
    songs = [write_audio(tmp_path / "music" / f"{seed}.flac", 4, seed, rate=16000) for seed in range(2)]
    earmark("scan", tmp_path / "music")
    outside = write_audio(tmp_path / "outside.wav", 4, 1, rate=16000)
    assert earmark("similar", outside, "-n", 1)[0].startswith(f"{songs[1]}\t1.00")
    assert "nowhere.mp3: " in earmark("similar", tmp_path / "nowhere.mp3", status=1)
    assert len(library.ids()) == 2


def test_scan_watches_until_it_is_interrupted(earmark, library, tmp_path):
    assert "no folder to watch" in earmark("scan", "--watch", status=2)
    (folder := tmp_path / "music").mkdir()
    # A shell's background job ignores Ctrl+C, and passes that on to its children.
    program = "from signal import *; signal(SIGINT, default_int_handler); import earmark.__main__"
    command = [sys.executable, "-c", program, "scan", folder, "--watch", "--no-analysis"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("0 new")
            write_audio(folder / "a.flac", 1)
            assert process.stdout.readline().startswith("1 new")
            process.send_signal(signal.SIGINT)
            process.wait(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, len(library.ids("is:new"))) == (130, 1)
