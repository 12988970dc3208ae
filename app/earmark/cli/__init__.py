"""The command line. A command is one module with a `run` function, and one entry in `COMMANDS`."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import typer

from earmark import process
from earmark.cli import arguments, options, terminal
from tagger_core import EarmarkError

COMMANDS = (
    *("scan", "list", "accept", "reject", "remove", "write", "undo", "playlist"),
    *("similar", "learn", "predict"),
    *("analyse", "clear", "playlists", "tags", "folders", "forget", "settings", "info"),
    *("train", "evaluate", "reproduce"),
)
_WINDOW = "window"
_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")


def main(argv: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0, or 1 if some files failed, or 2 for a wrong call."""
    process.serve_if_helper()
    process.prepare()
    shared, rest = arguments.split(sys.argv[1:] if argv is None else argv)
    if os.environ.get("_EARMARK_COMPLETE"):  # a shell asks; Typer reads its words from the environment
        rest = ["--help"]
    elif not rest or rest[0] not in (*COMMANDS, *_OPTIONS):
        rest.insert(0, _WINDOW)
    words = [*shared, *rest]
    if not arguments.SHELL_EXPANDS:
        words = arguments.expand(rest[0], words)
    try:
        _app(rest[0])(words, prog_name="earmark")
    except EarmarkError as error:
        terminal.refuse(error)
    sys.exit(0)


def _app(called: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=called.startswith("-"),
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(options.shared)
    # Only the help and completion need them all.
    for name in COMMANDS if called.startswith("-") else [called]:
        app.command(name, epilog=options.EPILOG)(import_module(f"{__name__}.{name}").run)
    return app
