import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import mutagen
import numpy as np
import pytest

from earmark.cli import COMMANDS, main
from synth import write_audio, write_samples


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return {Path(row["path"]).name: row for row in map(json.loads, self.out.splitlines())}


@pytest.fixture
def earmark(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        result = Result(stopped.value.code, *capsys.readouterr())
        assert result.status == status, result
        return result

    return run


@pytest.fixture
def music(earmark, tmp_path):
    for seed, (name, genre) in enumerate((("a.flac", "Jazz"), ("b.flac", "Rock"))):
        file = mutagen.File(write_audio(tmp_path / "music" / name, 1, seed))
        file["genre"] = genre
        file.save()
    earmark("scan", "music", "--no-analysis")
    return tmp_path / "music"


def field(path, name):
    return mutagen.File(path).get(name, [])


def test_from_a_folder_to_written_tags_and_a_playlist_with_the_built_in_model(earmark, tmp_path):
    songs = [
        write_audio(tmp_path / "music" / name, 8, seed) for seed, name in enumerate(("a.flac", "b.opus"))
    ]
    write_samples(tmp_path / "music" / "silence.au", np.zeros(5 * 44100))
    (tmp_path / "music" / "broken.mp3").write_text("no music")
    assert "broken.mp3: " in earmark("scan", "music", "--device", "cpu", status=1).err
    assert earmark("scan").err == ""

    listed = earmark("list", "--json").rows
    predicted = earmark("predict", "music", "nowhere.mp3", "--json", "--device=cpu", status=1).rows
    assert [row["status"] for row in listed.values()] == ["analysed", "analysed", "failed", "analysed"]
    assert set(predicted["broken.mp3"]) == set(predicted["nowhere.mp3"]) == {"path", "error"}
    assert set(predicted["a.flac"]) == {"path", "main_genre", "scores", "suggested"}
    assert set(listed["a.flac"]) - set(predicted["a.flac"]) == {"status", "in_file", "accepted", "rejected"}
    assert sum(listed["a.flac"]["main_genre"].values()) == pytest.approx(1, abs=0.01)
    for category, scores in predicted["a.flac"]["scores"].items():
        assert listed["a.flac"]["scores"][category] == pytest.approx(scores, abs=0.02)
    assert not any(listed["silence.au"]["suggested"].values())

    earmark("accept")
    earmark("accept", "path:a.flac", "--tag", "mood:Warm-up")
    earmark("write")
    written = earmark("list", "--json").rows
    for song in songs:
        for category, names in listed[song.name]["suggested"].items():
            assert set(field(song, category)) - {"Warm-up"} == set(names)
            assert field(song, category) == written[song.name]["in_file"][category]
    earmark("playlist", "mood:warm-up", "-o", "warm.m3u8")
    assert (tmp_path / "warm.m3u8").read_text().splitlines()[-1] == "music/a.flac"

    assert "Nothing is waiting" in earmark("analyse", "--outdated").out
    assert "Analysed 1 track" in earmark("analyse", "--again", "path:a.flac", "--retry", status=1).out
    assert earmark("list", "--json").rows["a.flac"]["accepted"] == written["a.flac"]["accepted"]


def test_decide_preview_write_and_undo(earmark, music):
    earmark("accept", "--all", "--tag", "mood:Calm", "instrument:Female Vocals")
    earmark("reject", "--tag", "mood:calm", "genre:rock")
    earmark("remove", "genre:jazz", "--tag", "genre:jazz")
    assert earmark("list").out.splitlines()[0].split("\t") == [
        str(music / "a.flac"),
        "new",
        "genre: -Jazz; instrument: +Female Vocals; mood: +Calm",
    ]
    assert "  genre: Jazz -> (none)\n" in earmark("write", "--dry-run").out
    assert field(music / "a.flac", "genre") == ["Jazz"]
    assert earmark("write").out == "Wrote 2 files.\n"
    row = earmark("list", "--json").rows["b.flac"]
    assert row["in_file"] == {"genre": ["Rock"], "instrument": ["Female Vocals"], "mood": []}
    assert (row["accepted"]["instrument"], row["rejected"]["mood"]) == (["Female Vocals"], ["Calm"])
    earmark("undo")
    earmark("undo")
    earmark("clear", "--all")
    assert (field(music / "a.flac", "genre"), earmark("list", "is:unreviewed").out) == (["Jazz"], "")


def test_a_refused_file_is_named_with_status_1_and_the_rest_is_done(earmark, music):
    earmark("scan", write_audio(music / "c.au", 1), "--no-analysis")
    earmark("accept", "--all", "--tag", "mood:Calm")
    assert earmark("write", status=1).err.startswith(f"{music / 'c.au'}: ")
    assert field(music / "b.flac", "mood") == ["Calm"]


def test_a_query_may_start_with_a_minus(earmark, music):
    assert list(earmark("list", "-genre:jazz", "--json").rows) == ["b.flac"]
    assert list(earmark("list", "--json", "--", "-b.flac").rows) == ["a.flac"]
    assert "1 track," in earmark("playlist", "-genre:rock -mood:dark", "-o", "x.pls").out


@pytest.mark.parametrize(
    "call",
    [
        "accept --tag mood:Calm",
        "accept a --all --tag mood:Calm",
        "accept --all --tag Calm",
        "accept --all --tag tempo:Fast",
        "accept --all --tag genre:Rock/Pop",
        "accept genre:jazz mood:calm --tag mood:Calm",
        "accept --above 2",
        "reject --all",
        "remove --tag genre:Jazz",
        "write -dry-run",
        "write (",
        "forget",
        "playlist genre:jazz",
        "playlist genre:jazz -o a.txt",
        "playlist genre:jazz -o a.m3u --limit 0",
        "playlist genre:jazz -o a.m3u --order best",
        "playlist --saved nothing -o a.m3u",
        "scan nowhere",
        "scan music --model nowhere",
        "predict music --device abacus",
        "predict",
        "settings dj-profile perhaps",
        "settings volume 11",
        "list --library",
        "list --library music/a.flac",
        "lst",
    ],
)
def test_a_wrong_call_has_status_2_and_changes_nothing(earmark, music, call):
    before = earmark("list", "--json").out
    result = earmark(*call.split(), status=2)
    assert (result.out, bool(result.err), earmark("list", "--json").out) == ("", True, before)


def test_a_mistake_in_a_query_is_pointed_at(earmark, music):
    assert earmark("list", "a genre:jaz", status=2).err.splitlines() == [
        "earmark: There is no genre jaz. Did you mean Jazz?",
        "  a genre:jaz",
        "          ^^^",
    ]


def test_the_library_is_named_before_or_after_the_command_or_in_the_environment(earmark, music, monkeypatch):
    earmark("--library", "other.db", "scan", music / "a.flac", "--no-analysis")
    assert list(earmark("list", "--json", "--library=other.db").rows) == ["a.flac"]
    monkeypatch.setenv("EARMARK_LIBRARY", "other.db")
    assert list(earmark("list", "--json").rows) == ["a.flac"]
    assert earmark("list", "--library", "third.db").out == ""


def test_odd_names_stay_text(earmark, music):
    path = (music / "a.flac").rename(music / os.fsdecode(b"[red]\xff\n\x1b[2J.flac"))
    earmark("scan", "--no-analysis")
    assert earmark("list", "genre:jazz", "--json").rows[path.name]["path"] == str(path)
    assert "[red]\\udcff\\n\\x1b[2J.flac\t" in earmark("list").out


def test_settings_are_shown_and_stored(earmark, music):
    for name, value in (("dj-profile", "on"), ("categories", "mood, genre"), ("mood-strictness", "-0.5")):
        earmark("settings", name, value)
    shown = dict(line.split("\t") for line in earmark("settings").out.splitlines())
    assert [shown[name] for name in ("dj-profile", "keep-mtime", "categories", "mood-strictness")] == [
        "on",
        "off",
        "genre,mood",
        "-0.5",
    ]


def test_folders_get_rules_and_are_forgotten(earmark, music):
    assert earmark("folders", "--never-write", "music").out == f"{music}\t2 tracks\tnever-write\n"
    earmark("accept", "--all", "--tag", "mood:Calm")
    assert "Left out 2 tracks" in earmark("write").out
    assert (
        earmark("forget", "genre:jazz").out
        == earmark("forget", "--folder", "music").out
        == "Forgot 1 track.\n"
    )
    assert len(list(music.iterdir())) == 2


def test_tags_are_renamed_and_playlists_saved_and_made_for_each_genre(earmark, music, tmp_path):
    earmark("tags", "genre:jazz", "--rename", "Bebop")
    assert earmark("tags").out == "genre:Bebop\t1\trenamed\ngenre:Rock\t1\n"
    earmark("playlist", "--each", "genre", "-o", "Genre.m3u8", "--swap", "music=/srv")
    assert (tmp_path / "Genre - Bebop.m3u8").read_text().endswith("/srv/a.flac\n")
    earmark("playlist", "flac", "--save", "Last", "--limit", "1", "--reverse")
    assert earmark("playlists").out == "Last\tflac\n"
    (tmp_path / "last.m3u").write_text("mine")
    earmark("playlist", "--saved", "Last", "-o", "last.m3u", status=2)
    earmark("playlist", "--saved", "Last", "-o", "last.m3u", "--force", "--absolute")
    assert (tmp_path / "last.m3u").read_text().endswith(f"{music / 'b.flac'}\n")


def test_folders_without_a_command_open_the_window(earmark, music, monkeypatch):
    calls = []
    monkeypatch.setattr("earmark.gui.launch.launch", lambda *given: calls.append(given) or 0)
    earmark()
    earmark(music, "--device", "cpu", "--library", music / "x.db")
    assert calls == [([], None, None, None), ([music], music / "x.db", None, "cpu")]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(earmark, command):
    assert f"earmark {command}" in earmark(command, "--help").out


@pytest.mark.parametrize("call", ["--help", "--version", "list --json", "scan --no-analysis"])
def test_quick_commands_import_nothing_heavy(music, call):
    command = [sys.executable, "-X", "importtime", "-m", "earmark", *call.split()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"torch", "av", "PySide6", "alembic", "watchdog"}


def test_a_command_runs_without_a_console(tmp_path):
    program = "import sys; sys.stdout = sys.stderr = None; from earmark.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, "scan", "--no-analysis", tmp_path], check=True)


def test_where_the_shell_does_not_home_and_wildcards_are_expanded_but_never_in_a_query(
    earmark, home, monkeypatch
):
    monkeypatch.setattr("earmark.cli.arguments.SHELL_EXPANDS", False)
    monkeypatch.setenv("USERPROFILE", str(home))
    for name in ("a.flac", "b.flac", "c.wav"):
        write_audio(home / "[2001] Live" / name, 0.2)
    file = mutagen.File(home / "[2001] Live" / "b.flac")
    (home / "[2001] Live" / "whys").touch()
    file["title"] = "Why? M*A*S*H"
    file.save()
    monkeypatch.chdir(home / "[2001] Live")
    library = ("--library", "~/mine.db")
    assert earmark("scan", "~/[2001] Live/*.flac", "--no-analysis", *library).out.startswith("2 new")
    assert (home / "mine.db").exists()
    for query in ("*", "why?"):
        assert list(earmark("list", query, "--json", *library).rows) == ["b.flac"]
