"""The way in from the command line. Qt is imported late, so that its failure to load can be explained."""

import os
from pathlib import Path

from earmark.gui.logs import start_logging, tell_terminal
from earmark.gui.system import why_no_window


def launch(folders: list[Path], library: Path | None, model: Path | None, device: str | None) -> int:
    """Show the window, adding `folders`, and return the exit status once it is closed."""
    start_logging()
    # multiprocessing starts a helper with `python -c`, which would import from the current folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        tell_terminal(why_no_window(str(error)))
        return 1
    from earmark.gui.application import run

    return run(folders, library, model, device)
