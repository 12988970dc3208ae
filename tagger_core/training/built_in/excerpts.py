"""Cut the training audio into 30-second excerpts, and cache each one's mels and what the teachers hear."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file, save_file
from torch import Tensor

from tagger_core.audio.clips import equally_spaced
from tagger_core.audio.files import AUDIO_SUFFIXES
from tagger_core.audio.source import Samples, open_audio
from tagger_core.models.mel import MelPower
from tagger_core.models.spec import FrontEnd
from tagger_core.training.built_in import non_music
from tagger_core.training.built_in.captions import read_captions
from tagger_core.training.built_in.corpus import LabelledClip, read_manifest
from tagger_core.training.built_in.teachers import PATCH_FRAMES, PATCHES, Teachers
from tagger_core.training.workspace import whole_or_not_at_all

FRAMES = PATCHES * PATCH_FRAMES
_FRONT_END = FrontEnd()
_RATE = _FRONT_END.sample_rate
_LENGTH = FrontEnd(frames=FRAMES).clip_samples
_PATCH = PATCH_FRAMES * _FRONT_END.hop
_MOST = {"clip": 2, "song": 3, "speech": 20, "noise": 10}  # excerpts from one recording
_COMMERCIAL = ("gtzan", "4q", "mirex")
_SEMITONES = [sign * tenths / 10 for sign in (-1, 1) for tenths in range(10, 30)]
_NOISES = {"train": 10, "valid": 3}


@dataclass(frozen=True)
class Recording:
    """A clip of the manifest, other music, a folder of one source's speech, or a seed for noise."""

    kind: Literal["clip", "song", "speech", "noise"]
    split: str
    name: str  # below the data folder
    clip: LabelledClip | None = None
    semitones: float = 0.0  # played this much higher, and faster with it

    @property
    def is_music(self) -> bool:
        return self.kind in ("clip", "song")

    @property
    def digest(self) -> str:
        name = self.name + f" {self.semitones:+.1f}" * bool(self.semitones)
        return hashlib.sha256(name.encode()).hexdigest()[:16]

    def cache_file(self, data: Path) -> Path:
        return data / "cache" / f"{self.digest}.safetensors"


@dataclass(frozen=True)
class Excerpts:
    recordings: list[Recording]
    owner: Tensor  # [excerpts], indices into `recordings`
    log_mels: Tensor  # [excerpts, mels, FRAMES], float16
    taught: Tensor  # [excerpts, PATCHES, teachers.WIDTH]

    def where(self, split: str, *, music: bool | None = None) -> Tensor:
        """The indices of one split's excerpts."""
        chosen = [r.split == split and music in (None, r.is_music) for r in self.recordings]
        return torch.tensor(chosen)[self.owner].nonzero()[:, 0]

    def whole_songs(self, split: str) -> list[Recording]:
        """Those long enough for several excerpts."""
        pairs = zip(self.recordings, self.owner.bincount(), strict=True)
        return [r for r, count in pairs if r.kind == "song" and r.split == split and count > 1]


def find_recordings(data: Path) -> list[Recording]:
    def name(path: Path) -> str:
        return path.relative_to(data).as_posix()

    found = [
        Recording("clip", c.split, name(c.path), c)
        for c in read_manifest(data / "clips.csv", data / "corpus")
    ]
    songs = {split: _audio_files(data / "songs" / split) for split in _NOISES}
    described = read_captions(data / "musiccaps-public.csv", songs["train"])
    for split, noises in _NOISES.items():
        found += [Recording("song", split, name(path), described.get(path)) for path in songs[split]]
        found += [
            Recording("speech", split, name(path)) for path in sorted((data / "speech" / split).iterdir())
        ]
        found += [Recording("noise", split, f"noise/{split}/{number}") for number in range(noises)]
    return found


def at_other_speeds(recordings: list[Recording]) -> list[Recording]:
    """A slower or a faster copy of each commercial clip, since those are nearest to people's libraries.

    The teachers hear each copy afresh, so that knowing the song isn't enough to tell what they say.
    """
    return [
        replace(recording, semitones=_SEMITONES[int(recording.digest, 16) % len(_SEMITONES)])
        for recording in recordings
        if recording.split == "train" and recording.clip and recording.clip.dataset in _COMMERCIAL
    ]


def load_excerpts(data: Path, recordings: list[Recording]) -> Excerpts:
    """Every excerpt, made first if the cache lacks it."""
    if due := [recording for recording in recordings if not recording.cache_file(data).exists()]:
        with ProcessPoolExecutor(None, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
            list(track(pool.map(partial(_make, data), due), "Asking the teachers", len(due)))
    cached = [load_file(recording.cache_file(data)) for recording in recordings]
    return Excerpts(
        recordings,
        owner=torch.repeat_interleave(torch.tensor([len(entry["taught"]) for entry in cached])),
        log_mels=torch.cat([entry["log_mels"] for entry in cached]),
        taught=torch.cat([entry["taught"] for entry in cached]),
    )


def _audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in AUDIO_SUFFIXES)


def decode(path: Path, semitones: float = 0.0) -> Samples:
    rate = int(round(_RATE / 2 ** (semitones / 12), -2))
    with open_audio(path) as source:
        return np.concatenate([np.empty(0, np.float32), *source.blocks(rate)])


def _cut(data: Path, recording: Recording) -> Iterator[Samples]:
    random = np.random.default_rng(int(recording.digest, 16))
    most = _MOST[recording.kind]
    if recording.kind == "noise":
        yield from (non_music.noise(random, _LENGTH, _RATE) for _ in range(most))
    elif recording.kind == "speech":
        files = _audio_files(data / recording.name)
        for first in equally_spaced(len(files), most).astype(int):
            speech = decode(files[first])
            while len(speech) < _LENGTH:
                first = (first + 1) % len(files)
                pause = np.zeros(random.integers(_RATE // 2), np.float32)
                speech = np.concatenate([speech, pause, decode(files[first])])
            yield non_music.in_a_room(speech[:_LENGTH], random, _RATE)
    else:
        audio = decode(data / recording.name, recording.semitones)
        if _PATCH < len(audio) < _LENGTH / 2:  # looped on whole patches, which the teachers hear only once
            audio = audio[: len(audio) // _PATCH * _PATCH]
        count = int(np.clip(len(audio) / _LENGTH + 0.25, 1, most))
        for middle in equally_spaced(len(audio), count).astype(int):
            start = max(min(middle - _LENGTH // 2, len(audio) - _LENGTH), 0)
            yield np.resize(audio[start : start + _LENGTH], _LENGTH)


def log_mels_of(samples: Samples) -> Tensor:
    """[..., samples] -> [..., mels, frames], as they are cached."""
    power: Tensor = MelPower(_FRONT_END)(torch.from_numpy(samples))
    return power.clamp_min(1e-12).log().half().contiguous()


_teachers = cache(Teachers)


def _make(data: Path, recording: Recording) -> None:
    excerpts = np.stack(list(_cut(data, recording)))
    tensors = {
        "log_mels": log_mels_of(excerpts),
        "taught": torch.stack(
            [_teachers(data / "teachers")(excerpt) for excerpt in torch.from_numpy(excerpts)]
        ),
    }
    with whole_or_not_at_all(recording.cache_file(data)) as file:
        save_file(tensors, file)
