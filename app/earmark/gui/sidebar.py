"""The queues, folders, playlists and tags, each with its count. Choosing one fills in the search box."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from earmark.gui import theme
from earmark.gui.text import CATEGORIES, one_line, printable, tooltip
from tagger_core.library import Counts, Folder, FolderRule, Library, Queue, Recipe, TagInfo, quote, tag_query

QUEUES = {
    Queue.UNREVIEWED: ("To review", "Tracks with suggestions that wait for an answer"),
    Queue.UNSURE: ("Unsure", "A suggestion only just passed its threshold"),
    Queue.DISAGREES: ("Genre disagrees", "Earmark hears another genre than the file names"),
    Queue.READY: ("Ready to write", "Decisions that aren't in the files yet"),
    Queue.FAILED: ("Failed", "Files that couldn't be read or analysed"),
    Queue.REFUSED: ("Not written", "Files that the last write or undo couldn't change"),
    Queue.MISSING: ("Missing", "Files that have gone, are on an unplugged drive, or are excluded"),
}
_RULES = {FolderRule.NORMAL: "", FolderRule.EXCLUDED: "excluded", FolderRule.NEVER_WRITE: "never written"}
_Policy = QTreeWidgetItem.ChildIndicatorPolicy


@dataclass(frozen=True)
class Overview:
    counts: Counts
    tags: list[TagInfo]
    folders: dict[Path | None, list[Folder]]
    playlists: list[Recipe]

    @classmethod
    def of(cls, library: Library, opened: Sequence[Path]) -> "Overview":
        folders = {parent: library.folders(parent) for parent in (None, *opened)}
        return cls(library.counts(), library.tags(), folders, library.saved_playlists())


@dataclass(frozen=True)
class Entry:
    label: str
    tracks: int | None = None
    query: str | None = None
    about: Queue | Folder | TagInfo | Recipe | None = None
    tip: str = ""
    children: Sequence["Entry"] | None = ()
    """None until they have been fetched."""

    @property
    def key(self) -> str:
        return self.label if self.query is None or isinstance(self.about, Recipe) else self.query


class _Item(QTreeWidgetItem):
    entry: Entry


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
        with QSignalBlocker(self):
            self._fill(self.invisibleRootItem(), _sections(overview))
        self.mark(self._query)

    def mark(self, query: str) -> None:
        """Highlight the entry that stands for `query`, if there is one."""
        self._query = query = query.strip()
        current = self.currentItem()
        if isinstance(current, _Item) and current.entry.query in (query, None):
            return
        match = next((item for item in self.entries() if item.entry.query == query), None)
        with QSignalBlocker(self):
            self.setCurrentIndex(self.indexFromItem(match) if match else self.rootIndex())

    def entries(self, parent: QTreeWidgetItem | None = None) -> Iterator[_Item]:
        for item in _children(parent or self.invisibleRootItem()):
            yield item
            yield from self.entries(item)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts."""

    def _fill(self, parent: QTreeWidgetItem, entries: Sequence[Entry]) -> None:
        """In place, so that what is selected, open and in sight stays so."""
        wanted = {entry.key for entry in entries}
        items = {item.entry.key: item for item in _children(parent)}
        for key in items.keys() - wanted:
            parent.removeChild(items[key])
        for position, entry in enumerate(entries):
            if (item := items.get(entry.key)) is None:
                item = _Item()
                item.entry = entry
                parent.insertChild(position, item)
                item.setExpanded(entry.query is None and entry.label not in self.folded)
            self._dress(item, entry)
            self._fill(item, entry.children or ())

    def _dress(self, item: _Item, entry: Entry) -> None:
        item.entry = entry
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
        sections = _children(self.invisibleRootItem())
        self.folded = {item.entry.label for item in sections if not item.isExpanded()}

    def _fetch_children(self, item: _Item) -> None:
        if isinstance(item.entry.about, Folder) and item.entry.children is None:
            self.opened.append(item.entry.about.path)
            self.outdated.emit()

    def _ask_for_menu(self, at: QPoint) -> None:
        if isinstance(item := self.itemAt(at), _Item) and item.entry.about:
            self.menu_wanted.emit(item.entry, self.viewport().mapToGlobal(at))


def _children(parent: QTreeWidgetItem) -> list[_Item]:
    return [item for row in range(parent.childCount()) if isinstance(item := parent.child(row), _Item)]


def _sections(overview: Overview) -> list[Entry]:
    sizes = overview.counts.queues
    queues = [
        Entry(label, sizes[queue], queue.query, queue, tip)
        for queue, (label, tip) in QUEUES.items()
        if sizes[queue] or queue is not Queue.REFUSED
    ]
    sections = {
        "Library": [Entry("All tracks", overview.counts.tracks, ""), *queues],
        "Folders": _folders(overview, None),
        "Playlists": [Entry(each.name, about=each, tip=each.query) for each in overview.playlists],
    }
    for category in CATEGORIES:
        used = [
            each
            for each in overview.tags
            if each.tag.category is category and each.tracks and not each.hidden
        ]
        sections[f"{category.title()}s"] = [Entry(e.tag.name, e.tracks, tag_query(e.tag), e) for e in used]
    return [Entry(label, children=entries) for label, entries in sections.items() if entries]


def _folders(overview: Overview, parent: Path | None) -> list[Entry]:
    entries = []
    for folder in overview.folders[parent]:
        name, rule = folder.path.name or str(folder.path), _RULES[folder.rule]
        children = _folders(overview, folder.path) if folder.path in overview.folders else None
        label = f"{name} ({rule})" if rule else name
        query = printable(f"path:{quote(str(folder.path))}")
        entries.append(Entry(label, folder.tracks, query, folder, f"{folder.path}\n{rule}".strip(), children))
    return entries
