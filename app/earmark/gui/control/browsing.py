"""Keep the sidebar, the table and the pane true to the library, the search and the selection."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, Qt, Signal

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.detail.subject import Subject
from earmark.gui.overview import Overview
from earmark.gui.text import printable
from earmark.gui.tracks.columns import COLUMNS
from earmark.gui.tracks.model import Ids, as_ids
from earmark.gui.views import Views
from earmark.gui.widgets import popup_menu
from earmark.words import count
from tagger_core.library import Library, QueryError, Queue, Sort, Track, like_query, quote


class _Search(NamedTuple):
    query: str
    sort: Sort | None
    descending: bool


class Browsing(QObject):
    overview_changed = Signal(object)
    subject_changed = Signal(object)
    rows_changed = Signal()

    def __init__(self, bridge: Bridge, views: Views) -> None:
        super().__init__(views.window)
        self.query = ""
        """The latest search without a mistake."""
        self._bridge, self._views = bridge, views
        self._typed = ""
        self._shown: _Search | None = None
        self._total = 0
        table, menus, header = views.table, views.menus, views.table.horizontalHeader()
        if not header.isSortIndicatorShown():  # else it was remembered
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._find)
        table.picked.connect(self._inspect)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer_menu)
        table.doubleClicked.connect(menus.play.trigger)
        views.search.searched.connect(self._search)
        views.search.left.connect(views.focus_tracks)
        views.sidebar.searched.connect(views.search.search)
        views.sidebar.outdated.connect(self._survey)
        menus.find.triggered.connect(self._enter_search)
        menus.select_all.triggered.connect(table.selectAll)
        menus.select_album.triggered.connect(self._select_album)
        menus.alike.triggered.connect(self._find_alike)
        menus.next.triggered.connect(lambda: table.step(1))
        menus.previous.triggered.connect(lambda: table.step(-1))
        bridge.changed.connect(self.refresh)

    def refresh(self) -> None:
        self._inspect()
        self._find()
        self._survey()

    def reveal(self, ids: Sequence[int]) -> None:
        """Select `ids` once the table is up to date, if they are in it."""
        self._find()
        self._bridge.read(lambda _: ids, self._views.table.select)

    def _search(self, query: str) -> None:
        self._typed = query
        self._views.sidebar.mark(query)
        self._find()

    def _find(self) -> None:
        header = self._views.table.horizontalHeader()
        section = header.sortIndicatorSection()
        if 0 <= section < len(COLUMNS):
            search = _Search(
                self._typed,
                COLUMNS[section].sort,
                header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder,
            )
        else:
            search = _Search(self._typed, None, False)
        self._bridge.read(lambda library: (search, _ids(library, search)), self._found)

    def _found(self, answer: tuple[_Search, Ids | QueryError]) -> None:
        search, found = answer
        table = self._views.table
        self._views.search.point_at(found if isinstance(found, QueryError) else None)
        if isinstance(found, QueryError):
            return
        table.cells.shows_refusals = search.query == Queue.REFUSED.query
        is_queue = search.query in [queue.query for queue in Queue]
        table.placeholder = "Nothing is waiting here." if is_queue else "No track matches this search."
        afresh, self._shown, self.query = search != self._shown, search, search.query
        if len(found):  # sooner than the counts, in a large library
            self._views.show_library(True)
        row = 0 if afresh else max(table.currentIndex().row(), 0)
        table.show_ids(found, afresh)
        if not table.currentIndex().isValid():
            table.go_to(row)
        if afresh:
            table.viewport().update()
        self.rows_changed.emit()
        self._summarise()

    def _survey(self) -> None:
        opened = list(self._views.sidebar.opened)
        self._bridge.read(lambda library: Overview.of(library, opened), self._surveyed, lane=Lane.COUNT)

    def _surveyed(self, overview: Overview) -> None:
        self._total = overview.counts.tracks
        self._views.show_library(self._total > 0 or overview.has_folders)
        self._views.sidebar.show_overview(overview)
        self._views.pane.add_tag.known = [each.tag for each in overview.tags if not each.hidden]
        self._summarise()
        self.overview_changed.emit(overview)

    def _inspect(self) -> None:
        ids, before = self._views.table.selected_ids(), self._views.pane.subject
        lane = Lane.BROWSE if len(ids) < 100 else Lane.COUNT
        self._bridge.read(lambda library: Subject.of(library, ids, before), self._inspected, lane=lane)
        self._summarise()

    def _inspected(self, subject: Subject) -> None:
        if subject.ids != self._views.table.selected_ids():
            return
        if subject.tracks < len(subject.ids):  # forgotten, and selected rows would stay
            self._views.table.clearSelection()
            self._find()
        else:
            self._views.pane.show_subject(subject)
            self._views.sound.show_track(subject.detail)
            self._views.menus.alike.setEnabled(bool(subject.detail and subject.detail.prediction))
            self.subject_changed.emit(subject)

    def _summarise(self) -> None:
        rows, selected = len(self._views.table.tracks.ids), len(self._views.table.selected_ids())
        text = f"{rows:,} of {count(self._total, 'track')}" if rows < self._total else count(rows, "track")
        self._views.summary.setText(f"{text}, {selected:,} selected" if selected > 1 else text)

    def _enter_search(self) -> None:
        self._views.search.setFocus()
        self._views.search.selectAll()

    def _find_alike(self) -> None:
        first = self._views.table.selected_ids()[:1]
        self._bridge.read(lambda library: library.tracks(first), self._search_alike)

    def _search_alike(self, tracks: list[Track]) -> None:
        for track in tracks:
            self._views.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._views.search.search(like_query(track.path))

    def _select_album(self) -> None:
        first = self._views.table.selected_ids()[:1]
        self._bridge.read(lambda library: _album(library, first), self._views.table.select)

    def _offer_menu(self, at: QPoint) -> None:
        menu = popup_menu(self._views.table)
        menu.addActions(self._views.menus.for_tracks)
        menu.popup(self._views.table.viewport().mapToGlobal(at))


def _ids(library: Library, search: _Search) -> Ids | QueryError:
    try:
        return as_ids(library.ids(*search))
    except QueryError as error:
        return error


def _album(library: Library, ids: Sequence[int]) -> list[int]:
    """Only in the track's own folder, since many albums are called Greatest Hits."""
    return [
        other.id
        for track in library.tracks(ids)
        for other in library.tracks(printable(f"path:{quote(str(track.path.parent))}"))
        if other.album == track.album
    ]
