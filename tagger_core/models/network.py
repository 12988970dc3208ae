"""One encoder under three heads, and its folder on disk."""

import hashlib
from dataclasses import replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from tagger_core.errors import FileError
from tagger_core.models.bst import BroadcastSwinEncoder
from tagger_core.models.chain import GroupChain
from tagger_core.models.mel import MelPower, compress
from tagger_core.models.spec import SPEC_FILE, WEIGHTS_FILE, ModelSpec, built_in_model, read_spec


class Heads(nn.Module):
    """BST's genre head, the group chain, and whether it is music at all."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        embedding, state = spec.architecture.embedding, spec.architecture.chain_state
        self.chain = GroupChain(
            embedding, [group.stop - group.start for group in spec.columns.values()], state
        )
        self.main_genre = nn.Linear(embedding, len(spec.main_genres))
        self.music = nn.Linear(embedding, 1)

    def forward(self, embedding: Tensor) -> Tensor:
        """[clips, embedding] -> [clips, ModelSpec.width]."""
        parts = (
            self.chain(embedding).sigmoid(),
            self.main_genre(embedding).softmax(1),
            self.music(embedding).sigmoid(),
        )
        return torch.cat(parts, dim=1)


class Network(nn.Module):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec
        self.mel = MelPower(spec.front_end)
        self.encoder = BroadcastSwinEncoder(spec.front_end, spec.architecture)
        self.heads = Heads(spec)

    def forward(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """[clips, samples] -> scores [clips, ModelSpec.width] and embeddings [clips, embedding].

        The encoder may be in reduced precision; the mels and the heads are always float32.
        """
        picture = compress(self.mel(samples)).to(next(self.encoder.parameters()).dtype)
        embedding = self.encoder(picture).float()
        return self.heads(embedding), embedding


def average_clips(scores: Tensor, embeddings: Tensor) -> tuple[Tensor, Tensor]:
    """[..., clips, values] -> [..., values]: the mean over the clips that are music.

    Applause or a spoken introduction doesn't dilute a song, and a jingle doesn't make a talk one: a track is
    music as far as a third of its clips are.
    """
    music = scores[..., -1]
    weights = (music + 1e-3) / (music + 1e-3).sum(dim=-1, keepdim=True)
    mean_scores, mean_embeddings = (
        (weights[..., None] * values).sum(dim=-2) for values in (scores, embeddings)
    )
    mean_scores[..., -1] = music.sort(descending=True).values[..., music.shape[-1] // 3]
    return mean_scores, mean_embeddings


def load_network(folder: Path | None = None) -> Network:
    """The model in `folder`, or the built-in one, in float32 on the CPU."""
    spec, path = read_spec(folder), (folder or built_in_model()) / WEIGHTS_FILE
    try:
        network = Network(spec)
        network.load_state_dict(load_file(path) | network.mel.state_dict(prefix="mel."))
    except (OSError, SafetensorError) as error:
        raise FileError(path, f"the weights can't be read: {error}") from error
    except (RuntimeError, AssertionError, TypeError) as error:
        raise FileError(path, f"the weights don't fit {SPEC_FILE}") from error
    return network.eval().requires_grad_(False)


def save_network(network: Network, folder: Path) -> ModelSpec:
    """Write the weights in float16, and the spec with their digest as its id."""
    weights = save({name: p.detach().half().cpu().contiguous() for name, p in network.named_parameters()})
    spec = replace(network.spec, id=hashlib.sha256(weights).hexdigest()[:16])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS_FILE).write_bytes(weights)
    (folder / SPEC_FILE).write_text(spec.to_json(), encoding="utf-8")
    return spec
