import pytest
import torch

from tagger_core import EarmarkError, Job
from tagger_core.analysis.device import choose_device
from tagger_core.library import CancelledError
from tagger_core.training.loop import Lesson, Schedule, fit
from tagger_core.training.workspace import Workspace


def run(cache, epochs, stop_at=None, seed=0, identity="line", target=1.0, best_near=9.0):
    job = Job(lambda progress: job.cancel() if progress.done == stop_at else None)
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(model.weight)
    lesson = Lesson(
        "Line",
        identity,
        8,
        lambda rows, _: (model(torch.rand(len(rows), 1)) - target).square().mean(),
        lambda: {"weight": model.weight.item()},
        lambda figures: -abs(figures["weight"] - best_near),
    )
    history = fit(model, lesson, Schedule(epochs, 2, 0.01, seed), Workspace(choose_device("cpu"), cache, job))
    return model.weight.item(), history


def test_a_stopped_run_carries_on_and_ends_exactly_as_an_unbroken_one(tmp_path):
    with pytest.raises(CancelledError):
        run(tmp_path / "stopped", 4, stop_at=10)
    (resumed, history), (unbroken, whole) = run(tmp_path / "stopped", 5), run(tmp_path / "unbroken", 5)
    assert (resumed, history.epochs, history.resumed) == (unbroken, whole.epochs, 2)


def test_a_checkpoint_of_other_data_another_seed_or_more_epochs_or_a_damaged_one_is_not_taken_up(tmp_path):
    weight, _ = run(tmp_path, 3)
    [checkpoint] = tmp_path.glob("checkpoints/*")
    checkpoint.write_bytes(checkpoint.read_bytes()[:300])
    again, other_seed = run(tmp_path, 3), run(tmp_path, 3, seed=1)
    assert again[0] == weight != other_seed[0]
    assert [
        each[1].resumed for each in (again, other_seed, run(tmp_path, 3, identity="new"), run(tmp_path, 2))
    ] == [0] * 4


def test_the_rate_rises_holds_and_cools_to_nothing():
    schedule = Schedule(4, 1, 1.0, warm_up=2, cooling=2)
    assert [schedule.pace(step, 2) for step in range(8)] == [0.5, 1, 1, 1, 1, 0.75, 0.5, 0.25]


def test_a_run_that_cools_follows_its_pace_and_is_not_taken_up_by_a_longer_one(tmp_path):
    def descend(epochs):
        model = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(model.weight)
        lesson = Lesson("Slope", "slope", 2, lambda *_: -model.weight.sum(), dict, lambda _: 0)
        schedule = Schedule(epochs, 1, 0.1, cooling=2)
        history = fit(model, lesson, schedule, Workspace(choose_device("cpu"), tmp_path))
        return round(model.weight.item(), 4), history.resumed

    assert [descend(2), descend(3), descend(3)] == [(0.25, 0), (0.45, 0), (0.45, 3)]


def test_the_best_epoch_is_kept_rather_than_the_last(tmp_path):
    weight, history = run(tmp_path, 5, best_near=0.08)
    assert (history.best, weight) == (1, history.epochs[1]["weight"])


def test_a_loss_that_is_no_number_stops_the_run(tmp_path):
    with pytest.raises(EarmarkError, match="diverged in epoch 1"):
        run(tmp_path, 2, target=torch.nan)
