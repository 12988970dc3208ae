"""Scanning beside bare mutagen, the library's size, and the start of commands. See docs/performance.md."""

import os
from pathlib import Path
from statistics import median

import inputs
import mutagen
import typer
from measuring import Work, command, duration, heading, row, scratch_in, timed

from tagger_core import Library

SIZES = (10_000, 100_000)


def read_all(folder: Path) -> None:
    for top, _, names in os.walk(folder):
        for name in names:
            mutagen.File(f"{top}/{name}")


def warm(folder: Path) -> None:
    for path in folder.rglob("*.*"):
        if path.is_file():
            path.read_bytes()


def main(work: Work) -> None:
    with scratch_in(work) as scratch:
        heading("Files", "`mutagen.File`", "First scan (at most 3×)", "Rescan (0.5×)", "Memory (500 MB)")
        firsts = []
        for size in SIZES:
            warm(folder := inputs.music(work, size))
            bare = timed(read_all, folder)
            Library(library := scratch / f"{size}.db").close()
            first, again = (command(library, "scan", "--no-analysis", folder) for _ in range(2))
            cells = (f"{duration(run.seconds)}, {run.seconds / bare:.2f}×" for run in (first, again))
            row(f"{size:,}", duration(bare), *cells, f"{max(first.megabytes, again.megabytes):.0f} MB")
            firsts.append(first.seconds)

        large = inputs.library(work, scratch)
        heading("", "Measured", "Target")
        starts = {
            "`earmark --help`": (large, "--help"),
            "`earmark list`, empty library": (scratch / "empty.db", "list"),
            "`earmark list`, one album of 200,000 tracks": (large, "list", inputs.album_query(large)),
        }
        for name, words in starts.items():
            row(name, duration(median(command(*words).seconds for _ in range(7))), "500 ms")
        row("Ten times the files, first scan", f"{firsts[1] / firsts[0]:.1f}×", "12×")
        row(
            "An analysed track in the library file", f"{large.stat().st_size / 200_000 / 1000:.1f} KB", "4 KB"
        )


if __name__ == "__main__":
    typer.run(main)
