"""The main window, which only wires."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.analysing import Analysing
from earmark.gui.control.browsing import Browsing
from earmark.gui.control.changes import Changes
from earmark.gui.control.folders import Folders
from earmark.gui.control.learning import Learning
from earmark.gui.control.mapping import Mapping
from earmark.gui.control.output import Output
from earmark.gui.control.reviewing import Reviewing
from earmark.gui.control.tailoring import Tailoring
from earmark.gui.control.watching import Watching
from earmark.gui.dialogs.help import open_log, show_about, show_search_help
from earmark.gui.dialogs.model import ModelChoice
from earmark.gui.dialogs.settings import SettingsDialog, StrictnessDialog
from earmark.gui.drops import paths_in
from earmark.gui.scanner import Scanner
from earmark.gui.theme import CHOICES, Theme
from earmark.gui.views import Views


class Window(QMainWindow):
    def __init__(
        self,
        bridge: Bridge,
        model: Path | None = None,
        device: str | None = None,
        preferences: Path | None = None,
    ) -> None:
        """`preferences` is the file that remembers the layout, the theme, the model and the device."""
        super().__init__()
        self.bridge = bridge
        self.setWindowTitle("Earmark")
        self.setAcceptDrops(True)
        preferences = preferences or platformdirs.user_config_path("earmark", appauthor=False) / "window.ini"
        self._preferences = QSettings(str(preferences), QSettings.Format.IniFormat, self)
        self.theme = Theme(self, self._preferences)
        self.views = views = Views(self, bridge)
        views.restore(self._preferences)
        changes = Changes(bridge, views)
        self.browsing = Browsing(bridge, views)
        self.reviewing = Reviewing(bridge, views, self.browsing, changes)
        self.tailoring = Tailoring(views, self.browsing, self.reviewing, changes)
        self.model_choice = choice = ModelChoice(bridge, self._preferences, model, device)
        self.analysing = Analysing(bridge, views, self.browsing, changes, choice.model, choice.device)
        choice.changed.connect(self.analysing.use)
        choice.changed.connect(lambda: self.analysing.offer_new_model(self._preferences))
        self._scanner = Scanner()
        self.folders = Folders(bridge, views, self._scanner, self.analysing, changes)
        self.watching = Watching(bridge, views, self._scanner, self.folders)
        self.learning = Learning(bridge, views, changes)
        self.mapping = Mapping(bridge, views, self.browsing)
        self.output = Output(bridge, views, self.browsing, changes, self._preferences)
        self.settings = SettingsDialog(self, bridge, choice)
        self.strictness = StrictnessDialog(self, bridge)
        bridge.failed.connect(views.notice.warn)
        views.sound.player.failed.connect(views.notice.warn)
        for plot in (views.sound.plots, views.map.plot):
            plot.dress()
            self.theme.changed.connect(plot.dress)
        self.theme.changed.connect(views.sidebar.dress)
        self._wire_menus()

    def start(self, folders: Sequence[Path]) -> None:
        """Add `folders`, and carry on with whatever was under way when the window was last closed."""
        self.browsing.refresh()
        if folders:
            self.folders.scan(folders)
        # After the counts, since looking through a large library's folders would hold up the first rows.
        self.bridge.read(lambda _: None, lambda _: self._carry_on(), lane=Lane.COUNT)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and paths_in(event.mimeData()):
            _take_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _take_as_copy(event)
        self.folders.scan(paths_in(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.analysing.close()
        self._scanner.close()
        self.views.sound.shut_down()
        self.views.save(self._preferences)
        self._preferences.sync()

    def _carry_on(self) -> None:
        self.watching.poll()
        self.folders.check()
        self.analysing.wake()
        self.analysing.offer_new_model(self._preferences)

    def _wire_menus(self) -> None:
        menus = self.views.menus
        for action, slot in (
            (menus.settings, self.settings.ask),
            (menus.strictness, self.strictness.ask),
            (menus.quit, self.close),
            (menus.forward, partial(self.views.sound.skip, 1)),
            (menus.back, partial(self.views.sound.skip, -1)),
            (menus.search_help, partial(show_search_help, self)),
            (menus.log, partial(open_log, self)),
            (menus.about, partial(show_about, self)),
        ):
            action.triggered.connect(lambda _, slot=slot: slot())
        menus.view.addMenu(self.views.table.columns_menu)
        themes, group = menus.view.addMenu("T&heme"), QActionGroup(self)
        for choice in CHOICES:
            action = group.addAction(themes.addAction(choice, partial(self.theme.choose, choice)))
            action.setCheckable(True)
            action.setChecked(choice == self.theme.choice)


def _take_as_copy(event: QDropEvent) -> None:
    """A file manager that is told of a move may delete what it dragged."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
