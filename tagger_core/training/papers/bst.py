"""The Broadcast Swin Transformer's experiments: four ablations, and short segments against whole tracks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional
from torchaudio.functional import preemphasis

from tagger_core.errors import FileError
from tagger_core.models.bst_classifier import Backbone, BroadcastSwinClassifier
from tagger_core.models.mel import MelPower, compress
from tagger_core.models.spec import FrontEnd
from tagger_core.tag import Category, Tag
from tagger_core.training.calibration import fit_temperature, mean_shares
from tagger_core.training.data.dataset import Dataset, Split, label_table, vocabulary
from tagger_core.training.data.holdout import with_every_split
from tagger_core.training.features import Extractor, Features, extract
from tagger_core.training.loop import Figures, History, Lesson, Schedule, fit
from tagger_core.training.losses import main_genre_loss
from tagger_core.training.metrics import hits
from tagger_core.training.workspace import Workspace, digest

# The paper says 22.5 kHz, and means GTZAN's rate. The bands are librosa's default, and the frames 29.8 s.
FRONT_END = FrontEnd(sample_rate=22050, fft=2048, hop=512, mels=128, top_hz=11025.0, frames=1280, clips=1)
_SEGMENTS = 10


@dataclass(frozen=True)
class Variant:
    name: str
    hierarchical: bool
    selective: bool
    segments: int  # that a track is cut into
    published: float | None = None


@dataclass(frozen=True)
class Settings:
    backbone: Backbone
    schedule: Schedule
    """Its epochs are of whole tracks. Segments multiply the examples, and get fewer for as many steps."""
    segments: int
    seeds: int = 1

    @property
    def bst(self) -> Variant:
        return Variant("BST", True, True, self.segments, 0.99)

    @property
    def variants(self) -> tuple[Variant, ...]:
        """The paper's table 2, and then BST with the other length of input."""
        return (
            Variant("Swin", False, False, self.segments, 0.935),
            Variant("Swin + HSA", True, False, self.segments, 0.98),
            Variant("Swin + SKA", False, True, self.segments, 0.975),
            self.bst,
            Variant("BST, 3 s segments", True, True, _SEGMENTS)
            if self.segments == 1
            else Variant("BST, whole tracks", True, True, 1),
        )


PAPER = Settings(Backbone(), Schedule(epochs=150, batch=16, rate=1e-4), segments=1)
# Without pretraining, a few hundred whole tracks are only learnt by heart.
SMALL = Settings(
    Backbone(side=64, window=4, width=32, depths=(2, 2, 1, 1), pretrained=False),
    Schedule(epochs=40, batch=16, rate=3e-4),
    segments=_SEGMENTS,
)


@dataclass(frozen=True, eq=False)
class Run:
    """One variant with one seed. The tables are [test tracks, genres], at the best epoch on validation."""

    variant: Variant
    history: History
    shares: Tensor
    calibrated: Tensor
    truth: Tensor


@dataclass(frozen=True, eq=False)
class Results:
    settings: Settings
    genres: list[str]
    runs: list[Run]
    shuffled: list[Run]
    """The paper's protocol: training and validation tracks dealt anew, whatever their artists."""


@dataclass(frozen=True, eq=False)
class _Part:
    mels: Tensor  # [tracks, 1, mels, frames]
    truth: Tensor  # [tracks, genres]
    identity: str


def reproduce(dataset: Dataset, settings: Settings, workspace: Workspace) -> Results:
    features, genres = listen(dataset, workspace)
    parts = {split: _part(features.of_split(split), genres) for split in Split}
    trials = list(product(range(settings.seeds), settings.variants))
    runs = [_run(variant, seed, parts, settings, workspace) for seed, variant in trials]
    shuffled = [
        _run(variant, seed, dict(_shuffle(features, genres, seed)), settings, workspace)
        for seed, variant in trials
    ]
    return Results(settings, [genre.name for genre in genres], runs, shuffled)


def listen(dataset: Dataset, workspace: Workspace) -> tuple[Features, list[Tag]]:
    """The pre-emphasised mels of the tracks that have one genre, and those genres."""
    mel = MelPower(FRONT_END).to(workspace.device.device)
    extractor = Extractor(
        "pre-emphasised", FRONT_END, lambda samples: compress(mel(preemphasis(samples)))[:, 0]
    )
    examples = []
    for example in dataset.examples:
        if sum(tag.category is Category.GENRE for tag in example.tags) == 1:
            examples.append(example)
        else:
            workspace.on_failure(
                example.blame(FileError(example.path, "this recipe needs exactly one genre"))
            )
    features = extract(examples, extractor, workspace)
    features = replace(features, examples=with_every_split(features.examples))
    return features, [tag for tag in vocabulary(examples) if tag.category is Category.GENRE]


def _part(features: Features, genres: list[Tag]) -> _Part:
    truth = torch.from_numpy(label_table(features.examples, genres)).nan_to_num()
    return _Part(features.values, truth, digest(features.identities, truth.tolist()))


def _shuffle(features: Features, genres: list[Tag], seed: int) -> Iterator[tuple[Split, _Part]]:
    """The real test tracks stay out, so that no run ever trains on one."""
    splits = [example.split for example in features.examples]
    pool = torch.tensor([row for row, split in enumerate(splits) if split is not Split.TEST])
    rows = pool[torch.randperm(len(pool), generator=torch.Generator().manual_seed(seed))].tolist()
    yield Split.TRAIN, _part(features.take(rows[: splits.count(Split.TRAIN)]), genres)
    yield Split.TEST, _part(features.take(rows[splits.count(Split.TRAIN) :]), genres)


def _run(
    variant: Variant, seed: int, parts: dict[Split, _Part], settings: Settings, workspace: Workspace
) -> Run:
    """Without a validation part, the epoch is picked on the test part, as in the paper."""
    device, side, segments = workspace.device.device, settings.backbone.side, variant.segments
    train, test = parts[Split.TRAIN], parts[Split.TEST]
    chooser = Split.VALID if Split.VALID in parts else Split.TEST
    torch.manual_seed(seed)
    model = BroadcastSwinClassifier(
        settings.backbone,
        train.truth.shape[1],
        hierarchical=variant.hierarchical,
        selective=variant.selective,
    ).to(device)
    pictures = {split: _pictures(part.mels, segments, side) for split, part in parts.items()}
    right: list[Tensor] = []

    def loss(rows: Tensor, _: int) -> Tensor:
        logits = model(pictures[Split.TRAIN][rows].to(device, torch.float32))
        labels = train.truth[rows // segments].argmax(dim=1).to(device)
        right.append(logits.argmax(dim=1) == labels)
        return functional.cross_entropy(logits, labels)

    @torch.no_grad()
    def logits_of(split: Split) -> Tensor:
        batches = [model(some.to(device, torch.float32)).cpu() for some in pictures[split].split(64)]
        return torch.cat(batches).view(-1, segments, train.truth.shape[1])

    def examine() -> Figures:
        figures = {"train accuracy": torch.cat(right).float().mean().item()}
        right.clear()
        for split in sorted({chooser, Split.TEST}):
            shares, truth = mean_shares(logits_of(split)), parts[split].truth
            figures[f"{split} accuracy"] = float(hits(shares.numpy(), truth.numpy()).mean())
            figures[f"{split} loss"] = main_genre_loss(shares, truth).item()
        return figures

    lesson = Lesson(
        f"{variant.name}, seed {seed}" + ", shuffled" * (chooser is Split.TEST),
        digest(variant, settings.backbone, [part.identity for part in parts.values()]),
        len(pictures[Split.TRAIN]),
        loss,
        examine,
        merit=lambda figures: figures[f"{chooser} accuracy"],
    )
    schedule = replace(settings.schedule, epochs=max(1, settings.schedule.epochs // segments), seed=seed)
    history = fit(model, lesson, schedule, workspace)
    temperature, logits = fit_temperature(logits_of(chooser), parts[chooser].truth), logits_of(Split.TEST)
    return Run(variant, history, mean_shares(logits), mean_shares(logits, temperature), test.truth)


def _pictures(mels: Tensor, segments: int, side: int) -> Tensor:
    """[tracks, 1, mels, frames] -> [tracks * segments, 1, side, side]."""
    pieces = (torch.stack(track.float().chunk(segments, dim=2)) for track in mels)
    return torch.cat(
        [functional.interpolate(each, side, mode="bilinear", antialias=True).half() for each in pieces]
    )
