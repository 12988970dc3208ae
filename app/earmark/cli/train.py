"""earmark train"""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import terminal, training
from earmark.words import count


def run(
    context: typer.Context,
    data: training.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
    ],
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the tracks. The best one is kept.")] = 10,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives the same model.")] = 0,
    audio: training.Audio = None,
    subset: training.JamendoSubset = None,
    cache: training.Cache = None,
) -> None:
    """Train a model on your own tags.

    It starts from the built-in model, or from --model. Stopped and started again, it carries on.
    """
    with training.working(context, data, audio, subset, cache) as (dataset, workspace):
        from tagger_core.training.train import train

        trained = train(dataset, output, workspace, start=context.obj.model, epochs=epochs, seed=seed)
        if trained.history.resumed:
            terminal.note(f"Carried on after epoch {trained.history.resumed}.")
        terminal.say(
            f"Wrote {output}: {count(len(trained.spec.tags), 'tag')} from"
            f" {count(trained.tracks, 'track')}, epoch {trained.history.best + 1} of {epochs},"
            f" on {workspace.device}."
        )
        training.show(
            f"\nOn the tracks held out for validation:\n\n{trained.validation}"
            if trained.validation
            else "There were too few tracks or artists to hold any out, so the model is unmeasured."
        )
