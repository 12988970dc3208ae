"""Teach the encoder what the teachers hear. No human label reaches it, so they can all judge it later."""

from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean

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
from tagger_core.training.built_in.crops import Crops, crop, disguise
from tagger_core.training.built_in.excerpts import Excerpts
from tagger_core.training.loop import Figures, Lesson, Schedule, fit
from tagger_core.training.workspace import Workspace, digest

EPOCHS = 18
_BATCH = 64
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


def _loss(student: Callable[..., tuple[Tensor, Tensor]], crops: Crops, device: torch.device) -> Tensor:
    is_music = crops.is_music.to(device)
    targets = torch.cat([crops.targets, crops.targets.mean(dim=1, keepdim=True)], dim=1).to(device)
    with torch.autocast(device.type, torch.bfloat16):
        imitated, music_logit = student(crops.pictures.to(device), crops.levels.to(device))
    errors = functional.huber_loss(imitated.float(), targets, reduction="none", delta=2.0).mean(dim=1)
    imitation = torch.stack(
        [weight * errors[:, teachers.COLUMNS[name]].mean(dim=1) for name, weight in _WEIGHTS.items()]
    ).sum(dim=0)
    recognition = functional.binary_cross_entropy_with_logits(music_logit.float(), is_music)
    # The teachers have little to say of speech and noise.
    return (imitation * (0.1 + 0.9 * is_music)).mean() + _MUSIC_WEIGHT * recognition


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


def _lesson(student: Student, excerpts: Excerpts, device: torch.device) -> Lesson:
    recordings = excerpts.recordings
    seen = excerpts.taught[excerpts.where("train", music=True)].flatten(0, 1)
    targets = (excerpts.taught - seen.mean(dim=0)) / seen.std(dim=0).clamp_min(0.2)
    is_music = torch.tensor([float(r.is_music) for r in recordings])[excerpts.owner]
    deck = excerpts.where("train")
    compiled = torch.compile(student, dynamic=False)

    def crops(rows: Tensor, *, vary: bool) -> Crops:
        return crop(excerpts.log_mels[rows], targets[rows], is_music[rows], vary=vary)

    def loss(rows: Tensor, _: int) -> Tensor:
        return _loss(compiled, disguise(crops(deck[rows], vary=True)), device)

    def examine() -> Figures:
        batches = excerpts.where("valid", music=True).tensor_split(8)
        return {"valid loss": fmean(_loss(student, crops(b, vary=False), device).item() for b in batches)}

    first = deck[torch.randperm(len(deck))].split(_BATCH)[:_FIRST_GUESS_BATCHES]
    guess_first(student, (crops(rows, vary=True) for rows in first))
    size = len(deck) - len(deck) % _BATCH  # a short batch would be compiled anew
    start = [parameter.sum().item() for parameter in student.encoder.parameters()]
    identity = digest(Architecture(), _WEIGHTS, start, [recording.digest for recording in recordings])
    return Lesson("Distilling", identity, size, loss, examine, lambda f: -f["valid loss"], _optimisers)


def distil(excerpts: Excerpts, epochs: int, workspace: Workspace, start: Path | None = None) -> Student:
    """The encoder begins as that of the model folder `start`, or else as ImageNet's."""
    torch.manual_seed(0)
    student = Student().to(workspace.device.device)
    if start:
        student.encoder.load_state_dict(load_network(start).encoder.state_dict())
    else:
        start_from_imagenet(student.encoder)
    schedule = Schedule(epochs, _BATCH, 8e-4, warm_up=50, cooling=epochs, longest_gradient=1.0)
    fit(student, _lesson(student, excerpts, workspace.device.device), schedule, workspace)
    return student
