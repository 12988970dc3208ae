"""A write from start to end: what will change, its progress, then what happened, with Undo."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QLocale, QRect, QSize, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.dialogs.base import Dialog
from earmark.gui.dialogs.changes import ChangeTable, rows_of
from earmark.gui.dialogs.failures import FailureTable
from earmark.gui.logs import explain
from earmark.gui.notices import Meter, Notice
from earmark.gui.text import roughly
from earmark.gui.widgets import STRETCH, Label, confirm, row
from earmark.words import count
from tagger_core.errors import EarmarkError
from tagger_core.library import CancelledError, Job, Library, PastWrite, Queue, WritePreview, WriteReport

RELOAD = (
    "DJ programs show new tags only after you select the tracks there and reload them: Reload Tag in "
    "Rekordbox, Rescan ID3 Tags in Serato, Check Consistency in Traktor."
)
_Planned = tuple[list[int], WritePreview, list[tuple[object, ...]]]


class WriteDialog(Dialog):
    starting = Signal()
    """Files are about to be replaced."""

    def __init__(self, parent: QWidget, bridge: Bridge, notice: Notice) -> None:
        super().__init__(parent, "Write to Files")
        self._owner, self._bridge, self._notice = parent, bridge, notice
        self._selected: Sequence[int] = ()
        self._ids: list[int] = []
        self._past: PastWrite | None = None
        self._has_dj_data = self._changing = False
        self.heading, self.notes = Label(look="heading", scale=1.25), Label(wrap=True)
        self.scope = QComboBox()
        self.scope.setAccessibleName("Tracks to write")
        self.dj_offer = Notice()
        self.changes, self.failures = ChangeTable(), FailureTable("Not changed")
        self.meter = Meter("this")
        self.meter.bar.setFixedWidth(260)
        self.meter.stop.deleteLater()
        self.undo_button = self.add_button("Undo This Write")
        self.write_button = self.add_button("Write", primary=True)
        head = row(self.heading, STRETCH, self.scope)
        self.arrange(head, self.notes, self.dj_offer, row(self.meter, STRETCH), self.changes, self.failures)
        self.scope.activated.connect(lambda: self._preview())
        self.write_button.clicked.connect(self._write)
        self.undo_button.clicked.connect(self._undo)

    def ask(self, selected: Sequence[int]) -> None:
        self._selected = selected
        self.scope.clear()
        self.scope.addItems(["Every track that is ready", f"Only the {len(selected):,} selected"])
        self._preview()

    def ask_undo(self) -> None:
        self._bridge.read(Library.last_write, self._confirm_undo)

    def reject(self) -> None:
        """Escape and the close box stop the work. The dialog stays to say how far a write got."""
        self.meter.cancel()
        if not self._changing:
            super().reject()

    def _confirm_undo(self, past: PastWrite | None) -> None:
        if past is None:
            self._notice.tell("There is no write to undo.")
            return
        when = past.time.astimezone().strftime("%d %B %Y at %H:%M").lstrip("0")
        question = (
            f"Take back the write of {when} in {count(past.files, 'file')}?\nIts tags go back to review."
        )
        self._past = past
        confirm(self._owner, question, "Undo Write", self._undo)

    def _begin(self, heading: str, changing: bool) -> None:
        self._changing = changing
        self._notice.outdate()
        self.heading.setText(heading)
        for part in (
            self.notes,
            self.scope,
            self.dj_offer,
            self.failures,
            self.undo_button,
            self.write_button,
        ):
            part.hide()
        self.close_button.setText("Stop" if changing else "Cancel")
        self.write_button.setDefault(True)  # it is hidden, so an early Enter stops nothing
        self.changes.setVisible(self.changes.isVisible())  # it stays up while the write runs
        self.meter.wait("Starting")
        if changing:
            self.starting.emit()
        if not self.isVisible():
            self._fit(480, 0)
            self.open()

    def _end(self, heading: str, notes: Sequence[str]) -> None:
        self._changing, self.meter.job = False, None
        self.meter.hide()
        self.changes.hide()
        self.heading.setText(heading)
        self.notes.setText("\n".join(filter(None, notes)))
        self.notes.setVisible(any(notes))
        self.close_button.setText("Close")

    def _fit(self, width: int, height: int) -> None:
        if layout := self.layout():
            layout.activate()
        place = QRect(0, 0, width, max(height, self.heightForWidth(width)))
        place.moveCenter(self._owner.geometry().center())
        self.setMinimumSize(place.size().boundedTo(QSize(760, 340)))
        self.setGeometry(place)

    def _preview(self, use_dj_profile: bool = False) -> None:
        selection = self._selected if self.scope.currentIndex() else ""

        def plan(library: Library, job: Job) -> _Planned:
            if use_dj_profile:
                library.set_settings(replace(library.settings(), dj_profile=True))
            ready = library.ids(Queue.READY.query)
            ids = sorted(set(ready) & set(selection)) if selection else ready
            preview = library.preview_write(selection, job)
            return ids, preview, [each for change in preview.changes for each in rows_of(change)]

        self._begin("Reading the files…", changing=False)
        # In the lane of the decisions, so that it comes after the last of them.
        self.meter.job = self._bridge.run(
            Lane.DECIDE, plan, self._previewed, self._failed, self.meter.advance
        )

    def _previewed(self, planned: _Planned) -> None:
        self._ids, preview, rows = planned
        files, links = len(preview.changes), sum(change.hard_links > 0 for change in preview.changes)
        self._has_dj_data = any(change.has_dj_data for change in preview.changes)
        size = QLocale().formattedDataSize(preview.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        cost = (
            f"Each is copied, tagged and checked before it is replaced: {size}, {roughly(preview.seconds)}."
        )
        notes = [
            f"{cost} You can undo it." if files else "",
            "" if self._ids or preview.protected else "Accept some tags first.",
            _protected(preview.protected),
            f"{count(links, 'file')} with hard links: the other names keep the old tags." if links else "",
            f"{count(len(preview.refused), 'file')} can't be written." if preview.refused else "",
        ]
        self._end(f"{count(files, 'file')} will change" if files else "No file will change", notes)
        self.scope.setVisible(bool(self._selected))
        if preview.offer_dj_profile:
            self.dj_offer.tell(
                "These files hold cue points, which are kept. Most DJ programs show one value "
                f"a field, so the DJ profile joins them. {RELOAD}",
                "Use the DJ Profile",
                lambda: self._preview(use_dj_profile=True),
            )
        self.changes.show_rows(rows)
        self.changes.setVisible(bool(rows))
        self.failures.show_failures(preview.refused)
        self.failures.setMaximumHeight(110 if rows else 600)
        self.write_button.setText(f"Write {count(files, 'File')}" if files else "Write")
        self.write_button.setVisible(bool(self._ids))
        self.write_button.setFocus()
        self.close_button.setText("Cancel")
        self._fit(*((1020, 560) if rows or preview.refused else (480, 0)))

    def _write(self) -> None:
        ids = self._ids  # what was shown, though a command may have accepted more since
        self._begin("Writing…", changing=True)
        self.meter.job = self._bridge.run(
            Lane.WRITE,
            lambda library, job: (library.write(ids, job), library.last_write()),
            self._written,
            self._failed,
            self.meter.advance,
        )

    def _written(self, result: tuple[WriteReport, PastWrite | None]) -> None:
        report, self._past = result
        self.undo_button.setVisible(report.files > 0)
        self._summarise(report, f"Wrote {count(report.files, 'file')}", RELOAD if self._has_dj_data else "")

    def _undo(self) -> None:
        past = self._past

        def undo(library: Library, job: Job) -> WriteReport:
            if library.last_write() != past:
                raise EarmarkError("A command has written or undone since then, so nothing was taken back.")
            return library.undo(job)

        self._begin("Taking the write back…", changing=True)
        self.meter.job = self._bridge.run(Lane.WRITE, undo, self._undone, self._failed, self.meter.advance)

    def _undone(self, report: WriteReport) -> None:
        back = "Their tags are back in review." if report.files else ""
        self._summarise(report, f"Took the write back in {count(report.files, 'file')}", back)

    def _summarise(self, report: WriteReport, heading: str, note: str) -> None:
        notes = [
            "Stopped early. Each file is wholly old or wholly new, and the rest wait."
            if report.cancelled
            else "",
            f"{count(len(report.failures), 'file')} couldn't be changed." if report.failures else "",
            _protected(report.protected),
            note,
        ]
        self._end(heading, notes)
        self.failures.setMaximumHeight(600)
        self.failures.show_failures(report.failures)
        self.close_button.setDefault(True)
        self.close_button.setFocus()
        self._fit(*((860, 340) if report.failures else (480, 0)))

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, CancelledError):
            self._end("That didn't work", [explain(error)])
        elif self._changing:
            self._end("Stopped", [str(error)])


def _protected(files: int) -> str:
    return f"Left alone: {count(files, 'file')} in folders that are never written." if files else ""
