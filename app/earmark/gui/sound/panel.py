"""The panel under the table: play the current track, and see it."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedLayout, QToolButton, QWidget

from earmark.gui import theme
from earmark.gui.bridge import Bridge, Lane
from earmark.gui.helper import Helper, StoppedError
from earmark.gui.listener import Heard
from earmark.gui.sound.player import Player
from earmark.gui.sound.plots import Plots
from earmark.gui.text import clock
from earmark.gui.widgets import Label, Line, action_button, column, row
from tagger_core.audio.spectrogram import Spectrogram, spectrogram
from tagger_core.errors import EarmarkError, FileError
from tagger_core.library import Status, TrackDetail

_SETTLE_MS = 100  # so that holding an arrow key decodes nothing
_SKIP_SECONDS = 10
_LEAST_HEIGHT = 140


class SoundPanel(QWidget):
    timeline_wanted = Signal(object)

    def __init__(self, bridge: Bridge, play: QAction, alike: QAction, timeline: QAction) -> None:
        super().__init__()
        self.player = Player(self)
        self.plots = Plots()
        self._bridge = bridge
        self._decoder = Helper("decoder", is_awaited=True)
        self._play, self._timeline = play, timeline
        self._detail: TrackDetail | None = None
        self._path: Path | None = None
        self._wanted: Path | None = None
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settled.timeout.connect(self._fetch)
        self.time, self.hint = Label(), Line(look="muted")
        self.message = Label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.zoom_out = QToolButton()
        self.zoom_out.setText("Whole Track")
        self.zoom_out.hide()
        self._stack = QStackedLayout()
        self._stack.addWidget(self.message)
        self._stack.addWidget(self.plots)
        controls = row(
            action_button(play),
            self.time,
            self.hint,
            self.zoom_out,
            action_button(alike),
            action_button(timeline),
            spacing=10,
        )
        controls.setContentsMargins(6, 3, 6, 2)
        layout = column(controls, self._stack, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.zoom_out.clicked.connect(self.plots.zoom_out)
        self.plots.zoomed.connect(self.zoom_out.setVisible)
        self.plots.clicked.connect(self.player.play)
        self.player.moved.connect(self._show_time)
        self.player.playing_changed.connect(self._show_playing)
        play.triggered.connect(self.player.toggle)
        timeline.toggled.connect(self._toggle_timeline)
        self.show_track(None)

    def show_track(self, detail: TrackDetail | None) -> None:
        self._detail = detail
        is_sound = detail and detail.track.status in (Status.NEW, Status.ANALYSED)
        path = detail.track.path if detail and is_sound else None
        self._play.setEnabled(path is not None)
        if path != self._path:
            self._path = path
            self._stop_decoding()
            self.plots.clear_track()
            self.player.load(path)
            self._settled.start()
        if detail and path:
            self.plots.show_clips(detail.clip_starts, detail.clip_seconds)
        else:
            self._say("This track can't be played." if detail else "Select one track to hear and see it.")

    def release(self) -> None:
        """Let go of the file, which Windows wouldn't let a write replace."""
        self.player.release()
        self._stop_decoding()

    def resume(self) -> None:
        if not self.plots.duration:
            self._settled.start()

    def shut_down(self) -> None:
        self.release()
        self._decoder.close()

    def skip(self, direction: int) -> None:
        if self._path and (seconds := self.player.seconds + direction * _SKIP_SECONDS) < self._length():
            self.player.seek(seconds)

    def show_heard(self, path: Path, heard: Heard | None) -> None:
        if path == self._path:
            self.plots.show_heard(heard)
            self._show_hint()

    def _stop_decoding(self) -> None:
        """Also a decode that still waits for the thread."""
        self._wanted = None
        self._settled.stop()
        self._decoder.interrupt()

    def _fetch(self) -> None:
        if path := self._path:
            self._wanted = path
            self._bridge.read(lambda _: (path, self._decode(path)), self._fetched, lane=Lane.MEDIA)

    def _decode(self, path: Path) -> Spectrogram | EarmarkError | None:
        """Runs in the bridge's thread. None if it is no longer wanted."""
        try:
            return self._decoder.call(spectrogram, path) if path == self._wanted else None
        except StoppedError:
            return None
        except EarmarkError as error:
            return error

    def _fetched(self, answer: tuple[Path, Spectrogram | EarmarkError | None]) -> None:
        path, result = answer
        if path != self._path or result is None:
            return
        if isinstance(result, EarmarkError):
            self._say(
                f"There is no spectrogram: {result.cause if isinstance(result, FileError) else result}."
            )
            return
        self.plots.show_spectrogram(result)
        self._stack.setCurrentWidget(self.plots)
        self._toggle_timeline()

    def _toggle_timeline(self) -> None:
        self.plots.show_timeline(self._timeline.isChecked())
        self.setMinimumHeight(_LEAST_HEIGHT + self._timeline.isChecked() * self.plots.timeline_height)
        self._show_hint()
        if self._timeline.isChecked() and self._detail and self.plots.duration:
            self.hint.setText("Listening through the whole track…")
            self.timeline_wanted.emit(self._detail.track)

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self._stack.setCurrentWidget(self.message)
        self.hint.setText("")

    def _show_hint(self) -> None:
        if self.plots.duration:
            self.hint.setText("Click to play, scroll to zoom. Blue marks what was analysed.")

    def _length(self) -> float:
        return self.plots.duration or (self._detail and self._detail.track.duration) or 0

    def _show_time(self, seconds: float) -> None:
        self.time.setText(f"{clock(seconds)} / {clock(self._length())}" if self._path else "")
        self.plots.move_playhead(seconds)

    def _show_playing(self, playing: bool) -> None:
        self._play.setText("&Pause" if playing else "&Play")
        self._play.setIcon(theme.icon("pause" if playing else "play"))
