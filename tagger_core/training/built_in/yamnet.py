"""YAMNet (Plakal and Ellis 2019), a MobileNet trained on AudioSet, which knows many instruments."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchaudio.functional import melscale_fbanks

MUSIC = slice(132, 277)  # of its 521 classes, from Music to Scary music
_WINDOW, _HOP, _FFT = 400, 160, 512
_FRAMES, _MELS = 96, 64
_STRIDED = (0, 3, 7, 11, 23)
_LEVEL = 0.1  # RMS; every excerpt is brought to it, since the student can't hear loudness
_FAINTEST = 0.002  # a probability below this is as good as zero


class Yamnet:
    def __init__(self, checkpoint: Path) -> None:
        with np.load(checkpoint) as arrays:
            *layers, self._dense, self._bias = map(torch.from_numpy, arrays.values())
        self._layers = []
        for kernel, bias in zip(layers[::2], layers[1::2], strict=True):
            is_depthwise = len(kernel) == 1
            kernel = kernel.permute(3, 0, 1, 2) if is_depthwise else kernel.permute(0, 3, 1, 2)
            self._layers.append((kernel.bfloat16(), bias.bfloat16(), len(kernel) if is_depthwise else 1))
        self._filters = melscale_fbanks(_FFT // 2 + 1, 125, 7500, _MELS, 16000)

    def __call__(self, patches: Tensor) -> Tensor:
        """An excerpt at 16 kHz, [patches, samples] -> log probabilities [patches, music classes]."""
        patches = patches * _LEVEL / patches.square().mean().sqrt().clamp_min(1e-4)
        spectra = torch.stft(
            patches, _FFT, _HOP, _WINDOW, torch.hann_window(_WINDOW), center=False, return_complex=True
        )
        pictures = (spectra.abs().mT @ self._filters + 0.001).log().unfold(1, _FRAMES, _FRAMES).mT
        x = pictures.flatten(0, 1)[:, None].bfloat16().to(memory_format=torch.channels_last)
        for number, (kernel, bias, groups) in enumerate(self._layers):
            if number in _STRIDED:  # TensorFlow pads these at the far end alone
                x = functional.conv2d(functional.pad(x, (0, 1, 0, 1)), kernel, bias, 2, groups=groups)
            else:
                x = functional.conv2d(x, kernel, bias, padding=kernel.shape[-1] // 2, groups=groups)
            x = functional.relu6(x, inplace=True)
        logits = functional.linear(x.float().mean(dim=(2, 3)), self._dense[MUSIC], self._bias[MUSIC])
        return (logits.sigmoid().view(*pictures.shape[:2], -1).mean(dim=1) + _FAINTEST).log()
