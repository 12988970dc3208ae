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
from tagger_core.training.built_in.distil import EPOCHS, Student, distil
from tagger_core.training.built_in.excerpts import Excerpts, at_other_speeds, find_recordings, load_excerpts
from tagger_core.training.built_in.music_head import fit_music_head
from tagger_core.training.built_in.report import recall_table, tag_table
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, SOURCES
from tagger_core.training.evaluation import score
from tagger_core.training.workspace import Workspace


def finish(
    student: Student, excerpts: Excerpts, embeddings: torch.Tensor, folder: Path, workspace: Workspace
) -> None:
    """Put heads on the encoder, and write the model with its table of evidence."""
    evidence = heads.gather_evidence(student, excerpts, embeddings)
    train, valid = evidence.rows("train"), evidence.rows("valid")
    fold_tags, fold_genres = heads.cross_validate(evidence)
    thresholds = heads.choose_thresholds(fold_tags, evidence.tags[train])
    network = Network(ModelSpec("", "Earmark 1", tuple(SOURCES), thresholds, MAIN_GENRES))
    network.encoder = student.encoder
    music = embeddings[excerpts.where("train", music=True)]
    network.heads = heads.train_heads(network.spec, student, evidence.labeller(train), music, workspace)
    fit_music_head(network, excerpts, embeddings)
    spec = save_network(network, folder)

    scores = heads.by_recording(excerpts, score(network.heads, embeddings))
    scores = scores[torch.tensor([recording.is_music for recording in excerpts.recordings])]
    by_people = evidence.candidates * torch.tensor([[r.clip is not None] for r in evidence.recordings])
    parts = (
        "# Each tag\n\nWritten by the training command. [The card](README.md) says how to read it.",
        "## On `valid`",
        tag_table(spec, scores[valid, : len(spec.tags)], evidence.tags[valid]),
        "## As the main genre",
        "Clips to which people gave just one of these genres. Cross-validation is over `train`'s artists,\n"
        "and judges the regression that the genre head learns from.",
        recall_table(
            (fold_genres, by_people[train]), (scores[valid, spec.main_genre_columns], by_people[valid])
        ),
    )
    (folder / "tags.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def build(
    data: Annotated[Path, typer.Argument(help="The training data, laid out as the model card says.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    epochs: Annotated[int, typer.Option(help="Epochs of distillation.")] = EPOCHS,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tagger_core").setLevel(logging.INFO)
    recordings = find_recordings(data)
    workspace = Workspace(choose_device(device), data / "cache")
    student = distil(load_excerpts(data, recordings + at_other_speeds(recordings)), epochs, workspace)
    excerpts = load_excerpts(data, recordings)
    embeddings = heads.embed(student, excerpts)
    finish(student.cpu(), excerpts, embeddings, output, workspace)


if __name__ == "__main__":
    typer.run(build)
