"""A process that works for the window. It imports this module, so Qt stays out of it.

A thread isn't enough for the model, since loading torch holds the GIL for a third of a second at a time, nor
for decoding, which can crash and can't be interrupted.
"""

import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from earmark.gui.logs import start_logging
from earmark.process import prepare
from tagger_core.errors import EarmarkError

T = TypeVar("T")
Report = Callable[[Any], bool]
"""Tells the window how the work goes, and answers whether to stop."""


class StoppedError(Exception):
    """The call was ended by `Helper.interrupt` or `Helper.close`."""


class Helper:
    """One thread calls, and any may interrupt or close. The process starts when it is needed."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._running: tuple[Any, Any] | None = None
        self._busy = self._closed = False

    def call(self, function: Callable[..., T], *arguments: object, report: Report | None = None) -> T:
        """Pickle must find `function` by name. It gets `report`, if any, as its last argument."""
        with self._lock:
            if self._closed:
                raise StoppedError
            # The system may have ended an idle one, as it does when memory is short.
            if not (self._running and self._running[0].is_alive()):
                self._running = _start()
            running, self._busy = self._running, True
        _, pipe = running
        try:
            pipe.send((function, arguments, report is not None))
            while (message := pipe.recv())[0] == "report" and report:
                pipe.send(report(message[1]))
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

    def _kill(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()


def _start() -> tuple[Any, Any]:
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
    return process, ours


def _serve(pipe: Any) -> None:
    def report(value: object) -> bool:
        pipe.send(("report", value))
        return bool(pipe.recv())

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle
    threading.Thread(target=_end_with_the_window, daemon=True).start()
    prepare()
    start_logging()
    with suppress(EOFError, OSError):
        while True:
            function, arguments, reports = pipe.recv()
            try:
                message = "result", function(*arguments, *[report] * reports)
            except EarmarkError as error:
                message = "error", error
            except Exception:  # as text, since unpickling it might import torch
                message = "error", RuntimeError(traceback.format_exc())
            pipe.send(message)


def _end_with_the_window() -> None:
    """Nothing ends a daemon process whose parent is killed, and a busy one doesn't look at its pipe."""
    if window := parent_process():
        window.join()
        os._exit(1)
