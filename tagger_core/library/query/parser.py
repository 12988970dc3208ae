"""From a query's text to its tree."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import PurePath

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from tagger_core.library.errors import QueryError
from tagger_core.query_tree import (
    And,
    Flag,
    Has,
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
)
from tagger_core.tag import Category, NotATagError, Tag, fold

FIELDS = (*Category, *TextField, *NumberField, "is", "has", "like", "teach")
# SQLite's own parser sets these.
MAX_LENGTH = 10_000
MAX_TERMS = 200
MAX_DEPTH = 12

_GRAMMAR = r"""
    start: either?
    ?either: both (_OR both)*
    ?both: unit (_AND? unit)*
    ?unit: NOT unit -> negation
         | "(" either ")"
         | (WORD | QUOTED) -> word
         | FIELD (VALUE | QUOTED) -> term
         | CATEGORY (NAME | QUOTED) (COMPARISON VALUE)? -> tag

    _OR.3: /OR(?![^\s()"])/
    _AND.3: /AND(?![^\s()"])/
    NOT: /-(?=\S)/
    CATEGORY.2: /(genre|mood|instrument):/i
    FIELD.1: /(title|artist|album|path|year|duration|is|has|like|teach):|[a-z]{2,}:(?=[^\s)])/i
    COMPARISON.2: /[<>]=?/
    QUOTED: /"([^"]|"")*"/
    WORD: /(?!(OR|AND)(?![^\s()"]))[^\s()"-][^\s()"]*/
    VALUE: /[^\s()"]+/
    NAME: /[^\s()"<>]+/
    %ignore /\s+/
"""
_NUMBER = re.compile(r"[0-9]{1,9}(:[0-5][0-9]){0,2}(\.[0-9]+)?|\.[0-9]+")
_SPELLINGS = {"analyzed": Flag.ANALYSED, "podcast": Flag.SPOKEN, "audiobook": Flag.SPOKEN}


def quote(value: str) -> str:
    """`value` as it is written after a field's colon."""
    return value if re.fullmatch(r'[^\s()"<>]+', value) else '"' + value.replace('"', '""') + '"'


def tag_query(tag: Tag) -> str:
    """The query that finds a tag."""
    return f"{tag.category}:{quote(tag.name)}"


def teach_query(tag: Tag) -> str:
    """The query that finds the tracks whose answer would teach most about a tag."""
    return f"teach:{quote(str(tag))}"


def like_query(path: PurePath) -> str:
    """The query that finds a track and those that sound like it."""
    return f"like:{quote(str(path))}"


def parse(query: str) -> Node:
    """Raises QueryError."""
    if len(query) > MAX_LENGTH:
        raise QueryError(f"A query has at most {MAX_LENGTH:,} characters.", query, MAX_LENGTH, len(query))
    if not query:  # building the parser would be a twentieth of a short command's time
        return And(())
    try:
        tree = _parser().parse(query)
    except UnexpectedToken as error:
        raise _unexpected(query, error) from None
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        message = (
            "This quote is never closed." if error.char == '"' else f"Nothing follows this {error.char}."
        )
        raise QueryError(message, query, start, start + 1) from None
    return _Builder(query).node(tree.children[0], 0) if tree.children else And(())


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _unexpected(query: str, error: UnexpectedToken) -> QueryError:
    token = error.token
    if token.type != "$END":
        message = f"A term is missing before {token}." if token.type != "RPAR" else "This ) is out of place."
        return QueryError(message, query, token.start_pos or 0, token.end_pos or 0)
    message = "A value is missing here." if error.expected & {"VALUE", "NAME"} else "A term is missing here."
    if "RPAR" in error.expected:
        message = "A ( is never closed."
    return QueryError(message, query, len(query), len(query))


class _Builder:
    def __init__(self, query: str) -> None:
        self._query = query
        self._terms = 0

    def node(self, tree: Tree[Token] | Token, depth: int) -> Node:
        assert isinstance(tree, Tree)
        if depth > MAX_DEPTH:
            raise QueryError(f"A query nests at most {MAX_DEPTH} deep.", self._query, 0, len(self._query))
        if tree.data == "negation":
            return Not(self.node(tree.children[1], depth + 1))
        if tree.data in ("either", "both"):
            parts = tuple(self.node(child, depth + 1) for child in tree.children)
            return Or(parts) if tree.data == "either" else And(parts)
        tokens = [child for child in tree.children if isinstance(child, Token)]
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise self._mistake(f"A query has at most {MAX_TERMS} terms.", tokens[0])
        if tree.data == "word":
            return Text(None, self._text(tokens[0]))
        return self._tag(*tokens) if tree.data == "tag" else self._term(*tokens)

    def _tag(
        self, field: Token, name: Token, operator: Token | None = None, number: Token | None = None
    ) -> Node:
        category = Category(fold(field[:-1]).replace("ı", "i"))  # the pattern's "ignore case" lets it in
        term = Tagged(Tag(category, self._text(name)), (name.start_pos or 0, name.end_pos or 0))
        if operator is None or number is None:
            return term
        if not _NUMBER.fullmatch(number) or ":" in number or float(number) > 1:
            raise self._mistake("A probability is a number from 0 to 1, such as 0.6.", number)
        return Scored(term, str(operator), float(number))

    def _term(self, field: Token, value: Token) -> Node:
        name, text = fold(field[:-1]), self._text(value)
        if name in tuple(TextField):
            return Text(TextField(name), text)
        if name in tuple(NumberField):
            return self._range(NumberField(name), value)
        if name == "is":
            return Is(_SPELLINGS.get(fold(text)) or Flag(self._one_of(Flag, value, "is:")))
        if name == "has":
            return Has(Category(self._one_of(Category, value, "has:")))
        span = (value.start_pos or 0, value.end_pos or 0)
        if name == "like":
            return Like(text, span)
        if name == "teach":
            try:
                return Teaches(Tagged(Tag.parse(text), span))
            except NotATagError:
                raise self._mistake('teach: takes a tag, such as teach:"mood:peak time".', value) from None
        near = get_close_matches(name, FIELDS, n=1)
        message = f"{field} is not a field; put quotes around text that holds a colon."
        raise self._mistake(message, field, f"{near[0]}:" if near else None)

    def _range(self, field: NumberField, value: Token) -> Range:
        low, dots, high = self._text(value).partition("..")
        if not (low or high) or not all(_NUMBER.fullmatch(end) for end in (low, high) if end):
            example = "1990..1999" if field is NumberField.YEAR else "25..35 or 3:30.."
            raise self._mistake(f"{field}: takes a number or a range, such as {example}.", value)
        start, end = (_seconds(text) if text else None for text in (low, high))
        if not dots and start is not None:
            slack = 0.5 if field is NumberField.DURATION else 0
            return Range(field, start - slack, start + slack)
        if start is not None and end is not None and start > end:
            raise self._mistake("This range runs backwards.", value, f"{high}..{low}")
        return Range(field, start, end)

    def _one_of(self, choices: Iterable[str], value: Token, field: str) -> str:
        names = [str(choice) for choice in choices]
        if (text := fold(self._text(value))) in names:
            return text
        near = get_close_matches(text, names, n=1)
        raise self._mistake(f"{field} takes one of {', '.join(names)}.", value, near[0] if near else None)

    def _text(self, token: Token) -> str:
        text = token[1:-1].replace('""', '"') if token.type == "QUOTED" else str(token)
        # It would match every track, and is most likely a script's unset variable.
        if not fold(text):
            raise self._mistake("There is nothing here to look for.", token)
        return text

    def _mistake(self, message: str, token: Token, replacement: str | None = None) -> QueryError:
        return QueryError(message, self._query, token.start_pos or 0, token.end_pos or 0, replacement)


def _seconds(text: str) -> float:
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))
