"""What leaves the library: writes to the files, and playlists."""

from PySide6.QtCore import QObject, QPoint, QSettings

from earmark.gui import theme
from earmark.gui.bridge import Bridge
from earmark.gui.control.browsing import Browsing
from earmark.gui.control.changes import Changes
from earmark.gui.dialogs.playlist import PlaylistDialog
from earmark.gui.dialogs.write import WriteDialog
from earmark.gui.overview import Entry, Overview
from earmark.gui.views import Views
from earmark.gui.widgets import popup_menu
from earmark.words import count
from tagger_core.library import Queue, Recipe, Sort, TagInfo


class Output(QObject):
    def __init__(
        self, bridge: Bridge, views: Views, browsing: Browsing, changes: Changes, preferences: QSettings
    ) -> None:
        super().__init__(views.window)
        self._views, self._changes = views, changes
        self._tags: list[TagInfo] = []
        self.write = WriteDialog(views.window, bridge, views.notice)
        self.playlist = PlaylistDialog(views.window, bridge, preferences)
        self.write.starting.connect(views.sound.release)
        self.write.finished.connect(views.sound.resume)
        menus = views.menus
        menus.write.triggered.connect(lambda: self.write.ask(views.table.selected_ids()))
        menus.undo_write.triggered.connect(self.write.ask_undo)
        menus.playlist.triggered.connect(lambda: self._build(Recipe(browsing.query, order=Sort.CONFIDENCE)))
        views.map.export.clicked.connect(
            lambda: self._build(Recipe(tracks=tuple(views.table.selected_ids())))
        )
        views.sidebar.playlist_chosen.connect(self._build)
        views.sidebar.menu_wanted.connect(self._offer_menu)
        browsing.overview_changed.connect(self._note)

    def _note(self, overview: Overview) -> None:
        self._tags = overview.tags
        ready, button = overview.counts.queues[Queue.READY], self._views.write_button
        self._views.menus.write.setIconText(f"Write {count(ready, 'File')}" if ready else "Write")
        self._views.menus.write.setIcon(theme.icon("write-on" if ready else "write"))
        button.setObjectName("primary" if ready else "")
        button.style().polish(button)

    def _build(self, recipe: Recipe) -> None:
        self.playlist.ask(recipe, self._tags)

    def _offer_menu(self, entry: Entry, at: QPoint) -> None:
        if isinstance(recipe := entry.about, Recipe):
            menu = popup_menu(self._views.window)
            menu.addAction("Edit or Export…", lambda: self._build(recipe))
            menu.addAction("Delete", lambda: self._delete(recipe))
            menu.popup(at)

    def _delete(self, recipe: Recipe) -> None:
        def restore() -> None:
            self._changes.make(lambda library, _: library.save_playlist(recipe))

        self._changes.make(
            lambda library, _: library.delete_playlist(recipe.name),
            lambda _: self._views.notice.tell(f"Deleted the playlist {recipe.name}.", "Undo", restore),
        )
