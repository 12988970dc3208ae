"""Words and numbers as the window shows them. What comes from tags and paths stays text."""

import html
from collections.abc import Sequence

from tagger_core.tag import Category

CATEGORIES = (Category.GENRE, Category.MOOD, Category.INSTRUMENT)
"""In the order in which they are shown."""


def printable(value: object) -> str:
    """Qt can't hold the lone surrogates of a path's undecodable bytes. A query takes them escaped too."""
    return str(value).encode(errors="backslashreplace").decode()


def one_line(value: object, most: int = 300) -> str:
    return " ".join(printable(value)[:most].split())


def tooltip(value: object) -> str:
    """Qt takes a tooltip that looks like markup for markup, and has no switch for it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(printable(value)[:2000])}</p>"


def menu_text(value: object) -> str:
    return one_line(value, 60).replace("&", "&&")


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def roughly(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 55:
        return "under a minute"
    return f"about {minutes} min" if minutes < 60 else f"about {minutes // 60} h {minutes % 60} min"
