"""The queues, folders, playlists and tags, each with its count. Choosing one fills in the search box."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from earmark.gui import theme
from earmark.gui.overview import Entry, Overview
from earmark.gui.text import one_line, tooltip
from tagger_core.library import Folder, Recipe

_AT_A_TIME = 500  # a folder may hold ten thousand others, and each takes its time to show
_Policy = QTreeWidgetItem.ChildIndicatorPolicy


class _Item(QTreeWidgetItem):
    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.entry = entry
        self.below: dict[str, _Item] = {}


class Sidebar(QTreeWidget):
    searched = Signal(str)
    playlist_chosen = Signal(object)
    menu_wanted = Signal(object, QPoint)
    outdated = Signal()

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.opened: list[Path] = []
        self.folded: set[str] = set()
        self._query = ""
        self._sections: dict[str, _Item] = {}
        self._filling: Iterator[None] = iter(())
        self._more = QTimer(self, singleShot=True, interval=0)
        self._more.timeout.connect(self._fill_some)
        self.setObjectName("sidebar")
        self.setAccessibleName("Queues, folders and tags")
        self.setHeaderHidden(True)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.currentItemChanged.connect(self._search)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        self.itemExpanded.connect(self._fetch_children)
        self.itemExpanded.connect(self._note_folding)
        self.itemCollapsed.connect(self._note_folding)

    def show_overview(self, overview: Overview) -> None:
        self._filling = self._fill(self.invisibleRootItem(), self._sections, overview.sections)
        self._fill_some()

    def dress(self) -> None:
        for item in self.entries():
            self._dress(item)

    def mark(self, query: str) -> None:
        """Highlight the entry that stands for `query`, if there is one."""
        self._query = query = query.strip()
        current = self.currentItem()
        if isinstance(current, _Item) and current.entry.query in (query, None):
            return
        match = next((item for item in self.entries() if item.entry.query == query), None)
        with QSignalBlocker(self):
            self.setCurrentIndex(self.indexFromItem(match) if match else self.rootIndex())

    def entries(self) -> Iterator[_Item]:
        waiting = deque(self._sections.values())
        while waiting:
            yield (item := waiting.popleft())
            waiting += item.below.values()

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts."""

    def _fill_some(self) -> None:
        # Or Qt would measure every count again after each one that changes.
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        with QSignalBlocker(self):
            changed = len(list(islice(self._filling, _AT_A_TIME)))
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        if changed == _AT_A_TIME:
            self._more.start()
        else:
            self.mark(self._query)

    def _fill(
        self, parent: QTreeWidgetItem, items: dict[str, _Item], entries: Sequence[Entry]
    ) -> Iterator[None]:
        """In place, so that what is selected, open and in sight stays so. It yields after each change."""
        for key in items.keys() - {entry.key for entry in entries}:
            parent.removeChild(items.pop(key))
            yield
        for position, entry in enumerate(entries):
            if (item := items.get(entry.key)) is None:
                items[entry.key] = item = _Item(entry)
                self._dress(item)
                parent.insertChild(position, item)
                item.setExpanded(entry.query is None and entry.label not in self.folded)
                yield
            elif item.entry != entry:
                item.entry = entry
                self._dress(item)
                yield
            if entry.children or item.below:
                yield from self._fill(item, item.below, entry.children or ())

    def _dress(self, item: _Item) -> None:
        entry = item.entry
        item.setText(0, one_line(entry.label))
        item.setToolTip(0, tooltip(entry.tip or entry.label))
        item.setText(1, "" if entry.tracks is None else f"{entry.tracks:,}")
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setForeground(1, QColor(theme.colours().muted))
        unknown = entry.children is None
        item.setChildIndicatorPolicy(
            _Policy.ShowIndicator if unknown else _Policy.DontShowIndicatorWhenChildless
        )
        if entry.query is None and entry.about is None:
            font = self.font()
            font.setBold(True)
            item.setFont(0, font)

    def _search(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, _Item) and item.entry.query not in (None, self._query):
            self.searched.emit(item.entry.query)

    def _open(self, item: _Item) -> None:
        if isinstance(item.entry.about, Recipe):
            self.playlist_chosen.emit(item.entry.about)

    def _note_folding(self) -> None:
        self.folded = {item.entry.label for item in self._sections.values() if not item.isExpanded()}

    def _fetch_children(self, item: _Item) -> None:
        if isinstance(item.entry.about, Folder) and item.entry.children is None:
            self.opened.append(item.entry.about.path)
            self.outdated.emit()

    def _ask_for_menu(self, at: QPoint) -> None:
        if isinstance(item := self.itemAt(at), _Item) and item.entry.about:
            self.menu_wanted.emit(item.entry, self.viewport().mapToGlobal(at))
