import mutagen
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen.id3 import ID3, TIT2

from tagger_core import tags
from tagger_core.tag import Category, Tag, spelling_key

from .builders import (
    KINDS,
    ONE_OF_EACH,
    SAMPLES,
    WAV_FORMAT,
    audio,
    chunk,
    frame,
    genre,
    genres,
    id3v1,
    id3v2,
    mood,
    mp3,
    mpeg_frames,
    put,
    retag,
    riff,
    state,
    tagged,
    undo,
    write,
)

_LETTERS = st.characters(categories=["L", "S"], exclude_characters="\ufffd")
NAMES = st.sampled_from(["Rock", "rock", "Hip-Hop", "hip hop", "R&B", "Jazz"]) | st.text(
    _LETTERS, min_size=1, max_size=9
)
TAGS = st.lists(st.builds(Tag, st.sampled_from(Category), NAMES), max_size=4)
WRITES = st.lists(st.tuples(TAGS, TAGS, st.booleans(), st.booleans()), min_size=1, max_size=3)
FILES = {
    **{kind: lambda folder, kind=kind: put(folder, kind) for kind in KINDS if kind != "alac.m4a"},
    "ID3v1": lambda folder: mp3(folder, tail=id3v1()),
    "ID3v2.2": lambda folder: mp3(folder, frame("TT2", "T", 2), frame("TCO", "(17)", 2), major=2),
    "ID3v2.3": lambda folder: mp3(folder, frame("COMM", "eng\0Hi"), frame("TCON", "Rock/RnB"), tail=id3v1()),
    "repeated keys": lambda folder: tagged(folder, "flac", Genre=["Jazz", "", "Jazz"], title="T", GENRE2="x"),
}


def keys(path):
    return {
        (category, spelling_key(name)) for category, names in tags.read(path).values.items() for name in names
    }


@pytest.mark.parametrize("kind", FILES)
@given(writes=WRITES)
def test_writes_do_what_is_asked_and_undos_restore_the_fields(tmp_path_factory, kind, writes):
    path = FILES[kind](tmp_path_factory.mktemp("undo"))
    history = []
    for add, remove, dj_profile, dj_comment in writes:
        before, had = state(path), keys(path)
        history.append((before, write(path, add, remove, dj_profile=dj_profile, dj_comment=dj_comment)))
        added, removed = ({(tag.category, spelling_key(tag.name)) for tag in each} for each in (add, remove))
        assert keys(path) == (had | added) - removed
    for before, change in reversed(history):
        undo(change)
        assert state(path) == before


@pytest.mark.parametrize("kind", ["mp3", "wav", "aiff", "mpc"])
def test_undo_takes_away_a_tag_that_the_write_made(tmp_path, kind):
    bare = {"mp3": mpeg_frames(), "wav": riff(WAV_FORMAT, chunk(b"data", SAMPLES))}.get(kind, audio(kind))
    path = put(tmp_path, kind, bare + id3v1())
    undo(write(path, ONE_OF_EACH))
    assert path.read_bytes() == bare + id3v1()


def test_undo_restores_a_numeric_genre_and_the_key_of_a_mood(tmp_path):
    path = mp3(tmp_path, frame("TCON", "(17)", 4), frame("TXXX", "MOOD\0Calm", 4), major=4)
    undo(write(path, ONE_OF_EACH))
    found = {key: value.text for key, value in ID3(path, translate=False).items()}
    assert found == {"TCON": ["(17)"], "TXXX:MOOD": ["Calm"]}


@pytest.mark.parametrize("text", [b"\0" + "Рок".encode("cp1251") + b"\0", b"\1" + "Été\0".encode("utf-16")])
def test_undo_restores_the_encoding_of_a_frame(tmp_path, text):
    path = mp3(tmp_path, frame("TCON", text))
    undo(write(path, [genre("Джаз")]))
    assert frame("TCON", text) in path.read_bytes()


@pytest.mark.parametrize("major", [2, 3, 4])
@pytest.mark.parametrize("kind", ["mp3", "wav"])
def test_undo_leaves_id3_frames_in_their_order(tmp_path, kind, major):
    texts = [("TIT2", "T"), ("COMM", "engiTunNORM\0 00"), ("COMM", "deu\0Hi"), ("TCON", "Pop"), ("TPE1", "A")]
    short = {"TIT2": "TT2", "COMM": "COM", "TCON": "TCO", "TPE1": "TP1"} if major == 2 else {}
    frames = (frame(short.get(name, name), text + "\0", major) for name, text in texts)
    tag = id3v2(*frames, major=major, padding=200)
    wav = riff(WAV_FORMAT, chunk(b"id3 ", tag), chunk(b"data", SAMPLES))
    path = put(tmp_path, kind, before := tag + mpeg_frames() if kind == "mp3" else wav)
    change = write(path, ONE_OF_EACH, dj_profile=True, dj_comment=True)
    assert tags.read_fields(path).comment == "Hi [Earmark: Wistful; Güiro]"
    undo(change)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", ["flac", "ogg"])
def test_vorbis_comments_keep_their_order(tmp_path, kind):
    before = [("GENRE", "Pop"), ("COMMENT", "Hi"), ("GENRE", "Soul"), ("TITLE", "T")]
    file = mutagen.File(path := put(tmp_path, kind))
    file.tags[:] = before
    file.save()
    change = write(path, [genre("Jazz"), mood("Calm")])
    assert list(mutagen.File(path).tags) == [*before[:3], ("GENRE", "Jazz"), before[3], ("MOOD", "Calm")]
    undo(change)
    assert list(mutagen.File(path).tags) == before


def test_mp4_items_keep_their_order(tmp_path):
    path = tagged(tmp_path, "m4a", **{"©nam": "T", "©gen": "Pop", "©cmt": "Hi", "©lyr": "la"})
    before = list(mutagen.File(path).items())
    undo(write(path, ONE_OF_EACH, dj_profile=True, dj_comment=True))
    assert list(mutagen.File(path).items()) == before


def test_undo_keeps_what_another_program_put_there_since(tmp_path):
    path = tagged(tmp_path, "flac", genre=["Rock", "Pop"], comment="mine")
    change = write(path, [genre("Jazz"), mood("Calm")], [genre("Pop")], dj_profile=True, dj_comment=True)
    retag(path, genre=["Rock", "jazz", "Soul"], title="New", comment="mine [Earmark: Calm] and more")
    undo(change)
    found = tags.read(path)
    assert (found.title, genres(path), found.values[Category.MOOD]) == ("New", ("Rock", "Soul", "Pop"), ())
    assert tags.read_fields(path).comment == "mine and more"


def test_undo_keeps_a_first_tag_that_another_program_has_used(tmp_path):
    path = mp3(tmp_path, tail=id3v1())
    change = write(path, ONE_OF_EACH)
    tag = ID3(path, load_v1=False)
    tag.add(TIT2(text="Renamed"))
    tag.save(v1=0)
    path.write_bytes(path.read_bytes() + id3v1())
    undo(change)
    assert (tags.read(path).title, ID3(path, load_v1=False)["TCON"].text) == ("Renamed", ["Jazz"])


def test_undo_follows_a_change_of_id3_version(tmp_path):
    path = mp3(tmp_path, frame("TCON", "Rock\0Pop", 4), major=4)
    change = write(path, [genre("Jazz")])
    ID3(path).save(v2_version=3, v23_sep=None)
    undo(change)
    assert ID3(path)["TCON"].text == ["Rock; Pop"]


def test_undoing_twice_changes_nothing_more(tmp_path):
    change = write(put(tmp_path, "m4a"), ONE_OF_EACH)
    undo(change)
    assert tags.plan_undo(change.path, change.old, change.new).is_empty
