"""earmark analyse"""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options, terminal
from earmark.words import count
from tagger_core.models.spec import read_spec

if TYPE_CHECKING:
    from tagger_core import Job, Library


def run(
    context: typer.Context,
    again: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Also these tracks, whatever their state.")
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Also the tracks that failed.")] = False,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Also those that another model analysed.")
    ] = False,
) -> None:
    """Analyse what is waiting, or analyse tracks again. Decisions stay."""
    spec = read_spec(context.obj.model)
    with options.open_library(context) as library, terminal.running() as job:
        if again is not None:
            library.analyse_again(again)
        if retry:
            library.analyse_again("is:failed")
        if outdated:
            library.analyse_again("is:analysed", unless_by=spec)
        if not library.pending():
            terminal.say("Nothing is waiting for analysis.")
        failures = pending(context, library, job)
    terminal.finish(failures)


def pending(context: typer.Context, library: "Library", job: "Job") -> int:
    """Analyse the pending tracks, and count the failures. With none pending, no model is loaded."""
    if not library.pending():
        return 0
    done = failures = 0
    with options.open_analyser(context) as analyser, closing(library.analyse(analyser, job)) as outcomes:
        for outcome in outcomes:
            if outcome.error:
                terminal.note(outcome.error)
                failures += 1
            else:
                done += 1
        terminal.say(f"Analysed {count(done, 'track')} on {analyser.device_name}.")
    return failures
