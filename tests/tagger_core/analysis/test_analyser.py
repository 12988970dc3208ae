import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import torch

from synth import tune, write_audio, write_samples
from tagger_core.analysis.analyser import Analyser
from tagger_core.analysis.device import PLAIN_CPU
from tagger_core.analysis.suggest import describe
from tagger_core.audio.clips import read_clips
from tagger_core.errors import EarmarkError, NotAudioError
from tagger_core.models.network import average_clips, load_network

RATE = 22050
TIME = np.arange(20 * RATE) / RATE
NOISE = np.random.default_rng(1).normal(size=len(TIME))


def hear(analyser, path):
    [analysis] = analyser.analyse([path])
    return describe(analyser.spec, analysis.scores)


def gap(one, other):
    return max(abs(score - other.scores[tag]) for tag, score in one.scores.items())


def test_a_tune_with_drums_is_heard_as_one(analyser, tmp_path):
    heard = hear(analyser, write_audio(tmp_path / "a.flac", 20))
    assert heard.is_music and heard.suggested
    assert sum(heard.main_genre.values()) == pytest.approx(1, abs=0.01)
    assert heard.main_genre["Electronic"] > 5 * heard.main_genre["Classical"]


@pytest.fixture
def batching(monkeypatch):
    """Several tracks in a batch, as on a GPU."""
    device = replace(PLAIN_CPU, tracks_a_batch=3)
    monkeypatch.setattr("tagger_core.analysis.analyser.choose_device", lambda _: device)
    with Analyser() as analyser:
        yield analyser


@pytest.mark.parametrize("which", ["analyser", "batching"])
def test_each_file_gets_its_own_result_whatever_shares_its_batch(request, which, tmp_path):
    analyser = request.getfixturevalue(which)
    paths = [write_audio(tmp_path / f"{seed}.mp3", 5 + 4 * seed, seed) for seed in range(5)]
    (tmp_path / "text.mp3").write_text("not audio")
    results = {
        result.path: result for result in analyser.analyse([*paths[:2], tmp_path / "text.mp3", *paths[2:]])
    }
    assert isinstance(results.pop(tmp_path / "text.mp3"), NotAudioError)
    together = np.array([results[path].embedding for path in paths], float)
    alone = np.array([next(analyser.analyse([path])).embedding for path in paths], float)
    assert np.linalg.norm(together[:, None] - alone, axis=2).argmin(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_the_tuned_path_agrees_with_plain_float32(analyser, tmp_path):
    path = write_audio(tmp_path / "a.flac", 20)
    scores, embeddings = load_network()(torch.from_numpy(read_clips(path, analyser.spec.front_end).samples))
    [analysis] = analyser.analyse([path])
    np.testing.assert_allclose(analysis.scores, average_clips(scores, embeddings)[0], atol=0.03)


@pytest.mark.parametrize(
    "audio",
    [
        0 * TIME,
        0.1 * NOISE,
        0.3 * np.cumsum(NOISE) / np.abs(np.cumsum(NOISE)).max(),
        0.3 * np.sin(2 * np.pi * 50 * TIME),
        0.1 * sum(np.sin(2 * np.pi * 60 * n * TIME) / n for n in range(1, 8)) + 0.002 * NOISE,
        0.3 * np.sin(2 * np.pi * 440 * TIME),
        tune(2.5, rate=RATE),
    ],
    ids=["silence", "hiss", "rumble", "hum", "buzz", "test tone", "too short"],
)
def test_what_is_not_music_is_analysed_and_gets_no_suggestions(analyser, tmp_path, audio):
    assert hear(analyser, write_samples(tmp_path / "a.mp3", audio, RATE)).suggested == ()


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_speech_gets_no_suggestions(analyser, tmp_path):
    text = "The ferry leaves at ten, and if the wind holds we should see the lighthouse before noon. " * 3
    subprocess.run(["espeak-ng", "-v", "en+m2", "-w", tmp_path / "a.wav", text], check=True)
    assert hear(analyser, tmp_path / "a.wav").suggested == ()


@pytest.mark.parametrize(
    ("name", "rate", "gain"), [("b.flac", 44100, 0.25), ("b.mp3", 44100, 1), ("b.flac", 48000, 1)]
)
def test_level_codec_and_rate_hardly_change_the_scores(analyser, tmp_path, name, rate, gain):
    original = write_audio(tmp_path / "a.flac", 12)
    spectrum = np.fft.rfft(tune(12))
    other = write_samples(tmp_path / name, gain * np.fft.irfft(spectrum, 12 * rate) * rate / 44100, rate)
    assert gap(hear(analyser, original), hear(analyser, other)) < 0.1


def test_the_timeline_shows_where_the_music_is(analyser, tmp_path):
    path = write_samples(tmp_path / "a.flac", np.concatenate([0.05 * NOISE, tune(20, rate=RATE)]), RATE)
    timeline = analyser.timeline(path)
    starts, music = np.array(timeline.starts), timeline.scores[:, -1]
    assert music[starts < 13].max() < 0.5 < music[starts > 20].min()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_asking_for_an_absent_device_is_a_clear_error():
    with pytest.raises(EarmarkError, match="no cuda device"):
        Analyser(device="cuda")
