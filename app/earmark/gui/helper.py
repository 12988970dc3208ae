"""A process that works for the window. It imports this module, so Qt stays out of it.

A thread isn't enough for the model, since loading torch holds the GIL for a third of a second at a time, nor
for scanning, which holds it nearly all the time, nor for decoding, which can crash and can't be interrupted.
"""

import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from queue import SimpleQueue
from typing import Any, TypeVar

from earmark.gui.logs import start_logging
from earmark.process import give_way, prepare
from tagger_core.errors import EarmarkError
from tagger_core.job import Job

T = TypeVar("T")
_CANCEL = "cancel"
_CANCEL_SECONDS = 0.05


class StoppedError(Exception):
    """The call was ended by `Helper.interrupt` or `Helper.close`."""


class Helper:
    """One thread calls, and any may interrupt or close. The process starts when it is needed."""

    def __init__(self, name: str, is_awaited: bool = False) -> None:
        """The window comes first, then a helper whose answers the person waits for, then the others."""
        self._name = name
        self._niceness = 5 if is_awaited else 10
        self._lock = threading.Lock()
        self._running: tuple[Any, Any] | None = None
        self._busy = self._closed = False

    def start(self, warm_up: Callable[[], object]) -> None:
        """Get ready for a call. A process that has to be started runs `warm_up` first."""
        with self._lock:
            self._started(warm_up)

    def call(self, function: Callable[..., T], *arguments: object, job: Job | None = None) -> T:
        """Pickle must find `function` by name. Its last argument stands in for `job`, if there is one."""
        with self._lock:
            running, self._busy = self._started(), True
        _, pipe = running
        try:
            pipe.send((function, arguments, job is not None))
            message = _answer(pipe, job) if job else pipe.recv()
        except (EOFError, OSError):
            if self._running is not running:
                raise StoppedError from None
            self.interrupt()
            raise EarmarkError(f"the {self._name}'s process ended unexpectedly") from None
        finally:
            self._busy = False
        if message[0] == "error":
            raise message[1]
        result: T = message[1]
        return result

    def interrupt(self) -> None:
        """End the call that is under way, if any."""
        with self._lock:  # a call holds it while its process starts
            if self._busy:
                self._kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._kill()

    def _started(self, warm_up: Callable[[], object] | None = None) -> tuple[Any, Any]:
        if self._closed:
            raise StoppedError
        # The system may have ended an idle one, as it does when memory is short.
        if not (self._running and self._running[0].is_alive()):
            self._running = _start(warm_up)
            give_way(self._running[0], self._niceness)
        return self._running

    def _kill(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()


def _start(warm_up: Callable[[], object] | None) -> tuple[Any, Any]:
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        process = context.Process(target=_serve, args=(theirs, warm_up), daemon=True)
        process.start()
    return process, ours


def _answer(pipe: Any, job: Job) -> tuple[str, Any]:
    """Meanwhile progress goes to `job`, and its cancelling to the process."""
    told = False
    while True:
        if job.cancelled and not told:
            pipe.send(_CANCEL)
            told = True
        if pipe.poll(_CANCEL_SECONDS):
            kind, value = pipe.recv()
            if kind != "progress":
                return kind, value
            job.report(value.stage, value.done, value.total)


def _serve(pipe: Any, warm_up: Callable[[], object] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle
    prepare()
    start_logging()
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, calls), daemon=True).start()
    if warm_up:
        with suppress(Exception):  # the call that needs it will fail in the same way, and say so
            warm_up()
    with suppress(OSError):
        while True:
            try:
                message = "result", calls.get()()
            except EarmarkError as error:
                message = "error", error
            except Exception:  # as text, since unpickling it might import torch
                message = "error", RuntimeError(traceback.format_exc())
            pipe.send(message)


def _listen(pipe: Any, calls: SimpleQueue[Callable[[], object]]) -> None:
    """In a thread of its own, so that a busy process hears of a cancelling and of the window's end."""
    job = Job()
    try:
        while True:
            if (request := pipe.recv()) == _CANCEL:
                job.cancel()
            else:
                function, arguments, takes_job = request
                job = Job(lambda progress: pipe.send(("progress", progress)))
                calls.put(partial(function, *arguments, *[job] * takes_job))
    finally:
        os._exit(1)
