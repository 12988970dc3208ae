import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger_core import Category, Tag
from tagger_core.library import QueryError, Queue, Sort, quote
from tagger_core.query_tree import Flag


@pytest.fixture(scope="module")
def library(tmp_path_factory, new_library, new_music, scripted):
    folder = tmp_path_factory.mktemp("q")
    music = new_music(folder / "music")
    music.add("new/a.flac", title="So What", artist="Miles Davis", album="Blue", date="1959", genre="Jazz")
    music.add("new/b.flac", title="Jóga", artist="BJÖRK", album="Homogenic", date="1997", genre="hip hop")
    music.add("newer/c.flac", title='100% "Real" (OR not)', artist="Zed", date="1990", genre="Rock")
    music.add("x/d.flac")
    scores = {
        "a": {"Jazz": 0.9, "Calm": 0.8, "Happy": 0.25, "seconds": 30},
        "b": {"Female Vocals": 0.9, "Happy": 0.6, "Calm": 0.95, "seconds": 200},
        "c": {"Jazz": 0.9, "Happy": 0.9, "Calm": 0.7, "seconds": 1500},
    }
    with new_library(folder / "library.db") as library:
        library.scan([music.folder / "new", music.folder / "newer"])
        list(library.analyse(scripted(scores)))
        library.scan([music.folder])
        library.reject("artist:zed", [Tag(Category.MOOD, "Calm")])
        library.accept("path:d.flac", [Tag(Category.MOOD, "Peak Time")])
        yield library


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", "abcd"),
        ("genre:jazz", "ac"),
        ("GENRE:Hip-Hop", "b"),
        ("mood:calm", "ab"),
        ('mood:"peak time"', "d"),
        ('mood:calm -instrument:"female vocals"', "a"),
        ("genre:polka", ""),
        ("-genre:polka", "abcd"),
        ("genre:rock OR genre:jazz mood:calm", "ac"),
        ("(genre:rock OR genre:jazz) AND mood:calm", "a"),
        ("-(genre:rock OR mood:calm)", "d"),
        ("--davis", "a"),
        ("mood:happy>0.7", "c"),
        ("mood:happy>0.25", "bc"),
        ("mood:happy>=0.25", "abc"),
        ("mood:happy>0.24999", "abc"),
        ("mood:happy<.25", ""),
        ("mood:happy<=0.25", "a"),
        ("-mood:happy>0.7", "abd"),
        ('instrument:"female vocals">0.5', "b"),
        ("bjork JOGA", "b"),
        ("jo\u0301ga", "b"),
        ('"miles davis" blue', "a"),
        ("artist:davis", "a"),
        ("title:*", ""),
        ("title:?", ""),
        ("title:[a-z]", ""),
        ("title:what\0", ""),
        ("title:davis", ""),
        ("-artist:davis", "bcd"),
        ("%", "c"),
        ('"""real"" (OR"', "c"),
        ("path:newer", "c"),
        ("year:1990..1999", "bc"),
        ("-year:1990..", "ad"),
        ("year:1959", "a"),
        ("duration:25..35", "a"),
        ("duration:3:00..4:00", "b"),
        ("is:long", "c"),
        ("is:new", "d"),
        ("is:unreviewed", "abc"),
        ("is:disagrees", "c"),
        ("is:ready", "d"),
        ("-has:genre", "d"),
    ],
)
def test_a_query_finds(find, query, found):
    assert "".join(find(query)) == found


@pytest.mark.parametrize("flag", Flag)
def test_a_flag_and_its_negation_share_out_the_library(find, flag):
    assert sorted(find(f"is:{flag}") + find(f"-is:{flag}")) == find()


def test_a_full_path_means_that_folder_alone(library, find):
    root = library.folders()[0].path
    assert find(f"path:{quote(str(root / 'new'))}") == ["a", "b"]
    assert find(f"path:{quote(str(root / 'ne'))}") == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("query", "place", "replacement"),
    [
        ("mood:calm genre:jaz", "jaz", "Jazz"),
        ("-instrument:femalevocal", "femalevocal", '"Female Vocals"'),
        ("gnere:jazz", "gnere:", "genre:"),
        ("is:faild", "faild", "failed"),
        ("year:1999..1990", "1999..1990", "1990..1999"),
        ("year:soon", "soon", None),
        ("mood:happy>60", "60", None),
        ('mood:"peak time">0.5', '"peak time"', None),
        ('a "b', '"', None),
        ('path:""', '""', None),
        ("a )", ")", None),
        ("a - b", "-", None),
        ("OR a", "OR", None),
        ("(a", "", None),
        ("a OR", "", None),
        ("genre:", "", None),
    ],
)
def test_a_mistake_is_pointed_at(library, query, place, replacement):
    with pytest.raises(QueryError) as caught:
        library.check_query(query)
    assert (query[caught.value.start : caught.value.end], caught.value.replacement) == (place, replacement)


def test_the_largest_queries_run_and_larger_ones_are_refused(library):
    nested = "mood:happy>0.5"
    for level in range(12):
        nested = f"(mood:calm {'OR' * (level % 2)} {nested})"
    for query in (nested, " OR ".join(["mood:happy>0.5", "zed"] * 100), "-" * 12 + "a", "a " * 200):
        assert library.ids(query, Sort.CONFIDENCE)
    for query in (f"-{nested}", "a " * 201, "-" * 9000 + "a", "(" * 9000, "a" * 10**6):
        with pytest.raises(QueryError):
            library.ids(query)


PIECES = [
    *'()"-:<>=. \0\udcff',
    "OR",
    " OR ",
    "genre:",
    "mood:happy",
    "year:",
    "path:",
    "/",
    "is:",
    "new",
    "0.5",
    "..",
    "a",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_a_query_or_a_mistake_and_its_negation_finds_the_rest(library, query):
    for each in library.complete(query):
        assert 0 <= each.start <= each.end == len(query)
    try:
        found = library.ids(query)
    except QueryError as error:
        assert 0 <= error.start <= error.end <= len(query)
    else:
        if query.strip():
            assert sorted(found + library.ids(f"-({query})")) == sorted(library.ids())


@pytest.mark.parametrize(
    ("typed", "finished"),
    [
        ("a ge", "a genre:"),
        ("(-genre:hip", "(-genre:Hip-Hop"),
        ('instrument:"female v', 'instrument:"Female Vocals"'),
        ("cal", "mood:Calm"),
        ("is:unr", "is:unreviewed"),
        ("artist:bjo", "artist:BJÖRK"),
    ],
)
def test_a_term_is_completed(library, typed, finished):
    first = library.complete(typed + " tail", len(typed))[0]
    assert typed[: first.start] + first.text == finished


@pytest.mark.parametrize(
    ("query", "sort", "descending", "order"),
    [
        ("", Sort.ARTIST, False, "bacd"),
        ("", Sort.YEAR, True, "bcad"),
        ("", Sort.GENRE, False, "bacd"),
        ("", Sort.MOOD, False, "abcd"),
        ("", Sort.MOOD, True, "dcba"),
        ("", Sort.INSTRUMENT, True, "bdca"),
        ("", Sort.CONFIDENCE, False, "bcad"),
        ("genre:jazz", Sort.DURATION, True, "ca"),
        ("mood:calm OR is:new", Sort.CONFIDENCE, True, "abd"),
        ("mood:calm", Sort.CONFIDENCE, False, "ba"),
        ("mood:happy>0.1", Sort.CONFIDENCE, False, "cba"),
    ],
)
def test_tracks_come_in_the_order_asked_for(library, query, sort, descending, order):
    assert "".join(track.path.stem for track in library.tracks(library.ids(query, sort, descending))) == order


def test_counts_agree_with_the_queries(library):
    assert library.counts().queues == {queue: len(library.ids(queue.query)) for queue in Queue}
    assert (library.counts().tracks, library.counts().pending) == (4, 1)
    counts = {each.tag.name: each.tracks for each in library.tags()}
    assert (counts["Jazz"], counts["Calm"], counts["Hip-Hop"], counts["Piano"]) == (2, 2, 1, 0)


def test_many_matches_come_in_the_same_order_as_few(library, monkeypatch):
    def orders():
        return [library.ids("-artist:davis", sort, back) for sort in Sort for back in (False, True)]

    few = orders()
    monkeypatch.setattr("tagger_core.library.orders._FEW", 0)
    assert orders() == few


@pytest.mark.parametrize("descending", [False, True])
def test_plain_words_come_in_the_order_of_their_paths(library, descending):
    names = [track.path.stem for track in library.tracks(library.ids("-davis", Sort.PATH, descending))]
    assert 1 < len(names) < 4 and names == sorted(names, reverse=descending)


def test_a_word_that_is_far_longer_once_it_is_folded_is_still_searched_for(tmp_path, new_library, new_music):
    music = new_music(tmp_path / "music")
    music.add("a.flac", title=(word := "한" * 6000))
    music.add("b.flac", title="한")
    with new_library(tmp_path / "long.db") as library:
        library.scan([music.folder])
        assert [track.path.stem for track in library.tracks(word)] == ["a"]
