"""Finish the term that is being typed."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from tagger_core.library import paths, rules, vocabulary
from tagger_core.library.query.parser import FIELDS, MAX_LENGTH, quote, tag_query
from tagger_core.library.schema import tracks
from tagger_core.query_tree import Flag, TextField
from tagger_core.tag import Category

_MOST = 50
# The parser can't help here: a query that is being typed has open quotes and brackets.
_TERM = re.compile(r'(?:[^\s()"]|"[^"]*(?:"|\Z))+')


@dataclass(frozen=True, slots=True)
class Completion:
    """Put `text` in place of `query[start:end]`."""

    text: str
    start: int
    end: int


def complete(db: Connection, query: str, cursor: int) -> list[Completion]:
    if len(query) > MAX_LENGTH:
        return []
    typed = next((term[0] for term in _TERM.finditer(query[:cursor]) if term.end() == cursor), "").lstrip("-")
    field, colon, value = typed.lower().partition(":")
    if colon:
        texts = [f"{field}:{quote(name)}" for name in _values(db, field, value.strip('"'))]
    else:
        texts = [f"{name}:" for name in FIELDS if name.startswith(field)]
        if key := vocabulary.key(typed):
            offered = [tag for each in Category for tag in vocabulary.of_category(db, each).values()]
            texts += [tag_query(tag) for tag in offered if vocabulary.key(tag.name).startswith(key)]
    return [Completion(text, cursor - len(typed), cursor) for text in texts[:_MOST]]


def _values(db: Connection, field: str, typed: str) -> list[str]:
    if field in tuple(Category):
        names = [tag.name for tag in vocabulary.of_category(db, Category(field)).values()]
        key = vocabulary.key(typed)
        found = [name for name in names if key in vocabulary.key(name)]
        return sorted(found, key=lambda name: not vocabulary.key(name).startswith(key))
    key = paths.text_key(typed)
    if field == "teach":
        offered = [str(tag) for each in Category for tag in vocabulary.of_category(db, each).values()]
        return [name for name in offered if key in paths.text_key(name)]
    if field in (TextField.ARTIST, TextField.ALBUM, TextField.TITLE):
        column = tracks.c[f"{field}_key"]
        starts = select(func.min(tracks.c[field])).where(column >= key, column < key + "\U0010ffff")
        return list(db.scalars(starts.group_by(column).order_by(column).limit(_MOST)))
    choices = {
        "is": list(map(str, Flag)),
        "has": list(map(str, Category)),
        "path": [str(paths.decode(folder)) for folder in rules.added(db)],
    }
    return [name for name in choices.get(field, []) if paths.text_key(name).startswith(key)]
