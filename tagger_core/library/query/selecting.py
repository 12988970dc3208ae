"""From a query or a list of ids to tracks."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, select, true

from tagger_core.library.arrays import among, fetch_ids
from tagger_core.library.query import flags
from tagger_core.library.query.sql import Query
from tagger_core.library.records import Selection
from tagger_core.library.schema import tracks
from tagger_core.library.storing import is_spoken_genre
from tagger_core.query_tree import Flag, Is, Node, Tagged, asks_for_long, wanted_terms


def matches(db: Connection, selection: Selection) -> Select[Any]:
    """The ids of the selected tracks, in no order."""
    if not isinstance(selection, str):
        return select(tracks.c.id).where(among(tracks.c.id, selection))
    query = Query(db, selection)
    return select(tracks.c.id).select_from(query.source).where(query.condition())


def ids(db: Connection, selection: Selection, *conditions: ColumnElement[bool]) -> list[int]:
    """In rising order."""
    return sorted(fetch_ids(db, matches(db, selection).where(*conditions)))


def bulk_ids(db: Connection, selection: Selection) -> list[int]:
    """Without the long and spoken tracks, unless the selection is plainly after them."""
    if isinstance(selection, str):
        return ids(db, selection, songs_or_asked_for(Query(db, selection).tree))
    return ids(db, selection, flags.SONG) or ids(db, selection)


def songs_or_asked_for(tree: Node) -> ColumnElement[bool]:
    wants_long, wants_spoken = asks_for_long(tree), any(map(_asks_for_spoken, wanted_terms(tree)))
    if wants_spoken:  # most podcasts are long too
        return true() if wants_long else tracks.c.is_spoken | ~flags.LONG
    return flags.LONG | ~tracks.c.is_spoken if wants_long else flags.SONG


def _asks_for_spoken(term: Node) -> bool:
    return term == Is(Flag.SPOKEN) or (isinstance(term, Tagged) and is_spoken_genre(term.tag.name))
