"""Write the built-in model's corpus as a CSV with all three categories, for the group-chain recipe.

No clip is judged by people in all three. In `train` the teachers fill the gaps, so those cells are
model-labelled; `valid` and `test` hold people's labels alone.
"""

import csv
from pathlib import Path
from typing import Annotated

import torch
import typer
from safetensors.torch import load_file
from torch import Tensor

from tagger_core.tag import Category
from tagger_core.training.built_in.corpus import LabelledClip, read_manifest
from tagger_core.training.built_in.excerpts import find_recordings
from tagger_core.training.built_in.labels import hints
from tagger_core.training.built_in.vocabulary import SOURCES
from tagger_core.training.data.dataset import Split
from tagger_core.training.data.spreadsheet import NOTHING, UNSURE

_HUMAN = {tag: source for tag, source in SOURCES.items() if source.judged_by}


def _verdicts(clips: list[LabelledClip]) -> Tensor:
    rows = ([source.verdict(tag.category, clip) for tag, source in _HUMAN.items()] for clip in clips)
    return torch.tensor([[torch.nan if each is None else float(each) for each in row] for row in rows])


def _filled(data: Path, clips: list[LabelledClip]) -> Tensor:
    """Where nobody judged, a tag goes to the teachers' likeliest clips, as often as people gave it."""
    files = {recording.clip: recording.cache_file(data) for recording in find_recordings(data)}
    taught = torch.stack([load_file(files[clip])["taught"].mean(dim=(0, 1)) for clip in clips])
    opinions, verdicts = hints(taught)[:, [tag in _HUMAN for tag in SOURCES]], _verdicts(clips)
    for opinion, verdict in zip(opinions.T, verdicts.T, strict=True):
        gaps = verdict.isnan()
        verdict[gaps] = (opinion[gaps] > opinion[~gaps].quantile(1 - verdict.nanmean())).float()
    return verdicts


def _cell(category: Category, verdicts: Tensor) -> str:
    marked = [(tag.name, verdicts[n]) for n, tag in enumerate(_HUMAN) if tag.category is category]
    if all(verdict.isnan() for _, verdict in marked):
        return ""
    return (
        "|".join(name + UNSURE * bool(verdict.isnan()) for name, verdict in marked if verdict != 0) or NOTHING
    )


def write_table(
    data: Annotated[Path, typer.Argument(help="The built-in model's training data, with its cache.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
) -> None:
    with output.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "split", "artist", *Category])
        for split in Split:
            clips = read_manifest(data / "clips.csv", data / "corpus", [split])
            table = _filled(data, clips) if split is Split.TRAIN else _verdicts(clips)
            for clip, verdicts in zip(clips, table, strict=True):
                cells = [_cell(category, verdicts) for category in Category]
                writer.writerow([clip.path.absolute(), split, clip.artist, *cells])


if __name__ == "__main__":
    typer.run(write_table)
