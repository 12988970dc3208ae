"""Making probabilities mean what they say, and choosing where to cut them."""

import numpy as np
import torch
from sklearn.metrics import precision_recall_curve
from torch import Tensor

from tagger_core.training.losses import main_genre_loss

_BINS = 10
# Not far below 1: on a few tracks that are all right, the best temperature is zero.
_TEMPERATURES = np.geomspace(0.5, 16, 51).tolist()
_THRESHOLDS = (0.3, 0.5)
_PRECISION = 0.52


def mean_shares(logits: Tensor, temperature: float = 1.0) -> Tensor:
    """[tracks, clips, genres] -> [tracks, genres]."""
    return (logits / temperature).softmax(dim=2).mean(dim=1)


def fit_temperature(logits: Tensor, truth: Tensor) -> float:
    """What to divide held-out logits [tracks, clips, genres] by, for the least cross-entropy."""
    if not (truth == 1).any():
        return 1.0
    losses = torch.stack([main_genre_loss(mean_shares(logits, each), truth) for each in _TEMPERATURES])
    return float(_TEMPERATURES[int(losses.argmin())])


def calibration_error(scores: Tensor, truth: Tensor) -> float:
    """The expected calibration error over equal bins, of every score whose truth isn't NaN."""
    judged = ~truth.isnan()
    bins = (scores[judged] * _BINS).long().clamp_max(_BINS - 1)
    gaps = np.bincount(bins, weights=scores[judged] - truth[judged])
    return float(np.abs(gaps).sum() / len(bins))


def best_threshold(scores: Tensor, truth: Tensor) -> float:
    """One tag's threshold: the best F1, raised within bounds until the tag is right more often than not."""
    if not (truth == 1).any():
        return _THRESHOLDS[1]
    precision, recall, cuts = precision_recall_curve(truth[~truth.isnan()], scores[~truth.isnan()])
    # For calibrated scores the best cut is half of the best F1, which is steadier than where that F1 falls.
    best_f1 = (2 * precision * recall / (precision + recall + 1e-9)).max()
    cut = cuts[precision[:-1] >= _PRECISION].min(initial=1).clip(best_f1 / 2)
    return round(float(cut.clip(*_THRESHOLDS)), 2)
