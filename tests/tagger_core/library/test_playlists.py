import csv
import json
from pathlib import Path

import pytest

from tagger_core import Category, EarmarkError, Library, Recipe, Tag
from tagger_core.library import CancelledError, Job, QueryError, Sort
from tagger_core.playlists import ForeignFileError, PathStyle


@pytest.fixture(autouse=True)
def tracks(library, music, hear):
    music.add("a.flac", mood="Calm")
    for name in ("b", "c", "d", "e", "gone"):
        music.add(f"{name}.flac")
    hear(
        a={"seconds": 120},
        b={"seconds": 120},
        c={"Calm": 0.6, "seconds": 120},
        d={"Calm": 0.9, "Happy": 0.6, "seconds": 120},
        e={"Happy": 0.9},
        gone={"Calm": 0.9},
    )
    library.accept("path:b.flac", [Tag(Category.MOOD, "Calm")])
    (music.folder / "gone.flac").unlink()
    library.scan()


def entries(playlist):
    return [line for line in playlist.read_text().splitlines() if not line.startswith("#")]


def test_an_export_resolves_and_counts_what_is_unconfirmed(library, music, tmp_path):
    picked = library.export("mood:calm", playlist := tmp_path / "calm.m3u8").picked
    assert [tmp_path / entry for entry in entries(playlist)] == [
        music.folder / f"{name}.flac" for name in "abcd"
    ]
    assert (picked.seconds, picked.unreviewed, picked.unwritten) == (480, 2, 1)


def test_paths_can_be_spelt_as_a_server_sees_them(library, music, tmp_path):
    library.export("mood:happy", playlist := tmp_path / "happy.m3u", PathStyle(swap=(music.folder, "/srv")))
    assert entries(playlist) == ["/srv/d.flac", "/srv/e.flac"]


@pytest.mark.parametrize(
    ("recipe", "stems"),
    [
        (Recipe("mood:calm", min_confidence=0.8), "abd"),
        (Recipe("mood:calm -mood:happy", min_confidence=0.8), "ab"),
        (Recipe("mood:calm", max_tracks=2, order=Sort.CONFIDENCE), "dc"),
        (Recipe("mood:calm", max_minutes=5, descending=True), "dc"),
    ],
)
def test_a_recipe_picks(library, recipe, stems):
    assert "".join(track.path.stem for track in library.tracks(library.pick(recipe).ids)) == stems


def test_a_shuffle_follows_its_seed(library):
    first, same, other = (library.pick(Recipe(order=Sort.SHUFFLE, seed=seed)).ids for seed in (1, 1, 2))
    assert first == same != other
    assert sorted(first) == sorted(other)


def test_a_spreadsheet_has_the_scores(library, tmp_path):
    library.export("path:e.flac", tmp_path / "scores.csv")
    [row] = csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    assert (row["mood"], row["mood:Happy"]) == ("Happy", "0.9")


def test_a_smart_playlist_holds_the_query_with_every_spelling_in_the_files(library, music, tmp_path):
    library.scan([music.add("f.flac", mood="CALM")])
    library.export(Recipe("mood:Calm", max_tracks=1), playlist := tmp_path / "calm.nsp")
    rules = json.loads(playlist.read_text())
    assert (rules["all"][0], rules["limit"]) == (
        {"any": [{"is": {"mood": "CALM"}}, {"is": {"mood": "Calm"}}]},
        1,
    )
    with pytest.raises(EarmarkError, match="minutes"):
        library.export(Recipe("mood:calm", max_minutes=5), playlist)


def test_each_mood_gets_a_playlist_and_a_foreign_file_stays(library, tmp_path):
    (foreign := tmp_path / "Mood - Calm.m3u8").write_text("mine")
    refused, happy = library.export_each(Category.MOOD, Recipe("a.flac OR e.flac"), tmp_path / "Mood.m3u8")
    assert (type(refused), foreign.read_text()) == (ForeignFileError, "mine")
    assert (happy.path.name, [Path(entry).stem for entry in entries(happy.path)]) == (
        "Mood - Happy.m3u8",
        ["e"],
    )


def test_recipes_are_saved_by_name(library):
    recipe = Recipe("mood:calm", "Evening", 0.7, 10, 60.0, Sort.SHUFFLE, seed=3)
    library.save_playlist(Recipe("", "Evening"))
    library.save_playlist(recipe)
    with Library(library.path) as again:
        assert again.saved_playlists() == [recipe]
    with pytest.raises(QueryError):
        library.save_playlist(Recipe("(", "Broken"))
    library.delete_playlist("Evening")
    with pytest.raises(EarmarkError, match="no saved playlist"):
        library.delete_playlist("Evening")


def test_a_cancelled_export_leaves_no_file(library, tmp_path):
    job = Job()
    job.cancel()
    with pytest.raises(CancelledError):
        library.export("", tmp_path / "all.m3u8", job=job)
    assert not (tmp_path / "all.m3u8").exists()
