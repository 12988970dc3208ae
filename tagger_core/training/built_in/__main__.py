"""Build the built-in model. Stopped and started again, it carries on."""

import logging
from pathlib import Path
from typing import Annotated

import torch
import typer

from tagger_core.analysis.device import choose_device
from tagger_core.models.network import Network, save_network
from tagger_core.models.spec import ModelSpec
from tagger_core.training.built_in import heads
from tagger_core.training.built_in.distil import EPOCHS, RATE, Student, distil
from tagger_core.training.built_in.excerpts import Excerpts, at_other_speeds, find_recordings, load_excerpts
from tagger_core.training.built_in.music_head import fit_music_head
from tagger_core.training.built_in.report import tags_page
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, SOURCES
from tagger_core.training.evaluation import score
from tagger_core.training.workspace import Workspace


def finish(
    student: Student,
    excerpts: Excerpts,
    embeddings: torch.Tensor,
    folder: Path,
    workspace: Workspace,
) -> None:
    """Put heads on the encoder, and write the model with its table of evidence."""
    evidence = heads.gather_evidence(student, excerpts, embeddings)
    train = evidence.rows("train")
    folds = heads.cross_validate(evidence)
    thresholds = heads.choose_thresholds(folds[0], evidence.tags[train])
    network = Network(ModelSpec("", "Earmark 1", tuple(SOURCES), thresholds, MAIN_GENRES))
    network.encoder = student.encoder
    music = embeddings[excerpts.where("train", music=True)]
    network.heads = heads.train_heads(network.spec, student, evidence.labeller(train), music, workspace)
    fit_music_head(network, excerpts, embeddings)
    spec = save_network(network, folder)

    scores = heads.by_recording(excerpts, score(network.heads, embeddings))
    scores = scores[torch.tensor([recording.is_music for recording in excerpts.recordings])]
    (folder / "tags.md").write_text(tags_page(spec, evidence, folds, scores), encoding="utf-8")


def build(
    data: Annotated[Path, typer.Argument(help="The training data, laid out as the model card says.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    epochs: Annotated[int, typer.Option(help="Epochs of distillation.")] = EPOCHS,
    rate: Annotated[float, typer.Option(help="Its highest learning rate.")] = RATE,
    start: Annotated[Path | None, typer.Option(help="A model folder whose encoder to train further.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tagger_core").setLevel(logging.INFO)
    recordings = find_recordings(data)
    workspace = Workspace(choose_device(device), data / "cache")
    shown = recordings + at_other_speeds(recordings)
    student = distil(data, load_excerpts(data, shown), epochs, rate, workspace, start)
    excerpts = load_excerpts(data, recordings)
    embeddings = heads.embed(student, excerpts)
    finish(student.cpu(), excerpts, embeddings, output, workspace)


if __name__ == "__main__":
    typer.run(build)
