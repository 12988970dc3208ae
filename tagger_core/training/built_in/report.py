"""The measured half of a model card: each tag's evidence on recordings whose labels were not trained on."""

from typing import NamedTuple

import torch
from torch import Tensor

from tagger_core.models.spec import ModelSpec
from tagger_core.training.built_in.heads import Evidence
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, SOURCES
from tagger_core.training.calibration import calibration_error
from tagger_core.training.metrics import hits, pr_auc, roc_auc
from tagger_core.training.tables import markdown, percent

_PAGE = """\
# Each tag

Written by the training command. [The card](README.md) says how to read it.

Figures on `valid` are of the model itself. Cross-validation is over `train`'s artists, and judges the
regressions that its heads learn from. Each MusicCaps video counts as an artist. The encoder has heard
those recordings with the teachers' opinion of them, so model-labelled tags have no figure there.

## As a tag

{tags}

Expected calibration error of the human-labelled tags on `valid`: {error} points.

## As the main genre

Clips to which people gave just one of these genres.

{genres}
"""
_FIGURES = ("Yes / judged", "ROC-AUC", "PR-AUC")


class _Trial(NamedTuple):
    scores: Tensor  # [recordings, tags]
    truth: Tensor
    main_genre: Tensor  # [recordings, main genres]
    candidates: Tensor


def tags_page(spec: ModelSpec, evidence: Evidence, folds: tuple[Tensor, Tensor], scores: Tensor) -> str:
    """Markdown. `folds` is from `cross_validate`, and `scores` has the model's row for each recording."""
    train, valid = evidence.rows("train"), evidence.rows("valid")
    by_people = evidence.candidates * torch.tensor([[r.clip is not None] for r in evidence.recordings])
    tags, main_genre = scores[valid, : len(spec.tags)], scores[valid, spec.main_genre_columns]
    held_out = _Trial(tags, evidence.tags[valid], main_genre, by_people[valid])
    folded = _Trial(folds[0], evidence.tags[train], folds[1], by_people[train])
    human = [number for number, tag in enumerate(spec.tags) if not SOURCES[tag].share]
    rows = [
        (
            tag.category,
            tag.name,
            "human" if number in human else "model-labelled",
            f"{spec.thresholds[number]:.2f}",
            *_as_a_tag(held_out, number),
            *(_as_a_tag(folded, number) if number in human else ("-",) * len(_FIGURES)),
        )
        for number, tag in enumerate(spec.tags)
    ]
    figures = [f"{where}: {name}" for where in ("`valid`", "Cross-validation") for name in _FIGURES]
    recalls = [(name, _recall(held_out, at), _recall(folded, at)) for at, name in enumerate(MAIN_GENRES)]
    return _PAGE.format(
        tags=markdown(("Category", "Tag", "Labels", "Threshold", *figures), rows),
        error=percent(calibration_error(held_out.scores[:, human], held_out.truth[:, human])),
        genres=markdown(("Main genre", "Right on `valid`", "Right in cross-validation"), recalls),
    )


def _as_a_tag(trial: _Trial, tag: int) -> tuple[str, ...]:
    scores, truth = trial.scores[:, [tag]], trial.truth[:, [tag]]
    areas = (percent(area(scores.numpy(), truth.numpy())[0]) for area in (roc_auc, pr_auc))
    return f"{truth.nansum():.0f} / {truth.isfinite().sum()}", *areas


def _recall(trial: _Trial, genre: int) -> str:
    alone = (trial.candidates[:, genre] > 0) & (trial.candidates.count_nonzero(dim=1) == 1)
    found = hits(trial.main_genre[alone].numpy(), trial.candidates[alone].sign().numpy())
    return f"{found.sum()} / {len(found)}"
