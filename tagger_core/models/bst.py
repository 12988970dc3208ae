"""The Broadcast Swin Transformer (Duan, "Broadcast Swin Transformer for Music Genre Classification").

Four Swin stages, then the broadcast mechanism: hierarchical self-attention and selective-kernel attention.
"""

import torch
from timm.models.swin_transformer import SwinTransformer
from torch import Tensor, nn

from tagger_core.models.spec import Architecture, FrontEnd

_REDUCTION = 16
_GROUPS = 32


def run_stages(patches: Tensor, stages: nn.Sequential) -> list[Tensor]:
    """Embedded patches -> each stage's output, all [clips, height, width, channels]."""
    outputs = [patches]
    for stage in stages:
        outputs.append(stage(outputs[-1]))
    return outputs[1:]


class HierarchicalSelfAttention(nn.Module):
    """Figure 4: every stage has a say in how much each channel of the last stage counts."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        hidden = sum(widths) // _REDUCTION
        self.mlp = nn.Sequential(
            nn.Linear(sum(widths), hidden), nn.ReLU(), nn.Linear(hidden, widths[-1]), nn.Sigmoid()
        )

    def weights(self, stages: list[Tensor]) -> Tensor:
        """Each stage's [clips, height, width, channels] -> [clips, last stage's channels]."""
        weights: Tensor = self.mlp(torch.cat([stage.mean(dim=(1, 2)) for stage in stages], dim=1))
        return weights

    def forward(self, stages: list[Tensor]) -> Tensor:
        return stages[-1] * self.weights(stages)[:, None, None]


class SelectiveKernelAttention(nn.Module):
    """Figure 5: each channel chooses among convolutions of several sizes."""

    def __init__(self, channels: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        convolutions = [
            nn.Conv2d(channels, channels, size, padding=size // 2, groups=_GROUPS) for size in kernels
        ]
        # Start as the identity, so pretrained stages are heard from step one.
        for convolution in convolutions:
            nn.init.dirac_(convolution.weight, _GROUPS)
        self.branches = nn.ModuleList(convolutions)
        self.reduce = nn.Sequential(nn.Linear(channels, channels // _REDUCTION), nn.ReLU())
        self.attend = nn.Linear(channels // _REDUCTION, channels * len(kernels))

    def split(self, features: Tensor) -> Tensor:
        """[clips, height, width, channels] -> [clips, branches, height, width, channels]."""
        maps = features.permute(0, 3, 1, 2)
        return torch.stack([branch(maps).permute(0, 2, 3, 1) for branch in self.branches], dim=1)

    def fuse(self, branches: Tensor) -> Tensor:
        """[clips, branches, height, width, channels] -> [clips, branches, channels], summing to one."""
        logits: Tensor = self.attend(self.reduce(branches.sum(dim=1).mean(dim=(1, 2))))
        return logits.view(len(logits), len(self.branches), -1).softmax(dim=1)

    def forward(self, features: Tensor) -> Tensor:
        """Select. [clips, height, width, channels] -> the same."""
        branches = self.split(features)
        return (branches * self.fuse(branches)[:, :, None, None]).sum(dim=1)


class BroadcastSwinEncoder(nn.Module):
    """Figure 6 up to the classifier. Its embedding serves the genre head and the group chain alike."""

    def __init__(self, front_end: FrontEnd, architecture: Architecture) -> None:
        super().__init__()
        widths = [architecture.width * 2**stage for stage in range(len(architecture.depths))]
        swin = SwinTransformer(
            img_size=(front_end.mels, front_end.frames),
            patch_size=architecture.patch,  # type: ignore[arg-type]
            in_chans=1,
            num_classes=0,
            embed_dim=architecture.width,
            depths=architecture.depths,
            num_heads=tuple(width // 32 for width in widths),
            window_size=architecture.window,
            mlp_ratio=architecture.mlp_ratios,  # type: ignore[arg-type]
            drop_path_rate=0.0,
            weight_init="skip",
        )
        self.patch_embed, self.layers, self.norm = swin.patch_embed, swin.layers, swin.norm
        self.hierarchical = HierarchicalSelfAttention(widths)
        self.selective = SelectiveKernelAttention(widths[-1], architecture.kernels)
        bands = front_end.mels // architecture.patch[0] // 2 ** (len(widths) - 1)
        self.project = nn.Sequential(
            nn.Linear(bands * widths[-1], architecture.embedding),
            nn.LayerNorm(architecture.embedding, elementwise_affine=False),
        )

    def forward(self, picture: Tensor) -> Tensor:
        """[clips, 1, mels, frames] -> [clips, embedding]."""
        return self.pool(self.features(picture))

    def features(self, picture: Tensor) -> Tensor:
        """[clips, 1, mels, frames] -> [clips, bands, times, channels]."""
        stages = run_stages(self.patch_embed(picture), self.layers)
        features: Tensor = self.norm(self.selective(self.hierarchical(stages)))
        return features

    def pool(self, features: Tensor) -> Tensor:
        """Over time alone: unlike an object in a photo, a sound's height says what it is."""
        embedding: Tensor = self.project(features.mean(dim=2).flatten(1))
        return embedding
