"""Where a write puts its items among the others of a tag."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from tagger_core.tags.block import Dialect, Field
from tagger_core.tags.raw import Item


def in_place(
    dialect: Dialect, old: Sequence[Item], fields: Collection[Field], ours: Iterable[Item]
) -> tuple[list[Item], list[Item]]:
    """`old` with `ours` in the places of its `fields`, and those of `ours` whose field had no place.

    Players show the first of several comments, and an undo should leave the order as it was.
    """
    waiting: dict[Field | None, list[Item]] = {field: [] for field in fields}
    for item in ours:
        waiting[dialect.field(item.key)].append(item)
    places = Counter(dialect.field(item.key) for item in old)
    placed = []
    for item in old:
        if (field := dialect.field(item.key)) not in waiting:
            placed.append(item)
            continue
        places[field] -= 1
        count = 1 if places[field] else len(waiting[field])  # the last place takes all that are left
        placed += waiting[field][:count]
        del waiting[field][:count]
    return placed, [item for items in waiting.values() for item in items]
