"""An order that is kept between searches follows the library."""

import pytest

from tagger_core import Library
from tagger_core.library import Sort


def stems(library, *search):
    return "".join(track.path.stem for track in library.tracks(library.ids(*search)))


@pytest.mark.parametrize("query", ["", "is:new"])
@pytest.mark.parametrize(
    ("sort", "field"),
    [(Sort.TITLE, "title"), (Sort.ARTIST, "artist"), (Sort.ALBUM, "album"), (Sort.YEAR, "date")],
)
def test_an_order_follows_what_another_program_adds_retags_and_forgets(
    library, music, monkeypatch, query, sort, field
):
    monkeypatch.setattr("tagger_core.library.orders._FEW", 0)
    first = music.add("a.flac", **{field: "2001"})
    music.add("b.flac", **{field: "2003"})
    library.scan([music.folder])
    assert stems(library, query, sort) == "ab"
    with Library(library.path) as other:
        music.add("c.flac", **{field: "2002"})
        other.scan()
        assert stems(library, query, sort) == "acb"
        music.retag(first, **{field: "2004"})
        other.scan()
        assert stems(library, query, sort) == "cba"
        other.forget("path:b.flac")
        assert stems(library, query, sort) == "ca"
    assert stems(library, query, sort, True) == "ac"


def test_the_order_of_paths_follows_a_renamed_file(library, music, hear):
    first = music.add("a.flac")
    music.add("b.flac")
    hear()
    assert stems(library) == "ab"
    first.rename(first.with_stem("c"))
    assert library.scan().moved == 1
    assert stems(library) == "bc"


def test_statuses_come_in_the_order_of_their_names(library, music, hear):
    music.add("a.flac").with_stem("d").write_bytes(b"fLaC and no more")
    gone = music.add("b.flac")
    music.add("e.flac")
    hear()
    gone.unlink()
    music.add("c.flac")
    library.scan()
    tracks = library.tracks(library.ids("", Sort.STATUS))
    assert [track.status for track in tracks] == ["analysed", "analysed", "failed", "missing", "new"]
    assert (stems(library, "", Sort.STATUS), stems(library, "", Sort.STATUS, True)) == ("aedbc", "cbdea")
