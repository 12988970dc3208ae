"""Follow and stop a long call."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tagger_core.errors import EarmarkError

T = TypeVar("T")
_CHUNK = 2000


class CancelledError(EarmarkError):
    """An all-or-nothing call was cancelled, and changed nothing."""


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str
    """A word or two for the person, such as `Scanning`."""
    done: int
    total: int | None
    """None while it isn't known."""


class Job:
    """For a long call. `on_progress` runs in that call's thread, and must not change the library."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Ask the call to stop soon. Safe from any thread."""
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def report(self, stage: str, done: int, total: int | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(stage, done, total))

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled. Nothing was changed.")

    def each(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        """`items` with progress, ending early when cancelled."""
        for done, item in enumerate(items):
            if self.cancelled:
                return
            yield item
            self.report(stage, done + 1, len(items))

    def chunks(self, stage: str, items: Sequence[T]) -> Iterator[Sequence[T]]:
        """`items` in slices with progress. Cancelling raises, which rolls the caller's transaction back."""
        for start in range(0, len(items), _CHUNK):
            self.check()
            yield items[start : start + _CHUNK]
            self.report(stage, min(start + _CHUNK, len(items)), len(items))
