"""A track's cover, or a note in its place."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap

from earmark.gui import theme
from earmark.gui.bridge import Bridge, Lane
from earmark.gui.widgets import Label
from tagger_core.errors import FileError
from tagger_core.tags import read_cover

_SIDE = 60


class Cover(Label):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__(look="cover")
        self._bridge = bridge
        self._path: Path | None = None
        self.setFixedSize(_SIDE, _SIDE)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Cover")

    def show_cover_of(self, path: Path | None) -> None:
        if path is None or path != self._path:
            self.setPixmap(theme.icon("note").pixmap(28))
        if path and path != self._path:
            side = round(_SIDE * self.devicePixelRatio())
            self._bridge.read(lambda _: (path, _read(path, side)), self._show, lane=Lane.MEDIA)
        self._path = path

    def _show(self, answer: tuple[Path, QImage]) -> None:
        path, image = answer
        if path == self._path and not image.isNull():
            image.setDevicePixelRatio(self.devicePixelRatio())
            self.setPixmap(QPixmap.fromImage(image))


def _read(path: Path, side: int) -> QImage:
    """A QImage, because Qt allows a QPixmap only in the UI thread."""
    try:
        image = QImage.fromData(read_cover(path) or b"")
    except FileError:  # the pane already says what is wrong with the file
        return QImage()
    if image.isNull():
        return image
    return image.scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
