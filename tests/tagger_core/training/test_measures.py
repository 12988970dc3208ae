import math

import numpy as np
import pytest
import torch

from tagger_core.training import metrics
from tagger_core.training.calibration import best_threshold, calibration_error, fit_temperature
from tagger_core.training.losses import main_genre_loss, tag_loss

NAN = math.nan


def test_what_nobody_judged_counts_in_no_loss_and_no_metric():
    scores = np.array([[0.9, 0.5], [0.6, 0.5], [0.3, 0.5], [0.99, 0.5]], np.float32)
    truth = np.array([[1, 1], [0, NAN], [1, NAN], [NAN, NAN]], np.float32)
    np.testing.assert_allclose(metrics.roc_auc(scores, truth), [0.5, NAN])
    assert metrics.macro(metrics.pr_auc(scores, truth)) == pytest.approx((1 + 2 / 3) / 2)
    assert tag_loss(torch.tensor(scores), torch.tensor(truth)) == pytest.approx(
        -math.log(0.9 * 0.4 * 0.3 * 0.5) / 4
    )


def test_any_of_a_tracks_genres_may_be_its_main_one():
    shares, truth = torch.tensor([[0.2, 0.5, 0.3]] * 2), torch.tensor([[1, 1, 0], [NAN] * 3])
    assert main_genre_loss(shares, truth) == pytest.approx(-math.log(0.7))


def test_the_bootstrap_interval_of_a_share_is_the_binomial_one():
    right = np.arange(400) < 320
    found = metrics.bootstrap(lambda rows: right[rows].mean(), 400)
    assert (found.low, found.value, found.high) == pytest.approx((0.76, 0.8, 0.84), abs=0.01)


def test_two_right_of_two_leave_the_accuracy_wide_open():
    assert str(metrics.accuracy(np.array([True, True]))) == "100.0% (34.2 to 100.0)"


def test_the_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    logits = 2 * torch.randn(4000, 4)
    truth = torch.distributions.OneHotCategorical(logits=logits).sample()
    assert fit_temperature(3 * logits[:, None], truth) == pytest.approx(3, rel=0.08)
    assert (
        calibration_error(logits.softmax(1), truth) < 0.02 < calibration_error((3 * logits).softmax(1), truth)
    )


def test_a_threshold_of_calibrated_scores_has_the_best_f1():
    scores = torch.linspace(0, 1, 20001)
    truth = torch.bernoulli(scores, generator=torch.Generator().manual_seed(0))
    assert best_threshold(scores, truth) == pytest.approx((3 - 5**0.5) / 2, abs=0.01)


def test_a_threshold_is_raised_until_the_tag_is_mostly_right_and_kept_within_bounds():
    scores = torch.tensor([0.35, 0.36, 0.37, 0.45, 0.46, 0.9])
    truths = ([0, 0, 0, 1, 0, 1.0], [0, 0, 0, 0, 1, 0.0], [0, 0, 0, 0, 0, NAN])
    assert [best_threshold(scores, torch.tensor(truth)) for truth in truths] == [0.45, 0.5, 0.5]
