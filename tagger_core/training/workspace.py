"""What every training run needs around it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from tagger_core.analysis.device import Device, choose_device
from tagger_core.errors import FileError, from_os_error
from tagger_core.job import CancelledError, Job


def default_cache() -> Path:
    return user_cache_path("earmark", appauthor=False) / "training"


@dataclass(frozen=True)
class Workspace:
    device: Device = field(default_factory=choose_device)
    cache: Path = field(default_factory=default_cache)
    """For features and checkpoints. It can be deleted at any time between runs."""
    job: Job = field(default_factory=Job)
    on_failure: Callable[[FileError], None] = lambda _: None
    """Hears of each track that is left out."""

    def advance(self, stage: str, done: int, total: int) -> None:
        self.job.report(stage, done, total)
        if self.job.cancelled:
            raise CancelledError("Stopped. The same command carries on from here.")


def digest(*parts: object) -> str:
    """A file name for whatever depends on `parts`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Make `folder`, and put any trouble with writing there into a person's words."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise from_os_error(folder, error) from error


@contextmanager
def whole_or_not_at_all(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`."""
    with writing(path.parent):
        yield (unfinished := path.with_suffix(".part"))
        unfinished.replace(path)
