"""The mel spectrogram, and under it the timeline of tags, on one time axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor

from earmark.gui import theme
from earmark.gui.listener import Heard
from earmark.gui.text import clock, one_line
from tagger_core.audio.spectrogram import FLOOR_DECIBELS, Spectrogram

_HERTZ = {250: "250 Hz", 1000: "1 kHz", 4000: "4 kHz", 12000: "12 kHz"}
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_TICK_PIXELS = 60
_CLIP_STRIP = 0.07  # of the spectrogram's height
_TIMELINE_COLUMNS = 1000
_TIMELINE_ROWS = 10
_ROW_PIXELS = 8
_NARROW_AXIS, _WIDE_AXIS = 54, 104


class _TimeAxis(pg.AxisItem):  # type: ignore[misc]
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        least = (high - low) * _TICK_PIXELS / max(size, 1)
        return [(next((step for step in _TIME_STEPS if step >= least), least), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [clock(value) for value in values]


class Plots(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    clicked = Signal(float)
    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.duration = 0.0
        self.tag_names: Sequence[str] = ()
        self.setAccessibleName("Mel spectrogram")
        self.setAccessibleDescription("Click to play from there. Scroll to zoom, and drag to move.")
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.ci.setContentsMargins(0, 0, 10, 4)
        self.ci.setSpacing(0)
        self.mel, self.mel_image, mel_head = _plot()
        self.tags, self.tags_image, tags_head = _plot()
        self.playheads = (mel_head, tags_head)
        self.mel_image.setColorMap(pg.colormap.get("magma"))
        self.mel_image.setAutoDownsample(True)
        self.mel.setYRange(0, 1 + _CLIP_STRIP, padding=0)
        self.clips = pg.BarGraphItem(x0=[], width=0, y0=1.02, y1=1 + _CLIP_STRIP, pen=pg.mkPen(None))
        self.mel.addItem(self.clips)
        self.timeline_height = _TIMELINE_ROWS * (self.fontMetrics().height() - 2)
        self.tags.setFixedHeight(self.timeline_height)
        self.tags.invertY()
        self.tags.hideAxis("bottom")
        self.tags.setXLink(self.mel)
        self.addItem(self.mel, 0, 0)
        self.scene().sigMouseClicked.connect(self._click)
        self.mel.sigXRangeChanged.connect(
            lambda _, span: self.zoomed.emit(bool(span[1] - span[0] < 0.99 * self.duration))
        )
        self.show_timeline(False)

    def dress(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.window)
        self.clips.setOpts(brush=colours.accent)
        self.tags_image.setColorMap(pg.ColorMap([0, 1], [QColor(colours.base), QColor(colours.accent)]))
        self.playheads[1].setPen(colours.text, width=2)
        for axis in (self.mel.getAxis("left"), self.mel.getAxis("bottom"), self.tags.getAxis("left")):
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)

    def show_spectrogram(self, shown: Spectrogram) -> None:
        self.duration = shown.duration
        self.mel_image.setImage(shown.decibels, levels=(FLOOR_DECIBELS, 0))
        self.mel_image.setRect(QRectF(0, 0, shown.duration, 1))
        heights = (np.arange(len(shown.frequencies)) + 0.5) / len(shown.frequencies)
        ticks = [
            (float(np.interp(hertz, shown.frequencies, heights)), name) for hertz, name in _HERTZ.items()
        ]
        self.mel.getAxis("left").setTicks([ticks])
        for plot in (self.mel, self.tags):
            plot.setLimits(xMin=0, xMax=shown.duration, minXRange=min(3, shown.duration))
        self.zoom_out()

    def clear_track(self) -> None:
        self.duration = 0.0
        self.mel_image.clear()
        self.show_clips((), 0)
        self.show_heard(None)

    def show_clips(self, starts: Sequence[float], seconds: float) -> None:
        self.clips.setOpts(x0=list(starts), width=seconds)

    def show_timeline(self, shown: bool) -> None:
        if self.tags in self.ci.items:
            self.removeItem(self.tags)
        if shown:
            self.addItem(self.tags, 1, 0)
        for plot in (self.mel, self.tags):
            plot.getAxis("left").setWidth(_WIDE_AXIS if shown else _NARROW_AXIS)

    def show_heard(self, heard: Heard | None) -> None:
        self.tag_names = names = heard.names[:_TIMELINE_ROWS] if heard and len(heard.centres) else ()
        self.tags.getAxis("left").setTicks(
            [[(row + 0.5, one_line(name, 15)) for row, name in enumerate(names)]]
        )
        if not heard or not names:
            self.tags_image.clear()
            return
        times = np.linspace(0, self.duration, _TIMELINE_COLUMNS)
        rows = np.array([np.interp(times, heard.centres, scores) for scores in heard.scores[: len(names)]])
        lines = np.repeat(rows, _ROW_PIXELS, axis=0)
        lines[::_ROW_PIXELS] = 0  # a gap between tags
        self.tags_image.setImage(lines, levels=(0, 1))
        self.tags_image.setRect(QRectF(0, 0, self.duration, len(names)))
        self.tags.setYRange(0, len(names), padding=0)

    def move_playhead(self, seconds: float) -> None:
        for playhead in self.playheads:
            playhead.setValue(seconds)
            playhead.setVisible(seconds > 0)

    def zoom_out(self) -> None:
        self.mel.setXRange(0, self.duration, padding=0)

    def _click(self, event: Any) -> None:
        seconds = self.mel.vb.mapSceneToView(event.scenePos()).x()
        if event.button() is Qt.MouseButton.LeftButton and 0 <= seconds < self.duration:
            self.clicked.emit(seconds)


def _plot() -> tuple[Any, Any, Any]:
    plot = pg.PlotItem(axisItems={"bottom": _TimeAxis("bottom", maxTickLength=4)}, enableMenu=False)
    plot.hideButtons()
    plot.disableAutoRange()
    plot.setMouseEnabled(x=True, y=False)
    plot.getAxis("left").setStyle(tickLength=3, hideOverlappingLabels=False)
    plot.getAxis("left").setTicks([[]])
    image = pg.ImageItem(axisOrder="row-major")
    playhead = pg.InfiniteLine(pen=pg.mkPen("#ffffff", width=2))
    plot.addItem(image)
    plot.addItem(playhead)
    return plot, image, playhead
