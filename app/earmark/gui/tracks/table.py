"""The table of tracks. It knows them by id, so that nothing moves under the person when rows come and go."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QDrag, QGuiApplication, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from earmark.gui import theme
from earmark.gui.bridge import Bridge
from earmark.gui.drops import mime_of
from earmark.gui.tracks.cells import Cells
from earmark.gui.tracks.columns import COLUMNS
from earmark.gui.tracks.model import Ids, TrackModel, as_ids, merged
from tagger_core.library import Track

_Select = QItemSelectionModel.SelectionFlag


class TrackTable(QTableView):
    picked = Signal()
    """The selected tracks are other ones than before."""

    def __init__(self, bridge: Bridge, name: str) -> None:
        super().__init__()
        self.tracks = TrackModel(bridge, self)
        self.placeholder = ""
        self._bridge = bridge
        self._selected = as_ids([])
        self._rearranging = False
        self._fitted_width = 0
        self.setModel(self.tracks)
        self.cells = Cells(self, self.tracks)
        self.setItemDelegate(self.cells)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setDragEnabled(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.selectionModel().selectionChanged.connect(self._note_selection)
        self.columns_menu = QMenu("&Columns", self)
        self._set_up_header()

    def selected_ids(self) -> list[int]:
        ids: list[int] = self._selected.tolist()
        return ids

    def show_ids(self, found: Ids, afresh: bool) -> None:
        """Show the answer to a new search or order (`afresh`), or bring the rows up to date."""
        old = self.tracks.ids
        ids = found if afresh else merged(old, found, self._selected)
        if np.array_equal(ids, old):
            return
        top, row = self.verticalScrollBar().value(), self.currentIndex().row()
        current = int(old[row]) if row >= 0 else None
        in_sight = row >= 0 and self.viewport().rect().top() <= self.rowViewportPosition(row) < self.height()
        anchor_row = row if in_sight and current in ids else top
        self._rearranging = True
        self.selectionModel().clear()
        self.tracks.set_ids(ids)
        self._mark(np.isin(ids, self._selected), self.tracks.row_of(current))
        self.updateGeometries()
        anchor = self.tracks.row_of(int(old[anchor_row])) if len(old) else None
        if afresh and current not in ids:
            self.scrollToTop()
        elif afresh:
            self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
        elif anchor is not None:
            self.verticalScrollBar().setValue(top + anchor - anchor_row)
        self._rearranging = False
        self._fetch()  # ahead of whatever a new selection asks for
        self._note_selection()

    def select(self, ids: Sequence[int]) -> None:
        """Select those of `ids` that are here, if any is."""
        chosen = np.isin(self.tracks.ids, as_ids(ids))
        if chosen.any():
            # Qt would compare each old range with each new one, and a lasso makes thousands.
            self._rearranging = True
            self.selectionModel().clearSelection()
            self._rearranging = False
            self._mark(chosen, int(chosen.argmax()))
            self.scrollTo(self.currentIndex())

    def step(self, rows: int) -> None:
        self.go_to(self.currentIndex().row() + rows)

    def go_to(self, row: int) -> None:
        if len(self.tracks.ids):
            self.select([int(self.tracks.ids.take(row, mode="clip"))])

    def _fetch(self) -> None:
        last = self.rowAt(self.viewport().height())
        self.tracks.fetch(max(self.rowAt(0), 0), last if last >= 0 else len(self.tracks.ids) - 1)

    def _mark(self, chosen: np.ndarray, current: int | None) -> None:
        selection = QItemSelection()
        for first, end in (
            np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        ):
            selection.select(self.tracks.index(first, 0), self.tracks.index(end - 1, len(COLUMNS) - 1))
        if current is not None:
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(self.tracks.index(current, 0), _Select.NoUpdate)
            self.setAutoScroll(True)
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def _note_selection(self) -> None:
        if self._rearranging:
            return
        chosen = np.zeros(len(self.tracks.ids), bool)
        for block in self.selectionModel().selection():  # type: ignore[attr-defined]
            chosen[block.top() : block.bottom() + 1] = True
        before, self._selected = self._selected, self.tracks.ids[chosen]
        if not np.array_equal(before, self._selected):
            self.picked.emit()

    def _set_up_header(self) -> None:
        header = self.horizontalHeader()
        # With the table's selection, each paint of the header would ask every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self.tracks, self))
        header.setSectionsMovable(True)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(40)
        header.setStretchLastSection(True)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._offer_columns)
        for section, column in enumerate(COLUMNS):
            header.resizeSection(section, column.width)
            header.setSectionHidden(section, not column.shown)
            action = self.columns_menu.addAction(column.title)
            action.setCheckable(True)
            action.setEnabled(section > 0)
            action.triggered.connect(lambda shown, section=section: self._show_column(section, shown))
        self.columns_menu.aboutToShow.connect(self._tick_columns)

    def _offer_columns(self, at: QPoint) -> None:
        self.columns_menu.popup(self.horizontalHeader().mapToGlobal(at))

    def _tick_columns(self) -> None:
        for section, action in enumerate(self.columns_menu.actions()):
            action.setChecked(not self.isColumnHidden(section))

    def _show_column(self, section: int, shown: bool) -> None:
        self.setColumnHidden(section, not shown)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Share the width out in proportion, so that no column starts out of sight."""
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        sizes = [header.sectionSize(section) for section in range(len(COLUMNS))]
        fixed = sum(size for size, column in zip(sizes, COLUMNS, strict=True) if column.is_number)
        scale = (self.viewport().width() - fixed - len(COLUMNS)) / max(sum(sizes) - fixed, 1)
        for section, size in enumerate(sizes):
            if size and not COLUMNS[section].is_number:
                header.resizeSection(section, max(round(size * scale), COLUMNS[section].width // 2))
        header.setStretchLastSection(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.viewport().width() != self._fitted_width and self.isVisible():
            self._fitted_width = self.viewport().width()
            self._fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        if len(self.tracks.ids):
            self._fetch()
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(theme.colours().muted))
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.placeholder)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and Qt's search would visit every row."""

    def selectedIndexes(self) -> list[QModelIndex]:
        """Qt asks only to see whether a drag may start, and every cell of a large selection takes seconds."""
        return [self.currentIndex()] if len(self._selected) else []

    def startDrag(self, supported: Qt.DropAction) -> None:
        ids = self.selected_ids()
        self._bridge.read(lambda library: library.tracks(ids), self._drag)

    def _drag(self, tracks: list[Track]) -> None:
        if QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            drag = QDrag(self)
            drag.setMimeData(mime_of(track.path for track in tracks))
            drag.setPixmap(theme.icon("note").pixmap(32))
            drag.exec(Qt.DropAction.CopyAction)  # a file manager would take a move at its word
