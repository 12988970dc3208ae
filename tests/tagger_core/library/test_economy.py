"""What keeps a large library fast. SQLite has no statistics here, so a small one gets the same plans."""

import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from synth import write_audio
from tagger_core import Category, Tag
from tagger_core.audio import fingerprint
from tagger_core.library import FolderRule, Sort

CALM = Tag(Category.MOOD, "Calm")


@pytest.fixture
def plans(music, hear):
    """The steps of every query that a call makes."""
    for name in "ab":
        music.add(f"{name}.flac", title=name)
    hear(a={"Jazz": 0.9, "Calm": 0.8}, b={"Rock": 0.9})

    def plans(call, *arguments):
        steps = []

        def explain(db, cursor, statement, parameters, context, many):
            if not many:
                steps.extend(row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters))

        event.listen(Engine, "before_cursor_execute", explain)
        try:
            call(*arguments)
        finally:
            event.remove(Engine, "before_cursor_execute", explain)
        return steps

    return plans


def scans(steps):
    """What is read from end to end, of the tables that grow with the library."""
    large = ("tracks", "track_tags", "scores", "embeddings")
    words = [step.replace("TABLE ", "").split() for step in steps]
    return [each[-1] for each in words if each[0] == "SCAN" and each[1] in large]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("sort", [each for each in Sort if each not in (Sort.STATUS, Sort.FLOW)])
def test_a_sort_reads_one_index_and_sorts_nothing(library, plans, sort, descending):
    steps = plans(library.ids, "", sort, descending)
    assert not [step for step in steps if "TEMP B-TREE" in step or "track_tags" in step]
    assert sort is Sort.ADDED or all(name.startswith("ix_") for name in scans(steps))


@pytest.mark.parametrize(
    ("query", "index"),
    [("blue -train", "words"), ("mood:calm>0.6", "facts"), ("is:unreviewed -has:genre", "facts")],
)
def test_a_search_reads_a_narrow_index_instead_of_the_table(library, plans, query, index):
    assert scans(plans(library.ids, query)) == [f"ix_tracks_{index}"]


def test_the_sidebars_counts_come_from_indexes(library, plans):
    assert scans(plans(library.counts)) == ["ix_tracks_facts"]
    assert any("COVERING INDEX ix_track_tags_tag (tag_id=?)" in step for step in plans(library.tags))
    assert scans(plans(library.folders)) == []


def test_work_on_one_track_reads_no_other(library, plans):
    [track, _] = library.ids()
    for call, *arguments in (
        (library.detail, track),
        (library.similar, track),
        (library.accept, [track], [CALM]),
        (library.preview_write, [track]),
        (library.undo_decisions, library.reject([track], [Tag(Category.GENRE, "Jazz")])),
    ):
        assert scans(plans(call, *arguments)) == [], call


def test_a_new_file_is_fingerprinted_only_if_one_as_long_has_gone(library, music, hear, monkeypatch):
    gone = music.add("gone.flac")
    music.add("stays.mp3")
    hear()
    taken, take = [], fingerprint.fingerprint
    monkeypatch.setattr(fingerprint, "fingerprint", lambda path: taken.append(path.stem) or take(path))
    music.add("before.flac")
    library.scan()
    gone.unlink()
    music.add("alike.flac")
    write_audio(music.folder / "longer.mp3", 5)
    write_audio(music.folder / "longer.flac", 5)
    assert (library.scan().added, taken) == (3, ["alike"])


def test_a_folder_is_not_listed_anew_for_each_of_its_files(library, music, monkeypatch):
    named = [music.add(f"Björk/Jóga {number}.flac", seed=0) for number in range(12)]
    music.add("private/a.flac", seed=0)
    library.set_folder_rule(music.folder / "private", FolderRule.NEVER_WRITE)
    listed, list_folder = [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listed.append(path.name) or list_folder(path))
    library.scan(named)
    library.accept("", [CALM])
    assert (library.write().files, listed) == (12, ["music", "Björk"])


def test_opening_a_library_and_listing_it_import_nothing_heavy(library):
    program = """
import sys, tagger_core
tagger_core.Library(sys.argv[1]).tracks("blue")
print(*{"alembic", "av", "filelock", "mutagen", "scipy", "sklearn", "torch", "watchdog"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program, library.path], text=True).split() == []
