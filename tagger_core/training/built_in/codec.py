"""How a poor codec moves a song's embedding, so that the heads can learn to overlook it. Needs ffmpeg."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from rich.progress import track
from torch import Tensor

from tagger_core.audio.probe import probe
from tagger_core.models.network import Network
from tagger_core.training.built_in.excerpts import decode

_CROPS = 3
_SECONDS = 20  # enough for them
# Opus at this rate codes the treble in mono and fills it with noise. Other codecs change far less.
_COPIES = {"clean.wav": (), "coded.opus": ("-b:a", "48k", "-compression_level", "3")}


@torch.no_grad()
def opus_shifts(network: Network, songs: list[Path]) -> Tensor:
    """[songs, crops, embedding]: the coded copy's less the clean one's."""
    length, shifts = network.spec.front_end.clip_samples, []
    with TemporaryDirectory() as scratch:
        for song in track(songs, "Coding as Opus"):
            middle = ("-ss", str((probe(song) - _SECONDS) / 2), "-t", str(_SECONDS))
            command = ["ffmpeg", "-v", "error", "-y", *middle, "-i", str(song)]
            for name, settings in _COPIES.items():
                command += ["-vn", *settings, str(Path(scratch, name))]
            if subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode:
                continue  # it refuses a song with a damaged tag, and says so
            copies = [torch.from_numpy(decode(Path(scratch, name))[: _CROPS * length]) for name in _COPIES]
            clean, coded = network(torch.stack(copies).view(-1, length))[1].chunk(2)
            shifts.append(coded - clean)
    return torch.stack(shifts)
