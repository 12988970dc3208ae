"""How fast the window answers with 200,000 tracks, and how fast it analyses. See docs/performance.md."""

import time
from pathlib import Path

import inputs
import typer
from measuring import Work, duration, heading, row, scene, scratch_in

from tagger_core import Analyser, Library

TARGETS = {"Usable": "2 s", "Accept": "seconds", "Select all": "", "Longest": "100 ms", "First": "6 s"}


def show(figures: dict[str, float]) -> None:
    for name, seconds in figures.items():
        row(
            name,
            duration(seconds),
            next((to for start, to in TARGETS.items() if name.startswith(start)), "150 ms"),
        )


def time_without_window(path: Path, songs: Path) -> float:
    """A track, between the first result and the last, by the loop that `earmark scan` runs."""
    with Library(path) as library, Analyser() as analyser:
        library.scan([songs])
        times = [time.perf_counter() for _ in library.analyse(analyser)]
    return (times[-1] - times[0]) / (len(times) - times.count(times[0]))


def main(work: Work) -> None:
    songs = inputs.songs(work)
    with scratch_in(work) as scratch:
        heading("", "Measured", "Target")
        show(scene("browse", inputs.library(work, scratch)))
        show(scene("analyse_while_browsing", inputs.library(work, scratch), songs))
        bare = time_without_window(scratch / "command.db", songs)
        dropped = scene("drop", scratch / "window.db", songs)
        each = dropped.pop("A track")
        show(dropped)
        row(
            "A track's analysis, window against command line",
            f"{duration(each)}, {duration(bare)}: {each / bare - 1:+.0%}",
            "+10%",
        )


if __name__ == "__main__":
    typer.run(main)
