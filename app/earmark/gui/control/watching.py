"""Pick up what changes in the folders while the window is open."""

from PySide6.QtCore import QObject, QTimer

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.folders import Folders
from earmark.gui.scanner import Scanner
from earmark.gui.views import Views
from tagger_core.library import Noticed

_POLL_MS = 1000


class Watching(QObject):
    """It polls in the scanning thread, so the watch is running before the folders are checked."""

    def __init__(self, bridge: Bridge, views: Views, scanner: Scanner, folders: Folders) -> None:
        super().__init__(views.window)
        self._bridge, self._views, self._scanner, self._folders = bridge, views, scanner, folders
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.poll)

    def poll(self) -> None:
        self._bridge.read(self._scanner.poll, self._noticed, self._bridge.retrying(self._timer), Lane.SCAN)

    def _noticed(self, noticed: Noticed) -> None:
        self._timer.start(_POLL_MS)
        if noticed.paths:
            self._folders.pick_up(noticed.paths)
        if noticed.failures:
            self._views.notice.warn(f"{noticed.failures[0]}. F5 looks for changes.")
