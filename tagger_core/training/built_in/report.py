"""The measured half of a model card: each tag's evidence on recordings that were not trained on."""

from torch import Tensor

from tagger_core.models.spec import ModelSpec
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, SOURCES
from tagger_core.training.calibration import calibration_error
from tagger_core.training.metrics import hits, pr_auc, roc_auc
from tagger_core.training.tables import markdown, percent

_HEADER = ("Category", "Tag", "Labels", "Threshold", "Yes / judged", "ROC-AUC", "PR-AUC")


def tag_table(spec: ModelSpec, scores: Tensor, truth: Tensor) -> str:
    """Markdown, from `valid`'s probabilities and labels, both [recordings, tags]."""
    areas = [area(scores.numpy(), truth.numpy()) for area in (roc_auc, pr_auc)]
    rows = [
        (
            tag.category,
            tag.name,
            "model-labelled" if SOURCES[tag].share else "human",
            f"{threshold:.2f}",
            f"{labels.nansum():.0f} / {labels.isfinite().sum()}",
            *map(percent, figures),
        )
        for tag, threshold, labels, *figures in zip(spec.tags, spec.thresholds, truth.T, *areas, strict=True)
    ]
    human = [number for number, tag in enumerate(spec.tags) if not SOURCES[tag].share]
    error = percent(calibration_error(scores[:, human], truth[:, human]))
    return (
        f"{markdown(_HEADER, rows)}\n\nExpected calibration error of the human-labelled tags: {error} points."
    )


def recall_table(folds: tuple[Tensor, Tensor], valid: tuple[Tensor, Tensor]) -> str:
    """Markdown. Each pair is labelled clips' probabilities and candidates, both [clips, main genres]."""

    def right(probabilities: Tensor, candidates: Tensor, genre: int) -> str:
        alone = (candidates[:, genre] > 0) & (candidates.count_nonzero(dim=1) == 1)
        found = hits(probabilities[alone].numpy(), candidates[alone].sign().numpy())
        return f"{found.sum()} / {len(found)}"

    rows = [(name, right(*folds, genre), right(*valid, genre)) for genre, name in enumerate(MAIN_GENRES)]
    return markdown(("Main genre", "Right in cross-validation", "Right on `valid`"), rows)
