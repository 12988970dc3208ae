"""Train the group chain and the genre head on the frozen encoder, and choose each tag's threshold."""

from dataclasses import dataclass

import torch
from rich.progress import track
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from tagger_core.models.mel import compress
from tagger_core.models.network import Heads
from tagger_core.models.spec import FrontEnd, ModelSpec
from tagger_core.training.built_in.distil import Student
from tagger_core.training.built_in.excerpts import FRAMES, Excerpts, Recording
from tagger_core.training.built_in.labeller import Labeller
from tagger_core.training.built_in.labels import main_genre_candidates, mood_candidates, tag_labels
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, MOOD_CHOICES, SOURCES, Source
from tagger_core.training.calibration import best_threshold
from tagger_core.training.loop import Lesson, Schedule, fit
from tagger_core.training.workspace import Workspace, digest

_CROPS = 5  # enough to cover an excerpt
_SCHEDULE = Schedule(epochs=30, batch=64, rate=2e-3, warm_up=200, cooling=25)
_MODEL_THRESHOLD = 0.5
# One of 4Q's moods fits most music, and a near miss is a neighbour. So their threshold is low, but keeps the
# opposite mood under one clip in 25 in cross-validation.
_QUADRANT_THRESHOLD = 0.3


@dataclass(frozen=True)
class Evidence:
    """One row for each music recording."""

    recordings: list[Recording]
    heard: Tensor  # the student's imitation of the teachers
    tags: Tensor
    candidates: Tensor
    moods: list[Tensor]

    def rows(self, split: str) -> Tensor:
        return torch.tensor([recording.split == split for recording in self.recordings]).nonzero()[:, 0]

    def labeller(self, rows: Tensor) -> Labeller:
        moods = [table[rows] for table in self.moods]
        return Labeller(self.heard[rows], self.tags[rows], self.candidates[rows], moods)


@torch.no_grad()
def embed(student: Student, excerpts: Excerpts) -> Tensor:
    """[excerpts, crops, embedding], on the CPU."""
    frames, device = FrontEnd().frames, student.music.weight.device
    embeddings = []
    for log_mels in track(excerpts.log_mels.split(4), "Embedding"):
        crops = log_mels.unfold(2, frames, (FRAMES - frames) // (_CROPS - 1)).transpose(1, 2).flatten(0, 1)
        with torch.autocast(device.type, torch.bfloat16):
            embeddings.append(student.encoder(compress(crops.float().exp()).to(device)).float().cpu())
    return torch.cat(embeddings).view(len(excerpts.owner), _CROPS, -1)


def by_recording(excerpts: Excerpts, values: Tensor) -> Tensor:
    """[excerpts, ...] -> [recordings, ...], by the mean."""
    return torch.stack([part.mean(dim=0) for part in values.split(excerpts.owner.bincount().tolist())])


@torch.no_grad()
def gather_evidence(student: Student, excerpts: Excerpts, embeddings: Tensor) -> Evidence:
    music = [number for number, recording in enumerate(excerpts.recordings) if recording.is_music]
    recordings = [excerpts.recordings[number] for number in music]
    taught = by_recording(excerpts, excerpts.taught.mean(dim=1))[music]
    heard = student.imitate(by_recording(excerpts, embeddings.mean(dim=1))[music])
    tags = tag_labels(recordings, taught)
    return Evidence(
        recordings, heard, tags, main_genre_candidates(recordings, tags), mood_candidates(recordings, tags)
    )


def cross_validate(evidence: Evidence) -> tuple[Tensor, Tensor]:
    """Each `train` recording's tags and main genre, by a labeller that saw none of its artist's labels."""
    train = evidence.rows("train")
    artists = [(r.clip and r.clip.artist) or r.name for r in evidence.recordings if r.split == "train"]
    tags, genres = torch.empty(len(train), len(SOURCES)), torch.empty(len(train), len(MAIN_GENRES))
    for seen, unseen in GroupKFold(5).split(train, groups=artists):
        tags[unseen], genres[unseen] = evidence.labeller(train[seen])(evidence.heard[train[unseen]])
    return tags, genres


def choose_thresholds(probabilities: Tensor, tags: Tensor) -> tuple[float, ...]:
    def choose(scores: Tensor, truth: Tensor, source: Source) -> float:
        if source.name in MOOD_CHOICES["4q"]:
            return _QUADRANT_THRESHOLD
        return _MODEL_THRESHOLD if source.share else best_threshold(scores, truth)

    return tuple(choose(*each) for each in zip(probabilities.T, tags.T, SOURCES.values(), strict=True))


def train_heads(
    spec: ModelSpec,
    student: Student,
    labeller: Labeller,
    embeddings: Tensor,
    workspace: Workspace,
) -> Heads:
    """Fit the mean over a track's clips, which is what people see, to the labeller's view of that track."""
    torch.manual_seed(0)
    heads = Heads(spec)

    @torch.no_grad()
    def label(clips: Tensor) -> tuple[Tensor, Tensor]:
        return labeller(student.imitate(clips.mean(dim=1)))

    def loss(rows: Tensor, _: int) -> Tensor:
        first, second = embeddings[rows], embeddings[torch.randint_like(rows, len(embeddings))]
        # Tracks that lie between and beyond ours, so that the heads agree with the labeller on new music too.
        mix = 0.3 * torch.randn(len(rows), 1, 1)
        clips = (first + mix * (second - first)) / ((1 - mix) ** 2 + mix**2).sqrt().clamp_min(1)
        tags, main_genre = label(clips)
        scores = heads(clips.flatten(0, 1)).unflatten(0, (len(rows), -1)).mean(dim=1)
        total = binary_cross_entropy(scores[:, : len(spec.tags)].clamp(0, 1), tags, reduction="sum")
        total -= (main_genre * scores[:, spec.main_genre_columns].clamp_min(1e-9).log()).sum()
        return total / len(rows)

    identity = digest(spec.tags, [labels.tolist() for labels in label(embeddings)])
    lesson = Lesson("Training the heads", identity, len(embeddings), loss, dict, lambda _: 0)
    fit(heads, lesson, _SCHEDULE, workspace)
    return heads.requires_grad_(False)
