"""A track's cover, or a note in its place."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QImageReader, QPixmap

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
    """A QImage, because not every system allows a QPixmap outside the UI thread."""
    with suppress(FileError, OSError):  # the pane already says what is wrong with the file
        if data := read_cover(path):
            with TemporaryDirectory() as folder:
                (copy := Path(folder, "cover")).write_bytes(data)
                return _decode(copy, side)
    return QImage()


def _decode(path: Path, side: int) -> QImage:
    """From a file, since `QImage.fromData` holds the GIL, and a large cover would stall the window."""
    reader = QImageReader(str(path))
    reader.setScaledSize(reader.size().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()
