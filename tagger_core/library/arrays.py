"""Many numbers into and out of SQL as one value.

A row each would be several times slower, and would wait for the GIL once a row beside a busy thread.
"""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BindParameter, ColumnElement, Connection, Select, func, select

Numbers = NDArray[np.int64]


def pack(ids: Iterable[int]) -> str:
    return json.dumps(list(ids), separators=(",", ":"))


def unpack(joined: str | None) -> Numbers:
    """What `group_concat` made of whole numbers."""
    return np.fromstring(joined or "", np.int64, sep=",")


def among(column: ColumnElement[int], ids: Iterable[int] | BindParameter[str]) -> ColumnElement[bool]:
    """Any number of ids in one parameter. A parameter of the caller's takes what `pack` makes."""
    array = ids if isinstance(ids, BindParameter) else pack(ids)
    return column.in_(select(func.json_each(array).table_valued("value").c.value))


def columns(db: Connection, rows: "Select[*tuple[Any, ...]]") -> list[Numbers]:
    """Each column of `rows`, which must hold whole numbers and no NULL.

    SQLite keeps a subquery's ORDER BY under any aggregate but count, min and max.
    """
    return list(map(unpack, db.execute(select(*map(func.group_concat, rows.subquery().c))).one()))


def fetch_ids(db: Connection, rows: Select[Any]) -> list[int]:
    found: list[int] = columns(db, rows)[0].tolist()
    return found
