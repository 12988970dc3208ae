"""earmark tags"""

from typing import Annotated

import typer

from earmark.cli import options, terminal
from tagger_core import EarmarkError, Tag


def run(
    context: typer.Context,
    tag: Annotated[
        str | None, typer.Argument(metavar="[CATEGORY:NAME]", show_default=False, help="The tag to change.")
    ] = None,
    hide: Annotated[
        bool | None, typer.Option("--hide/--show", help="A hidden tag is never suggested.")
    ] = None,
    rename: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show and write it under this name.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Take its renaming back.")] = False,
) -> None:
    """Count the library's tags, or hide or rename one."""
    if (tag is None) != (hide is None and rename is None and not reset):
        raise EarmarkError("Name a tag together with --hide, --show, --rename or --reset.")
    with options.open_library(context) as library, terminal.running() as job:
        if tag is None:
            for each in library.tags():
                terminal.say(each.tag, each.tracks, *["hidden"] * each.hidden, *["renamed"] * each.renamed)
            return
        if rename is not None or reset:
            library.rename_tag(Tag.parse(tag), rename, job)
        if hide is not None:
            library.hide_tag(Tag.parse(tag), hide, job)
