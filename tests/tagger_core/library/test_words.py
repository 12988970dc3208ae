import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger_core.library import Sort, quote

TRACKS = {
    "qz/zq.flac": {"title": "zq", "artist": "qz", "album": "qq"},
    "qz/zq.flac q/z.flac": {"title": "q z", "album": "z\x01q"},
    "qz z/qqz.flac": {"title": "qq", "artist": "zz", "album": "q\x02"},
    "qzq/z*.flac": {},
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, new_library, new_music):
    folder = tmp_path_factory.mktemp("words")
    music = new_music(folder / "music")
    tracks = {music.add(name, **fields): fields for name, fields in TRACKS.items()}
    with new_library(folder / "library.db") as library:
        library.scan([music.folder])
        yield library, tracks


@settings(max_examples=300)
@given(
    st.sampled_from(["", "path", "title", "album"]), st.text("qz *", min_size=1, max_size=4).filter(str.strip)
)
def test_a_word_is_found_within_a_field_and_never_across_two(shelf, field, word):
    library, tracks = shelf
    expected = [
        path
        for path, fields in sorted(tracks.items(), key=lambda pair: str(pair[0]))
        if any(word in text for name, text in (fields | {"path": str(path)}).items() if field in ("", name))
    ]
    ids = library.ids(f'{field}:"{word}"'.lstrip(":"), Sort.PATH)
    assert [track.path for track in library.tracks(ids)] == expected


def test_a_control_character_finds_only_the_tags_that_hold_one(shelf):
    library, _ = shelf
    assert [track.path.stem for track in library.tracks(quote("z\x01"))] == ["z"]
    assert not library.ids(quote("flac\x01"))


def test_a_moved_track_is_found_by_its_new_path_and_by_a_title_that_the_old_one_held(library, music, find):
    path = music.add("nocturne.flac", title="Nocturne")
    library.scan([music.folder])
    path.rename(path.with_name("untitled.flac"))
    library.scan()
    assert find("nocturne") == find("path:untitled") == ["untitled"]
    assert find("path:nocturne") == []


def test_a_file_that_can_no_longer_be_read_is_still_found_by_its_tags(library, music, find):
    path = music.add("a.flac", artist="Chopin")
    library.scan([music.folder])
    path.write_bytes(b"fLaC")
    library.scan()
    assert find("chopin is:failed") == ["a"]
