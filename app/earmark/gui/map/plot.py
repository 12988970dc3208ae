"""The dots, and what the pointer does with them."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent

from earmark.gui import theme
from earmark.gui.tracks.model import Ids, as_ids
from tagger_core.library import SoundMap

COLOURS = ("#3f6fe0", "#e39b24", "#2ba59a", "#b565c9", "#e0563f", "#7fae2e", "#e377b0", "#48b4e0")
OTHER_COLOUR = "#8b919b"
_OPACITY = "d8"
_MOST_DOTS = 8000  # more take too long to draw; zooming in shows the rest
_REACH_PIXELS = 12
_LASSO_STEP_PIXELS = 4

# Otherwise pyqtgraph drops a move that comes soon after another, even if the pointer stops there.
pg.setConfigOption("mouseRateLimit", 0)

Points = NDArray[np.floating[Any]]


def inside(points: Points, outline: Points) -> NDArray[np.bool_]:
    """By the even-odd rule. Qt would take a call for each point."""
    near = np.flatnonzero(((points >= outline.min(axis=0)) & (points <= outline.max(axis=0))).all(axis=1))
    x, y = points[near].T.copy()
    found = np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        level = np.flatnonzero((y1 > y) != (y2 > y))
        found[near[level]] ^= x[level] < x1 + (y[level] - y1) * (x2 - x1) / (y2 - y1)
    return found


class _Box(pg.ViewBox):  # type: ignore[misc]
    dragged = Signal(object)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        """The left button draws, and the others move the map."""
        event.accept()
        if event.button() is Qt.MouseButton.LeftButton:
            self.dragged.emit(event)
        else:
            self.translateBy(self.mapToView(event.lastPos()) - self.mapToView(event.pos()))
            self.sigRangeChangedManually.emit((True, True))


class MapPlot(pg.PlotWidget):  # type: ignore[misc]
    hovered = Signal(object)
    """A track's id, or None."""
    clicked = Signal(int)
    circled = Signal(object)
    dismissed = Signal()
    """A click beside the dots, while many are selected."""
    zoomed = Signal(bool)

    def __init__(self) -> None:
        self.box = _Box(enableMenu=False)
        super().__init__(viewBox=self.box, enableMenu=False)
        self.ids, self.points = as_ids([]), np.empty((0, 2), np.float32)
        self._kinds = self._drawn = self._selected = as_ids([])
        self._outline: list[QPointF] = []
        self._under: int | None = None
        self.setAccessibleName("Map of the tracks")
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.hideButtons()
        self.disableAutoRange()
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.cross = [pg.InfiniteLine(0, angle) for angle in (0, 90)]
        self.dots = [
            pg.ScatterPlotItem(pen=None, brush=colour + _OPACITY) for colour in (*COLOURS, OTHER_COLOUR)
        ]
        self.faded = pg.ScatterPlotItem(pen=None)
        self.ring, self.halo = pg.ScatterPlotItem(brush=None), pg.ScatterPlotItem(brush=None)
        self.lasso = pg.PlotCurveItem(antialias=True)
        for item in (*self.cross, self.faded, *reversed(self.dots), self.ring, self.halo, self.lasso):
            self.addItem(item)
        self._rested = QTimer(self, singleShot=True, interval=120)
        self._rested.timeout.connect(self._draw)
        self.box.sigRangeChangedManually.connect(self._moved)
        self.box.dragged.connect(self._drag)
        self.scene().sigMouseMoved.connect(lambda at: self._point_at(self._nearest(at)))
        self.scene().sigMouseClicked.connect(self._click)

    def dress(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.base)
        for line in self.cross:
            line.setPen(colours.line)
        self.ring.setPen(colours.text, width=1.5)
        self.faded.setBrush(colours.line)
        self.halo.setPen(colours.accent, width=2)
        self.lasso.setPen(colours.accent, width=2)

    def show_map(self, shown: SoundMap, kinds: Ids, has_middle: bool, whole: bool) -> None:
        """`kinds` is each track's place among the colours."""
        # Shuffled, so that the first few thousand are a fair sample.
        order = np.random.default_rng(0).permutation(len(shown.ids))
        self.ids, self._kinds = shown.ids[order], kinds[order]
        # Column by column in memory, since NumPy is ten times slower along rows of two.
        self.points = np.array([column[order] for column in shown.points.T]).T
        for line in self.cross:
            line.setVisible(has_middle)
        self._point_at(None)
        if whole:
            self.zoom_out()
        else:
            self._draw()

    def show_selected(self, ids: Ids) -> None:
        self._selected = ids
        if self.isVisible():
            self._draw()

    def zoom_out(self) -> None:
        if len(self.points):
            low, high = self.points.min(axis=0), self.points.max(axis=0)
            if self.cross[0].isVisible():
                high = np.maximum(-low, high).clip(1)  # the middle in the middle, where the labels are
                low = -high
            margin = (high - low) * 0.08 + 1e-3
            across, up = np.column_stack([low - margin, high + margin]).tolist()
            self.box.setRange(xRange=across, yRange=up, padding=0)
        self._draw()
        self.zoomed.emit(False)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    @property
    def _size(self) -> int:
        return 10 if len(self._drawn) < 200 else 7 if len(self._drawn) < 2000 else 4

    def _moved(self) -> None:
        self._rested.start()
        self.zoomed.emit(True)

    def _draw(self) -> None:
        low, high = np.array(self.box.viewRange()).T
        in_sight = ((self.points >= low) & (self.points <= high)).all(axis=1) | (len(self.ids) <= _MOST_DOTS)
        self._drawn = np.flatnonzero(in_sight)[:_MOST_DOTS]
        is_selected = np.isin(self.ids[self._drawn], self._selected)
        # One track gets a ring. Many would be a blot, so the others fade instead.
        is_lit = is_selected | (len(self._selected) < 2)
        for kind, dots in enumerate(self.dots):
            theirs = self._drawn[is_lit & (self._kinds[self._drawn] == kind)]
            dots.setData(pos=self.points[theirs], size=self._size)
        self.faded.setData(pos=self.points[self._drawn[~is_lit]], size=self._size)
        only = np.isin(self.ids, self._selected if len(self._selected) == 1 else [])
        self.ring.setData(pos=self.points[only], size=self._size + 4)

    def _nearest(self, in_scene: QPointF) -> int | None:
        at = self.box.mapSceneToView(in_scene).toTuple()
        pixels = np.linalg.norm((self.points[self._drawn] - at) / self.box.viewPixelSize(), axis=1)
        return int(self._drawn[pixels.argmin()]) if (pixels < _REACH_PIXELS).any() else None

    def _point_at(self, place: int | None) -> None:
        if place != self._under and not self._outline:
            self._under = place
            self.halo.setData(pos=self.points[[] if place is None else [place]], size=self._size + 8)
            self.hovered.emit(None if place is None else int(self.ids[place]))

    def _click(self, event: Any) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        if (place := self._nearest(event.scenePos())) is not None:
            self.clicked.emit(int(self.ids[place]))
        elif len(self._selected) > 1:
            self.dismissed.emit()

    def _drag(self, event: Any) -> None:
        if event.isStart():
            self._point_at(None)
            self._outline = [event.buttonDownScenePos()]
        if (event.scenePos() - self._outline[-1]).manhattanLength() >= _LASSO_STEP_PIXELS:
            self._outline.append(event.scenePos())
        outline = np.array(
            [self.box.mapSceneToView(at).toTuple() for at in [*self._outline, self._outline[0]]]
        )
        self.lasso.setData(*outline.T)
        if event.isFinish():
            self._outline = []
            self.lasso.clear()
            self.circled.emit(self.ids[inside(self.points, outline)].tolist())
