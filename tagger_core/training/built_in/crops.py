"""Examples from the cached excerpts, varied so that the student can't learn its songs by heart."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchaudio.transforms import SpecAugment

from tagger_core.models.mel import MelPower, compress
from tagger_core.models.spec import FrontEnd
from tagger_core.training.built_in.excerpts import FRAMES
from tagger_core.training.built_in.teachers import PATCH_FRAMES, PATCHES

_FRONT_END = FrontEnd()
_FILTERS = MelPower(_FRONT_END).get_buffer("mel_scale.fb").numpy()
_CENTRES = np.arange(len(_FILTERS)) @ _FILTERS / _FILTERS.sum(axis=0)  # of the mel bands, in FFT bins
_USUAL_LEVEL = -0.6  # the mean mel power of the corpus, in bels
_JITTER_FRAMES = 20
_DISGUISED = 0.5  # the rest stay as the model will meet them


@dataclass(frozen=True)
class Crops:
    pictures: Tensor  # [crops, 1, mels, frames]
    targets: Tensor  # [crops, 2, teachers.WIDTH], for each half
    levels: Tensor  # [crops], in bels above the usual
    is_music: Tensor  # [crops], 0 or 1


def crop(log_mels: Tensor, targets: Tensor, is_music: Tensor, *, vary: bool) -> Crops:
    """A crop of each excerpt, about where two of the teachers' patches lie, so that their verdicts fit it."""
    count, frames = len(log_mels), _FRONT_END.frames
    span, middle = torch.full((count,), float(frames)), torch.full((count,), FRAMES / 2)
    if vary:
        span *= torch.empty(count).uniform_(-0.08, 0.08).exp()
        middle = PATCH_FRAMES * torch.randint(1, PATCHES, (count,)) + _JITTER_FRAMES * torch.randn(count)
    start = torch.minimum((middle - span / 2).relu(), FRAMES - span)
    times = (start[:, None] + span[:, None] * torch.arange(frames) / frames).long()
    log_mels = log_mels.take_along_dim(times[:, None], dim=2).float()
    cover = functional.one_hot(times // PATCH_FRAMES, PATCHES).float().unflatten(1, (2, -1)).mean(dim=2)
    levels = (log_mels.exp().mean(dim=(1, 2)).log10() - _USUAL_LEVEL).clamp_min(-3)
    if vary:
        log_mels += _equaliser(count)
    return Crops(compress(log_mels.exp()), cover @ targets, levels, is_music)


def crop_pairs(log_mels: Tensor, *, vary: bool) -> Tensor:
    """Two copies of each sound [pairs, 2, mels, frames] -> pictures of the same moments, copy by copy."""
    start = int(torch.randint(log_mels.shape[-1] - _FRONT_END.frames, ())) if vary else 0
    log_mels = log_mels[..., start : start + _FRONT_END.frames].float()
    if vary:
        log_mels = log_mels + _equaliser(len(log_mels))[:, None]
    return compress(log_mels.flatten(0, 1).exp())


def _equaliser(count: int) -> Tensor:
    """Other masters of a song, as smooth curves of a few decibels: [count, mels, 1]."""
    curves: Tensor = functional.interpolate(0.3 * torch.randn(count, 1, 5), _FRONT_END.mels, mode="linear")
    return curves.mT


def disguise(crops: Crops) -> Crops:
    """Transpose some crops by up to two semitones, blend them with others (mixup), roughen and mask them."""
    count = len(crops.pictures)
    chosen = torch.rand(count) < _DISGUISED
    ratios = 2 ** (torch.empty(count, 1).uniform_(-2, 2) / 12)
    bands = torch.from_numpy(np.interp(_CENTRES * ratios.numpy(), _CENTRES, np.arange(len(_CENTRES))))
    transposition = (1 - (bands[:, :, None] - torch.arange(len(_CENTRES))).abs()).relu().float()

    share = torch.distributions.Beta(0.5, 0.5).sample((count,))
    share = torch.minimum(share, 1 - share) * chosen * crops.is_music * crops.is_music.roll(1)

    def blend(values: Tensor) -> Tensor:
        return values.lerp(values.roll(1, 0), share.view(-1, *[1] * (values.ndim - 1)))

    pictures = blend(transposition[:, None] @ crops.pictures)
    # A poor codec adds noise, and codes the treble in mono, which makes it up to 3 dB louder in our mixdown.
    pictures += 0.3 * torch.rand(count, 1, 1, 1) * torch.randn_like(pictures)
    treble = torch.arange(len(_CENTRES))[:, None] > torch.randint(60, 110, (count, 1, 1, 1))
    pictures += 0.27 * torch.rand(count, 1, 1, 1) * treble
    pictures = SpecAugment(2, 30, 1, 8, zero_masking=True)(pictures)
    pictures = torch.where(chosen.view(-1, 1, 1, 1), pictures, crops.pictures).contiguous()
    return Crops(pictures, blend(crops.targets), blend(crops.levels), crops.is_music)
