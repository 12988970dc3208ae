"""Adding, scanning, protecting and forgetting folders."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QFileDialog

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.analysing import Analysing
from earmark.gui.control.changes import Changes
from earmark.gui.helper import StoppedError
from earmark.gui.logs import log
from earmark.gui.overview import Entry
from earmark.gui.scanner import Scanner
from earmark.gui.text import listed
from earmark.gui.views import Views
from earmark.gui.widgets import confirm, file_dialog, open_once, popup_menu
from earmark.words import count
from tagger_core.library import Folder, FolderRule, Job, Library, Queue, ScanReport

_RULES = {
    FolderRule.NORMAL: "Scan and Write",
    FolderRule.NEVER_WRITE: "Never Write Here",
    FolderRule.EXCLUDED: "Exclude",
}
_FORGETTING = "Their analysis, decisions and undo history are lost. No file is deleted or changed."
_Mode = QFileDialog.FileMode


class Folders(QObject):
    def __init__(
        self, bridge: Bridge, views: Views, scanner: Scanner, analysing: Analysing, changes: Changes
    ) -> None:
        super().__init__(views.window)
        self._scanner = scanner
        self._bridge, self._views, self._analysing, self._changes = bridge, views, analysing, changes
        self._jobs: deque[Job] = deque()
        self._check: Job | None = None
        menus = views.menus
        menus.add_folder.triggered.connect(lambda: self._choose_music("Add a Folder", _Mode.Directory))
        menus.add_files.triggered.connect(lambda: self._choose_music("Add Files", _Mode.ExistingFiles))
        menus.rescan.triggered.connect(lambda: self.scan(None))
        menus.exclude.triggered.connect(
            lambda: self._choose_for_rule("Exclude a Folder", FolderRule.EXCLUDED)
        )
        menus.protect.triggered.connect(
            lambda: self._choose_for_rule("Never Write to a Folder", FolderRule.NEVER_WRITE)
        )
        menus.forget.triggered.connect(self._forget_selected)
        views.sidebar.menu_wanted.connect(self._offer_menu)
        bridge.changed.connect(self._start_early)
        views.scan_meter.stop.clicked.connect(self._stop)

    def scan(self, paths: Sequence[Path] | None) -> None:
        """Add `paths`, or look through the known folders."""
        interrupted, self._check = self._check, None
        if interrupted:  # it may take an hour on a NAS, and the person is waiting
            interrupted.cancel()
        self._analysing.unstop()
        if paths:
            self._analysing.expect_music()
        self._start(partial(self._scanner.scan, paths), self._scanned)
        self._views.scan_meter.wait("Scanning")
        if interrupted and paths is not None:
            self.check()

    def check(self) -> None:
        """Look through the known folders, and say nothing unless there is news."""
        self._check = self._start(partial(self._scanner.scan, None), self._checked)

    def pick_up(self, changed: Sequence[Path]) -> None:
        """What the watcher saw. Nobody asked, so it takes no notice down that may not have been read."""

        def done(report: ScanReport) -> None:
            if self._views.notice.isVisible():
                self._move_on()
            else:
                self._checked(report)

        self._start(partial(self._scanner.refresh, changed), done)

    def _checked(self, report: ScanReport) -> None:
        if report.has_news and not report.cancelled:
            self._scanned(report)
        else:
            self._move_on()

    def _start(self, work: Callable[[Library, Job], ScanReport], done: Callable[[ScanReport], None]) -> Job:
        self._jobs.append(
            self._bridge.run(Lane.SCAN, work, done, self._failed, self._views.scan_meter.advance)
        )
        return self._jobs[-1]

    def _stop(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _start_early(self) -> None:
        """Analysis needn't wait for the scan to end."""
        if self._jobs:
            self._analysing.wake()

    def _move_on(self) -> None:
        if self._jobs.popleft() is self._check:
            self._check = None
        self._views.scan_meter.setVisible(bool(self._jobs))
        self._analysing.wake()

    def _scanned(self, report: ScanReport) -> None:
        self._move_on()
        for failure in report.failures:
            log.warning("%s", failure)
        self._views.notice.report(_summary(report), report.failures)

    def _failed(self, error: Exception) -> None:
        self._move_on()
        if not isinstance(error, StoppedError):  # the window is closing
            self._views.notice.fail(error)

    def _choose(self, title: str, mode: _Mode, then: Callable[[list[Path]], None]) -> None:
        dialog = file_dialog(self._views.window, title, mode)
        dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
        open_once(dialog)

    def _choose_music(self, title: str, mode: _Mode) -> None:
        self._analysing.expect_music()
        self._choose(title, mode, self.scan)

    def _choose_for_rule(self, title: str, rule: FolderRule) -> None:
        self._choose(title, _Mode.Directory, lambda paths: self._set_rule(paths[0], rule))

    def _set_rule(self, path: Path, rule: FolderRule, was_excluded: bool = False) -> None:
        self._changes.make(
            lambda library, _: library.set_folder_rule(path, rule),
            lambda _: self.scan(None) if was_excluded else None,
        )

    def _offer_menu(self, entry: Entry, at: QPoint) -> None:
        if isinstance(entry.about, Folder):
            menu, folder = popup_menu(self._views.window), entry.about
            for rule, text in _RULES.items():
                action = menu.addAction(
                    text, partial(self._set_rule, folder.path, rule, folder.rule is FolderRule.EXCLUDED)
                )
                action.setCheckable(True)
                action.setChecked(rule is folder.rule)
            menu.addSeparator()
            menu.addAction("Forget This Folder…", lambda: self._forget_folder(folder))
            menu.popup(at)
        elif entry.about is Queue.FAILED:
            menu = popup_menu(self._views.window)
            menu.addAction(self._views.menus.retry)
            menu.popup(at)

    def _forget_folder(self, folder: Folder) -> None:
        question = f"Forget {folder.path} and its {count(folder.tracks, 'track')}?\n{_FORGETTING}"
        confirm(
            self._views.window,
            question,
            "Forget",
            lambda: self._changes.make(
                lambda library, _: library.forget_folder(folder.path), self._forgotten
            ),
        )

    def _forget_selected(self) -> None:
        ids = self._views.table.selected_ids()
        question = (
            f"Forget {count(len(ids), 'track')}?\n{_FORGETTING}\nA scan adds again those that it finds."
        )
        confirm(
            self._views.window,
            question,
            "Forget",
            lambda: self._changes.make(lambda library, _: library.forget(ids), self._forgotten),
        )

    def _forgotten(self, tracks: int) -> None:
        self._views.notice.tell(f"Forgot {count(tracks, 'track')}. The files are as they were.")


def _summary(report: ScanReport) -> str:
    found = {"new": report.added, "changed": report.changed, "moved": report.moved, "missing": report.missing}
    parts = [f"{number:,} {word}" for word, number in found.items() if number]
    sentences = ["The scan was stopped."] if report.cancelled else []
    if parts:
        sentences.append(f"Found {listed(parts)} {'track' if sum(found.values()) == 1 else 'tracks'}.")
    elif not report.cancelled:
        sentences.append("Nothing has changed." if report.unchanged else "No music was found.")
    if report.failures:
        sentences.append(f"{len(report.failures):,} couldn't be read.")
    if skipped := [f"{why} ({number:,})" for why, number in report.skipped.items()]:
        sentences.append(f"Skipped: {', '.join(skipped)}.")
    return " ".join(sentences)
