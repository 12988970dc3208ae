"""earmark undo"""

import typer

from earmark.cli import options, terminal
from earmark.words import count


def run(context: typer.Context) -> None:
    """Take back the latest write; again for the one before."""
    with options.open_library(context) as library, terminal.running() as job:
        report = library.undo(job)
        if report.files or report.failures:
            terminal.say(f"Took back the write to {count(report.files, 'file')}.")
        else:
            terminal.say("No file had anything to take back.")
        terminal.name_all(report.failures)
    terminal.finish(report.failures)
