"""Teach the encoder what the teachers hear. No human label reaches it, so they can all judge it later."""

from collections.abc import Callable, Iterable
from pathlib import Path

import timm
import torch
from sklearn.linear_model import Ridge
from timm.layers.pos_embed_rel import resize_rel_pos_bias_table
from torch import Tensor, nn
from torch.nn import functional

from tagger_core.models.bst import BroadcastSwinEncoder
from tagger_core.models.bst_classifier import SWIN_T
from tagger_core.models.network import load_network
from tagger_core.models.spec import Architecture, FrontEnd
from tagger_core.training.built_in import teachers
from tagger_core.training.built_in.codec import opus_pairs
from tagger_core.training.built_in.crops import Crops, crop, crop_pairs, disguise
from tagger_core.training.built_in.excerpts import Excerpts
from tagger_core.training.loop import Figures, Lesson, Schedule, fit
from tagger_core.training.workspace import Workspace, digest

EPOCHS = 18
RATE = 8e-4
_BATCH = 64
_PAIRS = 10  # in each batch, beside its crops
_WEIGHTS = {
    "msd embedding": 1.0,
    "msd": 0.5,
    "mtt embedding": 0.7,
    "mtt": 0.3,
    "jamendo embedding": 0.15,
    "jamendo": 0.2,
    "msd-fcn embedding": 0.15,
    "msd-fcn": 0.2,
    "yamnet": 0.8,
}
_MUSIC_WEIGHT = 0.3
_CODEC_WEIGHT = 3.0
_FIRST_GUESS_BATCHES = 32
_RIDGE = 50.0


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        architecture = Architecture()
        self.encoder = BroadcastSwinEncoder(FrontEnd(), architecture)
        self.imitate = nn.Linear(architecture.embedding, teachers.WIDTH)
        # The teachers are swayed by loudness, which the encoder can't hear. This takes up that sway, so that
        # the encoder needn't learn each song's level by heart. `imitate` is their view at the usual level.
        self.sway = nn.Linear(architecture.embedding, teachers.WIDTH)
        nn.init.zeros_(self.sway.weight)
        self.music = nn.Linear(architecture.embedding, 1)

    def forward(self, pictures: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
        """The teachers' rows [crops, 3, teachers.WIDTH] for each half and the whole, and music's logit."""
        features = self.encoder.features(pictures)
        embeddings = torch.stack([self.encoder.pool(f) for f in (*features.chunk(2, dim=2), features)], dim=1)
        imitated = self.imitate(embeddings) + 0.3 * levels[:, None, None] * self.sway(embeddings)
        return imitated, self.music(embeddings[:, -1])[:, 0]


def start_from_imagenet(encoder: BroadcastSwinEncoder) -> None:
    """Copy Swin-T's weights, cut and resized to fit."""
    source = timm.create_model(SWIN_T, pretrained=True, in_chans=1).state_dict()
    blocks = dict(encoder.named_modules())
    with torch.no_grad():
        for name, parameter in encoder.named_parameters():
            if (weights := source.get(name)) is None:
                continue
            if name == "patch_embed.proj.weight":
                stretch = parameter.shape[-1] // weights.shape[-1]
                weights = weights.repeat_interleave(stretch, dim=-1) / stretch
            elif name.endswith("relative_position_bias_table"):
                window = blocks[name.rpartition(".")[0]].window_size
                weights = resize_rel_pos_bias_table(weights, window, parameter.shape)
            parameter.copy_(weights[tuple(map(slice, parameter.shape))])


def _distance(imitated: Tensor, targets: Tensor) -> Tensor:
    """Between rows [crops, 3, teachers.WIDTH] -> [crops]."""
    errors = functional.huber_loss(imitated, targets, reduction="none", delta=2.0).mean(dim=1)
    by_teacher = [weight * errors[:, teachers.COLUMNS[name]].mean(dim=1) for name, weight in _WEIGHTS.items()]
    return torch.stack(by_teacher).sum(dim=0)


def losses(
    student: Callable[..., tuple[Tensor, Tensor]], crops: Crops, pairs: Tensor, device: torch.device
) -> tuple[Tensor, Tensor]:
    """How far it is from the teachers on `crops`, and from itself on the two pictures of each of `pairs`."""
    count, is_music = len(crops.pictures), crops.is_music.to(device)
    targets = torch.cat([crops.targets, crops.targets.mean(dim=1, keepdim=True)], dim=1).to(device)
    pictures, levels = torch.cat([crops.pictures, pairs]), functional.pad(crops.levels, (0, len(pairs)))
    with torch.autocast(device.type, torch.bfloat16):
        imitated, music_logit = student(pictures.to(device), levels.to(device))
    imitated, paired = imitated.float().tensor_split([count])
    # The teachers have little to say of speech and noise.
    imitation = (_distance(imitated, targets) * (0.1 + 0.9 * is_music)).mean()
    recognition = functional.binary_cross_entropy_with_logits(music_logit[:count].float(), is_music)
    return imitation + _MUSIC_WEIGHT * recognition, _distance(paired[::2], paired[1::2]).mean()


def _optimisers(student: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the Swin stages' matrices, and AdamW for the rest."""
    named = dict(student.named_parameters())
    matrices = [
        name for name, p in named.items() if ".layers." in name and p.ndim == 2 and "table" not in name
    ]
    rest = [p for name, p in named.items() if name not in matrices]
    return [
        torch.optim.Muon(
            [named[name] for name in matrices], rate, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(rest, rate / 2, (0.9, 0.98), weight_decay=0.01, fused=True),
    ]


@torch.no_grad()
def guess_first(student: Student, batches: Iterable[Crops]) -> None:
    """Fit the imitation to the encoder as it is. Left random, its errors would undo what that knows."""
    device = student.music.weight.device
    embeddings, targets = [], []
    for crops in batches:
        with torch.autocast(device.type, torch.bfloat16):
            embeddings.append(student.encoder(crops.pictures.to(device)).float().cpu())
        targets.append(crops.targets.mean(dim=1))
    fitted = Ridge(_RIDGE).fit(torch.cat(embeddings), torch.cat(targets))
    student.imitate.weight.copy_(torch.from_numpy(fitted.coef_))
    student.imitate.bias.copy_(torch.from_numpy(fitted.intercept_))


class _Material:
    """What the student is shown."""

    def __init__(self, data: Path, excerpts: Excerpts) -> None:
        self.excerpts = excerpts
        seen = excerpts.taught[excerpts.where("train", music=True)].flatten(0, 1)
        self._targets = (excerpts.taught - seen.mean(dim=0)) / seen.std(dim=0).clamp_min(0.2)
        self._is_music = torch.tensor([float(r.is_music) for r in excerpts.recordings])[excerpts.owner]
        self.deck = excerpts.where("train")
        self.pairs = {split: opus_pairs(data, excerpts, split) for split in ("train", "valid")}

    def crops(self, rows: Tensor, *, vary: bool) -> Crops:
        return crop(self.excerpts.log_mels[rows], self._targets[rows], self._is_music[rows], vary=vary)


def _lesson(student: Student, material: _Material, device: torch.device) -> Lesson:
    deck, compiled = material.deck, torch.compile(student, dynamic=False)

    def loss(rows: Tensor, _: int) -> Tensor:
        pairs = material.pairs["train"][torch.randint(len(material.pairs["train"]), (_PAIRS,))]
        crops = disguise(material.crops(deck[rows], vary=True))
        imitation, codec = losses(compiled, crops, crop_pairs(pairs, vary=True), device)
        return imitation + _CODEC_WEIGHT * codec

    def examine() -> Figures:
        batches = (material.excerpts.where("valid", music=True), material.pairs["valid"])
        measured = [
            losses(student, material.crops(rows, vary=False), crop_pairs(pairs, vary=False), device)
            for rows, pairs in zip(*(each.tensor_split(8) for each in batches), strict=True)
        ]
        return dict(zip(("valid loss", "Opus gap"), torch.tensor(measured).mean(dim=0).tolist(), strict=True))

    def merit(figures: Figures) -> float:
        return -figures["valid loss"] - _CODEC_WEIGHT * figures["Opus gap"]

    size = len(deck) - len(deck) % _BATCH  # a short batch would be compiled anew
    start = [parameter.sum().item() for parameter in student.encoder.parameters()]
    recordings = [recording.digest for recording in material.excerpts.recordings]
    identity = digest(Architecture(), _WEIGHTS, _CODEC_WEIGHT, start, recordings)
    return Lesson("Distilling", identity, size, loss, examine, merit, _optimisers)


def distil(
    data: Path, excerpts: Excerpts, epochs: int, rate: float, workspace: Workspace, start: Path | None = None
) -> Student:
    """The encoder begins as that of the model folder `start`, or else as ImageNet's."""
    material, device = _Material(data, excerpts), workspace.device.device
    torch.manual_seed(0)
    student = Student().to(device)
    if start:
        student.encoder.load_state_dict(load_network(start).encoder.state_dict())
    else:
        start_from_imagenet(student.encoder)
    first = material.deck[torch.randperm(len(material.deck))].split(_BATCH)[:_FIRST_GUESS_BATCHES]
    guess_first(student, (material.crops(rows, vary=True) for rows in first))
    schedule = Schedule(epochs, _BATCH, rate, warm_up=50, cooling=epochs, longest_gradient=1.0)
    fit(student, _lesson(student, material, device), schedule, workspace)
    return student
