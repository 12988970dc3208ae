"""Sum a track's tags up on the track: which queues it is in, and where it sorts. Then both are one pass."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Update,
    and_,
    bindparam,
    case,
    delete,
    func,
    or_,
    select,
    update,
)

from tagger_core.library import settings
from tagger_core.library.arrays import among, pack
from tagger_core.library.records import CARRIED, Decision, TagState
from tagger_core.library.schema import tags, track_tags, tracks
from tagger_core.library.vocabulary import NamedBy, shown_key
from tagger_core.tag import Category, Tag, spelling_key

CATEGORY_BITS = {Category.GENRE: 1, Category.INSTRUMENT: 2, Category.MOOD: 4}
UNWRITTEN = (TagState.REMOVING, TagState.ACCEPTED)
_PLACEHOLDERS = frozenset(
    {"other", "unknown", "unknowngenre", "none", "genre", "misc", "undefined", "unclassifiable", "default"}
)
_RANKS = 50_000  # fewer than the characters below the surrogates
_DROP_BLANK = delete(track_tags).where(
    among(track_tags.c.track_id, bindparam("ids")), track_tags.c.state.is_(None)
)


def curated_bits(values: Iterable[Tag]) -> int:
    """The categories in which a file has more than a placeholder."""
    return sum({CATEGORY_BITS[tag.category] for tag in values if not is_placeholder(tag.name)})


def is_curated(bits: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether the category of the joined `tags` row is among `bits`."""
    return bits.bitwise_and(case(CATEGORY_BITS, value=tags.c.category)) != 0


def settle(db: Connection, ids: Sequence[int]) -> None:
    """Call after any change to these tracks' rows in track_tags."""
    chosen = {"ids": pack(ids)}
    db.execute(_DROP_BLANK, chosen)
    db.execute(_summing_up(settings.load(db).categories), chosen)


@cache
def _summing_up(written: frozenset[Category]) -> Update:
    """Built once, since building it takes longer than running it for one track."""
    row = track_tags.c

    def some(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return func.count().filter(and_(*conditions)) > 0

    def first(category: Category) -> ColumnElement[Any]:
        """The key of the tag that is shown first. Two characters in front rank it by state and by score."""
        doubt = ((1 - func.coalesce(row.confidence, 0)) * _RANKS).cast(Integer) + 1
        ranked = func.min(func.char(row.state, doubt).concat(shown_key))
        return func.substr(ranked.filter(tags.c.category == category, row.state <= max(CARRIED)), 3)

    track = tracks.alias()
    is_open = row.state == TagState.SUGGESTED
    empty = ~is_curated(track.c.curated)
    genre = tags.c.category == Category.GENRE
    untouched = func.count(row.decision) == 0
    # A genre that no model knows, such as Shoegaze, is nothing that a model can disagree with.
    scored = or_(tags.c.named_by == NamedBy.MODEL, tags.c.own_name.is_not(None))
    upheld = or_(row.confidence.is_not(None), row.decision == Decision.ACCEPTED)
    sums: dict[str, ColumnElement[Any]] = {
        # Once a track has been looked at, suggestions beside the file's own values stop asking for review.
        "unreviewed": some(is_open, empty)
        | (some(is_open) & untouched)
        | some(row.decision == Decision.RETURNED),
        "unsure": some(is_open, empty, row.unsure),
        "disagrees": some(genre, is_open)
        & some(genre, scored, row.state == TagState.IN_FILE)
        & ~some(genre, row.state.in_((TagState.IN_FILE, TagState.ACCEPTED)), upheld),
        "ready": some(row.state.in_(UNWRITTEN), tags.c.category.in_(sorted(written))),
        "best_score": func.max(row.confidence),
        **{f"{category}_key": first(category) for category in Category},
    }
    summary = (
        select(track.c.id, *(each.label(name) for name, each in sums.items()))
        .select_from(
            track.outerjoin(track_tags, row.track_id == track.c.id).outerjoin(tags, tags.c.id == row.tag_id)
        )
        .where(among(track.c.id, bindparam("ids")))
        .group_by(track.c.id)
        .subquery()
    )
    differs = or_(*(tracks.c[name].is_distinct_from(summary.c[name]) for name in sums))
    values = {name: summary.c[name] for name in sums}
    return update(tracks).where(tracks.c.id == summary.c.id, differs).values(values)


def is_placeholder(name: str) -> bool:
    # ID3v1's "no genre" is the number 255. N/A arrives split at its slash.
    key = spelling_key(name).strip("<>")
    return key in _PLACEHOLDERS or key in ("255", "n", "a") or not any(map(str.isalnum, key))
