"""How well `earmark train` learns three genres under made-up names from a few dozen tracks of each."""

import tempfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from tagger_core import Category, Tag
from tagger_core.training.built_in.corpus import read_manifest
from tagger_core.training.data.dataset import Dataset, Example, Split, of_split
from tagger_core.training.evaluation import evaluate
from tagger_core.training.tables import markdown, percent
from tagger_core.training.train import train
from tagger_core.training.workspace import Workspace

GENRES = ("Blues", "Classical", "Country", "Disco", "Jazz", "Pop")  # the others have too few tracks
EPOCHS = 3


def main(
    manifest: Annotated[Path, typer.Argument(help="clips.csv, as in the built-in model's card.")],
    audio: Path,
    split: Split = Split.VALID,
) -> None:
    clips = [clip for clip in read_manifest(manifest, audio, (Split.TRAIN, split)) if clip.dataset == "gtzan"]
    accuracies = {}
    with tempfile.TemporaryDirectory() as scratch:
        workspace, model = replace(Workspace(), cache=Path(scratch) / "cache"), Path(scratch) / "model"
        for genres in combinations(GENRES, 3):
            examples = tuple(
                Example(
                    clip.path,
                    frozenset({Tag(Category.GENRE, made_up)}),
                    frozenset({Category.GENRE}),
                    split=Split(clip.split),
                    artist=clip.artist,
                )
                for made_up, genre in zip(("Glorp", "Zib", "Wump"), genres, strict=True)
                for clip in clips
                if f"genre:{genre}" in clip.labels
            )
            train(Dataset(manifest, tuple(of_split(examples, Split.TRAIN))), model, workspace, epochs=EPOCHS)
            accuracies[", ".join(genres)] = evaluate(
                Dataset(manifest, examples), workspace, model, split
            ).accuracy
    print(markdown(("Genres", f"Accuracy on {split}"), sorted(accuracies.items(), key=lambda a: a[1].value)))
    print(f"\nMean: {percent(fmean(each.value for each in accuracies.values()))}%")


if __name__ == "__main__":
    typer.run(main)
