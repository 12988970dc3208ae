"""Files of the kinds that other taggers damage."""

import io
import struct

import av
import mutagen
import pytest
from mutagen.id3 import ID3
from mutagen.mp4 import AtomDataType, MP4Cover
from mutagen.ogg import OggPage

from synth import tune, write_samples
from tagger_core import tags
from tagger_core.errors import FileError

from .builders import (
    ONE_OF_EACH,
    SAMPLES,
    WAV_FORMAT,
    apev2,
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
    riff,
    state,
    tagged,
    undo,
    write,
)


def packets(path):
    with av.open(path, metadata_errors="replace") as container:
        return [bytes(packet) for packet in container.demux(audio=0)]


def check_round_trip(path):
    """Write and undo, and return the bytes in between."""
    before, heard = state(path), packets(path)
    change = write(path, ONE_OF_EACH)
    written = path.read_bytes()
    assert genres(path)[-1] == "Zydeco"
    assert packets(path) == heard
    undo(change)
    assert (state(path), packets(path)) == (before, heard)
    return written


def check_refused(path, cause):
    before = path.read_bytes()
    with pytest.raises(FileError, match=cause):
        tags.plan(path, tags.Edit(add=ONE_OF_EACH))
    assert path.read_bytes() == before


@pytest.mark.parametrize("major", [3, 4])
def test_dj_cue_frames_are_kept(tmp_path, major):
    cues = frame("GEOB", b"\0application/octet-stream\0\0Serato Markers2\0" + bytes(range(256)), major)
    cues += frame("PRIV", b"TRAKTOR4\0\xff\xfe\xff\0", major) + frame("POPM", b"dj\0\xcc", major)
    assert cues in check_round_trip(mp3(tmp_path, cues, frame("TCON", "House", major), major=major))


def test_one_malformed_frame_does_not_wipe_the_tag(tmp_path):
    odd = frame("TYER", b"\x09??") + frame("TCON", b"\x09??") + frame("APIC", b"\1") + frame("TIT2", "Kept")
    odd += frame("TXXX", "twice\0a") + frame("TXXX", "twice\0b") + frame("ZZZZ", b"?", flags=0x4000)
    assert odd in check_round_trip(mp3(tmp_path, odd))


def test_unexplained_bytes_in_a_tag_are_kept(tmp_path):
    assert b"\xfe what?" in check_round_trip(mp3(tmp_path, frame("TIT2", "Kept"), b"\xfe what?"))


def test_a_genre_beyond_damage_is_not_hidden(tmp_path):
    check_refused(mp3(tmp_path, b"\xfe what?", frame("TCON", "Rock")), "damaged ahead of the genre")


def test_a_genre_that_is_not_text_is_not_rewritten(tmp_path):
    check_refused(mp3(tmp_path, frame("TCON", b"\3Caf\xe9", 4), major=4), "aren't text")


@pytest.mark.parametrize(("major", "flags"), [(3, 0x10), (4, 0x01)])
def test_a_tag_with_undefined_flags_is_not_rewritten(tmp_path, major, flags):
    check_refused(mp3(tmp_path, frame("TIT2", "T", major), major=major, flags=flags), "no standard defines")


def test_id3v22_stays_id3v22(tmp_path):
    written = check_round_trip(mp3(tmp_path, frame("TT2", "Rip", 2), frame("TCO", "(13)", 2), major=2))
    tag = ID3(io.BytesIO(written))
    assert (tag.version, tag["TCON"].text, tag["TXXX:MOOD"].text) == ((2, 2, 0), ["Pop; Zydeco"], ["Wistful"])


def test_an_id3v24_footer_is_kept(tmp_path):
    written = check_round_trip(mp3(tmp_path, frame("TIT2", "T", 4), major=4, flags=0x10, padding=0))
    assert written.endswith(b"3DI" + written[3:10] + mpeg_frames())


PRIVATE = b"owner\0" + b"\xff\xe0\xff\0" * 60


@pytest.mark.parametrize(
    "tag",
    [
        id3v2(frame("PRIV", PRIVATE).replace(b"\xff", b"\xff\0"), flags=0x80),
        id3v2(frame("PRIV", PRIVATE.replace(b"\xff", b"\xff\0"), 4), major=4, flags=0x80),
        id3v2((6).to_bytes(4) + bytes(6), frame("PRIV", PRIVATE), flags=0x40),
        id3v2(frame("PRIV", PRIVATE), frame("TIT2", "T"), major=4),
    ],
    ids=["unsynchronised 2.3", "unsynchronised 2.4", "extended header", "2.4 with plain sizes"],
)
def test_frames_survive_unusual_id3_layouts(tmp_path, tag):
    path = put(tmp_path, "mp3", tag + mpeg_frames())
    write(path, ONE_OF_EACH)
    assert ID3(path).getall("PRIV")[0].data == PRIVATE[6:]
    assert ID3(path)["TCON"].text == ["Zydeco"]


def test_a_first_id3v2_tag_repeats_the_older_tags_and_leaves_them(tmp_path):
    tail = apev2(Artist="Ape Artist") + b"LYRICSBEGININD00002" + b"00000021LYRICS200" + id3v1(b"Caf\xe9")
    written = check_round_trip(mp3(tmp_path, tail=tail))
    tag = ID3(io.BytesIO(written), load_v1=False)
    assert [tag[key].text for key in ("TIT2", "TPE1", "TCON")] == [
        ["Café"],
        ["Ape Artist"],
        ["Jazz", "Zydeco"],
    ]
    assert written.endswith(mpeg_frames() + tail)


CYRILLIC = "Тихий вечер".encode("cp1251")


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("mp3", lambda: mpeg_frames() + id3v1(CYRILLIC)),
        (
            "wav",
            lambda: riff(
                WAV_FORMAT, chunk(b"LIST", b"INFO" + chunk(b"INAM", CYRILLIC)), chunk(b"data", SAMPLES)
            ),
        ),
    ],
)
def test_text_in_another_code_page_is_repeated_as_the_same_bytes(tmp_path, kind, data):
    written = check_round_trip(put(tmp_path, kind, data()))
    assert frame("TIT2", b"\0" + CYRILLIC + b"\0", 4) in written


def test_a_genre_in_another_code_page_keeps_its_bytes(tmp_path):
    assert b"\0" + CYRILLIC + b"; Zydeco" in check_round_trip(mp3(tmp_path, frame("TCON", b"\0" + CYRILLIC)))


def test_id3v1_text_in_another_code_page_is_not_made_utf8(tmp_path):
    path = put(tmp_path, "mpc", audio("mpc") + id3v1(CYRILLIC))
    write(path, ONE_OF_EACH)
    assert ("title" in mutagen.File(path), mutagen.File(path)["artist"]) == (False, "Old Artist")


def test_only_the_first_of_stacked_id3_tags_is_written(tmp_path):
    rest = id3v2(frame("TIT2", "Old"), frame("TCON", "Soul")) + mpeg_frames()
    path = put(tmp_path, "mp3", id3v2(frame("TPE1", "New")) + rest)
    written = check_round_trip(path)
    assert (written.endswith(rest), ID3(io.BytesIO(written))["TCON"].text) == (True, ["Soul; Zydeco"])


def test_a_frame_that_looks_like_id3v1_is_kept(tmp_path):
    private = frame("PRIV", b"owner\0" + id3v1(), 4)
    assert private in check_round_trip(mp3(tmp_path, private, major=4, flags=0x10, padding=0))


def test_a_value_that_looks_like_id3v1_is_written_whole(tmp_path):
    name = "TAG".ljust(127, "x")
    write(path := mp3(tmp_path), [genre(name)])
    assert ID3(path)["TCON"].text == [name]


def test_a_wav_keeps_its_id3v22_tag(tmp_path):
    title = frame("TT2", "Rip", 2)
    tag = chunk(b"ID3 ", id3v2(title, frame("TCO", "(13)", 2), major=2, padding=0))
    written = check_round_trip(put(tmp_path, "wav", riff(WAV_FORMAT, tag, chunk(b"data", SAMPLES))))
    found = mutagen.File(io.BytesIO(written)).tags
    assert (title in written, found.version, found["TCON"].text) == (True, (2, 2, 0), ["Pop; Zydeco"])


@pytest.mark.parametrize("fill", [b"?", b"\0", b"\xff"])
def test_junk_before_the_audio_is_kept(tmp_path, fill):
    junk = fill * 2000 + mpeg_frames()
    assert check_round_trip(put(tmp_path, "mp3", id3v2(frame("TIT2", "T")) + junk)).endswith(junk)


@pytest.mark.parametrize("count", [1, 2])
def test_flac_keeps_leading_id3_tags(tmp_path, count):
    tag = id3v2(frame("TIT2", "T")) * count
    assert check_round_trip(put(tmp_path, "flac", tag + audio("flac"))).startswith(tag + b"fLaC")


def test_flac_without_comments_gets_them(tmp_path):
    data = audio("flac")
    bare = b"fLaC\x80" + data[5:42] + data[data.index(b"\xff\xf8", 42) :]
    assert mutagen.File(io.BytesIO(check_round_trip(put(tmp_path, "flac", bare))))["mood"] == ["Wistful"]


def test_vorbis_comments_that_are_not_utf8_are_kept(tmp_path):
    path = tagged(tmp_path, "flac", title="Cafe", genre="Ete")
    path.write_bytes(path.read_bytes().replace(b"=Cafe", b"=Caf\xe9").replace(b"=Ete", b"=\xc9t\xe9"))
    check_refused(path, "genre field holds bytes that aren't text")
    write(path, [mood("Calm")])
    assert b"title=Caf\xe9" in path.read_bytes()
    assert b"genre=\xc9t\xe9" in path.read_bytes()


def test_a_vorbis_comment_without_a_name_is_not_dropped(tmp_path):
    path = tagged(tmp_path, "flac", title="T")
    path.write_bytes(path.read_bytes().replace(b"title=", b"title "))
    check_refused(path, "no valid name")


@pytest.mark.parametrize("tail", [id3v1(), bytes(5000)], ids=["ID3v1", "zeros"])
def test_bytes_after_an_ogg_stream_are_kept(tmp_path, tail):
    path = put(tmp_path, "ogg", audio("ogg") + tail)
    write(path, [genre("x" * 70_000)])
    assert path.read_bytes().endswith(tail)


@pytest.mark.parametrize("kind", ["ogg", "opus"])
def test_ogg_pages_are_renumbered_when_the_tag_needs_more(tmp_path, kind):
    second = audio(kind)
    path = put(tmp_path, kind, audio(kind) + second)
    change = write(path, [genre("x" * 70_000)])
    data = path.read_bytes()
    assert data.endswith(second)
    stream = io.BytesIO(data[: -len(second)])
    for number in range(data[: -len(second)].count(b"OggS")):
        page = OggPage(stream)
        assert (page.sequence, page.write()) == (number, data[page.offset : stream.tell()])
    undo(change)
    assert (genres(path), path.read_bytes().endswith(second)) == ((), True)


def test_an_ogg_tag_over_many_pages_is_written(tmp_path):
    written = check_round_trip(tagged(tmp_path, "ogg", lyrics="la " * 40_000))
    assert mutagen.File(io.BytesIO(written))["lyrics"] == ["la " * 40_000]


@pytest.mark.parametrize(("ending", "text"), [("\0\0", "Blu"), ("es", "Blues")], ids=["padded", "no NUL"])
def test_a_wma_text_that_does_not_end_in_one_nul_bars_no_write(tmp_path, ending, text):
    path = tagged(tmp_path, "wma", cues="Blue")
    old, new = (each.encode("utf-16-le") for each in ("Blue\0", f"Blu{ending}"))
    path.write_bytes(path.read_bytes().replace(old, new))
    write(path, [genre("Jazz")])
    assert (genres(path), mutagen.File(path)["cues"]) == (("Jazz",), [text])


def test_mp4_offsets_follow_the_audio(tmp_path):
    check_round_trip(write_samples(tmp_path / "song.m4a", tune(2), options={"movflags": "faststart"}))


def _with_entry(data, table, place, value):
    """An MP4 with another number at `place`, counted from the end of a sample table."""
    start = data.index(table) - 4
    at = start + int.from_bytes(data[start : start + 4]) + 4 * place
    return data[:at] + value.to_bytes(4) + data[at + 4 :]


@pytest.mark.parametrize("table", [b"stsz", b"stco"], ids=["the last sample runs on", "all start too late"])
def test_an_mp4_whose_samples_reach_into_its_index_is_refused(tmp_path, table):
    data = audio("m4a")
    assert data.index(b"mdat") < data.index(b"moov")
    check_refused(put(tmp_path, "m4a", _with_entry(data, table, -1, 700)), "places audio where the tags are")


@pytest.mark.parametrize("flags", ["empty_moov", "empty_moov+default_base_moof", "frag_keyframe"])
def test_a_fragmented_mp4_is_refused(tmp_path, flags):
    options = {"movflags": flags, "frag_duration": "300000"}
    check_refused(write_samples(tmp_path / "song.m4a", tune(2), options=options), "fragmented MP4")


@pytest.mark.parametrize("missing", [b"udta", b"meta", b"ilst"])
def test_an_mp4_without_tags_gets_them(tmp_path, missing):
    written = check_round_trip(put(tmp_path, "m4a", audio("m4a").replace(missing, b"free")))
    assert mutagen.File(io.BytesIO(written))["©gen"] == ["Zydeco"]


def test_an_mp4_cover_keeps_its_type(tmp_path):
    image = b"BM" + bytes(range(256)) * 4000
    path = tagged(tmp_path, "m4a", covr=[MP4Cover(image, AtomDataType.BMP)])
    assert b"data" + (27).to_bytes(4) + bytes(4) + image in check_round_trip(path)


def test_quicktime_tags_get_no_second_meta_box(tmp_path):
    check_refused(put(tmp_path, "m4a", audio("m4a").replace(b"mdir", b"mdta")), "QuickTime")


@pytest.mark.parametrize(
    "data",
    [
        riff(WAV_FORMAT, b"data\xff\xff\xff\xff" + SAMPLES, size=0xFFFFFFFF),
        riff(WAV_FORMAT, b"data\0\0\0\0" + SAMPLES, size=0),
        riff(WAV_FORMAT, chunk(b"data", SAMPLES))[:-1000],
        riff(WAV_FORMAT, chunk(b"data", SAMPLES + b"!")[:-1]),
        riff(WAV_FORMAT, chunk(b"note", b"odd"), chunk(b"data", SAMPLES), chunk(b"cue ", bytes(4))),
        riff(WAV_FORMAT, chunk(b"data", SAMPLES)) + id3v1(),
        riff(WAV_FORMAT, chunk(b"data", SAMPLES), b"\1\2 junk"),
    ],
    ids=["streamed", "sizes never filled in", "cut short", "no last pad byte", "odd chunk", "ID3v1", "junk"],
)
def test_untidy_wav_files_are_written(tmp_path, data):
    written = check_round_trip(put(tmp_path, "wav", data))
    assert mutagen.File(io.BytesIO(written[:4] + struct.pack("<I", len(written) - 8) + written[8:]))[
        "TMOO"
    ] == ["Wistful"]


def test_a_wav_whose_tag_comes_before_its_format_is_written(tmp_path):
    tag = chunk(b"id3 ", id3v2(frame("TIT2", "T")))
    written = check_round_trip(put(tmp_path, "wav", riff(tag, WAV_FORMAT, chunk(b"data", SAMPLES))))
    assert mutagen.File(io.BytesIO(written))["TCON"].text == ["Zydeco"]


def test_an_aiff_whose_format_chunk_runs_past_the_end_is_refused(tmp_path):
    check_refused(
        put(tmp_path, "aiff", audio("aiff").replace(b"COMM\0\0", b"COMM\0\x7f")), "chunks are damaged"
    )


def test_an_id3v1_tail_stays_after_an_ape_tag(tmp_path):
    path = put(tmp_path, "mpc", audio("mpc") + id3v1())
    write(path, ONE_OF_EACH)
    assert (list(mutagen.File(path)["genre"]), mutagen.File(path)["title"]) == (
        ["Jazz", "Zydeco"],
        "Old Title",
    )
    assert path.read_bytes().endswith(id3v1())


def test_a_damaged_ape_tag_is_not_hidden_behind_a_new_one(tmp_path):
    check_refused(put(tmp_path, "mpc", audio("mpc") + apev2(Title="T") + b"\r\n"), "APE tag is damaged")
