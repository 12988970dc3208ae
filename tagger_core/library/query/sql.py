"""From a query's tree to a condition on `tracks`. No condition is ever NULL, so each can be negated."""

import os
import struct
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    LargeBinary,
    and_,
    case,
    false,
    func,
    or_,
    select,
    true,
)

from tagger_core.errors import FileError
from tagger_core.library import browsing, models, paths, queues, similarity, vocabulary, words
from tagger_core.library.arrays import among
from tagger_core.library.errors import QueryError
from tagger_core.library.query import flags
from tagger_core.library.query.parser import parse, quote
from tagger_core.library.records import CARRIED, TagState
from tagger_core.library.schema import scores, track_tags, tracks
from tagger_core.query_tree import (
    And,
    Has,
    Is,
    Like,
    Node,
    Not,
    Or,
    Range,
    Scored,
    Tagged,
    Teaches,
    Text,
    TextField,
    terms,
    wanted_terms,
)

WITH_SCORES = tracks.outerjoin(scores)
_NEAR = 0.75
_ALIKE = 50
_QUESTIONS = 20


@dataclass(frozen=True, slots=True)
class Evidence:
    """What brings a track in for a tag. A tag that the query leaves out counts in any of `CARRIED`."""

    states: Collection[TagState] = CARRIED
    min_confidence: float = 0.0


class Query:
    """A query bound to one transaction."""

    def __init__(self, db: Connection, text: str) -> None:
        self._db = db
        self._text = text
        self.tree = parse(text)
        self._alike: dict[Like, list[int]] = {}

    def condition(self, evidence: Evidence | None = None) -> ColumnElement[bool]:
        """For a statement that selects from `source`."""
        return self._condition(self.tree, evidence or Evidence(), wanted=True)

    @property
    def source(self) -> FromClause:
        """A join reads the scores twice as fast as a subquery for each track."""
        return WITH_SCORES if any(isinstance(term, Scored) for term, _ in terms(self.tree)) else tracks

    def likelihood(self, node: Node) -> ColumnElement[Any] | None:
        """To sort by, from `WITH_SCORES`: the lowest score of ANDed tags, the highest of ORed ones."""
        if isinstance(node, Scored | Tagged):
            return self._score(node.term if isinstance(node, Scored) else node)
        if isinstance(node, And | Or):
            parts = [each for part in node.parts if (each := self.likelihood(part)) is not None]
            # SQLite's functions take at most 127 arguments.
            return _extreme(func.min if isinstance(node, And) else func.max, parts[:100]) if parts else None
        return None

    def nearest_first(self) -> list[int]:
        """The tracks of the query's `like:` terms."""
        return [i for term in wanted_terms(self.tree) if isinstance(term, Like) for i in self._like(term)]

    def _condition(self, node: Node, evidence: Evidence, wanted: bool) -> ColumnElement[bool]:
        match node:
            case And(parts):
                return and_(true(), *(self._condition(part, evidence, wanted) for part in parts))
            case Or(parts):
                return or_(*(self._condition(part, evidence, wanted) for part in parts))
            case Not(part):
                return ~self._condition(part, evidence, not wanted)
            case Text(TextField.PATH, text):
                return self._path(text)
            case Text(where, text):
                return words.contain(paths.text_key(text), where)
            case Range(field, low, high):
                column = tracks.c[field.value]
                above, below = (
                    (true() if low is None else column >= low),
                    (true() if high is None else column <= high),
                )
                return column.is_not(None) & above & below
            case Is(flag):
                return flags.condition(self._db, flag)
            case Has(category):
                return tracks.c.curated.bitwise_and(queues.CATEGORY_BITS[category]) != 0
            case Like():
                return among(tracks.c.id, self._like(node))
            case Teaches(term):
                return self._teaches(term)
            case Tagged():
                return self._tagged(node, evidence if wanted else Evidence())
            case Scored():
                is_evidence = TagState.SUGGESTED in evidence.states or not wanted
                return self._scored(node) if is_evidence else false()

    def _path(self, text: str) -> ColumnElement[bool]:
        """A library's own folder or file, named in full, is just that: /music/new isn't /music/newer."""
        if "\0" not in text and Path(text).is_absolute() and text == paths.storable(text):
            for name in (text, os.path.realpath(text)):
                inside = words.is_within(paths.path_key(name).rstrip("/"))
                if self._db.scalar(select(tracks.c.id).where(inside).limit(1)):
                    return inside
        return words.contain(paths.path_key(text), TextField.PATH)

    def _like(self, term: Like) -> list[int]:
        if term not in self._alike:
            if (track_id := browsing.track_at(self._db, Path(term.path))) is None:
                raise QueryError("like: takes the path of a track in the library.", self._text, *term.span)
            try:
                neighbours = similarity.to_track(self._db, track_id, _ALIKE)
            except FileError as error:
                raise QueryError(
                    f"Nothing sounds like this: {error.cause}.", self._text, *term.span
                ) from None
            self._alike[term] = [track_id, *(each.track_id for each in neighbours)]
        return self._alike[term]

    def _teaches(self, term: Tagged) -> ColumnElement[bool]:
        """The open suggestions nearest to the threshold, where either answer is likely. One an artist."""
        row = track_tags.c
        tag_id = self._tag_id(term, prefix=f"{term.tag.category}:")
        is_open = (row.tag_id == (tag_id or 0), row.state == TagState.SUGGESTED)
        # SQLite takes a bare column from the row that has the minimum.
        doubt = func.min(row.confidence).label("doubt")
        asked = select(row.track_id, doubt).join(tracks).where(*is_open, flags.SOUND, flags.SONG)
        asked = asked.group_by(flags.ARTIST).order_by(doubt, row.track_id).limit(_QUESTIONS)
        return among(tracks.c.id, self._db.scalars(asked))

    def _tagged(self, term: Tagged, evidence: Evidence) -> ColumnElement[bool]:
        if (tag_id := self._tag_id(term)) is None:
            return false()
        row = track_tags.c
        carriers = select(row.track_id).where(row.tag_id == tag_id, row.state.in_(evidence.states))
        if evidence.min_confidence:
            carriers = carriers.where(
                (row.state != TagState.SUGGESTED) | (row.confidence >= evidence.min_confidence)
            )
        return tracks.c.id.in_(carriers)

    def _scored(self, node: Scored) -> ColumnElement[bool]:
        if (score := self._score(node.term)) is None:
            if self._models:
                raise QueryError(f"No model has scored {node.term.tag}.", self._text, *node.term.span)
            return false()
        # The nearest float16 may lie on either side of the number, which decides whether it counts itself.
        packed = struct.pack(">e", node.probability)
        (nearest,) = struct.unpack(">e", packed)
        if node.operator.startswith(">"):
            counts = nearest > node.probability or (nearest == node.probability and "=" in node.operator)
            test = score >= packed if counts else score > packed
        else:
            counts = nearest < node.probability or (nearest == node.probability and "=" in node.operator)
            test = score <= packed if counts else score < packed
        return test.is_(true())

    def _score(self, term: Tagged) -> ColumnElement[Any] | None:
        """The two bytes of the tag's score, by whichever model analysed the track."""
        tag_id, size = self._tag_id(term), models.SCORE.itemsize
        by_model = {}
        for model in self._models:
            packed, ids = (
                (scores.c.learned, model.learned_ids)
                if tag_id in model.learned_ids
                else (scores.c.scores, model.tag_ids)
            )
            places = [place for place, each in enumerate(ids) if each == tag_id]
            if slices := [func.substr(packed, at * size + 1, size, type_=LargeBinary) for at in places]:
                by_model[model.id] = _extreme(func.max, slices)
        return case(by_model, value=tracks.c.model_id) if by_model else None

    def _tag_id(self, term: Tagged, prefix: str = "") -> int | None:
        """None for a tag that nothing has, unless it looks like a slip for one that the library knows."""
        if found := vocabulary.find(self._db, [term.tag]):
            return found[term.tag]
        names = {
            vocabulary.key(tag.name): tag.name
            for tag in vocabulary.of_category(self._db, term.tag.category).values()
        }
        if near := get_close_matches(vocabulary.key(term.tag.name), names, n=1, cutoff=_NEAR):
            message = f"There is no {term.tag.category} {term.tag.name}."
            raise QueryError(message, self._text, *term.span, quote(prefix + names[near[0]]))
        return None

    @cached_property
    def _models(self) -> list[models.Model]:
        return list(models.load(self._db).values())


def _extreme(function: Any, values: Sequence[ColumnElement[Any]]) -> ColumnElement[Any]:
    """With one argument, SQLite's min and max are aggregates."""
    return values[0] if len(values) == 1 else function(*values)
