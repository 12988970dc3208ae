"""The training loop: seeded epochs, a checkpoint after each, and the best one kept."""

import io
import logging
import math
import pickle
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from tagger_core.errors import EarmarkError
from tagger_core.training.workspace import Workspace, digest, whole_or_not_at_all

log = logging.getLogger(__name__)

Figures = dict[str, float]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float
    seed: int = 0
    warm_up: int = 0
    """Steps over which the rate rises at first."""
    cooling: int = 0
    """Epochs over which it falls to zero at the end. With none, a finished run can be given more epochs."""
    longest_gradient: float | None = None

    def pace(self, step: int, steps_an_epoch: int) -> float:
        """The share of the full rate, at a step that counts from 0."""
        rising = (step + 1) / max(self.warm_up, 1)
        falling = (self.epochs * steps_an_epoch - step) / max(self.cooling * steps_an_epoch, 1)
        return min(rising, 1.0, falling)


def adam(model: nn.Module, rate: float) -> list[Optimizer]:
    return [torch.optim.Adam([p for p in model.parameters() if p.requires_grad], rate, fused=True)]


@dataclass(frozen=True)
class Lesson:
    name: str
    """Shown with the progress."""
    identity: str
    """Differs whenever the model or its data do, so that no other run's checkpoint is taken up."""
    size: int
    loss: Callable[[Tensor, int], Tensor]
    """Of a batch of numbers below `size`, in an epoch that counts from 0."""
    examine: Callable[[], Figures]
    """Called after each epoch."""
    merit: Callable[[Figures], float]
    """The epoch with the highest is kept; of equals, the last."""
    optimisers: Callable[[nn.Module, float], list[Optimizer]] = adam
    """For a model and a rate."""


@dataclass(frozen=True)
class History:
    epochs: list[Figures]  # what `examine` gave, and "train loss"
    best: int  # counting from 0
    resumed: int  # how many epochs came from a checkpoint


def fit(model: nn.Module, lesson: Lesson, schedule: Schedule, workspace: Workspace) -> History:
    """Train `model`, or carry on from its checkpoint, and leave it with the best epoch's weights."""
    run = digest(lesson.identity, schedule if schedule.cooling else replace(schedule, epochs=0))
    checkpoint = workspace.cache / "checkpoints" / f"{run}.pt"
    optimisers = lesson.optimisers(model, schedule.rate)
    state: dict[str, Any] = {"epochs": [], "best": 0}
    if (saved := _read(checkpoint)) and len(saved["epochs"]) <= schedule.epochs:
        state = saved
        model.load_state_dict(state["model"])
        for optimiser, its_state in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(its_state)
    epochs: list[Figures] = state["epochs"]
    resumed, steps = len(epochs), math.ceil(lesson.size / schedule.batch)
    for epoch in range(resumed, schedule.epochs):
        torch.manual_seed(int(digest(schedule.seed, epoch)[:8], 16))  # resumed or not, it draws the same
        model.train()
        losses = []
        for step, rows in enumerate(torch.randperm(lesson.size).split(schedule.batch), epoch * steps):
            workspace.advance(lesson.name, step, schedule.epochs * steps)
            loss = lesson.loss(rows, epoch)
            model.zero_grad()
            loss.backward()
            if schedule.longest_gradient:
                nn.utils.clip_grad_norm_(model.parameters(), schedule.longest_gradient)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * schedule.pace(step, steps)
                optimiser.step()
            losses.append(loss.item())
        if not math.isfinite(fmean(losses)):
            raise EarmarkError(f"Training diverged in epoch {epoch + 1}. Try a lower rate.")
        model.eval()
        with torch.no_grad():
            epochs.append({"train loss": fmean(losses), **lesson.examine()})
        if lesson.merit(epochs[-1]) >= lesson.merit(epochs[state["best"]]):
            state |= {"best": epoch, "best model": deepcopy(model.state_dict())}
        log.info("%s, epoch %d: %s", lesson.name, epoch + 1, epochs[-1])
        state |= {"model": model.state_dict(), "optimisers": [each.state_dict() for each in optimisers]}
        _write(checkpoint, state)
    model.load_state_dict(state["best model"])
    model.eval()
    return History(epochs, state["best"], resumed)


def _read(checkpoint: Path) -> dict[str, Any] | None:
    with suppress(OSError, EOFError, RuntimeError, pickle.UnpicklingError):  # a lost one only costs time
        state: dict[str, Any] = torch.load(checkpoint, "cpu", weights_only=True)
        return state
    return None


def _write(checkpoint: Path, state: dict[str, Any]) -> None:
    torch.save(state, buffer := io.BytesIO())  # torch's own writer doesn't say that a disk is full
    with whole_or_not_at_all(checkpoint) as file:
        file.write_bytes(buffer.getbuffer())
