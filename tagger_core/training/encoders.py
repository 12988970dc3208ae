"""Frozen encoders, and the ways in which a track is put through one."""

import hashlib
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torchaudio.transforms import SpecAugment

from tagger_core.analysis.device import Device
from tagger_core.models import passt
from tagger_core.models.mel import compress
from tagger_core.models.network import Network
from tagger_core.models.spec import FrontEnd
from tagger_core.training.features import Extractor

# PaSST's masks: up to 48 of 128 bands, and 192 of 1,000 frames.
_MASKED_BANDS = 48 / 128
_MASKED_FRAMES = 192 / 1000


@dataclass(frozen=True)
class FrozenEncoder:
    identity: str
    front_end: FrontEnd
    picture: Callable[[Tensor], Tensor]  # [clips, samples] -> [clips, 1, mels, frames]
    embed: Callable[[Tensor], Tensor]  # pictures -> [clips, embedding]

    def spaced_clips(self) -> Extractor:
        """Equally spaced clips, as analysis hears them."""
        return Extractor(self.identity, self.front_end, lambda samples: self.embed(self.picture(samples)))

    def random_clips(self, count: int) -> Extractor:
        """`count` clips under SpecAugment, shuffled, each from anywhere in its own stretch of the track."""
        front_end, length = self.front_end, self.front_end.clip_samples
        masks = SpecAugment(
            1,
            round(_MASKED_FRAMES * front_end.frames),
            1,
            round(_MASKED_BANDS * front_end.mels),
            zero_masking=True,
        )

        def extract(stretches: Tensor) -> Tensor:
            starts = torch.randint(stretches.shape[1] - length + 1, (count,))
            clips = torch.stack([stretches[n, starts[n] : starts[n] + length] for n in torch.randperm(count)])
            return torch.cat([self.embed(masks(self.picture(some))) for some in clips.split(16)])

        stretches = replace(front_end, clips=count, frames=front_end.frames * 3 // 2)
        return Extractor(f"{self.identity} masked", stretches, extract)


def of_network(network: Network, device: Device) -> FrozenEncoder:
    """A model folder's encoder. Models that were trained from one another share it, and so their cache."""
    mel = deepcopy(network.mel).to(device.device)
    return _frozen(
        deepcopy(network.encoder), network.spec.front_end, lambda samples: compress(mel(samples)), device
    )


def of_passt(weights: Path | None, device: Device) -> FrozenEncoder:
    """With the weights in a file, or else those of its makers' release."""
    return _frozen(passt.load_passt(weights), passt.FRONT_END, passt.PasstMel().to(device.device), device)


def _frozen(
    encoder: nn.Module, front_end: FrontEnd, picture: Callable[[Tensor], Tensor], device: Device
) -> FrozenEncoder:
    weights = hashlib.sha256(save({name: p.detach().contiguous() for name, p in encoder.named_parameters()}))
    encoder.to(device.device, device.precision)
    return FrozenEncoder(
        f"{weights.hexdigest()} {device.precision}",
        front_end,
        picture,
        lambda pictures: encoder(pictures.to(device.precision)).float(),
    )
