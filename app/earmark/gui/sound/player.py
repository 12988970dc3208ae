"""Plays one file. Qt Multimedia is loaded at the first play, so the window opens without it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QUrl, Signal

from earmark.gui.drops import url_of
from earmark.gui.logs import log
from earmark.gui.system import why_no_sound

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer


class Player(QObject):
    moved = Signal(float)
    playing_changed = Signal(bool)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.playing = False
        self.seconds = 0.0
        self._path: Path | None = None
        self._media: QMediaPlayer | None = None
        self._loading = False

    def load(self, path: Path | None) -> None:
        """Go to the start of another file, and play on if the last one was playing."""
        was_playing = self.playing
        self.release()
        self._path = path
        self._move(0)
        if was_playing and path:
            self.play()

    def release(self) -> None:
        """Stop, and close the file."""
        self._set_playing(False)
        if self._media:
            self._media.setSource(QUrl())

    def toggle(self) -> None:
        if self.playing and self._media:
            self._media.pause()
            self._set_playing(False)
        else:
            self.play()

    def play(self, seconds: float | None = None) -> None:
        if seconds is not None:
            self.seek(seconds)
        if self._path is None or not (media := self._media or self._start()):
            return
        self._set_playing(True)
        if media.source().isEmpty():
            self._loading = True
            media.setSource(url_of(self._path))
        elif not self._loading:
            media.play()

    def seek(self, seconds: float) -> None:
        self._move(max(seconds, 0))
        if self._media and not self._loading:
            self._media.setPosition(int(self.seconds * 1000))

    def _start(self) -> "QMediaPlayer | None":
        try:
            from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer
        except ImportError as error:
            self.failed.emit(why_no_sound(str(error)))
            return None
        media = QMediaPlayer(self)
        if not media.isAvailable():
            media.deleteLater()
            self.failed.emit(why_no_sound("no multimedia backend can be loaded"))
            return None
        if not QMediaDevices.audioOutputs():
            self.failed.emit("No sound device was found, so you won't hear anything.")
        media.setAudioOutput(QAudioOutput(media))
        media.positionChanged.connect(self._follow)
        media.mediaStatusChanged.connect(self._note_status)
        media.errorOccurred.connect(self._fail)
        self._media = media
        return media

    def _note_status(self, status: "QMediaPlayer.MediaStatus") -> None:
        assert self._media
        if status is self._media.MediaStatus.LoadedMedia and self._loading:
            self._loading = False
            self.seek(self.seconds)  # a position that is set before now is ignored
            if self.playing:
                self._media.play()
        elif status is self._media.MediaStatus.EndOfMedia:
            self.release()
            self._move(0)

    def _follow(self, milliseconds: int) -> None:
        if self.playing and not self._loading:
            self._move(milliseconds / 1000)

    def _fail(self, _: object, cause: str) -> None:
        log.warning("Can't play %s: %s", self._path, cause)
        self.release()
        self.failed.emit(f"This track can't be played: {cause}")

    def _move(self, seconds: float) -> None:
        self.seconds = seconds
        self.moved.emit(seconds)

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.playing_changed.emit(playing)
