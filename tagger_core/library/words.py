"""All that bare words can match of a track, as one text, so that a search is one pass over one index.

It is the path, `_END`, and those of the title, artist and album that the path doesn't hold already. `_END`
sorts before anything in a key, so the index is in the order of the paths too.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import ColumnElement, func

from tagger_core.library import paths
from tagger_core.library.schema import tracks
from tagger_core.query_tree import TextField

_END, _BETWEEN = "\x01", "\x02"  # `paths.text_key` lets neither through
_LONGEST_GLOB = 10_000  # SQLite refuses a pattern of over 50,000 bytes
NAMES = (tracks.c.title_key, tracks.c.artist_key, tracks.c.album_key)


def join(path: Path, keys: Iterable[str | None]) -> str:
    """`keys` are the track's `NAMES`."""
    place = paths.path_key(path)
    return place + _END + _BETWEEN.join(key for key in keys if key and key not in place)


def is_at(path_key: str) -> ColumnElement[bool]:
    return _start_with(path_key + _END)


def is_within(path_key: str) -> ColumnElement[bool]:
    return is_at(path_key) | _start_with(f"{path_key}/")


def contain(key: str, field: TextField | None = None) -> ColumnElement[bool]:
    """GLOB skips ahead with strcspn, where instr steps through every character."""
    in_path = field is TextField.PATH
    text = func.coalesce(tracks.c[f"{field}_key"], "") if field and not in_path else tracks.c.words
    if len(key) > _LONGEST_GLOB:
        return func.instr(text, key).between(1, func.instr(text, _END) if in_path else func.length(text))
    pattern = re.sub(r"[*?[]", r"[\g<0>]", key)
    return text.op("GLOB", is_comparison=True)(f"*{pattern}*{_END}*" if in_path else f"*{pattern}*")


def _start_with(start: str) -> ColumnElement[bool]:
    return (tracks.c.words >= start) & (tracks.c.words < start[:-1] + chr(ord(start[-1]) + 1))
