"""The library's tags: one row for all spellings of a name."""

from collections.abc import Iterable
from enum import IntEnum

from sqlalchemy import Connection, Executable, Text, case, func, select
from sqlalchemy.dialects.sqlite import insert

from tagger_core.errors import EarmarkError
from tagger_core.library.arrays import among
from tagger_core.library.paths import storable
from tagger_core.library.schema import tags
from tagger_core.tag import Category, Tag, spelling_key

MAX_NAME = 100
_BATCH = 500

shown_name = func.coalesce(tags.c.own_name, tags.c.name)
shown_key = case(
    (tags.c.own_name.is_(None), tags.c.key), else_=func.spelling_key(tags.c.own_name, type_=Text)
)


class NamedBy(IntEnum):
    """Whose spelling is shown: the highest, and among equals the first. The numbers are stored."""

    FILE = 0
    PERSON = 1
    MODEL = 2


def key(name: str) -> str:
    return storable(spelling_key(name))


def checked(tag: Tag) -> Tag:
    """A tag that the person typed, if it can be written."""
    name = tag.name.strip()
    if not name:
        raise EarmarkError(f"The {tag.category} needs a name.")
    if len(name) > MAX_NAME:
        raise EarmarkError(f"A tag's name has at most {MAX_NAME} characters.")
    if any(mark in name for mark in ";/,"):
        raise EarmarkError(f"{name!r} can't be a tag: players split names at ; / and commas.")
    if any(ord(c) < 32 or 127 <= ord(c) < 160 for c in name) or name != storable(name):
        raise EarmarkError(f"{name!r} can't be a tag: it holds a character that isn't text.")
    return Tag(Category(tag.category), name)


def find(db: Connection, wanted: Iterable[Tag]) -> dict[Tag, int]:
    """The ids of those tags that the library knows in any spelling, after renaming."""
    keys = {tag: (tag.category, key(tag.name)) for tag in wanted}
    names = sorted({name for _, name in keys.values()})
    target = func.coalesce(tags.c.renamed_to, tags.c.id)
    ids: dict[tuple[str, str], int] = {}
    for start in range(0, len(names), _BATCH):
        rows = select(tags.c.category, tags.c.key, target).where(
            tags.c.key.in_(names[start : start + _BATCH])
        )
        ids.update(((category, name), tag_id) for category, name, tag_id in db.execute(rows))
    return {tag: ids[pair] for tag, pair in keys.items() if pair in ids}


def ensure(db: Connection, wanted: Iterable[Tag], named_by: NamedBy) -> dict[Tag, int]:
    """As `find`, adding the tags that are new."""
    distinct = list(dict.fromkeys(wanted))
    rows = [
        {
            "category": tag.category,
            "key": key(tag.name),
            "name": storable(tag.name),
            # Case doesn't matter in what a person types, so lower case says nothing about their spelling.
            "named_by": NamedBy.FILE if named_by is NamedBy.PERSON and tag.name.islower() else named_by,
        }
        for tag in distinct
    ]
    if rows:
        new = insert(tags)
        better = {"name": new.excluded.name, "named_by": new.excluded.named_by}
        outranks = new.excluded.named_by > tags.c.named_by
        db.execute(new.on_conflict_do_update(["key", "category"], set_=better, where=outranks), rows)
    return find(db, distinct)


def shown(db: Connection, ids: Iterable[int]) -> dict[int, Tag]:
    return _named(db, select(tags.c.id, tags.c.category, shown_name).where(among(tags.c.id, ids)))


def of_category(db: Connection, category: Category) -> dict[int, Tag]:
    """The tags to offer, by name."""
    offered = (tags.c.category == category, tags.c.renamed_to.is_(None), ~tags.c.hidden)
    return _named(db, select(tags.c.id, tags.c.category, shown_name).where(*offered).order_by(shown_key))


def _named(db: Connection, rows: Executable) -> dict[int, Tag]:
    return {tag_id: Tag(Category(category), name) for tag_id, category, name in db.execute(rows)}
