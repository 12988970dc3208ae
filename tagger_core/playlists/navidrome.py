"""Navidrome's smart playlist: the query as rules, which the server runs over the tags in the files."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from tagger_core.playlists.entry import MARK, Rules, one_line
from tagger_core.query_tree import (
    LONG_SECONDS,
    And,
    Flag,
    Is,
    Like,
    Node,
    Not,
    NumberField,
    Or,
    Range,
    Scored,
    Tagged,
    Teaches,
    Text,
    TextField,
    asks_for_long,
)
from tagger_core.tag import Tag, spelling_key

_MAX_BYTES = 100 * 1024
_FIELDS = {"title": "title", "artist": "artist", "album": "album", "path": "filepath"}
_ORDERS = _FIELDS | {"year": "year", "duration": "duration", "added": "dateadded", "shuffle": "random"}
_NO_END = 10**9

_Rule = dict[str, object]


def render(name: str, rules: Rules, tags: Iterable[Tag]) -> str:
    """The JSON for `rules`. Raises ValueError with the cause if Navidrome can't express them."""
    translator = _Translator([*rules.known_tags, *tags])
    parts = list(rules.query.parts) if isinstance(rules.query, And) else [rules.query]
    if not asks_for_long(rules.query):
        parts.append(Not(Is(Flag.LONG)))
    playlist: _Rule = {"comment": MARK, "name": name, "all": [translator.rule(part, True) for part in parts]}
    if rules.order in _ORDERS:
        playlist |= {"sort": _ORDERS[rules.order], "order": "desc" if rules.descending else "asc"}
    elif rules.order:
        raise ValueError(f"Navidrome can't order tracks by {rules.order}")
    if rules.limit:
        playlist["limit"] = rules.limit
    text = json.dumps(playlist, ensure_ascii=False) + "\n"
    if len(text.encode()) > _MAX_BYTES:
        raise ValueError("the rules are longer than the 100 KB that Navidrome reads")
    return text


class _Translator:
    def __init__(self, tags: Iterable[Tag]) -> None:
        self._spellings: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for tag in tags:
            self._spellings[tag.category, spelling_key(tag.name)].add(tag.name)

    def rule(self, node: Node, wanted: bool) -> _Rule:
        """Navidrome has no `not`, so a negation is carried down to the terms."""
        match node:
            case Not(part):
                return self.rule(part, not wanted)
            case And(parts) | Or(parts):
                return _group(isinstance(node, And) == wanted, [self.rule(part, wanted) for part in parts])
            case Tagged(tag):
                # Its comparison is exact, so each spelling is a rule.
                names = sorted({tag.name} | self._spellings[tag.category, spelling_key(tag.name)])
                operator = "is" if wanted else "isNot"
                return _group(not wanted, [{operator: {tag.category: one_line(name)}} for name in names])
            case Text(field, text):
                return _text_rule(field, text, wanted)
            case Range(field, low, high):
                # An unknown year is 0 there, and in no range here.
                low = max(low or 0, 1 if field is NumberField.YEAR else 0)
                high = _NO_END if high is None else high
                outside: list[_Rule] = [{"lt": {field: low}}, {"gt": {field: high}}]
                return {"inTheRange": {field: [low, high]}} if wanted else _group(False, outside)
            case Is(Flag.LONG):
                return {"gt" if wanted else "lt": {"duration": LONG_SECONDS}}
            case Is(flag):
                raise ValueError(f"Navidrome doesn't know is:{flag}")
            case Like():
                raise ValueError("Navidrome doesn't know how tracks sound")
            case Scored() | Teaches():
                raise ValueError("Navidrome sees the tags in the files, not their scores")
            case _:
                raise ValueError("Navidrome can't ask whether a file has a value other than a placeholder")


def _text_rule(field: TextField | None, text: str, wanted: bool) -> _Rule:
    if "%" in text or "_" in text:
        raise ValueError("Navidrome takes % and _ for wildcards")
    if field is TextField.PATH and PurePath(text).anchor:
        raise ValueError("Navidrome's paths start at its music folder, so a full path matches nothing")
    operator = "contains" if wanted else "notContains"
    fields = [field] if field else list(TextField)
    texts = {each: text.replace(os.sep, "/") if each is TextField.PATH else text for each in fields}
    return _group(not wanted, [{operator: {_FIELDS[each]: one_line(texts[each])}} for each in fields])


def _group(needs_all: bool, rules: list[_Rule]) -> _Rule:
    return rules[0] if len(rules) == 1 else {"all" if needs_all else "any": rules}
