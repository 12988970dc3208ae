"""Decode each track once, and keep on disk what is made of it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from tagger_core.audio.clips import SHORTEST_SECONDS
from tagger_core.audio.pool import DecoderPool
from tagger_core.errors import EarmarkError, FileError
from tagger_core.models.spec import FrontEnd
from tagger_core.training.data.dataset import Example, Split
from tagger_core.training.workspace import Workspace, digest, whole_or_not_at_all


@dataclass(frozen=True)
class Extractor:
    identity: str
    """Differs whenever `extract` does."""
    front_end: FrontEnd
    extract: Callable[[Tensor], Tensor]
    """One track's [clips, samples] -> [clips, ...]. Its random numbers are seeded by the audio."""


@dataclass(frozen=True, eq=False)
class Features:
    examples: list[Example]
    values: Tensor  # [examples, clips, ...], float16, on the CPU
    identities: list[str]  # of each example's file and its extractor

    def take(self, rows: Sequence[int]) -> "Features":
        return Features(
            [self.examples[r] for r in rows], self.values[list(rows)], [self.identities[r] for r in rows]
        )

    def of_split(self, split: Split) -> "Features":
        return self.take([row for row, example in enumerate(self.examples) if example.split is split])


def extract(examples: Sequence[Example], extractor: Extractor, workspace: Workspace) -> Features:
    """The features of the examples that can be heard. The workspace is told of the others."""
    folder = workspace.cache / "features" / digest(extractor.identity, extractor.front_end)
    files = {example.path: folder / f"{_identity(example.path)}.safetensors" for example in examples}
    due = {path: file for path, file in files.items() if not _is_whole(file)}
    failures = {failure.path: failure for failure in _make(due, extractor, workspace)}
    for example in examples:
        if example.path in failures:
            workspace.on_failure(example.blame(failures[example.path]))
    heard = [example for example in examples if example.path not in failures]
    if not heard:
        raise EarmarkError("None of the tracks can be used.")
    kept = [files[example.path] for example in heard]
    values = torch.empty(len(kept), *load_file(kept[0])["values"].shape, dtype=torch.float16)
    for row, file in zip(values, kept, strict=True):
        row.copy_(load_file(file)["values"])
    return Features(heard, values, [folder.name + file.stem for file in kept])


def _identity(path: Path) -> str:
    with suppress(OSError):  # decoding will name the cause
        status = path.stat()
        return digest(path, status.st_size, status.st_mtime_ns)
    return digest(path)


def _is_whole(file: Path) -> bool:
    with suppress(OSError, SafetensorError), safe_open(file, "pt"):
        return True
    return False


def _make(files: dict[Path, Path], extractor: Extractor, workspace: Workspace) -> Iterator[FileError]:
    workers = min((os.cpu_count() or 1) // 2 + 1, 8)
    front_end = replace(extractor.front_end, overlap=True)  # every track needs as many clips
    with closing(DecoderPool(workers)) as pool, closing(pool.read(files, front_end, 2)) as decoded:
        for done, clips in enumerate(decoded, 1):
            if isinstance(clips, FileError):
                yield clips
            elif not len(clips.samples):
                yield FileError(clips.path, f"it has under {SHORTEST_SECONDS:g} seconds of sound")
            else:
                torch.manual_seed(int.from_bytes(clips.fingerprint[:4]))
                with torch.no_grad():
                    values = extractor.extract(torch.from_numpy(clips.samples).to(workspace.device.device))
                with whole_or_not_at_all(files[clips.path]) as file:
                    file.write_bytes(save({"values": values.half().cpu().contiguous()}))
            workspace.advance("Listening", done, len(files))
