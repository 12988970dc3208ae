"""The life of the process that shows the window."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QLoggingCategory, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from earmark.gui import theme
from earmark.gui.bridge import Bridge
from earmark.gui.logs import explain, tell_terminal
from earmark.gui.system import why_no_window
from earmark.gui.widgets import message_box
from earmark.gui.window import Window
from tagger_core.errors import EarmarkError
from tagger_core.library import Library

_PATIENCE_SECONDS = 2.0
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(folders: list[Path], library_path: Path | None, model: Path | None, device: str | None) -> int:
    application = _start_qt()
    try:
        library = Library(library_path)
    except EarmarkError as error:
        tell_terminal(str(error))
        message_box(None, "Earmark can't open the library", str(error), QMessageBox.Icon.Critical).exec()
        return 1
    # Painting enters Python once a cell, and would wait the default 5 ms each time beside a busy thread.
    sys.setswitchinterval(0.0005)
    bridge = Bridge(library)
    try:
        window = Window(bridge, model, device)
    except BaseException:
        bridge.close()  # Qt aborts a program that ends while a QThread runs
        raise
    sys.excepthook = lambda _, error, __: bridge.failed.emit(explain(error))
    for number in _SIGNALS:
        signal.signal(number, lambda *_: application.exit())
    gc.freeze()  # or each full collection would stall the window on all that was imported
    window.show()
    window.start(folders)
    status = application.exec()
    window.close()
    for number in _SIGNALS:  # a second one ends the wait below
        signal.signal(number, signal.SIG_DFL)
    if not bridge.close(_PATIENCE_SECONDS):
        # A thread is waiting for a dead drive. The library is built to survive this.
        _leave(status)
    return status


def _start_qt() -> QApplication:
    said: list[str] = []

    def listen(kind: QtMsgType, _: object, message: str) -> None:
        said.append(message)
        if kind is QtMsgType.QtFatalMsg:  # Qt aborts when this returns
            tell_terminal(why_no_window(said[0]))
            _leave(1)

    qInstallMessageHandler(listen)
    application = QApplication(["earmark"])
    qInstallMessageHandler(None)
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
    application.setApplicationName("Earmark")
    application.setDesktopFileName("earmark")
    application.setWindowIcon(theme.icon("earmark"))
    return application


def _leave(status: int) -> NoReturn:
    os._exit(status)
