"""earmark forget"""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options, terminal
from earmark.words import count
from tagger_core import EarmarkError


def run(
    context: typer.Context,
    query: options.NeededQuery = None,
    everything: options.All = False,
    folder: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder and its tracks, in place of QUERY.")
    ] = None,
) -> None:
    """Drop tracks from the library. No file is deleted.

    Their analysis, decisions and undo history go with them.
    """
    if folder and (everything or query is not None):
        raise EarmarkError("Give a QUERY or --folder, not both.")
    chosen = Path(folder) if folder else options.selection(query, everything)
    with options.open_library(context) as library:
        number = library.forget_folder(chosen) if isinstance(chosen, Path) else library.forget(chosen)
        terminal.say(f"Forgot {count(number, 'track')}.")
