"""earmark write"""

from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options, terminal
from earmark.words import count
from tagger_core import Category

if TYPE_CHECKING:
    from tagger_core.library import FileChange, WritePreview


def run(
    context: typer.Context,
    query: options.Query = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
) -> None:
    """Write decisions to the files."""
    with options.open_library(context) as library, terminal.running() as job:
        if dry_run:
            _show(preview := library.preview_write(query, job))
            failures, protected = preview.refused, preview.protected
        else:
            report = library.write(query, job)
            terminal.say(f"Wrote {count(report.files, 'file')}.")
            failures, protected = report.failures, report.protected
        if protected:
            terminal.say(f"Left out {count(protected, 'track')} in excluded or never-write folders.")
        terminal.name_all(failures)
    terminal.finish(failures)


def _show(preview: "WritePreview") -> None:
    for change in preview.changes:
        _show_change(change)
    terminal.say(f"Would write {count(len(preview.changes), 'file')}, copying {preview.size / 1e6:,.1f} MB.")
    if preview.offer_dj_profile:
        terminal.say(
            'Some carry a DJ program\'s data. For such programs, see "earmark settings dj-profile on".'
        )


def _show_change(change: "FileChange") -> None:
    terminal.say(change.path)
    sides = {str(each): (", ".join(change.old[each]), ", ".join(change.new[each])) for each in Category}
    for field, (old, new) in (sides | {"comment": (change.old_comment, change.new_comment)}).items():
        if old != new:
            terminal.say(f"  {field}: {old or '(none)'} -> {new or '(none)'}")
    if change.hard_links:
        terminal.say(
            f"  This parts it from {count(change.hard_links, 'hard link')}, where the old tags stay."
        )
