"""The log file behind the window's sentences."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from tagger_core.errors import EarmarkError

log = logging.getLogger("earmark")


def log_path() -> Path:
    return platformdirs.user_log_path("earmark", appauthor=False) / "earmark.log"


def start_logging() -> None:
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        log_path().touch()
        # Opened late, because Windows can't rotate a file that an idle helper process has open.
        handler = RotatingFileHandler(
            log_path(),
            maxBytes=1_000_000,
            backupCount=1,
            encoding="utf-8",
            errors="backslashreplace",
            delay=True,
        )
    except OSError as error:
        log.warning("There will be no log file: %s", error)
        return
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)


def tell_terminal(text: str) -> None:
    """It is logged too, since a program that was started by its icon has no terminal."""
    log.error("%s", text)
    print(text, file=sys.stderr, flush=True)


def explain(error: BaseException) -> str:
    """Log `error`, and give the sentence to show for it."""
    if isinstance(error, EarmarkError):
        log.warning("%s", error)
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return "Something went wrong that shouldn't have. The details are under Help > Open Log File."
