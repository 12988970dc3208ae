"""Pick up what changes in the folders while the window is open."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.folders import Folders
from earmark.gui.views import Views
from tagger_core.library import Job, Library

if TYPE_CHECKING:
    from tagger_core.library.watching import Noticed, Watcher

_POLL_MS = 1000


class Watching(QObject):
    """Only the scanning thread touches the watcher, so it is running before the folders are checked."""

    def __init__(self, bridge: Bridge, views: Views, folders: Folders) -> None:
        super().__init__(views.window)
        self._bridge, self._views, self._folders = bridge, views, folders
        self._watcher: Watcher | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.poll)

    def poll(self) -> None:
        self._bridge.read(self._poll, self._noticed, self._bridge.retrying(self._timer), Lane.SCAN)

    def close(self) -> None:
        self._timer.blockSignals(True)
        self._bridge.run(Lane.SCAN, self._close)

    def _poll(self, library: Library) -> "Noticed":
        self._watcher = self._watcher or library.watch()
        return self._watcher.poll()

    def _close(self, library: Library, job: Job) -> None:
        if self._watcher:
            self._watcher.close()

    def _noticed(self, noticed: "Noticed") -> None:
        self._timer.start(_POLL_MS)
        if noticed.paths:
            self._folders.pick_up(noticed.paths)
        if noticed.failures:
            self._views.notice.warn(f"{noticed.failures[0]}. F5 looks for changes.")
