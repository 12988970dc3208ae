"""What a write puts in the fields."""

import mutagen
import pytest
from mutagen.id3 import ID3

from tagger_core import tags
from tagger_core.errors import FileError
from tagger_core.tag import Category

from .builders import (
    KINDS,
    ONE_OF_EACH,
    frame,
    genre,
    genres,
    id3v1,
    instrument,
    mood,
    mp3,
    put,
    tagged,
    write,
)

ID3_KEYS = ("TCON", "TMOO", "TXXX:INSTRUMENT")
KEYS = {
    **dict.fromkeys(("mp3", "wav", "aiff"), ID3_KEYS),
    **dict.fromkeys(("flac", "ogg", "opus", "wv", "ape", "mpc"), ("genre", "mood", "instrument")),
    **dict.fromkeys(
        ("m4a", "alac.m4a"), ("©gen", "----:com.apple.iTunes:MOOD", "----:com.apple.iTunes:INSTRUMENT")
    ),
    "wma": ("WM/Genre", "WM/Mood", "INSTRUMENT"),
}


def stored(path, key):
    return [value.decode() if isinstance(value, bytes) else str(value) for value in mutagen.File(path)[key]]


@pytest.mark.parametrize("kind", KINDS)
def test_values_go_to_the_usual_fields_as_native_lists(tmp_path, kind):
    path = put(tmp_path, kind)
    write(path, ONE_OF_EACH)
    write(path, [genre("Cajun")])
    assert [stored(path, key) for key in KEYS[kind]] == [["Zydeco", "Cajun"], ["Wistful"], ["Güiro"]]


@pytest.mark.parametrize("kind", KINDS)
def test_the_dj_profile_joins_values(tmp_path, kind):
    path = put(tmp_path, kind)
    write(path, [genre("House"), genre("Techno")], dj_profile=True)
    assert stored(path, KEYS[kind][0]) == ["House; Techno"]


@pytest.mark.parametrize("kind", KINDS)
def test_values_are_not_repeated_on_each_run(tmp_path, kind):
    path = put(tmp_path, kind)
    write(path, ONE_OF_EACH, dj_profile=True, dj_comment=True)
    once = path.read_bytes(), path.stat().st_mtime_ns
    assert write(path, ONE_OF_EACH, dj_profile=True, dj_comment=True).is_empty
    assert (path.read_bytes(), path.stat().st_mtime_ns) == once


def test_an_empty_result_leaves_existing_genres(tmp_path):
    path = tagged(tmp_path, "flac", genre=["Rock", "Indie"])
    before = path.read_bytes()
    assert write(path, dj_profile=True, dj_comment=True).is_empty
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("before", "add", "remove", "after"),
    [
        (["hip hop"], ["Hip-Hop"], [], ["hip hop"]),
        (["Soul/RnB"], ["R&B"], [], ["Soul/RnB"]),
        (["Rock"], ["Jazz", "jazz"], [], ["Rock", "Jazz"]),
        (["Other"], ["Jazz"], [], ["Other", "Jazz"]),
        (["Other"], ["Jazz"], ["other"], ["Jazz"]),
        (["Rock/Pop"], ["Jazz"], [], ["Rock/Pop/Jazz"]),
        (["Rock / Pop"], ["Jazz"], [], ["Rock / Pop / Jazz"]),
        (["Rock, Pop"], ["Jazz"], [], ["Rock, Pop, Jazz"]),
        (["Hip-Hop/Rap;Soul"], ["Jazz"], [], ["Hip-Hop/Rap;Soul;Jazz"]),
        (["Rock/Pop", "Soul"], ["Jazz"], [], ["Rock/Pop", "Soul", "Jazz"]),
        (["Rock; Pop; Soul"], [], ["POP"], ["Rock; Soul"]),
        (["Rock / Pop"], [], ["Rock"], ["Pop"]),
        (["Pop; Rock"], [], ["Pop Rock"], ["Pop; Rock"]),
        (["Singer/Songwriter", "Folk"], [], ["Singer/Songwriter"], ["Folk"]),
        (["Rock"], ["Jazz"], ["Jazz"], ["Rock"]),
    ],
)
def test_curated_values_keep_their_spelling_and_separator(tmp_path, before, add, remove, after):
    path = tagged(tmp_path, "flac", genre=before)
    write(path, map(genre, add), map(genre, remove))
    assert stored(path, "genre") == after


def test_id3v23_gets_its_mood_and_stays_id3v23(tmp_path):
    path = mp3(tmp_path, frame("TCON", "(17)"))
    write(path, [genre("Blues"), mood("Calm"), mood("Świeży")])
    tag = ID3(path, translate=False)
    assert (tag.version, tag["TCON"].text, tag["TXXX:MOOD"].text) == (
        (2, 3, 0),
        ["Rock; Blues"],
        ["Calm; Świeży"],
    )


def test_a_numeric_mp4_genre_becomes_text(tmp_path):
    path = tagged(tmp_path, "m4a", tmpo=[9])
    path.write_bytes(path.read_bytes().replace(b"tmpo", b"gnre"))
    write(path, [genre("Soul")])
    assert stored(path, "©gen") == ["Jazz", "Soul"]
    assert b"gnre" not in path.read_bytes()


def test_a_removed_genre_does_not_come_back_from_id3v1(tmp_path):
    path = mp3(tmp_path, frame("TCON", "Jazz"), tail=id3v1())
    write(path, remove=[genre("Jazz")])
    assert genres(path) == ()
    assert ID3(path)["TCON"].genres == []
    assert path.read_bytes().endswith(id3v1())


@pytest.mark.parametrize("name", ["", " Rock", "Rock; Pop", "a\0b", "two\nlines", "\udcff", "17"])
def test_a_name_that_would_not_read_back_is_refused(tmp_path, name):
    with pytest.raises(FileError, match=r"one value|read back"):
        write(put(tmp_path, "mp3"), [genre(name)])


def test_comments_are_not_overwritten(tmp_path):
    comments = [frame("COMM", "engiTunNORM\0 0000"), frame("COMM", "deu\0Zugabe!")]
    path = mp3(tmp_path, *comments)
    write(path, [mood("Calm")], dj_profile=True)
    assert b"".join(comments) in path.read_bytes()
    write(path, [instrument("Piano")], dj_profile=True, dj_comment=True)
    assert stored(path, "COMM::deu") == ["Zugabe! [Earmark: Calm; Piano]"]
    assert comments[0] in path.read_bytes()


def test_only_the_first_id3_comment_with_text_gets_the_segment(tmp_path):
    blank, first, second = (frame("COMM", f"eng\0{text}") for text in ("", "8A", "ripped in 2004"))
    path = mp3(tmp_path, blank, first, second)
    write(path, [mood("Calm")], dj_profile=True, dj_comment=True)
    assert tags.read_fields(path).comment == "8A [Earmark: Calm]"
    assert blank + frame("COMM", "eng\x008A [Earmark: Calm]\0") + second in path.read_bytes()


def test_the_comment_segment_follows_the_fields_and_leaves_the_rest(tmp_path):
    path = tagged(tmp_path, "flac", mood="Calm", comment="8A [Earmark: Calm] drop at 1:02")
    write(path, [mood("Dark")], dj_profile=True, dj_comment=True)
    assert stored(path, "comment") == ["8A [Earmark: Calm; Dark] drop at 1:02"]
    write(path, remove=[mood("Dark"), mood("Calm")], dj_profile=True, dj_comment=True)
    assert stored(path, "comment") == ["8A drop at 1:02"]


def test_a_plan_shows_old_beside_new_and_touches_nothing(tmp_path):
    path = tagged(tmp_path, "flac", genre="Rock/Pop")
    before = path.read_bytes()
    change = tags.plan(path, tags.Edit(add=(genre("Jazz"),)))
    assert change.old.values[Category.GENRE] == ("Rock", "Pop")
    assert change.new.values[Category.GENRE] == ("Rock", "Pop", "Jazz")
    assert (change.size, change.hard_links, path.read_bytes()) == (len(before), 0, before)
    assert tags.read_fields(path) == change.old
    tags.apply(change)
    assert tags.read_fields(path) == change.new
