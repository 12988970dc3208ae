"""Run a model on its device, and carry on when that device can't."""

import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from tagger_core.analysis.device import PLAIN_CPU, Device
from tagger_core.audio.source import Samples
from tagger_core.models.network import Network, load_network
from tagger_core.models.packed import pack

log = logging.getLogger(__name__)

_LARGEST_REUSED_BYTES = 31 << 20  # see M_MMAP_THRESHOLD in mallopt(3)


class Runner:
    """Several threads may call it at once."""

    def __init__(self, model: Path | None, device: Device) -> None:
        self._model = model
        self._loaded = self._load(device)
        self.spec = self._loaded[0].spec
        self._most_clips = 1024
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise each layer's
        # buffers come from the system afresh, at up to a tenth of the model's time.
        torch.empty(_LARGEST_REUSED_BYTES, dtype=torch.uint8)

    @property
    def device(self) -> Device:
        return self._loaded[1]

    def __call__(self, tracks: Sequence[Samples]) -> tuple[Tensor, Tensor]:
        """Each track's [clips, samples] -> scores and embeddings of all the clips in a row, on the CPU."""
        network, device = self._loaded
        shape = (sum(map(len, tracks)), tracks[0].shape[1])
        size = min(self._most_clips, shape[0])
        try:
            samples = torch.empty(shape, pin_memory=device.device.type == "cuda")
            torch.cat([torch.from_numpy(clips) for clips in tracks], out=samples)
            scores, embeddings = zip(
                *(_run(network, device, part) for part in samples.split(size)), strict=True
            )
            return torch.cat(scores), torch.cat(embeddings)
        except RuntimeError as error:
            if isinstance(error, torch.OutOfMemoryError) and size > 1:
                self._most_clips = size // 2
            elif device != PLAIN_CPU:
                log.warning("Analysis failed on %s, so it goes on with %s: %s", device, PLAIN_CPU, error)
                self._loaded = self._load(PLAIN_CPU)
            else:
                raise
        return self(tracks)  # outside the handler, whose traceback holds on to the GPU's memory

    def _load(self, device: Device) -> tuple[Network, Device]:
        network = load_network(self._model)
        try:
            network.encoder.to(device.precision)
            if device.packing:
                pack(network.encoder.layers, device.packing)
            return network.to(device.device), device
        except RuntimeError as error:
            log.warning("The model can't be put on %s, so it runs on %s: %s", device, PLAIN_CPU, error)
            return load_network(self._model), PLAIN_CPU


@torch.no_grad()
def _run(network: Network, device: Device, samples: Tensor) -> tuple[Tensor, Tensor]:
    scores, embeddings = network(samples.to(device.device, non_blocking=samples.is_pinned()))
    if not scores.isfinite().all():
        raise RuntimeError("the model's scores are not numbers")
    return scores.cpu(), embeddings.cpu()
