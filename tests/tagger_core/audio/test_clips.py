import csv
import os
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen.oggvorbis import OggVorbis

from synth import CODECS, tune, write_audio, write_samples
from tagger_core.audio.clips import read_clips, steps
from tagger_core.audio.probe import probe
from tagger_core.audio.source import open_audio
from tagger_core.errors import FileError, NotAudioError, UnreachableError
from tagger_core.models.spec import FrontEnd

FRONT_END = FrontEnd()
RATE = FRONT_END.sample_rate
MADE = Path(__file__).parents[4] / "shared" / "formats" / "made"


def clock(seconds, rate=RATE):
    """A tone that rises by 20 Hz a second, so that its pitch tells the time."""
    time = np.arange(int(seconds * rate)) / rate
    return 0.3 * np.sin(2 * np.pi * (200 * time + 10 * time**2))


def time_told(samples):
    """The time on `clock` at the start of `samples`."""
    hertz = np.abs(np.fft.rfft(samples[: RATE // 2] * np.hanning(RATE // 2), 4 * RATE)).argmax() / 4
    return (hertz - 200) / 20 - 0.25


@pytest.mark.parametrize("suffix", CODECS)
def test_eight_equally_spaced_clips_come_from_where_they_say(tmp_path, suffix):
    clips = read_clips(write_samples(tmp_path / f"a{suffix}", clock(70, 32000), 32000), FRONT_END)
    assert clips.duration == pytest.approx(70, abs=0.3)
    assert clips.samples.shape == (8, FRONT_END.clip_samples)
    assert clips.starts == pytest.approx(np.arange(4, 64, 8), abs=0.4)
    assert [time_told(clip) for clip in clips.samples] == pytest.approx(clips.starts, abs=0.5)


def test_a_short_track_is_covered_once_unless_overlap_is_asked_for(tmp_path):
    path = write_samples(tmp_path / "a.flac", clock(30), RATE)
    clips = read_clips(path, FRONT_END)
    assert clips.starts == pytest.approx([0, 5.9, 11.9, 17.8, 23.8], abs=0.11)
    assert [time_told(clip) for clip in clips.samples] == pytest.approx(clips.starts, abs=0.1)
    assert len(read_clips(path, FrontEnd(overlap=True)).samples) == 8


def test_the_treble_of_wide_stereo_survives_opus_at_a_low_rate(tmp_path):
    """Opus codes the treble as one signal, in opposite phase wherever the channels disagree."""
    sides = 0.1 * np.random.default_rng(0).normal(size=(2, 6 * 48000)).astype(np.float32)
    with av.open(tmp_path / "a.opus", "w") as container:
        music_only = {"application": "lowdelay"}  # or noise is coded as speech
        stream = container.add_stream("libopus", 48000, music_only, layout="stereo", bit_rate=48000)
        frame = av.AudioFrame.from_ndarray(sides, "fltp", "stereo")
        frame.sample_rate, frame.pts = 48000, 0
        container.mux([*stream.encode(frame), *stream.encode()])
    [samples] = read_clips(tmp_path / "a.opus", FRONT_END).samples
    spectra = np.abs(np.fft.rfft(samples[RATE : 5 * RATE].reshape(-1, 320) * np.hanning(320))) ** 2
    band = spectra[:, 98:110].mean(axis=1)  # 4.9 to 5.5 kHz, within one of the codec's bands
    assert np.percentile(band, 5) > 0.25 * band.mean()


@pytest.mark.parametrize("suffix", CODECS)
def test_the_decoder_keeps_nothing_back_at_the_end(tmp_path, suffix):
    path = write_audio(tmp_path / f"a{suffix}", 2, rate=48000)
    with av.open(path) as container, open_audio(path) as source:
        whole = sum(frame.samples for frame in container.decode(audio=0))
        assert [sum(map(len, source.blocks(48000))) for _ in range(2)] == [whole, whole]


def test_a_silent_lead_in_and_a_hidden_track_gap_are_left_out(tmp_path):
    music = clock(40)
    audio = np.concatenate(
        [np.zeros(60 * RATE), music[: 30 * RATE], np.zeros(120 * RATE), music[30 * RATE :]]
    )
    clips = read_clips(write_samples(tmp_path / "a.flac", audio, RATE), FRONT_END)
    alone = read_clips(write_samples(tmp_path / "b.flac", music, RATE), FRONT_END)
    assert clips.duration == pytest.approx(220, abs=0.1)
    assert clips.starts[0] == pytest.approx(60 + alone.starts[0])
    np.testing.assert_allclose(clips.samples, alone.samples, atol=1e-4)


@pytest.mark.parametrize(
    ("audio", "count"),
    [
        (np.zeros(20 * RATE), 0),
        (np.full(20 * RATE, 0.2), 0),
        (clock(2.7), 0),
        (clock(3.2), 1),
        (clock(9) / 1000, 2),
    ],
    ids=["silence", "offset", "too short", "just long enough", "very quiet"],
)
def test_a_track_needs_three_seconds_of_sound(tmp_path, audio, count):
    assert len(read_clips(write_samples(tmp_path / "a.wav", audio, RATE), FRONT_END).samples) == count


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".wav", ".ogg"])
def test_a_cut_off_download_is_heard_as_far_as_it_goes(tmp_path, suffix):
    path = write_audio(tmp_path / f"a{suffix}", 150, rate=RATE)
    os.truncate(path, path.stat().st_size // 2)
    clips = read_clips(path, FRONT_END)
    assert clips.duration == pytest.approx(75, abs=4)
    assert clips.samples.std(axis=1).min() > 0.02


def test_the_length_of_an_mp3_is_measured_when_its_header_is_wrong(tmp_path):
    parts = [write_audio(tmp_path / f"{seed}.mp3", 65, seed, rate=RATE).read_bytes() for seed in (1, 2)]
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts))
    assert read_clips(tmp_path / "joined.mp3", FRONT_END).duration == pytest.approx(130, abs=0.5)


def test_a_vorbis_file_that_ffmpeg_rejects_is_still_heard(tmp_path):
    path = write_samples(tmp_path / "a.ogg", clock(70, 32000), 32000)
    vorbis = OggVorbis(path)
    vorbis.tags.write = lambda: b"\0\0\0\0\1\0\0\0\5\0\0\0TITLE\1"  # a comment without its equals sign
    vorbis.save(padding=lambda _: 0)
    clips = read_clips(path, FRONT_END)
    assert [time_told(clip) for clip in clips.samples] == pytest.approx(clips.starts, abs=0.5)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".wv", ".m4a"])
def test_a_large_id3_tag_in_front_changes_nothing(tmp_path, suffix):
    path = write_samples(tmp_path / f"a{suffix}", clock(70), RATE)
    before = read_clips(path, FRONT_END)
    path.write_bytes(b"ID3\4\0\0\1\0\0\0" + bytes(2**21) + path.read_bytes())
    after = read_clips(path, FRONT_END)
    assert after.fingerprint == before.fingerprint
    np.testing.assert_array_equal(after.samples, before.samples)


@pytest.mark.parametrize("gap", [False, True], ids=["by seeking", "by reading through"])
def test_a_long_mix_takes_no_more_memory_than_a_song(tmp_path, gap):
    def peak(minutes):
        audio = tune(60 * minutes, rate=8000)
        audio[: gap * len(audio) // 4] = 0
        path = write_samples(tmp_path / f"{minutes}.wav", audio, 8000)
        tracemalloc.start()
        read_clips(path, FRONT_END)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(30) < 1.2 * peak(4)


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:8,\nreal.mp3\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile real.mp3\n",
        "",
    ],
)
def test_text_named_as_audio_is_not_followed(tmp_path, text):
    write_audio(tmp_path / "real.mp3")
    (tmp_path / "list.mp3").write_text(text)
    with pytest.raises(NotAudioError, match=r"list\.mp3"):
        read_clips(tmp_path / "list.mp3", FRONT_END)


def test_a_video_is_not_a_track(tmp_path):
    with av.open(tmp_path / "film.mp4", "w") as container:
        video, audio = container.add_stream("mpeg4", 5), container.add_stream("aac", RATE, layout="mono")
        sound = av.AudioFrame.from_ndarray(tune(4, rate=RATE)[None], "fltp", "mono")
        sound.sample_rate = RATE
        container.mux(
            [*video.encode(av.VideoFrame(640, 480, "yuv420p")), *video.encode(), *audio.encode(sound)]
        )
    with pytest.raises(NotAudioError, match="video"):
        probe(tmp_path / "film.mp4")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.mp3")
    with pytest.raises(NotAudioError):
        probe(tmp_path / "a.mp3")


def test_a_file_that_is_gone_is_not_called_broken(tmp_path):
    with pytest.raises(UnreachableError):
        read_clips(tmp_path / "a.mp3", FRONT_END)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return [write_audio(folder / f"a{suffix}", 4, rate=RATE).read_bytes() for suffix in CODECS], folder


@given(
    st.integers(0, len(CODECS) - 1),
    st.lists(st.tuples(st.integers(0, 6000), st.binary(max_size=40)), max_size=6),
)
def test_damaged_bytes_give_finite_clips_or_a_named_error(samples, number, damage):
    data, path = bytearray(samples[0][number]), samples[1] / "damaged.mp3"
    for position, junk in damage:
        data[position : position + len(junk)] = junk
    path.write_bytes(data)
    try:
        assert np.abs(read_clips(path, FRONT_END).samples).max(initial=0) <= 100
    except FileError as error:
        assert error.path == path and not isinstance(error, UnreachableError)


@given(st.lists(st.integers(0, 50), max_size=8), st.integers(1, 20))
def test_regrouping_loses_no_sample(lengths, size):
    audio = np.arange(1, sum(lengths) + 1, dtype=np.float32)
    regrouped = [
        value for rows in steps(np.split(audio, np.cumsum(lengths, dtype=int)), size) for value in rows.flat
    ]
    assert regrouped == [*audio, *[0] * (-len(audio) % size)]


@pytest.mark.skipif(not MADE.exists(), reason="the shared sample files are not beside the checkout")
def test_the_awkward_sample_files_decode_as_their_table_says():
    def decodes(name):
        try:
            return "yes" if read_clips(MADE / name, FRONT_END).duration > 0.9 else "too short"
        except NotAudioError:
            return "no"

    cases = list(csv.DictReader((MADE / "cases.csv").read_text().splitlines()))
    assert {case["file"]: decodes(case["file"]) for case in cases} == {
        case["file"]: case["decodes"] for case in cases
    }
