from dataclasses import replace

import pytest

from tagger_core import Category, EarmarkError, Job, Library, Recipe, Tag
from tagger_core.library import Acceptable, CancelledError, Origin, Queue, Settings, Sort, TagState

JAZZ, ROCK, HIP_HOP, RAP = (Tag(Category.GENRE, name) for name in ("Jazz", "Rock", "Hip-Hop", "Rap"))
CALM = Tag(Category.MOOD, "Calm")
SURE = {"Jazz": 0.9, "Calm": 0.9}


def accepted(library):
    return {track.path.stem: [tag.name for tag in track.accepted] for track in library.tracks()}


def test_bulk_accepts_fill_only_empty_categories_unless_asked_to_add(library, music, hear):
    music.add("empty.flac")
    music.add("curated.flac", genre="Bebop")
    music.add("other.mp3", genre="Other")
    hear(empty=SURE, curated=SURE, other=SURE)
    library.accept_suggestions()
    assert accepted(library) == {"curated": ["Calm"], "empty": ["Jazz", "Calm"], "other": ["Jazz", "Calm"]}
    assert library.ids("is:unreviewed") == []
    assert library.accept_suggestions(add=True).decisions == 1
    library.write()
    assert music.field(music.folder / "curated.flac", "genre") == ["Bebop", "Jazz"]
    assert music.field(music.folder / "other.mp3", "genre") == ["Other", "Jazz"]


def test_a_category_filled_since_the_bulk_accept_is_respected(library, music, hear):
    path = music.add("a.flac")
    hear(a=SURE)
    library.accept_suggestions()
    music.retag(path, genre="Bebop")
    library.write()
    assert (music.field(path, "genre"), music.field(path, "mood")) == (["Bebop"], ["Calm"])


def test_a_decision_knows_its_origin_and_bulk_never_overrides_one(library, music, hear):
    music.add("a.flac")
    hear(a=SURE | {"Piano": 0.9})
    library.accept("", [Tag(Category.GENRE, "jazz")])
    library.reject("", [CALM])
    library.accept_suggestions()
    assert [(each.tag.name, each.state, each.origin) for each in library.tracks()[0].tags] == [
        ("Jazz", TagState.ACCEPTED, Origin.NAMED),
        ("Piano", TagState.ACCEPTED, Origin.BULK),
        ("Calm", TagState.REJECTED, Origin.NAMED),
    ]


@pytest.mark.parametrize(
    ("query", "taken"),
    [
        ("", ["song"]),
        ("-is:failed", ["song"]),
        ("duration:1..", ["song"]),
        ("is:long", ["mix"]),
        ("duration:1300..", ["mix"]),
        ("genre:podcast", ["talk"]),
        ("is:spoken OR mood:calm", ["song", "talk"]),
    ],
)
def test_mixes_and_podcasts_stay_out_unless_the_query_asks(library, music, hear, find, query, taken):
    music.add("song.flac")
    music.add("mix.flac")
    music.add("talk.flac", genre="Podcast")
    hear(song=SURE, mix=SURE | {"seconds": 3600}, talk=SURE)
    assert [track.path.stem for track in library.tracks(library.pick(Recipe(query)).ids)] == taken
    library.accept_suggestions(query)
    assert find("is:ready") == taken


def test_a_mix_is_accepted_when_it_alone_is_selected(library, music, hear, find):
    music.add("song.flac")
    music.add("mix.flac")
    hear(song=SURE, mix=SURE | {"seconds": 3600})
    assert library.accept_suggestions(library.ids()).tracks == 1
    assert library.accept_suggestions(library.ids("is:long")).tracks == 1


def test_accepting_above_a_confidence_is_counted_first(library, music, hear):
    music.add("a.flac")
    music.add("b.flac")
    hear(a=SURE, b={"Calm": 0.7})
    assert (library.acceptable(), library.acceptable(above=0.8)) == (Acceptable(2, 3), Acceptable(1, 2))
    library.accept_suggestions(above=0.8)
    assert accepted(library) == {"a": ["Jazz", "Calm"], "b": []}


@pytest.mark.parametrize("name", ["", " ", "a;b", "a/b", "a, b", "a\nb", "a\udcff", "x" * 101])
def test_a_name_that_cannot_be_written_is_refused(library, music, hear, name):
    music.add("a.flac")
    hear()
    with pytest.raises(EarmarkError):
        library.accept("", [JAZZ, Tag(Category.MOOD, name)])
    assert accepted(library) == {"a": []}


def test_decisions_are_undone_redone_and_cleared(library, music, hear):
    music.add("a.flac", genre="Rock")
    music.add("b.flac")
    hear(a=SURE, b=SURE)
    steps = [
        lambda: library.accept_suggestions(),
        lambda: library.reject("", [CALM, HIP_HOP]),
        lambda: library.remove("", [ROCK, JAZZ]),
        lambda: library.accept(library.ids()[:1], [CALM, RAP]),
        lambda: library.clear_decisions("", [CALM]),
        lambda: library.clear_decisions(""),
    ]
    views, done = [(library.tracks(), library.counts())], []
    for step in steps:
        done.append(step())
        views.append((library.tracks(), library.counts()))
        assert views[-1] != views[-2]
    assert views[-1] == views[0]
    for decided, view in zip(done[::-1], views[-2::-1], strict=True):
        library.undo_decisions(decided)
        assert (library.tracks(), library.counts()) == view
    for decided, view in zip(done, views[1:], strict=True):
        library.redo_decisions(decided)
        assert (library.tracks(), library.counts()) == view
    library.forget("")
    library.undo_decisions(done[-1])


def test_a_cancelled_decision_changes_nothing(library, music, hear):
    music.add("a.flac")
    hear(a=SURE)
    (job := Job()).cancel()
    with pytest.raises(CancelledError):
        library.accept_suggestions(job=job)
    assert accepted(library) == {"a": []}


def test_a_selection_shows_what_it_agrees_on(library, music, hear):
    music.add("a.flac", genre="jazz")
    music.add("b.flac")
    hear(a={"Rock": 0.9}, b={"Jazz": 0.75})
    agreement = library.agreement(library.ids())
    jazz, rock = agreement.tags
    assert (agreement.tracks, jazz.tag, jazz.tracks, jazz.confidence, rock.tracks) == (2, JAZZ, 2, 0.75, 1)
    assert jazz.states == {TagState.IN_FILE: 1, TagState.SUGGESTED: 1}


def test_strictness_takes_effect_without_analysing_again_and_is_stored(library, music, hear, find):
    music.add("a.flac")
    music.add("b.flac")
    hear(a={"Calm": 0.6, "Piano": 0.6}, b={"Calm": 0.9})
    library.set_settings(Settings(strictness={Category.MOOD: 1}))
    assert (find("mood:calm"), find("instrument:piano")) == (["b"], ["a"])
    with Library(library.path) as again:
        assert again.detail(again.ids()[0]).thresholds[CALM] == pytest.approx(0.8)
    library.set_settings(replace(library.settings(), strictness={}))
    assert find("mood:calm") == ["a", "b"]
    with pytest.raises(EarmarkError):
        Settings(strictness={Category.MOOD: float("nan")})


def test_a_hidden_tag_is_never_suggested_and_files_keep_it(library, music, hear, find):
    music.add("a.flac")
    music.add("b.flac", mood="Calm")
    hear(a=SURE, b=SURE)
    library.hide_tag(CALM)
    assert find("mood:calm") == ["b"]
    assert CALM not in library.detail(library.ids()[0]).prediction.scores
    library.hide_tag(CALM, False)
    assert find("mood:calm") == ["a", "b"]


def test_a_renamed_tag_is_shown_found_and_written_by_its_new_name(library, music, hear, find):
    paths = [music.add("a.flac"), music.add("b.flac", genre="rap"), music.add("c.flac", genre="Hip Hop")]
    hear(a={"Hip-Hop": 0.9})
    library.accept("", [HIP_HOP])
    library.rename_tag(HIP_HOP, "Rap")
    assert (find("genre:rap"), find("genre:rap>0.5"), find("is:ready")) == (["a", "b", "c"], ["a"], ["a"])
    assert library.detail(library.ids()[0]).prediction.suggested == (RAP,)
    library.write()
    assert [music.field(path, "genre") for path in paths] == [["Rap"], ["rap"], ["Hip Hop"]]
    library.rename_tag(RAP, None)
    assert (find("genre:rap"), find("genre:hip-hop"), find("is:ready")) == (["a", "b"], ["a", "c"], [])
    assert all(each.state is not TagState.RETURNED for track in library.tracks() for each in track.tags)


def states(library):
    return {track.path.stem: {each.tag.name: each.state for each in track.tags} for track in library.tracks()}


@pytest.mark.parametrize("name", ["Quiet", "Happy"], ids=["renamed", "merged"])
def test_a_reset_gives_the_decisions_back_to_the_old_name(library, music, hear, name):
    stems = ("undone", "rejected", "bulk", "written", "open")
    for stem in stems:
        music.add(f"{stem}.flac")
    hear(**{stem: {"Calm": 0.9} for stem in stems})
    for stem in ("written", "undone"):
        library.accept(f"path:{stem}.flac", [CALM])
        library.write()
    library.undo()
    library.reject("path:rejected.flac", [CALM])
    library.accept_suggestions("path:bulk.flac")
    before = states(library)
    if name == "Happy":  # while they were one, the refusal was of both
        before["rejected"][name] = TagState.REJECTED
    for _ in range(2):
        library.rename_tag(CALM, name)
        assert all(list(tags) == [name] for tags in states(library).values())
        library.rename_tag(Tag(Category.MOOD, name), None)
        assert states(library) == before
        assert library.counts().queues[Queue.READY] == 1


def test_an_accept_by_name_follows_a_renaming_back_but_stays_with_a_tag_of_its_own(library, music, hear):
    music.add("a.flac")
    hear(a={"Calm": 0.9, "Jazz": 0.9})
    library.accept("", [JAZZ, warm := Tag(Category.MOOD, "Warm-up")])
    before = states(library)
    for tag, new in ((JAZZ, Tag(Category.GENRE, "Bebop")), (CALM, warm)):
        library.rename_tag(tag, new.name)
        library.rename_tag(new, None)
    assert states(library) == before


def test_sorting_by_a_category_follows_the_tag_that_is_shown_first(library, music, hear):
    for name in "abc":
        music.add(f"{name}.flac")
    hear(a={"Rock": 0.9, "Jazz": 0.6}, b={"R&B": 0.9}, c={"Hip-Hop": 0.9})

    def order():
        return "".join(track.path.stem for track in library.tracks(library.ids("", Sort.GENRE)))

    assert order() == "cba"
    library.accept("path:a.flac", [Tag(Category.GENRE, "Jazz")])
    assert order() == "cab"
    library.rename_tag(Tag(Category.GENRE, "Jazz"), "Bebop")
    assert order() == "acb"
    library.hide_tag(Tag(Category.GENRE, "Hip-Hop"))
    assert order() == "abc"
    library.rename_tag(Tag(Category.GENRE, "Bebop"), "Swing")
    assert order() == "bac"
