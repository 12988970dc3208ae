"""Changes to the library that are usually instant, and show their progress when they aren't."""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.views import Views
from tagger_core.library import Job, Library, Progress

T = TypeVar("T")
_INSTANT_MS = 400


class Changes(QObject):
    starting = Signal()

    def __init__(self, bridge: Bridge, views: Views) -> None:
        super().__init__(views.window)
        self._bridge, self._meter, self._notice = bridge, views.work_meter, views.notice
        self._jobs: deque[Job] = deque()
        self._slow = QTimer(self, singleShot=True, interval=_INSTANT_MS)
        self._slow.timeout.connect(lambda: self._meter.wait("Working"))

    def make(
        self,
        work: Callable[[Library, Job], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[], object] | None = None,
    ) -> None:
        def succeed(result: T) -> None:
            self._move_on()
            if done:
                done(result)

        def fail(error: Exception) -> None:
            self._move_on()
            self._notice.fail(error)
            if failed:
                failed()

        self.starting.emit()
        self._notice.outdate()
        self._jobs.append(self._bridge.run(Lane.DECIDE, work, succeed, fail, self._advance))
        if len(self._jobs) == 1:
            self._watch()

    def _advance(self, progress: Progress) -> None:
        if not self._slow.isActive():
            self._meter.advance(progress)

    def _move_on(self) -> None:
        self._jobs.popleft()
        self._meter.hide()
        self._slow.stop()
        if self._jobs:
            self._watch()

    def _watch(self) -> None:
        self._meter.job = self._jobs[0]
        self._slow.start()
