"""What can be done with a tag: for the selected tracks, and for the whole library."""

from functools import partial

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu

from earmark.gui.control.browsing import Browsing
from earmark.gui.control.changes import Changes
from earmark.gui.control.reviewing import Reviewing
from earmark.gui.dialogs.tags import RenameDialog, TagsDialog
from earmark.gui.overview import Entry, Overview
from earmark.gui.text import menu_text
from earmark.gui.views import Views
from earmark.gui.widgets import open_once, popup_menu
from tagger_core.library import Library, TagInfo, tag_query
from tagger_core.tag import Tag

_DECISIONS = {
    "Accept": Library.accept,
    "Reject": Library.reject,
    "Remove from Files": Library.remove,
    "Clear Decision": Library.clear_decisions,
}


class Tailoring(QObject):
    def __init__(self, views: Views, browsing: Browsing, reviewing: Reviewing, changes: Changes) -> None:
        super().__init__(views.window)
        self._views, self._reviewing, self._changes = views, reviewing, changes
        self._tags: list[TagInfo] = []
        self.dialog = TagsDialog(views.window)
        self.dialog.rename_wanted.connect(self._ask_name)
        self.dialog.restore_wanted.connect(lambda tag: self._rename(tag, None))
        self.dialog.hide_wanted.connect(self._hide)
        browsing.overview_changed.connect(self._note)
        views.menus.tags.triggered.connect(self._open)
        views.pane.menu_wanted.connect(self._offer_in_pane)
        views.sidebar.menu_wanted.connect(self._offer_in_sidebar)

    def _note(self, overview: Overview) -> None:
        self._tags = overview.tags
        if self.dialog.isVisible():
            self.dialog.show_tags(self._tags)

    def _open(self) -> None:
        self.dialog.show_tags(self._tags)
        self.dialog.open()

    def _offer_in_pane(self, tag: Tag, at: QPoint) -> None:
        menu = popup_menu(self._views.window)
        for verb, method in _DECISIONS.items():
            menu.addAction(verb, partial(self._reviewing.decide_tag, verb, method, tag))
        menu.addSeparator()
        menu.addAction(
            menu_text(f"Show All {tag.name} Tracks"), lambda: self._views.search.search(tag_query(tag))
        )
        self._finish(menu, tag, at)

    def _offer_in_sidebar(self, entry: Entry, at: QPoint) -> None:
        if isinstance(entry.about, TagInfo):
            self._finish(popup_menu(self._views.window), entry.about.tag, at)

    def _finish(self, menu: QMenu, tag: Tag, at: QPoint) -> None:
        menu.addAction("Rename Everywhere…", lambda: self._ask_name(tag))
        menu.addAction("Never Suggest This", lambda: self._hide(tag, True))
        menu.popup(at)

    def _ask_name(self, tag: Tag) -> None:
        dialog = RenameDialog(self.dialog if self.dialog.isVisible() else self._views.window, tag)
        dialog.accepted.connect(lambda: self._rename(tag, dialog.name.text()))
        open_once(dialog)

    def _rename(self, tag: Tag, name: str | None) -> None:
        self._changes.make(lambda library, job: library.rename_tag(tag, name, job))

    def _hide(self, tag: Tag, hidden: bool) -> None:
        def tell(_: None) -> None:
            if not self.dialog.isVisible() and hidden:
                self._views.notice.tell(
                    f"{tag.name} is no longer suggested.", "Undo", lambda: self._hide(tag, False)
                )

        self._changes.make(lambda library, job: library.hide_tag(tag, hidden, job), tell)
