"""Keep the map true to the table, whose selection it shares."""

import numpy as np
from PySide6.QtCore import QObject, QTimer

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.control.browsing import Browsing
from earmark.gui.detail.subject import Subject
from earmark.gui.overview import Overview
from earmark.gui.tracks.model import as_ids
from earmark.gui.views import Views
from tagger_core.library import Layout, SoundMap, Track

_CATCH_UP_MS = 3000


class Mapping(QObject):
    def __init__(self, bridge: Bridge, views: Views, browsing: Browsing) -> None:
        super().__init__(views.window)
        self._bridge, self._views, self._browsing, self._panel = bridge, views, browsing, views.map
        self._asked: tuple[str, Layout] | None = None
        self._shown: tuple[str, Layout] | None = None
        self._ids = as_ids([])
        self._pending = 0
        self._under: int | None = None
        self._to_play: int | None = None
        self._catch_up = QTimer(self, singleShot=True, interval=_CATCH_UP_MS)
        self._catch_up.timeout.connect(self._draw)
        plot = self._panel.plot
        views.menus.map.toggled.connect(self._draw)
        self._panel.layouts.currentIndexChanged.connect(self._draw)
        browsing.rows_changed.connect(self._follow_search)
        browsing.overview_changed.connect(self._follow_analysis)
        browsing.subject_changed.connect(self._play_if_clicked)
        views.table.picked.connect(lambda: self._panel.show_selected(views.table.selected_ids()))
        plot.hovered.connect(self._hover)
        plot.clicked.connect(self._click)
        plot.circled.connect(views.table.select)
        plot.dismissed.connect(views.table.clearSelection)
        self._panel.show_selected([])

    def _follow_search(self) -> None:
        if self._asked and self._asked[0] != self._browsing.query:
            self._draw()
        elif not np.array_equal(self._ids, self._views.table.tracks.ids):
            self._draw_soon()

    def _follow_analysis(self, overview: Overview) -> None:
        if overview.counts.pending != self._pending:
            self._pending = overview.counts.pending
            self._draw_soon()

    def _draw_soon(self) -> None:
        if not self._catch_up.isActive():
            self._catch_up.start()

    def _draw(self) -> None:
        self._catch_up.stop()
        if self._views.menus.map.isChecked():
            self._asked = asked = (self._browsing.query, self._panel.chosen_layout)
            self._ids = ids = self._views.table.tracks.ids
            if asked != self._shown:
                self._panel.say("Drawing the map…")
            self._bridge.read(
                lambda library: (asked, library.map(ids.tolist(), asked[1])),
                self._drawn,
                self._failed,
                Lane.MAP,
            )

    def _drawn(self, answer: tuple[tuple[str, Layout], SoundMap]) -> None:
        asked, found = answer
        self._panel.show_map(found, asked[1], afresh=asked != self._shown)
        self._shown = asked

    def _failed(self, error: Exception) -> None:
        self._panel.say("")
        self._views.notice.fail(error)

    def _hover(self, track_id: int | None) -> None:
        self._under = track_id
        self._bridge.read(lambda library: library.tracks([track_id] if track_id else []), self._introduce)

    def _introduce(self, tracks: list[Track]) -> None:
        self._panel.show_card(next((track for track in tracks if track.id == self._under), None))

    def _click(self, track_id: int) -> None:
        self._to_play = track_id
        self._views.table.select([track_id])
        self._play_if_clicked(self._views.pane.subject)

    def _play_if_clicked(self, subject: Subject) -> None:
        """The player is given a track only once the pane has it."""
        if list(subject.ids) == [self._to_play]:
            self._to_play = None
            self._views.sound.player.play()
