"""What the commands print: results to standard output, progress and failures to standard error."""

import re
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

import tagger_core
from earmark.words import count
from tagger_core import EarmarkError, FileError

if TYPE_CHECKING:
    from tagger_core.library import Job, Progress

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")
INTERRUPTED = 130
_LOG_SECONDS = 10


def plain(text: object) -> str:
    """A name or a title can hold line breaks and terminal escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(*columns: object) -> None:
    print(*map(plain, columns), sep="\t")


def note(text: object) -> None:
    print(plain(text), file=sys.stderr)


def tally(verb: str, tags: int, tracks: int) -> None:
    say(f"{verb} {count(tags, 'tag')} on {count(tracks, 'track')}.")


def name_all(failures: Iterable[FileError]) -> None:
    for failure in failures:
        note(failure)


def finish(failed: object) -> None:
    """Exit with 1 if anything failed."""
    if failed:
        raise typer.Exit(1)


def refuse(error: EarmarkError) -> NoReturn:
    from rich.cells import cell_len

    from tagger_core.library import CancelledError, QueryError

    note(f"earmark: {error}")
    if isinstance(error, QueryError):
        start = max(0, error.start - 60)
        before, mistake = (
            plain(text)
            for text in (error.query[start : error.start], error.query[error.start : error.end][:60])
        )
        note(f"  {before}{mistake}{error.query[error.end : error.end + 20]}")
        note(f"  {' ' * cell_len(before)}{'^' * max(1, cell_len(mistake))}")
    sys.exit(INTERRUPTED if isinstance(error, CancelledError) else 2)


@contextmanager
def running() -> Iterator["Job"]:
    """A job that shows its progress. Ctrl+C stops it at a good place, and a second one at once."""

    def interrupt(*_: object) -> None:
        job.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with _bar() if sys.stderr.isatty() else _log() as show:
        job = tagger_core.Job(show)
        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield job
        finally:
            signal.signal(signal.SIGINT, previous)
    if job.cancelled:
        note("Stopped. What was done is kept.")
        raise typer.Exit(INTERRUPTED)


@contextmanager
def _bar() -> Iterator[Callable[["Progress"], None]]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}"),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
    )
    console = Console(stderr=True, soft_wrap=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:

        def show(progress: "Progress") -> None:
            for task in bar.tasks:
                if task.description != progress.stage:
                    bar.remove_task(task.id)
            task_id = bar.task_ids[0] if bar.tasks else bar.add_task(progress.stage, total=progress.total)
            bar.update(task_id, completed=progress.done, total=progress.total)

        yield show


@contextmanager
def _log() -> Iterator[Callable[["Progress"], None]]:
    due = time.monotonic() + _LOG_SECONDS

    def show(progress: "Progress") -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _LOG_SECONDS
            note(
                f"{progress.stage}: {progress.done:,}" + (f" of {progress.total:,}" if progress.total else "")
            )

    yield show
