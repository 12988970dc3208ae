"""The window's hold on the model, which runs in a helper process with a library connection of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import tagger_core
from earmark.gui.helper import Helper
from earmark.gui.text import CATEGORIES
from tagger_core.errors import FileError
from tagger_core.library import CARRIED, Job, Library, Track

if TYPE_CHECKING:
    from tagger_core import Analyser


@dataclass(frozen=True, eq=False)
class Heard:
    """Where in a track its tags are heard."""

    names: Sequence[str]
    centres: NDArray[np.float64]  # [clips], seconds
    scores: NDArray[np.float32]  # [tags, clips]


class Listener:
    """Only the listening thread uses it, but any may close it."""

    def __init__(self, model: Path | None, device: str) -> None:
        self._choice = model, device
        self._helper = Helper("model")
        self._is_loaded = False

    def get_ready(self) -> None:
        """Start loading the model, and don't wait for it."""
        self._helper.start(partial(_loaded, *self._choice))

    def analyse(self, library: Library, job: Job) -> tuple[list[FileError], int]:
        """The errors, and how many tracks still wait."""
        if job.cancelled or not library.pending():
            return [], 0
        if not self._is_loaded:
            job.report("Loading the model", 0, None)
        errors = self._helper.call(_analyse, *self._choice, library.path, job=job)
        self._is_loaded = True
        return errors, library.pending()

    def timeline(self, library: Library, track: Track) -> Heard:
        return self._helper.call(_timeline, *self._choice, library.path, track)

    def close(self) -> None:
        """At once. Results are committed as they come, so only those under way are lost."""
        self._helper.close()


@cache
def _loaded(model: Path | None, device: str) -> "Analyser":
    return tagger_core.Analyser(model, device)


def _analyse(model: Path | None, device: str, library_path: Path, job: Job) -> list[FileError]:
    with Library(library_path) as library:
        return [outcome.error for outcome in library.analyse(_loaded(model, device), job) if outcome.error]


def _timeline(model: Path | None, device: str, library_path: Path, track: Track) -> Heard:
    analyser = _loaded(model, device)
    timeline, spec = analyser.timeline(track.path), analyser.spec
    with Library(library_path) as library:
        columns = {tag: column for column, tag in enumerate(library.names(spec.tags))}
    tags = [each.tag for each in track.tags if each.state in CARRIED and each.tag in columns]
    tags.sort(key=lambda tag: CATEGORIES.index(tag.category))
    centres = np.array(timeline.starts) + spec.front_end.clip_seconds / 2
    return Heard([tag.name for tag in tags], centres, timeline.scores[:, [columns[tag] for tag in tags]].T)
