from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from synth import tune
from tagger_core.analysis.device import BFLOAT16_CPU, INT8_CPU, PLAIN_CPU, choose_device
from tagger_core.analysis.runner import Runner
from tagger_core.models.network import Network
from tagger_core.models.packed import Int8Linear
from tagger_core.models.spec import FrontEnd

LENGTH = FrontEnd().clip_samples
TRACKS = [tune(20, seed, 16000)[: count * LENGTH].reshape(count, -1) for seed, count in enumerate((3, 2))]
x86 = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="int8 needs AVX2"
)
bfloat16 = pytest.mark.skipif(choose_device("cpu") != BFLOAT16_CPU, reason="this CPU has no bfloat16")


@pytest.fixture(scope="module")
def plain():
    return Runner(None, PLAIN_CPU)(TRACKS)[0]


@pytest.mark.parametrize(
    "device", [pytest.param(BFLOAT16_CPU, marks=bfloat16), pytest.param(INT8_CPU, marks=x86)], ids=str
)
def test_reduced_precision_agrees_with_float32(plain, device):
    runner = Runner(None, device)
    gaps = (runner(TRACKS)[0] - plain).abs()
    assert runner.device == device
    assert 0 < gaps.mean() < 0.004 and gaps.max() < 0.1


@x86
@given(st.integers(0, 99), st.sampled_from([-3, 0, 3]), st.sampled_from([0, 1e-3, 1, 1e3]))
def test_an_int8_layer_is_close_whatever_the_range_of_its_input(seed, offset, scale):
    torch.manual_seed(seed)
    linear = torch.nn.Linear(64, 16).requires_grad_(False)
    values = scale * (torch.rand(2, 5, 64) * 2 - 1 + offset)
    gaps = Int8Linear(linear, "none")(values) - linear(values)
    assert gaps.abs().max() <= 0.03 * values.abs().max() + 1e-6


def test_batches_shrink_when_memory_runs_out(plain, monkeypatch):
    forward, sizes = Network.forward, []

    def small_card(network, samples):
        sizes.append(len(samples))
        if len(samples) > 2:
            raise torch.OutOfMemoryError("out of memory")
        return forward(network, samples)

    monkeypatch.setattr(Network, "forward", small_card)
    runner = Runner(None, PLAIN_CPU)
    np.testing.assert_allclose(runner(TRACKS)[0], plain, atol=1e-4)
    runner(TRACKS)
    assert sizes == [5, 2, 2, 1, 2, 2, 1]


def test_a_device_that_fails_midway_hands_over_to_the_cpu_and_says_so(plain, caplog):
    runner = Runner(None, replace(PLAIN_CPU, device=torch.device("meta"), name="Empty card"))
    np.testing.assert_allclose(runner(TRACKS)[0], plain, atol=1e-4)
    assert runner.device == PLAIN_CPU
    assert "failed on Empty card, float32, so it goes on with CPU, float32" in caplog.text


def test_a_device_that_cannot_take_the_model_does_too(caplog):
    runner = Runner(None, replace(PLAIN_CPU, device=torch.device("vulkan"), name="Absent card"))
    assert runner.device == PLAIN_CPU
    assert "can't be put on Absent card" in caplog.text
