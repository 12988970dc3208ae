"""Tracks in the order of a column."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import ColumnElement, Connection, Engine, Select, func, select

from tagger_core.library.arrays import Numbers, among, columns
from tagger_core.library.query import flags
from tagger_core.library.records import Sort
from tagger_core.library.schema import filing, tracks

_FEW = 5000
_ID_BITS = 40
# Each is an index, but for the status.
_KEYS: dict[Sort, tuple[ColumnElement[Any], ...]] = {
    Sort.PATH: (tracks.c.words,),
    Sort.TITLE: (tracks.c.title_key,),
    Sort.ARTIST: (tracks.c.artist_key, tracks.c.album_key, tracks.c.track_number),
    Sort.ALBUM: (tracks.c.album_key, tracks.c.track_number),
    Sort.YEAR: (tracks.c.year,),
    Sort.DURATION: (tracks.c.duration,),
    Sort.ADDED: (),
    Sort.STATUS: (flags.STATUS,),
    Sort.GENRE: (tracks.c.genre_key,),
    Sort.INSTRUMENT: (tracks.c.instrument_key,),
    Sort.MOOD: (tracks.c.mood_key,),
    Sort.CONFIDENCE: (tracks.c.best_score,),
}
# These hold for as long as `filing` has the same stamp. Each open library's latest one is kept.
_FILED = {Sort.PATH, Sort.TITLE, Sort.ARTIST, Sort.ALBUM, Sort.YEAR, Sort.ADDED}
_kept: WeakKeyDictionary[Engine, tuple[object, Numbers]] = WeakKeyDictionary()


def ordered(rows: Select[Any], order: Sort, descending: bool) -> Select[Any]:
    falling = descending != (order is Sort.CONFIDENCE)
    first, *rest = (key.desc() if falling else key.asc() for key in (*_KEYS[order], tracks.c.id))
    return rows.order_by(first.nulls_last(), *rest)


def of_some(db: Connection, found: Numbers, order: Sort, descending: bool) -> Numbers:
    if len(found) < _FEW:
        few = select(tracks.c.id).where(among(tracks.c.id, found.tolist()))
        return columns(db, ordered(few, order, descending))[0]
    # Reading a whole index beats sorting, and beats hopping between it and the table as SQLite would.
    ids = of_all(db, order, descending)
    return ids[np.isin(ids, found)]


def of_all(db: Connection, order: Sort, descending: bool) -> Numbers:
    if order is Sort.STATUS:
        return _by_status(db)[:: -1 if descending else 1]
    rows = ordered(select(tracks.c.id), order, descending)
    if order not in _FILED:
        return columns(db, rows)[0]
    key, kept = (order, descending, db.scalar(select(filing.c.stamp))), _kept.get(db.engine)
    if kept is None or kept[0] != key:
        kept = _kept[db.engine] = key, columns(db, rows)[0]
    return kept[1]


def _by_status(db: Connection) -> Numbers:
    """NumPy sorts in half of SQLite's time. No two statuses begin with the same letter."""
    [keys] = columns(db, select(func.unicode(flags.STATUS) * (1 << _ID_BITS) + tracks.c.id))
    return np.sort(keys) % (1 << _ID_BITS)
