"""The map, with its controls, its key and its labels."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QCursor, QPixmap
from PySide6.QtWidgets import QComboBox, QGridLayout, QPushButton, QToolButton, QWidget

from earmark.gui.map.plot import COLOURS, OTHER_COLOUR, MapPlot
from earmark.gui.text import CATEGORIES, one_line
from earmark.gui.tracks.model import as_ids
from earmark.gui.widgets import STRETCH, Label, Line, column, holding, row
from earmark.words import count
from tagger_core.library import CARRIED, Layout, SoundMap, Track

_LAYOUTS = {Layout.SOUND: "By sound", Layout.MOOD: "By mood"}
_Align = Qt.AlignmentFlag
_POLES = {
    "Energetic": _Align.AlignTop | _Align.AlignHCenter,
    "Calm": _Align.AlignBottom | _Align.AlignHCenter,
    "Sad": _Align.AlignLeft | _Align.AlignVCenter,
    "Happy": _Align.AlignRight | _Align.AlignVCenter,
}
_HINT = "Click to play, draw around tracks to select, scroll to zoom."
_CARD_OFFSET = QPoint(14, 14)


class MapPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = MapPlot()
        self.layouts = QComboBox()
        self.layouts.addItems(list(_LAYOUTS.values()))
        self.layouts.setAccessibleName("Lay the map out")
        self.layouts.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.zoom_out = QToolButton()
        self.zoom_out.setText("Whole Map")
        self.zoom_out.hide()
        self.export = QPushButton()
        self.export.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.message = Label(look="muted")
        self._poles = [Label(name, "muted") for name in _POLES]
        over = QGridLayout(self.plot.viewport())
        for label, place in zip(
            (*self._poles, self.message), (*_POLES.values(), _Align.AlignCenter), strict=True
        ):
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            label.hide()
            over.addWidget(label, 0, 0, place)
        self.card = Label(look="card")
        self.card.setParent(self)
        self.card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.card.hide()
        self.key = [_KeyEntry(colour) for colour in (*COLOURS, OTHER_COLOUR)]
        key = holding(row(*self.key, STRETCH, margin=6, spacing=10))
        key.setMinimumWidth(1)  # long names may be cut off, and mustn't widen the window
        controls = row(self.layouts, Line(_HINT, "muted"), self.zoom_out, self.export, margin=6, spacing=10)
        self.setLayout(column(controls, self.plot, key, spacing=0))
        self.zoom_out.clicked.connect(self.plot.zoom_out)
        self.plot.zoomed.connect(self.zoom_out.setVisible)

    @property
    def chosen_layout(self) -> Layout:
        return list(_LAYOUTS)[self.layouts.currentIndex()]

    def show_map(self, shown: SoundMap, layout: Layout, afresh: bool) -> None:
        sizes = np.bincount(shown.main_genre, minlength=len(shown.genres))[: len(shown.genres)]
        # By the model's order among the commonest, so that colours change as little as they can.
        named = sorted(place for place in np.argsort(-sizes, kind="stable")[: len(COLOURS)] if sizes[place])
        kinds = np.full(len(shown.genres) + 1, len(COLOURS))
        kinds[named] = range(len(named))
        names = {kind: shown.genres[place] for kind, place in enumerate(named)}
        if named and sizes[named].sum() < len(shown.ids):
            names[len(COLOURS)] = "Other"
        for kind, entry in enumerate(self.key):
            entry.name.setText(one_line(names.get(kind, ""), 20))
            entry.setVisible(kind in names)
        has_poles = layout is Layout.MOOD and len(shown.ids) > 0
        self.plot.show_map(shown, kinds[shown.main_genre], has_poles, afresh or self.zoom_out.isHidden())
        for label in self._poles:
            label.setVisible(has_poles)
        self.say("" if len(shown.ids) else "No analysed music matches this search.")

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))

    def show_selected(self, ids: list[int]) -> None:
        self.plot.show_selected(as_ids(ids))
        self.export.setText(f"Playlist of {count(len(ids), 'Track')}…")
        self.export.setEnabled(bool(ids))

    def show_card(self, track: Track | None) -> None:
        """Who the track under the pointer is."""
        self.card.setVisible(track is not None)
        if track:
            carried = [each.tag for each in track.tags if each.state in CARRIED]
            tags = [", ".join(tag.name for tag in carried if tag.category is each) for each in CATEGORIES]
            lines = (track.label, " · ".join(filter(None, (track.artist, track.album))), *tags)
            self.card.setText("\n".join(one_line(line, 70) for line in lines if line))
            self.card.adjustSize()
            at = self.mapFromGlobal(QCursor.pos()) + _CARD_OFFSET
            if at.y() + self.card.height() > self.height():
                at.setY(at.y() - self.card.height() - 2 * _CARD_OFFSET.y())
            self.card.move(max(min(at.x(), self.width() - self.card.width()), 0), at.y())
            self.card.raise_()


class _KeyEntry(QWidget):
    def __init__(self, colour: str) -> None:
        super().__init__()
        square = QPixmap(8, 8)
        square.fill(QColor(colour))
        swatch, self.name = Label(), Label()
        swatch.setPixmap(square)
        self.setLayout(row(swatch, self.name, spacing=5))
        self.setToolTip("The main genre that Earmark hears")
        self.hide()
