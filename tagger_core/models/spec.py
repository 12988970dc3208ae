"""What a model folder's JSON says. Reading it needs no torch."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from tagger_core.errors import FileError
from tagger_core.tag import Category, Tag

FORMAT = 1
SPEC_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"


@dataclass(frozen=True)
class FrontEnd:
    """How audio becomes the mel spectrogram that the encoder sees."""

    sample_rate: int = 16000
    fft: int = 512
    hop: int = 256
    mels: int = 96
    top_hz: float = 7200.0  # below the roll-off of resamplers, which would give the source's rate away
    frames: int = 384
    clips: int = 8
    overlap: bool = False  # whether a short track gets all the clips, rather than just enough to cover it

    @property
    def clip_samples(self) -> int:
        return (self.frames - 1) * self.hop + self.fft

    @property
    def clip_seconds(self) -> float:
        return self.clip_samples / self.sample_rate


@dataclass(frozen=True)
class Architecture:
    patch: tuple[int, int] = (4, 8)
    window: int = 6
    width: int = 96
    depths: tuple[int, ...] = (1, 1, 4, 1)  # a block costs most where the tokens are many
    mlp_ratios: tuple[int, ...] = (4, 4, 4, 2)
    kernels: tuple[int, ...] = (1, 3, 5)
    embedding: int = 512
    chain_state: int = 256


@dataclass(frozen=True)
class ModelSpec:
    """A model's identity and vocabulary.

    A track's scores are one row of `width` numbers: a probability for each of `tags`, then BST's
    distribution over `main_genres`, then the probability that the track is music at all.
    """

    id: str  # a digest of the weights
    name: str
    tags: tuple[Tag, ...]  # in chain order, category by category
    thresholds: tuple[float, ...]  # one for each tag
    main_genres: tuple[str, ...]  # each is also among `tags`
    front_end: FrontEnd = FrontEnd()
    architecture: Architecture = Architecture()

    @property
    def width(self) -> int:
        return len(self.tags) + len(self.main_genres) + 1

    @property
    def main_genre_columns(self) -> slice:
        return slice(len(self.tags), self.width - 1)

    @cached_property
    def columns(self) -> dict[Category, slice]:
        """Where each category's tags are in a row of scores, in chain order."""
        categories = [tag.category for tag in self.tags]
        return {
            category: slice(
                categories.index(category), categories.index(category) + categories.count(category)
            )
            for category in dict.fromkeys(categories)
        }

    def to_json(self) -> str:
        thresholds: dict[str, dict[str, float]] = {}
        for tag, threshold in zip(self.tags, self.thresholds, strict=True):
            thresholds.setdefault(tag.category, {})[tag.name] = threshold
        fields = {
            "format": FORMAT,
            "id": self.id,
            "name": self.name,
            "front_end": asdict(self.front_end),
            "architecture": asdict(self.architecture),
            "chain_order": list(thresholds),
            "thresholds": thresholds,
            "main_genres": self.main_genres,
        }
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "ModelSpec":
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(f"it has format {fields['format']!r}, and this Earmark reads {FORMAT}")
        thresholds = {
            Tag(Category(category), name): float(threshold)
            for category in fields["chain_order"]
            for name, threshold in fields["thresholds"][category].items()
        }
        if unusable := [tag for tag, threshold in thresholds.items() if not 0 < threshold < 1]:
            raise ValueError(f"the threshold of {unusable[0]} is not between 0 and 1")
        if strays := [name for name in fields["main_genres"] if Tag(Category.GENRE, name) not in thresholds]:
            raise ValueError(f"the main genre {strays[0]} has no threshold")
        architecture = fields["architecture"].items()
        return cls(
            id=fields["id"],
            name=fields["name"],
            tags=tuple(thresholds),
            thresholds=tuple(thresholds.values()),
            main_genres=tuple(fields["main_genres"]),
            front_end=FrontEnd(**fields["front_end"]),
            architecture=Architecture(**{k: tuple(v) if isinstance(v, list) else v for k, v in architecture}),  # type: ignore[arg-type]
        )


def built_in_model() -> Path:
    return Path(str(files("earmark_resources"))) / "model"


def read_spec(folder: Path | None = None) -> ModelSpec:
    """The spec of a model folder, or of the built-in model."""
    path = (folder or built_in_model()) / SPEC_FILE
    try:
        return ModelSpec.from_json(path.read_bytes())
    except OSError as error:
        raise FileError(path.parent, f"not a model folder ({SPEC_FILE}: {error.strerror})") from error
    except KeyError as error:
        raise FileError(path, f"the entry {error} is missing") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise FileError(path, f"not a usable model description: {error}") from error
