"""Options and arguments that several commands have."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tagger_core
from tagger_core import EarmarkError, Tag

if TYPE_CHECKING:
    from tagger_core import Analyser, Library

EPILOG = "--library, --model and --device go before or after the command; see earmark --help."

Query = Annotated[
    str, typer.Argument(show_default=False, help='Such as "genre:jazz -mood:calm". All tracks if left out.')
]
NeededQuery = Annotated[
    str | None, typer.Argument(show_default=False, help='Such as "genre:jazz -mood:calm".')
]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="CATEGORY:NAME", help="One or more tags.")]
All = Annotated[bool, typer.Option("--all", help="The whole library, in place of QUERY.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


@dataclass(frozen=True, slots=True)
class Shared:
    library: Path | None
    model: Path | None
    device: str


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"earmark {version('earmark')}")
        raise typer.Exit


def shared(
    context: typer.Context,
    library: Annotated[
        str | None, typer.Option(metavar="FILE", help="In place of EARMARK_LIBRARY or the default library.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="DIR", help="In place of the built-in model.")] = None,
    device: Annotated[Device, typer.Option(help="Where the model runs.")] = Device.AUTO,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Earmark listens to your music and suggests genre, mood and instrument tags.

    "earmark [FOLDER...]" opens the window and adds the folders. Only write and undo change a music file.
    """
    if "" in (library, model):
        raise EarmarkError("--library and --model need a path.")
    context.obj = Shared(Path(library) if library else None, Path(model) if model else None, device.value)


def open_library(context: typer.Context) -> "Library":
    return tagger_core.Library(context.obj.library)


def open_analyser(context: typer.Context) -> "Analyser":
    return tagger_core.Analyser(context.obj.model, context.obj.device)


def selection(query: str | None, everything: bool) -> str:
    """For commands that must not take the whole library by a slip."""
    if everything and query is not None:
        raise EarmarkError("Give a QUERY or --all, not both.")
    if not everything and not (query and query.strip()):
        raise EarmarkError("Give a QUERY, or --all for the whole library.")
    return query or ""


def parse_tags(texts: list[str] | None) -> list[Tag]:
    if not texts:
        raise EarmarkError("Name the tags with --tag CATEGORY:NAME.")
    return [Tag.parse(text) for text in texts]
