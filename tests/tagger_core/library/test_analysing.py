import sqlite3
from contextlib import closing

import pytest

from tagger_core import Category, FileError, Job, Tag
from tagger_core.errors import UnreachableError

JAZZ = Tag(Category.GENRE, "Jazz")


def crash_on(stem):
    def before(path):
        if path.stem == stem:
            raise FileError(path, "the decoder crashed")

    return before


def test_a_detail_has_the_scores_that_were_stored(library, music, hear):
    music.add("a.au")
    hear(a={"Jazz": 0.875, "Rock": 0.125})
    detail = library.detail(library.ids()[0])
    assert (detail.prediction.scores[JAZZ], detail.thresholds[JAZZ]) == (0.875, 0.5)
    assert next(iter(detail.prediction.main_genre)) == "Jazz"
    assert (detail.prediction.suggested, detail.clip_starts, detail.model_name) == (
        (JAZZ,),
        (0, 1.5),
        "first",
    )


def test_a_stopped_run_carries_on_where_it_was(library, music, scripted):
    for name in "abcd":
        music.add(f"{name}.flac")
    library.scan([music.folder])
    with closing(library.analyse(scripted())) as outcomes:
        assert library.ids("is:analysed") == []
        assert [next(outcomes).track_id] == library.ids("is:analysed")
    seen = []
    list(library.analyse(analyser := scripted(), Job(seen.append)))
    assert analyser.heard == ["b.flac", "c.flac", "d.flac"]
    assert (seen[0].done, seen[-1].done, seen[-1].total) == (0, 3, 3)


def test_cancelling_keeps_what_was_heard(library, music, scripted, find):
    for name in "abcd":
        music.add(f"{name}.flac")
    library.scan([music.folder])
    job = Job()
    list(library.analyse(scripted(before=lambda path: path.stem == "b" and job.cancel()), job))
    assert find("is:analysed") == ["a", "b"]


def test_one_bad_file_costs_itself_and_waits_until_changed_or_asked(library, music, scripted, hear, find):
    _, bad, _ = (music.add(f"{name}.flac") for name in "abc")
    library.scan([music.folder])
    list(library.analyse(scripted(before=crash_on("b"))))
    assert (find("is:analysed"), library.tracks("is:failed")[0].error) == (["a", "c"], "the decoder crashed")
    assert hear() == []
    assert library.analyse_again("is:failed") == 1
    assert [each.error.path for each in library.analyse(scripted(before=crash_on("b")))] == [bad]
    music.retag(bad, title="Mended")
    assert (hear(), find("is:failed")) == (["b.flac"], [])


@pytest.mark.parametrize("kind", [UnreachableError, FileError])
def test_a_share_that_drops_pauses_its_tracks_and_fails_none(
    library, music, new_music, scripted, tmp_path, find, kind
):
    for name in "abcd":
        music.add(f"{name}.flac")
    (other := new_music(tmp_path / "other")).add("z.flac", seed=9)
    library.scan([music.folder, other.folder])

    def drop(path):
        if path.stem == "b":
            music.folder.rename(tmp_path / "away")
            music.folder.mkdir()
            raise kind(path, "Input/output error")

    [error] = [each.error for each in library.analyse(scripted(before=drop)) if each.error]
    assert (type(error), error.path) == (UnreachableError, music.folder)
    assert (find("is:analysed"), find("is:new")) == (["a", "z"], ["b", "c", "d"])
    (tmp_path / "away").replace(music.folder)
    assert len(list(library.analyse(scripted()))) == 3


def test_a_deleted_file_is_missing_and_stops_nothing(library, music, scripted, find):
    paths = [music.add(f"{name}.flac") for name in "abc"]
    library.scan([music.folder])
    paths[1].unlink()
    list(library.analyse(scripted()))
    assert (find("is:analysed"), find("is:missing")) == (["a", "c"], ["b"])


def test_tracks_added_or_forgotten_during_a_run_are_followed(library, music, scripted, find):
    music.add("a.flac")
    library.scan([music.folder])

    def meddle(path):
        if path.stem == "a":
            library.forget("")
            library.scan([music.add("b.flac")])

    list(library.analyse(scripted(before=meddle)))
    assert find() == find("is:analysed") == ["b"]


def test_a_new_model_analyses_nothing_again_until_asked_and_changes_no_decision(
    library, music, hear, scripted, find
):
    music.add("old.flac")
    hear(old={"Jazz": 0.9, "Calm": 0.9})
    library.accept("", [JAZZ])
    library.reject("", [Tag(Category.MOOD, "Happy")])
    music.add("young.flac")
    library.scan()
    vocabulary = {Category.MOOD: ("Happy", "Calm"), Category.GENRE: ("Funk", "Jazz")}
    newer = scripted({"old": {"Funk": 0.9, "Happy": 0.9}, "young": {"Calm": 0.8}}, "second", vocabulary)
    list(library.analyse(newer))
    assert (newer.heard, find("mood:calm>0.7")) == (["young.flac"], ["old", "young"])

    assert library.outdated(newer.spec) == 1
    assert library.analyse_again(unless_by=newer.spec) == 1
    assert library.outdated(newer.spec) == 0
    assert find("is:analysed mood:calm") == ["old", "young"]
    list(library.analyse(newer))
    assert (find("mood:calm"), find("genre:funk genre:jazz"), find("mood:happy")) == (["young"], ["old"], [])


def test_a_models_tags_have_the_librarys_names(library, music, hear):
    music.add("a.au")
    hear(a={"Jazz": 0.9})
    library.rename_tag(JAZZ, "Bebop")
    unknown = Tag(Category.MOOD, "Unheard Of")
    assert library.names([JAZZ, unknown]) == [Tag(Category.GENRE, "Bebop"), unknown]


def test_not_being_sure_is_an_answer(music, hear, find, library):
    for name in ("noise", "vague", "shaky", "plain"):
        music.add(f"{name}.flac")
    hear(noise={"Calm": 0.9, "music": 0.0}, shaky={"Calm": 0.55}, plain={"Calm": 0.95})
    assert (len(find("is:analysed")), find("is:unreviewed"), find("is:unsure")) == (
        4,
        ["plain", "shaky"],
        ["shaky"],
    )
    assert library.accept_suggestions().tracks == 2


def test_a_model_stays_the_same_one_when_its_description_gains_a_default(library, music, hear, scripted):
    music.add("a.flac")
    hear()
    with closing(sqlite3.connect(library.path)) as connection, connection:
        connection.execute("UPDATE models SET spec = json_remove(spec, '$.front_end.hop')")
    assert library.outdated(scripted().spec) == 0
