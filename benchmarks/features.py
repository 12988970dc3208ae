"""Each feature through the API, the command line and the window, small and large. See docs/performance.md."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import inputs
import typer
from measuring import Work, command, duration, heading, row, scene, scratch_in, timed

from tagger_core import Category, Library
from tagger_core.audio.spectrogram import spectrogram

SONGS = 50
Figures = Iterator[tuple[str, float]]


def through_api(library: Library, folder: Path) -> Figures:
    inputs.tag_songs(library, "API")
    yield "Preview a write", timed(library.preview_write)
    yield "Write", timed(library.write)
    yield "Undo", timed(library.undo)
    for suffix in ("m3u8", "csv"):
        yield f"Export {suffix}", timed(library.export, inputs.EXPORTED, folder / f"api.{suffix}")
    yield "Similar", timed(library.similar, library.ids(inputs.SONGS_QUERY)[0])
    inputs.tag_examples(library, "API")
    yield "Learn", timed(library.learn)
    yield "Map", timed(library.map)
    yield "Spectrogram, 4 minutes", timed(spectrogram, folder / "Songs/000.mp3")
    for mix in folder.glob("mix.mp3"):
        yield "Spectrogram, an hour", timed(spectrogram, mix)
    yield (
        "Strictness",
        timed(library.set_settings, replace(library.settings(), strictness={Category.MOOD: 0.2})),
    )


def through_commands(library: Library, folder: Path) -> Figures:
    def run(*words: object) -> float:
        return command(library.path, *words).seconds

    inputs.tag_songs(library, "Command")
    yield "Preview a write", run("write", "--dry-run")
    yield "Write", run("write")
    yield "Undo", run("undo")
    for suffix in ("m3u8", "csv"):
        yield f"Export {suffix}", run("playlist", inputs.EXPORTED, "-o", folder / f"command.{suffix}")
    yield "Similar", run("similar", folder / "Songs/000.mp3")
    inputs.tag_examples(library, "Command")
    yield "Learn", run("learn")


def measure(work: Path, path: Path, scratch: Path) -> list[dict[str, float]]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "Songs").mkdir()
    for song in sorted(inputs.songs(work).iterdir())[:SONGS]:
        shutil.copy(song, folder / "Songs")
    if not path.exists():  # the library's size makes no difference to a spectrogram
        shutil.copy(inputs.mix(work), folder)
    with Library(path) as library:
        library.scan([folder])
        list(library.analyse(inputs.MadeUpScores(inputs.library_model(work))))
        figures = [dict(through(library, folder)) for through in (through_api, through_commands)]
    return [*figures, scene("use_features", path, folder)]


def main(work: Work) -> None:
    with scratch_in(work) as scratch:
        large = inputs.library(work, scratch)
        columns = measure(work, scratch / "small.db", scratch) + measure(work, large, scratch)
    heading("", *(f"{way}, {size}" for size in ("small", "large") for way in ("API", "Command", "Window")))
    for name in dict.fromkeys(name for column in columns for name in column):
        row(name, *(duration(column[name]) if name in column else "" for column in columns))


if __name__ == "__main__":
    typer.run(main)
