"""Scanning and watching for the window, in a helper process with a library connection of its own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.gui.helper import Helper
from tagger_core.library import Job, Library, Noticed, ScanReport

if TYPE_CHECKING:
    from tagger_core.library.watching import Watcher


class Scanner:
    """Only the scanning thread uses it, but any may close it."""

    def __init__(self) -> None:
        self._helper = Helper("scanner")

    def scan(self, paths: Sequence[Path] | None, library: Library, job: Job) -> ScanReport:
        library.add_folders(paths or ())  # here, so that they are kept even if the window closes at once
        return self._helper.call(_scan, library.path, paths, job=job)

    def refresh(self, changed: Sequence[Path], library: Library, job: Job) -> ScanReport:
        return self._helper.call(_refresh, library.path, changed, job=job)

    def poll(self, library: Library) -> Noticed:
        """The first call starts the watch."""
        return self._helper.call(_poll, library.path)

    def close(self) -> None:
        """At once, even on a dead drive. Tracks are committed as they are found."""
        self._helper.close()


@cache
def _opened(path: Path) -> Library:
    return Library(path)


@cache
def _watcher(path: Path) -> "Watcher":
    return _opened(path).watch()


def _scan(library: Path, paths: Sequence[Path] | None, job: Job) -> ScanReport:
    return _opened(library).scan(paths, job)


def _refresh(library: Path, changed: Sequence[Path], job: Job) -> ScanReport:
    return _opened(library).refresh(changed, job)


def _poll(library: Path) -> Noticed:
    return _watcher(library).poll()
