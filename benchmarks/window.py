"""How fast the window answers with 200,000 tracks, and how fast it analyses. See docs/performance.md."""

import time
from pathlib import Path
from statistics import median

import inputs
import typer
from measuring import Work, duration, heading, row, scene, scratch_in

from tagger_core import Analyser, Library

RUNS = 3
TARGETS = {"Usable": "2 s", "Accept": "seconds", "Select all": "", "Longest": "100 ms", "First": "6 s"}


def show(runs: list[dict[str, float]]) -> None:
    for name, *times in zip(runs[0], *(run.values() for run in runs), strict=True):
        target = next((to for start, to in TARGETS.items() if name.startswith(start)), "150 ms")
        row(name, duration(median(times)), duration(max(times)), target)


def time_without_window(path: Path, songs: Path) -> float:
    """A track, between the first result and the last, by the loop that `earmark scan` runs."""
    with Library(path) as library, Analyser() as analyser:
        library.scan([songs])
        times = [time.perf_counter() for _ in library.analyse(analyser)]
    return (times[-1] - times[0]) / (len(times) - times.count(times[0]))


def main(work: Work) -> None:
    songs = inputs.songs(work)
    with scratch_in(work) as scratch:
        heading("", "Median", "Worst run", "Target")
        show([scene("browse", inputs.library(work, scratch)) for _ in range(RUNS)])
        show([scene("analyse_while_browsing", inputs.library(work, scratch), songs) for _ in range(RUNS)])
        drops, extras = [], []
        for run in range(RUNS):  # by turns, since a machine's speed drifts
            bare = time_without_window(scratch / f"command-{run}.db", songs)
            drops.append(scene("drop", scratch / f"window-{run}.db", songs))
            extras.append(drops[-1].pop("A track") / bare - 1)
        show(drops)
        row("Analysis, window against command line", f"{median(extras):+.0%}", f"{max(extras):+.0%}", "+10%")


if __name__ == "__main__":
    typer.run(main)
