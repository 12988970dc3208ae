"""The examples of the manual's pages on the lower layers run as they are written."""

import re
from pathlib import Path

import pytest

from synth import write_audio
from tagger_core import Category, tags

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(page):
        [example] = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
        exec(example, {})
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def test_the_tags_example_writes_a_mood_and_takes_it_back(tmp_path, run):
    song = write_audio(tmp_path / "song.flac", seconds=1)
    assert run("tags.md") == "('Calm',)\n"
    assert tags.read(song).values[Category.MOOD] == ()


def test_the_playlists_example_exports_the_servers_path(tmp_path, run):
    assert run("playlists.md") == "1 ()\n"
    assert (tmp_path / "calm.m3u8").read_text("utf-8").endswith("562,So What\n/srv/media/Jazz/a.flac\n")
