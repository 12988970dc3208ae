"""A parsed query. The library turns it into SQL, and a smart playlist into rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from tagger_core.tag import Category, Tag

LONG_SECONDS = 20 * 60


class TextField(StrEnum):
    TITLE = "title"
    ARTIST = "artist"
    ALBUM = "album"
    PATH = "path"


class NumberField(StrEnum):
    YEAR = "year"
    DURATION = "duration"


class Flag(StrEnum):
    """What may follow `is:`."""

    NEW = "new"
    ANALYSED = "analysed"
    FAILED = "failed"
    MISSING = "missing"
    UNREVIEWED = "unreviewed"
    UNSURE = "unsure"
    DISAGREES = "disagrees"
    READY = "ready"
    REFUSED = "refused"
    LONG = "long"
    SPOKEN = "spoken"


@dataclass(frozen=True, slots=True)
class Text:
    field: TextField | None
    """None for a bare word, which may be in any."""
    text: str


@dataclass(frozen=True, slots=True)
class Range:
    """Both ends count. None is an open end."""

    field: NumberField
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Tagged:
    tag: Tag
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    """Where the name is in the query."""


@dataclass(frozen=True, slots=True)
class Scored:
    term: Tagged
    operator: str
    probability: float


@dataclass(frozen=True, slots=True)
class Is:
    flag: Flag


@dataclass(frozen=True, slots=True)
class Has:
    """The file has more than a placeholder in the category."""

    category: Category


@dataclass(frozen=True, slots=True)
class Like:
    """The track at `path`, and those that sound most like it."""

    path: str
    span: tuple[int, int] = field(default=(0, 0), compare=False)


@dataclass(frozen=True, slots=True)
class Teaches:
    """The tracks whose answer would teach most about a tag."""

    term: Tagged


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"


@dataclass(frozen=True, slots=True)
class And:
    """Without parts, it is the empty query."""

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Node", ...]


Node = Text | Range | Tagged | Scored | Is | Has | Like | Teaches | Not | And | Or


def terms(node: Node, wanted: bool = True) -> Iterator[tuple[Node, bool]]:
    """Each term, and whether the query asks for it or leaves it out."""
    if isinstance(node, Not):
        yield from terms(node.part, not wanted)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from terms(part, wanted)
    else:
        yield node, wanted


def wanted_terms(node: Node) -> Iterator[Node]:
    return (term for term, wanted in terms(node) if wanted)


def asks_for_long(tree: Node) -> bool:
    """Whether the query is after mixes and album images, which are otherwise left out."""
    return any(
        (term.low or 0) >= LONG_SECONDS or (term.high or 0) > LONG_SECONDS
        if isinstance(term, Range) and term.field is NumberField.DURATION
        else term == Is(Flag.LONG)
        for term in wanted_terms(tree)
    )
