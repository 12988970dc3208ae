"""earmark folders"""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options, terminal
from earmark.words import count


def run(
    context: typer.Context,
    exclude: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="Never scan or write it.")] = None,
    never_write: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Scan it, but never write.")
    ] = None,
    allow: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="Lift its rule.")] = None,
) -> None:
    """Show the library's folders, or set rules for them."""
    from tagger_core.library import FolderRule

    rules = {FolderRule.NORMAL: allow, FolderRule.NEVER_WRITE: never_write, FolderRule.EXCLUDED: exclude}
    with options.open_library(context) as library:
        for rule, paths in rules.items():
            for path in paths or ():
                library.set_folder_rule(path, rule)
        for folder in library.folders():
            terminal.say(folder.path, count(folder.tracks, "track"), folder.rule)
