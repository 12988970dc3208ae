"""Fit the head that tells music from speech and noise."""

from collections.abc import Iterator

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from tagger_core.models.network import Network
from tagger_core.training.built_in import non_music
from tagger_core.training.built_in.crops import crop, disguise
from tagger_core.training.built_in.excerpts import Excerpts

_NOISE_BATCHES = 20
_DISGUISES = 6
_BATCH = 32


def _more_non_music(network: Network, excerpts: Excerpts) -> Iterator[Tensor]:
    """Embeddings of more noises and voices than distillation had room for."""
    random, front_end = np.random.default_rng(0), network.spec.front_end
    for _ in range(_NOISE_BATCHES):
        noises = [
            non_music.noise(random, front_end.clip_samples, front_end.sample_rate) for _ in range(_BATCH)
        ]
        yield network(torch.from_numpy(np.stack(noises)))[1]
    torch.manual_seed(0)
    for rows in excerpts.where("train", music=False).repeat(_DISGUISES).split(_BATCH):
        crops = crop(excerpts.log_mels[rows], excerpts.taught[rows], torch.zeros(len(rows)), vary=True)
        yield network.encoder(disguise(crops).pictures)


@torch.no_grad()
def fit_music_head(network: Network, excerpts: Excerpts, embeddings: Tensor) -> None:
    """`embeddings` is [excerpts, crops, embedding]."""
    music, other = (embeddings[excerpts.where("train", music=kind)].flatten(0, 1) for kind in (True, False))
    other = torch.cat([other, *_more_non_music(network, excerpts)])
    fitted = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
    fitted.fit(torch.cat([music, other]), [1] * len(music) + [0] * len(other))
    head = network.heads.music
    head.weight.copy_(torch.from_numpy(fitted.coef_))
    # Music is far more varied in our data than speech, so an unknown voice drifts toward it. The line goes
    # halfway between `valid`'s least musical music and its most musical speech.
    logits = (embeddings @ head.weight[0]).quantile(2 / 3, dim=1)
    music, other = (logits[excerpts.where("valid", music=kind)] for kind in (True, False))
    head.bias.fill_(-(music.min() + other.max()) / 2)
