"""From samples to the picture that the encoder sees."""

import torch
from torch import Tensor, nn
from torchaudio.transforms import MelScale, Spectrogram

from tagger_core.models.spec import FrontEnd

_RANGE = 1e4  # detail more than 40 dB under the mean is flattened, and with it most codec noise


class MelPower(nn.Module):
    """torchaudio's MelSpectrogram, less its slow way to a square: through the magnitude, which is a root."""

    def __init__(self, front_end: FrontEnd) -> None:
        super().__init__()
        self.spectrogram = Spectrogram(front_end.fft, hop_length=front_end.hop, power=None, center=False)
        self.mel_scale = MelScale(
            front_end.mels,
            front_end.sample_rate,
            f_max=front_end.top_hz,
            n_stft=front_end.fft // 2 + 1,
            norm="slaney",
            mel_scale="slaney",
        )

    def forward(self, samples: Tensor) -> Tensor:
        """[clips, samples] -> [clips, mels, frames]."""
        spectrum = self.spectrogram(samples)
        power: Tensor = self.mel_scale(spectrum.real.square().addcmul_(spectrum.imag, spectrum.imag))
        return power


def compress(power: Tensor) -> Tensor:
    """Log power relative to each clip's mean, so that a track's loudness changes nothing.

    [clips, mels, frames] -> [clips, 1, mels, frames], of about zero mean and unit spread.
    """
    level = power.mean(dim=(1, 2), keepdim=True).clamp_min(1e-12)
    return ((torch.log10(1 + _RANGE * power / level) - 2.3) / 1.1).unsqueeze(1)
