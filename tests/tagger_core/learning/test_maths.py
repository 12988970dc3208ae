"""The maths that is written out here gives what scikit-learn gives."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tagger_core.learning.logistic import Problem, roc_auc
from tagger_core.learning.space import principal_axes


@pytest.fixture
def points():
    return (np.random.default_rng(0).normal(size=(400, 4)) * [4, 3, 2, 1] + 1).astype(np.float32)


def test_a_weighted_fit_with_hard_targets_is_ordinary_logistic_regression(points):
    random = np.random.default_rng(1)
    yes = points @ [0.3, -0.5, 0, 1] + random.logistic(size=400) > 0
    weights = random.uniform(0.5, 2, 400)
    problem = Problem(np.column_stack([points, np.ones(400)]), yes * 1.0, weights, np.zeros(400), penalty=20)
    expected = LogisticRegression(C=1 / 20, tol=1e-8).fit(points, yes, sample_weight=weights)
    assert problem.solve() == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-3)


def test_roc_auc_counts_ties_as_half(points):
    scores, yes = points[:, 0].round(), points[:, 0] + points[:, 1] > 2
    assert roc_auc(scores[yes], scores[~yes]) == pytest.approx(roc_auc_score(yes, scores))


def test_the_axes_are_the_principal_components(points):
    centre, axes, variances = principal_axes(points, 2)
    expected = PCA(2).fit(points)
    assert centre == pytest.approx(expected.mean_, abs=1e-4)
    assert abs(expected.components_ @ axes) == pytest.approx(np.eye(2), abs=1e-4)
    assert variances == pytest.approx(expected.explained_variance_ * 399 / 400, rel=1e-4)
