"""Music beside its copy in a poor codec, which the encoder learns to hear as the same. Needs ffmpeg.

At these rates Opus codes the treble in mono and fills it with noise. Other codecs change far less.
"""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file, save_file
from torch import Tensor

from tagger_core.audio.probe import probe
from tagger_core.models.spec import FrontEnd
from tagger_core.training.built_in.excerpts import Excerpts, Recording, decode, log_mels_of
from tagger_core.training.workspace import whole_or_not_at_all

_SECONDS = 10
_LENGTH = FrontEnd(frames=600).clip_samples  # a little less
_KILOBITS = (40, 48, 56, 64)
_PLACES = (0.2, 0.5, 0.8)  # in a whole song
_ONE_CLIP_IN = 3  # most have been through a poor codec already


def opus_pairs(data: Path, excerpts: Excerpts, split: str) -> Tensor:
    """Log mels [pairs, 2, mels, frames] of a split's music: clean, and then coded."""
    songs = excerpts.whole_songs(split)
    clips = [
        recording
        for recording in excerpts.recordings
        if recording.is_music and recording.split == split and not recording.semitones
    ]
    places = [(song, place) for song in songs for place in _PLACES]
    places += [(clip, 0.35) for clip in clips[::_ONE_CLIP_IN]]
    with ThreadPoolExecutor(cpu_count()) as pool:
        made = pool.map(partial(_cached_pair, data), *zip(*places, strict=True))
        return torch.cat(list(track(made, "Coding as Opus", len(places))))


def _cached_pair(data: Path, recording: Recording, place: float) -> Tensor:
    cache = data / "cache" / "opus" / f"{recording.digest}-{place}.safetensors"
    if not cache.exists():
        kilobits = _KILOBITS[int(recording.digest, 16) % len(_KILOBITS)]
        with whole_or_not_at_all(cache) as file:
            save_file({"pair": opus_pair(data / recording.name, place, kilobits)}, file)
    return load_file(cache)["pair"]


def opus_pair(path: Path, place: float, kilobits: int) -> Tensor:
    """[1, 2, mels, frames] from a `place` between 0 and 1; or none, if ffmpeg refuses a damaged file."""
    start = place * max(probe(path) - _SECONDS, 0)
    command = ["ffmpeg", "-v", "error", "-nostdin", "-ss", str(start), "-t", str(_SECONDS), "-i", str(path)]
    with TemporaryDirectory() as scratch:
        clean, coded = Path(scratch, "clean.wav"), Path(scratch, "coded.opus")
        command += ["-vn", str(clean), "-vn", "-b:a", f"{kilobits}k", str(coded)]
        if subprocess.run(command, check=False).returncode:
            return log_mels_of(np.zeros((1, 2, _LENGTH), np.float32))[:0]
        copies = [decode(clean), decode(coded)]
    shorter = min(map(len, copies))
    return log_mels_of(np.stack([np.resize(copy[:shorter], _LENGTH) for copy in copies])[None])
