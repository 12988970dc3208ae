"""The window's one way to tagger_core: work runs in QThreads, and answers come back on the UI thread."""

import gc
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QDeadlineTimer, QObject, Qt, QThread, QTimer, Signal

from earmark.gui.helper import StoppedError
from earmark.gui.logs import explain
from tagger_core.library import Job, Library, Progress

T = TypeVar("T")
OnError = Callable[[Exception], object]

_POLL_SECONDS = 0.4
_BUSY_POLL_SECONDS = 0.8  # after a poll that found a change
_RETRY_MS = 5000
_PROGRESS_SECONDS = 0.1
_GARBAGE_LIMITS = (2000, 10, 10)  # little and often: freeing 50,000 objects stalls the window for 100 ms
_STACK_BYTES = 16 << 20  # macOS gives a thread 512 KB, too little to import torch


class Lane(Enum):
    """A thread. Work in one lane runs in order, and never waits for another lane's."""

    BROWSE = auto()
    COUNT = auto()
    DECIDE = auto()
    SCAN = auto()
    WRITE = auto()
    MEDIA = auto()
    LISTEN = auto()
    LEARN = auto()
    MAP = auto()


@dataclass(eq=False)
class _Task:
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: OnError | None
    job: Job = field(default_factory=Job)
    is_read: bool = False


class _Thread(QThread):
    def __init__(self, perform: Callable[[_Task], None]) -> None:
        super().__init__()
        self.setStackSize(_STACK_BYTES)
        self._perform = perform
        self._waiting: deque[_Task | None] = deque()
        self._ready = threading.Condition()

    def put(self, task: _Task | None, drop: Callable[[_Task], bool]) -> list[_Task]:
        """Queue `task`, or the end for None, and give back the waiting tasks that `drop` picks."""
        with self._ready:
            dropped = [each for each in self._waiting if each and drop(each)]
            for each in dropped:
                self._waiting.remove(each)
            self._waiting.append(task)
            self._ready.notify()
        return dropped

    def run(self) -> None:
        while task := self._take():
            self._perform(task)

    def _take(self) -> _Task | None:
        with self._ready:
            self._ready.wait_for(lambda: self._waiting)
            return self._waiting.popleft()


class Bridge(QObject):
    changed = Signal()
    """The library changed, by this window or by another process."""
    failed = Signal(str)
    """A sentence about an error that nobody else handles."""
    _call = Signal(object)

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._version = library.version()
        self._tasks: dict[_Task, Lane] = {}
        self._closed = False
        self._threads = {lane: _Thread(self._perform) for lane in Lane}
        for thread in self._threads.values():
            thread.start()
        self._call.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._poll = QTimer(self, singleShot=True)
        self._poll.timeout.connect(
            lambda: self.read(Library.version, self._polled, self.retrying(self._poll), Lane.COUNT)
        )
        self._poll.start(0)
        # The collector runs in whichever thread allocates, and a Qt object destroyed off its own one crashes.
        gc.disable()
        self._collector = QTimer(self, interval=250)
        self._collector.timeout.connect(_collect_garbage)
        self._collector.start()

    @property
    def idle(self) -> bool:
        return not self._tasks

    def read(
        self,
        work: Callable[[Library], T],
        done: Callable[[T], object],
        failed: OnError | None = None,
        lane: Lane = Lane.BROWSE,
    ) -> None:
        """Fetch something to show. A read for the same `done` that hasn't started yet is dropped."""
        self._submit(lane, _Task(partial(work, self._library), done, failed, is_read=True))

    def run(
        self,
        lane: Lane,
        work: Callable[[Library, Job], T],
        done: Callable[[T], object] | None = None,
        failed: OnError | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> Job:
        """Change something. The job that is returned cancels it."""
        job = Job(self._throttled(progress) if progress else None)
        self._submit(lane, _Task(partial(work, self._library, job), done, failed, job))
        return job

    def retrying(self, timer: QTimer) -> OnError:
        """For a poll that `timer` starts: an error is reported, and doesn't end the polling."""

        def retry(error: Exception) -> None:
            self._report(error)
            timer.start(_RETRY_MS)

        return retry

    def close(self, patience: float | None = None) -> bool:
        """Stop the work and close the library. False if a thread is still busy after `patience` seconds.

        Decisions are always saved, and a file that is being written is always finished.
        """
        if not self._closed:
            self._closed = True
            self._poll.stop()
            self._collector.stop()
            for task, lane in self._tasks.items():
                if lane is not Lane.DECIDE:
                    task.job.cancel()
            for thread in self._threads.values():
                thread.put(None, lambda task: task.is_read)
        for lane in (Lane.DECIDE, Lane.WRITE):
            self._threads[lane].wait()
        deadline = QDeadlineTimer(-1 if patience is None else int(patience * 1000))
        if not all(thread.wait(deadline) for thread in self._threads.values()):
            return False
        self._library.close()
        gc.enable()
        return True

    def _submit(self, lane: Lane, task: _Task) -> None:
        if not self._closed:
            self._tasks[task] = lane
            for dropped in self._threads[lane].put(task, lambda old: old.is_read and old.done == task.done):
                del self._tasks[dropped]

    def _perform(self, task: _Task) -> None:
        """The only method that runs in the threads."""
        try:
            result = task.work()
            if not task.is_read:
                self._call.emit(partial(self._notice, self._library.version()))
            self._call.emit(partial(self._finish, task, task.done, result))
        except Exception as error:
            self._call.emit(partial(self._finish, task, task.failed or self._report, error))

    def _deliver(self, call: Callable[[], None]) -> None:
        if not self._closed:
            call()

    def _finish(self, task: _Task, receiver: Callable[[Any], object] | None, value: object) -> None:
        del self._tasks[task]
        if receiver:
            receiver(value)

    def _report(self, error: Exception) -> None:
        if not isinstance(error, StoppedError):  # the window is closing
            self.failed.emit(explain(error))

    def _throttled(self, receiver: Callable[[Progress], object]) -> Callable[[Progress], None]:
        due = 0.0

        def forward(progress: Progress) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _PROGRESS_SECONDS
                self._call.emit(partial(receiver, progress))

        return forward

    def _notice(self, version: int) -> None:
        if version != self._version:
            self._version = version
            self.changed.emit()

    def _polled(self, version: int) -> None:
        """Rest ten times as long as recounting took, so that it doesn't slow a large library's analysis."""
        started, least = time.monotonic(), _POLL_SECONDS if version == self._version else _BUSY_POLL_SECONDS
        self._notice(version)
        self.read(
            lambda _: max(least, 10 * (time.monotonic() - started)),
            lambda rest: self._poll.start(int(rest * 1000)),
            lane=Lane.COUNT,
        )


def _collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), _GARBAGE_LIMITS, strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)
