"""Logistic regression with soft targets and offsets, which scikit-learn's doesn't take.

The small helpers are here because the window learns by itself, and importing scikit-learn costs it a second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagger_core.learning.space import Floats

_STEPS = 25
_SETTLED = 0.01
_LONGEST_STEP = 3.0
_BIAS_PENALTY = 0.01


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))), np.float32)


def logit(probabilities: Floats) -> Floats:
    """Within bounds, so that examples can outweigh a model that is quite sure."""
    bounded = probabilities.clip(0.002, 0.998)
    return np.asarray(np.log(bounded / (1 - bounded)), np.float32)


@dataclass(frozen=True, eq=False)
class Problem:
    features: Floats  # [rows, size]; the last column is all ones
    targets: Floats  # [rows], from 0 to 1
    weights: Floats  # [rows]
    offsets: Floats  # [rows]
    penalty: float

    def solve(self, rows: NDArray[np.bool_] | slice = slice(None), start: Floats | None = None) -> Floats:
        """The coefficients that fit `rows`, by Newton's method."""
        features, targets, weights = self.features[rows], self.targets[rows], self.weights[rows]
        penalties = np.append(np.full(features.shape[1] - 1, self.penalty), _BIAS_PENALTY)
        found = np.zeros(features.shape[1], np.float32) if start is None else start.copy()
        for _ in range(_STEPS):
            likely = sigmoid(features @ found + self.offsets[rows])
            slope = features.T @ (weights * (likely - targets)) + penalties * found
            scaled = features * np.sqrt(weights * likely * (1 - likely))[:, None]
            step = np.linalg.solve(scaled.T @ scaled + np.diag(penalties), slope)
            length = float(np.linalg.norm(step))
            # Far from the answer the curvature is next to nothing, and a whole step would overshoot.
            found -= step * (_LONGEST_STEP / max(length, _LONGEST_STEP))
            if length < _SETTLED:
                break
        return found

    def held_out(self, folds: NDArray[np.int64], start: Floats) -> Floats:
        """Each row's logit by a fit that saw nothing of its fold."""
        logits = self.offsets.copy()
        for fold in np.unique(folds):
            unseen = folds == fold
            logits[unseen] += self.features[unseen] @ self.solve(~unseen, start)
        return logits


def roc_auc(positives: Floats, negatives: Floats) -> float:
    """How often a positive scores above a negative."""
    ranked = np.sort(negatives)
    below = np.searchsorted(ranked, positives, "left") + np.searchsorted(ranked, positives, "right")
    return float(below.mean() / 2 / len(ranked))
