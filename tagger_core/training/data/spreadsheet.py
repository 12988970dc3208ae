"""A CSV of files and tags, as people and their spreadsheets save it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tagger_core.errors import FileError
from tagger_core.tag import Category, Tag, spelling_key
from tagger_core.tags.values import is_single_value, single_values
from tagger_core.training.data.dataset import SPLIT_NAMES, Example, Line, Split
from tagger_core.training.data.lists import read_list

NOTHING = "none"
UNSURE = "?"
_SET_ASIDE = "spare"
_TITLE_ROWS = 20
_COLUMNS = {
    **dict.fromkeys(("file", "files", "filename", "filepath", "path"), "file"),
    **{
        f"{name}{plural}": str(name) for name in (*Category, "tag", "artist", "split") for plural in ("", "s")
    },
}
_LABELS = {*Category, "tag"}

Row = dict[str, list[str]]
"""The filled cells by column. Several columns may have one name, as `Genre 1` and `Genre 2` do."""


def read(path: Path, audio: Path) -> Iterator[Example | FileError]:
    examples: dict[Path, Example] = {}
    for line, row in _rows(path):
        try:
            if example := _example(line, row, audio):
                examples[example.path] = _merged(examples.get(example.path, example), example)
        except ValueError as error:
            yield line.error(error)
    yield from examples.values()


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its columns, of which those unknown to us are empty."""
    for number, text in enumerate(lines[:_TITLE_ROWS], 1):
        for delimiter in ",;\t|":
            titles = (re.sub(r"\d+$", "", spelling_key(title)) for title in text.split(delimiter))
            columns = [_COLUMNS.get(title, "") for title in titles]
            if "file" in columns and _LABELS & set(columns):
                return number, delimiter, columns
    raise FileError(
        path, 'no header row has a column "file" and one of "genre", "instrument", "mood" or "tags"'
    )


def _rows(path: Path) -> Iterator[tuple[Line, Row]]:
    lines = io.StringIO(read_list(path)).readlines()
    start, delimiter, columns = _header(path, lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = Line(path, start + 1)
    try:
        for cells in reader:
            row: Row = {}
            for place, cell in enumerate(cells):
                if cell.strip():
                    row.setdefault(columns[place] if place < len(columns) else "extra", []).append(
                        cell.strip()
                    )
            if row:
                yield line, row
            line = Line(path, start + reader.line_num + 1)
    except csv.Error as error:
        raise line.error(f"this row can't be read ({error}); check its quotes") from error


def _example(line: Line, row: Row, audio: Path) -> Example | None:
    if "extra" in row:
        raise ValueError("the row has more cells than the header; put quotes around a cell with several tags")
    if "file" not in row:
        raise ValueError("the row names no file")
    split = row.get("split", [Split.TRAIN])[0]
    if (key := spelling_key(split)) == _SET_ASIDE:
        return None
    if key not in SPLIT_NAMES:
        raise ValueError(f'the split "{split}" is not train, valid, test or {_SET_ASIDE}')
    listed = list(_tags(row))
    if not listed:
        raise ValueError(f'the row has no tags; write "{NOTHING}" if the track has none')
    named = [tag for tag in listed if tag.name.lower() != NOTHING]
    return Example(
        _locate(audio, row["file"][0]),
        tags=frozenset(tag for tag in named if not tag.name.endswith(UNSURE)),
        judged=frozenset(tag.category for tag in listed),
        unsure=frozenset(
            Tag(t.category, t.name.removesuffix(UNSURE)) for t in named if t.name.endswith(UNSURE)
        ),
        split=SPLIT_NAMES[key],
        artist=row.get("artist", [""])[0],
        line=line,
    )


def _tags(row: Row) -> Iterator[Tag]:
    for category in Category:
        yield from (Tag(category, name) for name in _names(row.get(category, [])))
    yield from map(Tag.parse, _names(row.get("tag", [])))


def _names(cells: list[str]) -> Iterator[str]:
    for name in single_values(re.sub(r"[|\n]", ";", unicodedata.normalize("NFC", cell)) for cell in cells):
        if not is_single_value(name):
            raise ValueError(f"the tag {name!r} has a character that can't be printed")
        yield " ".join(name.split())


def _locate(audio: Path, name: str) -> Path:
    """A list from Windows has backslashes, and one from a Mac may compose its accents another way."""
    spellings = (name, *(unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")))
    return next((audio / each for each in spellings if os.path.lexists(audio / each)), audio / name)


def _merged(first: Example, again: Example) -> Example:
    """A file may have a row for each tag."""
    if first.split is not again.split:
        raise ValueError(f"{again.path} is already listed for {first.split}")
    return replace(
        first,
        tags=first.tags | again.tags,
        judged=first.judged | again.judged,
        unsure=first.unsure | again.unsure,
    )
