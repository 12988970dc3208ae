"""Published taggers that the built-in model learns from. They are run once, and never shipped.

musicnn (Pons and Serra 2019) is evaluated here from its checkpoints' numbers, in bfloat16 and with pooling
moved ahead of normalisation, which is several times quicker than its TensorFlow graph.
The FCNs are those of Won et al. 2020. YAMNet has a file of its own.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchaudio.transforms import AmplitudeToDB, MelSpectrogram

from tagger_core.training.built_in.yamnet import MUSIC, Yamnet

PATCH_FRAMES = 187
PATCHES = 10
# Where each teacher's embedding and logits are in the row that `Teachers` gives for a patch.
_WIDTHS = {
    "msd embedding": 200,
    "msd": 50,
    "mtt embedding": 200,
    "mtt": 50,
    "jamendo embedding": 64,
    "jamendo": 50,
    "msd-fcn embedding": 64,
    "msd-fcn": 50,
    "yamnet": MUSIC.stop - MUSIC.start,
}
_ENDS = np.cumsum(list(_WIDTHS.values())).tolist()
COLUMNS = {name: slice(end - width, end) for (name, width), end in zip(_WIDTHS.items(), _ENDS, strict=True)}
WIDTH: int = _ENDS[-1]


class Musicnn:
    def __init__(self, checkpoint: Path) -> None:
        with np.load(checkpoint) as arrays:
            self._weights = {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _get(self, kind: str, number: int, name: str) -> Tensor:
        return self._weights[f"{kind}_{number}/{name}" if number else f"{kind}/{name}"]

    def _normalise(self, number: int, x: Tensor) -> Tensor:
        mean, variance, gamma, beta = (
            self._get("batch_normalization", number, name)
            for name in ("moving_mean", "moving_variance", "gamma", "beta")
        )
        return (x - mean) * gamma * torch.rsqrt(variance + 1e-3) + beta

    def _front(self, number: int, x: Tensor) -> Tensor:
        """Convolve, rectify, normalise and take the maximum over frequency. -> [patches, frames, filters]."""
        kernel = self._get("conv2d", number, "kernel")
        frames, mels = kernel.shape[:2]
        # Normalising is monotonic, so it can follow the maximum once its direction is in the kernel.
        sign = self._get("batch_normalization", number + 1, "gamma").sign()
        matrix = (kernel.flatten(0, 2) * sign).bfloat16()
        padded = functional.pad(x.bfloat16(), (0, 0, (frames - 1) // 2, frames // 2))
        peaks = []
        for patch in padded:
            responses = patch.unfold(0, frames, 1).unfold(1, mels, 1).flatten(2).contiguous() @ matrix
            # Pooling is vectorised for bfloat16, where amax is not.
            peak = functional.max_pool2d(responses[None].permute(0, 3, 1, 2), (1, responses.shape[1]))
            peaks.append(peak[0, :, :, 0].T)
        pooled = torch.stack(peaks).float() * sign + self._get("conv2d", number, "bias")
        return self._normalise(number + 1, pooled.relu())

    def _middle(self, number: int, x: Tensor) -> Tensor:
        kernel = self._get("conv2d", number, "kernel")[:, :, 0].permute(2, 1, 0)
        y = functional.conv1d(x.mT, kernel, self._get("conv2d", number, "bias"), padding=3)
        return self._normalise(number + 1, y.mT.relu())

    def _dense(self, number: int, x: Tensor) -> Tensor:
        return x @ self._get("dense", number, "kernel") + self._get("dense", number, "bias")

    def __call__(self, patches: Tensor) -> Tensor:
        """Log mels [patches, frames, mels] -> the embedding beside the logits, [patches, 250]."""
        x = self._normalise(0, patches)
        front = torch.cat([self._front(number, x) for number in range(5)], dim=2)
        first = self._middle(5, front)
        second = first + self._middle(6, first)
        features = torch.cat([front, first, second, second + self._middle(7, second)], dim=2)
        pooled = torch.stack([features.amax(dim=1), features.mean(dim=1)], dim=2).flatten(1)
        embedding = self._normalise(10, self._dense(0, self._normalise(9, pooled)).relu())
        return torch.cat([embedding, self._dense(1, embedding)], dim=1)


class Fcn:
    _POOLS = ((2, 4), (2, 4), (2, 4), (3, 5), (4, 4))

    def __init__(self, checkpoint: Path) -> None:
        self._weights = torch.load(checkpoint, map_location="cpu", weights_only=True)

    def _normalise(self, layer: str, x: Tensor) -> Tensor:
        names = ("running_mean", "running_var", "weight", "bias")
        return functional.batch_norm(x, *(self._weights[f"{layer}.{name}"] for name in names))

    def __call__(self, decibels: Tensor) -> Tensor:
        """[mels, frames] of a whole excerpt -> the embedding beside the logits, [114]."""
        x = self._normalise("spec_bn", decibels[None, None]).bfloat16()
        for number, pool in enumerate(self._POOLS, 1):
            kernel, bias = (
                self._weights[f"layer{number}.conv.{name}"].bfloat16() for name in ("weight", "bias")
            )
            x = functional.conv2d(x.to(memory_format=torch.channels_last), kernel, bias, padding=1)
            x = functional.max_pool2d(self._normalise(f"layer{number}.bn", x), pool).relu()
        embedding = x.flatten().float()
        logits = functional.linear(embedding, self._weights["dense.weight"], self._weights["dense.bias"])
        return torch.cat([embedding, logits])


class Teachers:
    def __init__(self, folder: Path) -> None:
        self._musicnns = [Musicnn(folder / f"{name}.npz") for name in ("MSD_musicnn", "MTT_musicnn")]
        self._fcns = [Fcn(folder / f"{name}-fcn.pth") for name in ("jamendo", "msd")]
        self._yamnet = Yamnet(folder / "yamnet.npz")
        self._slaney = MelSpectrogram(
            16000, n_fft=512, n_mels=96, center=False, norm="slaney", mel_scale="slaney"
        )
        self._htk = MelSpectrogram(16000, n_fft=512, n_mels=96, center=False)

    @torch.inference_mode()
    def __call__(self, samples: Tensor) -> Tensor:
        """An excerpt at 16 kHz, of `PATCHES * PATCH_FRAMES` frames -> [PATCHES, WIDTH]."""
        patches = torch.log10(1e4 * self._slaney(samples) + 1).T.unflatten(0, (PATCHES, PATCH_FRAMES))
        decibels = AmplitudeToDB()(self._htk(samples))
        whole = [fcn(decibels).expand(PATCHES, -1) for fcn in self._fcns]
        distinct, places = patches.unique(dim=0, return_inverse=True)
        events = self._yamnet(samples[: PATCHES * PATCH_FRAMES * self._slaney.hop_length].view(PATCHES, -1))
        return torch.cat([*(musicnn(distinct)[places] for musicnn in self._musicnns), *whole, events], dim=1)
