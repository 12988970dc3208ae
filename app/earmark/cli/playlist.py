"""earmark playlist"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import tagger_core
from earmark.cli import options, terminal
from earmark.words import count
from tagger_core import Category, EarmarkError, FileError

if TYPE_CHECKING:
    from tagger_core.library import Exported, Library, Recipe, Sort


def run(
    context: typer.Context,
    query: options.NeededQuery = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help=".m3u8, .m3u, .pls, .xspf, .xml (Rekordbox), .nsp or .csv."
        ),
    ] = None,
    each: Annotated[
        Category | None, typer.Option(help="One playlist for each tag: Mood.m3u8 gives Mood - Calm.m3u8.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(help="Ignore unreviewed suggestions below this.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="At most this many tracks.")] = None,
    minutes: Annotated[float | None, typer.Option(help="At most this long.")] = None,
    order: Annotated[
        str | None,
        typer.Option(help="path (the default), title, artist, album, year, confidence, shuffle, flow ..."),
    ] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Reverse the order.")] = False,
    seed: Annotated[int | None, typer.Option(help="Picks another shuffle.")] = None,
    absolute: Annotated[
        bool, typer.Option("--absolute", help="Absolute paths in place of relative ones.")
    ] = False,
    swap: Annotated[
        str | None, typer.Option(metavar="HERE=THERE", help="Name the folder HERE as a server does.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite a file that Earmark didn't make.")
    ] = False,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the recipe in the library.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a saved recipe.")] = None,
) -> None:
    """Export a query as a playlist. The extension picks the format."""
    from tagger_core.playlists import PathStyle

    if query is None and each is None and saved is None:
        raise EarmarkError('Give a QUERY, or "" for the whole library.')
    if output is None and save is None:
        raise EarmarkError("Name the playlist's file with -o FILE.")
    style = PathStyle(absolute, _swap(swap) if swap else None)
    given: dict[str, Any] = {
        "query": query,
        "name": save,
        "min_confidence": min_confidence,
        "max_tracks": limit,
        "max_minutes": minutes,
        "order": None if order is None else _order(order),
        "descending": reverse or None,
        "seed": seed,
    }
    results: list[Exported | FileError] = []
    with options.open_library(context) as library, terminal.running() as job:
        recipe = replace(
            _start(library, saved), **{name: value for name, value in given.items() if value is not None}
        )
        if output and each:
            results = library.export_each(each, recipe, output, style, force, job)
        elif output:
            results = [library.export(recipe, output, style, force, job)]
        if save is not None:
            library.save_playlist(recipe)
            terminal.say(f"Saved the recipe as {save}.")
    failures = [failure for result in results for failure in show(result)]
    terminal.name_all(failures)
    terminal.finish(failures)


def _start(library: "Library", name: str | None) -> "Recipe":
    if name is None:
        return tagger_core.Recipe()
    recipes = {recipe.name: recipe for recipe in library.saved_playlists()}
    if name not in recipes:
        raise EarmarkError(f"There is no saved playlist {name}.")
    return recipes[name]


def _order(name: str) -> "Sort":
    from tagger_core.library import Sort

    if name not in tuple(Sort):
        raise EarmarkError(f"--order takes one of {', '.join(Sort)}.")
    return Sort(name)


def _swap(text: str) -> tuple[Path, str]:
    here, equals, there = text.rpartition("=")
    if not equals or not here:
        raise EarmarkError("--swap takes HERE=THERE, such as /mnt/nas/music=/music.")
    return Path(here), there


def show(result: "Exported | FileError") -> tuple[FileError, ...]:
    """Print a result, and hand back its failures."""
    if isinstance(result, FileError):
        return (result,)
    picked = result.picked
    line = f"{result.path}: {count(result.tracks, 'track')}, {picked.seconds / 60:,.0f} min."
    if picked.unreviewed or picked.unwritten:
        line += f" Only by unreviewed tags: {picked.unreviewed:,}; only by unwritten: {picked.unwritten:,}."
    terminal.say(line)
    return result.left_out
