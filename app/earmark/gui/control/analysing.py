"""Analysis in the background, with pause and stop."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer

from earmark.gui import theme
from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.browsing import Browsing
from earmark.gui.control.changes import Changes
from earmark.gui.helper import StoppedError
from earmark.gui.listener import Heard, Listener
from earmark.gui.logs import explain, log
from earmark.gui.overview import Overview
from earmark.gui.views import Views
from earmark.gui.widgets import icon_button
from earmark.words import count
from tagger_core.errors import FileError, UnreachableError
from tagger_core.library import Job, Library, Progress, Queue, Track
from tagger_core.models.spec import read_spec

_RETRY_MS = 30_000


class Analysing(QObject):
    def __init__(
        self,
        bridge: Bridge,
        views: Views,
        browsing: Browsing,
        changes: Changes,
        model: Path | None,
        device: str,
    ) -> None:
        super().__init__(views.window)
        self._bridge, self._views, self._changes, self._model = bridge, views, changes, model
        self._listener = Listener(model, device)
        self._meter = views.analysis_meter
        self._held = self._stopped = self._again = False
        self._pending = self._done = self._done_before = 0
        self._job: Job | None = None
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self.wake)
        self.pause_button = icon_button("pause", "", self._toggle)
        self._meter.row.insertWidget(2, self.pause_button)
        self._meter.stop.clicked.connect(self._stop)
        menus = views.menus
        menus.analyse.triggered.connect(self._toggle)
        menus.retry.triggered.connect(lambda: self._request(Queue.FAILED.query, "No track has failed."))
        menus.analyse_again.triggered.connect(lambda: self._request(views.table.selected_ids(), ""))
        menus.analyse_outdated.triggered.connect(
            lambda: self._request("", "This model has analysed every track.", True)
        )
        views.sound.timeline_wanted.connect(self._listen_through)
        browsing.overview_changed.connect(self._note)

    def wake(self) -> None:
        """Analyse whatever waits, unless the person has paused or stopped that."""
        if self._job:
            self._again = True
        elif not self._held:
            self._again = False
            self._retry.stop()
            self._job = self._bridge.run(
                Lane.LISTEN, self._listener.analyse, self._ended, self._failed, self._advance
            )

    def expect_music(self) -> None:
        """The model takes longer to load than a folder to choose or to scan."""
        if not self._held:
            listener = self._listener
            self._bridge.run(Lane.LISTEN, lambda *_: listener.get_ready(), failed=lambda _: None)

    def use(self, model: Path | None, device: str) -> None:
        """Go on with another model or device. A stop may have been the old one's fault, so it is lifted."""
        if self._job:
            self._job.cancel()
        self._listener.close()
        self._model, self._listener = model, Listener(model, device)
        self.unstop()
        self.wake()

    def offer_new_model(self, preferences: QSettings) -> None:
        """Once for each model. Analysing again may take hours, so it is the person's choice."""
        model = self._model

        def survey(library: Library) -> tuple[str, int]:
            spec = read_spec(model)
            return spec.id, library.outdated(spec)

        def offer(answer: tuple[str, int]) -> None:
            model_id, tracks = answer
            if tracks and preferences.value("offered_model") != model_id:
                preferences.setValue("offered_model", model_id)
                text = f"Another model analysed {count(tracks, 'track')}. Your decisions stay either way."
                self._views.notice.tell(text, "Analyse Again", self._views.menus.analyse_outdated.trigger)

        def refuse(error: Exception) -> None:
            settings = self._views.menus.settings
            self._views.notice.warn(
                f"The model can't be used. {explain(error)}.", "Settings", settings.trigger
            )

        self._bridge.read(survey, offer, refuse, Lane.COUNT)

    def close(self) -> None:
        self._stopped = False
        self._hold()
        self._listener.close()

    def unstop(self) -> None:
        """New music lifts a stop, but not a pause."""
        if self._stopped:
            self._held = self._stopped = False

    def _resume(self) -> None:
        self._held = self._stopped = False
        self.wake()
        self._show_state()

    def _toggle(self) -> None:
        if self._job and not self._held:
            self._hold()
        else:
            self._resume()

    def _stop(self) -> None:
        self._stopped = True
        self._hold()

    def _hold(self) -> None:
        self._held = True
        if self._job:
            self._job.cancel()
        self._show_state()

    def _advance(self, progress: Progress) -> None:
        if self._held:
            return
        if progress.total is None:
            self._meter.wait(progress.stage)
        else:
            if progress.done > 1:  # the first result may only say that a share is still away
                self._views.notice.withdraw(self._resume)
            self._done = self._done_before + progress.done
            self._meter.advance(Progress(progress.stage, self._done, self._done_before + progress.total))
        self._show_state()

    def _ended(self, result: tuple[list[FileError], int]) -> None:
        (errors, waiting), interrupted = result, bool(self._job and self._job.cancelled)
        self._job = None
        self._done_before = self._done = self._done if waiting and not self._stopped else 0
        for error in errors:
            log.warning("%s", error)
        unreachable = [error for error in errors if isinstance(error, UnreachableError)]
        if failures := [error for error in errors if not isinstance(error, UnreachableError)]:
            self._views.notice.report(f"{count(len(failures), 'file')} couldn't be analysed.", failures)
        self._views.notice.withdraw(self._resume)
        if unreachable and waiting and not interrupted:
            self._views.notice.warn(f"Analysis is paused. {unreachable[-1]}.", "Try Now", self._resume)
            self._retry.start()
        elif self._again or interrupted:
            self.wake()
        if not interrupted:
            self._pending = waiting
        self._show_state()

    def _failed(self, error: Exception) -> None:
        self._job = None
        if isinstance(error, StoppedError):  # for another model, or for good
            self.wake()
        else:
            self._views.notice.warn(f"Analysis has stopped. {explain(error)}")
            self._stop()

    def _note(self, overview: Overview) -> None:
        self._pending = overview.counts.pending
        if not overview.counts.tracks:  # the window is asking for a folder
            self.expect_music()
        self._show_state()

    def _show_state(self) -> None:
        running = self._job is not None and not self._held
        verb = "Pause Analysis" if running else "Resume Analysis" if self._done else "Start Analysis"
        self._views.menus.analyse.setText(f"&{verb}")
        self._views.menus.analyse.setEnabled(running or self._pending > 0)
        self.pause_button.setIcon(theme.icon("pause" if running else "play"))
        self.pause_button.setToolTip(verb)
        self.pause_button.setAccessibleName(verb)
        is_paused = self._held and not self._stopped
        for part in (self._meter.bar, self._meter.stop):
            part.setVisible(running or is_paused)
        if not running:
            self._meter.rest(f"{'Paused: ' if is_paused else ''}{count(self._pending, 'track')} to analyse")
            self._meter.setVisible(self._pending > 0)

    def _request(self, selection: str | Sequence[int], if_none: str, only_outdated: bool = False) -> None:
        model = self._model

        def begin(tracks: int) -> None:
            if tracks:
                self._resume()
            elif if_none:
                self._views.notice.tell(if_none)

        self._changes.make(
            lambda library, _: library.analyse_again(selection, read_spec(model) if only_outdated else None),
            begin,
        )

    def _listen_through(self, track: Track) -> None:
        """The model has one thread, so a run steps aside and then carries on."""
        if self._job:
            self._job.cancel()
        listener = self._listener
        self._bridge.read(
            lambda library: (track.path, listener.timeline(library, track)),
            self._heard,
            self._unheard,
            Lane.LISTEN,
        )

    def _heard(self, answer: tuple[Path, Heard]) -> None:
        self._views.sound.show_heard(*answer)

    def _unheard(self, error: Exception) -> None:
        self._views.menus.timeline.setChecked(False)
        if not isinstance(error, StoppedError):
            self._views.notice.warn(f"There is no timeline. {explain(error)}")
