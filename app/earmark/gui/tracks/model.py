"""A table model that holds every row's id, and the tracks of only the rows in sight."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from earmark.gui.bridge import Bridge
from earmark.gui.text import one_line, tooltip
from earmark.gui.tracks.columns import COLUMNS, problem
from tagger_core.library import Track

Ids = NDArray[np.int64]
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_MARGIN_ROWS = 40
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled


def as_ids(ids: Sequence[int]) -> Ids:
    return np.array(ids, np.int64)


def merged(shown: Ids, found: Ids, keep: Ids) -> Ids:
    """`found`, without disturbing the person: rows that are `shown` keep their order, and `keep` stay.

    A new row goes after the one that it follows in `found`.
    """
    staying = shown[np.isin(shown, found) | np.isin(shown, keep)]
    is_new = ~np.isin(found, shown)
    if not is_new.any():
        return staying
    row_after = np.zeros(max(found.max(), staying.max(initial=0)) + 1, np.int64)
    row_after[staying] = np.arange(1, len(staying) + 1)
    follows = np.maximum.accumulate(np.where(is_new, -1, np.arange(len(found))))[is_new]
    return np.insert(staying, np.where(follows < 0, 0, row_after[found[follows]]), found[is_new])


class TrackModel(QAbstractTableModel):
    def __init__(self, bridge: Bridge, parent: QObject) -> None:
        super().__init__(parent)
        self.ids = as_ids([])
        self._bridge = bridge
        self._tracks: dict[int, Track] = {}
        self._asked = range(0)
        bridge.changed.connect(self._read_page)

    def set_ids(self, ids: Ids) -> None:
        """Rows come and go at the end, since a reset would interrupt a drag and lose the scroll position."""
        old, new = len(self.ids), len(ids)
        if new > old:
            self.beginInsertRows(ROOT, old, new - 1)
        elif new < old:
            self.beginRemoveRows(ROOT, new, old - 1)
        self.ids = ids
        if new > old:
            self.endInsertRows()
        elif new < old:
            self.endRemoveRows()
        self._asked = range(0)  # the next paint fetches
        self._repaint()

    def row_of(self, track_id: int | None) -> int | None:
        rows = np.flatnonzero(self.ids == (track_id or -1))
        return int(rows[0]) if len(rows) else None

    def track(self, row: int) -> Track | None:
        """None until it has been fetched."""
        return self._tracks.get(int(self.ids[row]))

    def fetch(self, first: int, last: int) -> None:
        if first not in self._asked or last not in self._asked:
            self._asked = range(max(0, first - _MARGIN_ROWS), last + _MARGIN_ROWS)
            self._read_page()

    def _read_page(self) -> None:
        """The old tracks stay up until the new ones come, so nothing blinks."""
        if page := self.ids[self._asked.start : self._asked.stop].tolist():
            self._bridge.read(lambda library: library.tracks(page), self._fetched)

    def _fetched(self, tracks: list[Track]) -> None:
        before, self._tracks = self._tracks, {track.id: track for track in tracks}
        if self._tracks != before:  # painting takes time from analysis, whose results are mostly out of sight
            self._repaint()

    def _repaint(self) -> None:
        if len(self.ids):
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.ids) - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return COLUMNS[section].title if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or not (track := self.track(index.row())):
            return None
        value = COLUMNS[index.column()].value(track) or ""
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return one_line(value)
        if role == Qt.ItemDataRole.ToolTipRole and (tip := f"{value}\n{problem(track)}".strip()):
            return tooltip(tip)
        return None
