"""The pane beside the table: who the tracks are, and their tags."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QScrollArea, QStackedWidget

from earmark.gui.bridge import Bridge
from earmark.gui.detail.add_tag import AddTag
from earmark.gui.detail.cover import Cover
from earmark.gui.detail.main_genre import MainGenre
from earmark.gui.detail.rows import Section
from earmark.gui.detail.subject import KEYS, Subject
from earmark.gui.menus import Menus
from earmark.gui.text import CATEGORIES, clock, tooltip
from earmark.gui.tracks.columns import problem
from earmark.gui.widgets import STRETCH, Label, Line, button, column, holding, row
from earmark.words import count
from tagger_core.library import Status, TrackDetail


class DetailPane(QStackedWidget):
    accept_toggled = Signal(object)
    reject_toggled = Signal(object)
    menu_wanted = Signal(object, QPoint)

    def __init__(self, bridge: Bridge, menus: Menus) -> None:
        super().__init__()
        self.subject = Subject()
        self.setAccessibleName("Selected tracks")
        self.setMinimumWidth(300)
        self.cover = Cover(bridge)
        self.title, self.byline, self.facts = Line(look="heading", scale=1.2), Line(), Line(look="muted")
        self.problem, self.remark = Label(look="problem", wrap=True), Label(look="muted", wrap=True)
        self.sections = [Section(category) for category in CATEGORIES]
        for section in self.sections:
            section.accept_toggled.connect(self.accept_toggled)
            section.reject_toggled.connect(self.reject_toggled)
            section.menu_wanted.connect(self.menu_wanted)
        self.main_genre = MainGenre()
        self._genre_block = holding(column(Label("Main genre", "heading"), self.main_genre))
        self.add_tag = AddTag()
        self.retry = button("Try Again", menus.analyse_again.trigger)
        self.look = button("Look Again", menus.rescan.trigger)
        body = column(
            self.problem,
            row(self.retry, self.look, STRETCH),
            self.remark,
            *self.sections,
            self._genre_block,
            STRETCH,
            spacing=8,
        )
        body.setContentsMargins(12, 0, 8, 0)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(holding(body))
        names = column(STRETCH, self.title, self.byline, self.facts, STRETCH, spacing=1)
        head = row(self.cover, names, margin=12, spacing=10)
        buttons = (_twin(menus.accept), _twin(menus.reject))
        foot = column(self.add_tag, row(*buttons), margin=10)
        whole = column(head, self.scroller, foot, spacing=0)
        whole.setStretch(1, 1)
        hint = Label("Select a track to see what Earmark hears in it.", "muted", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(holding(column(hint, margin=40)))
        self.addWidget(holding(whole))

    def show_subject(self, subject: Subject) -> None:
        self.subject, detail = subject, subject.detail
        self.setCurrentIndex(1 if subject.ids else 0)
        if detail:
            track = detail.track
            facts = (track.year, track.duration and clock(track.duration), track.container)
            self.title.setText(track.title or track.path.name)
            self.byline.setText(
                " · ".join(filter(None, (track.artist, track.album))) or track.path.parent.name
            )
            self.facts.setText(" · ".join(str(fact) for fact in facts if fact))
            analysed = f"\nAnalysed by {detail.model_name}" if detail.model_name else ""
            self.facts.setToolTip(tooltip(f"{track.path}{analysed}"))
        else:
            self.title.setText(count(len(subject.ids), "track"))
            self.byline.setText("Bars show how many have each tag.")
            self.facts.setText("A click decides for all of them.")
        for label, text in (
            (self.problem, detail and problem(detail.track)),
            (self.remark, detail and _remark(detail)),
        ):
            label.setText(text or "")
            label.setVisible(bool(text))
        for each, status in ((self.retry, Status.FAILED), (self.look, Status.MISSING)):
            each.setVisible(detail is not None and detail.track.status is status)
        keys = {each.tag: key for key, each in zip(KEYS, subject.numbered, strict=False)}
        prediction = detail.prediction if detail else None
        # The scores of what isn't music mean nothing.
        rows = [each for each in subject.rows if each.state or not prediction or prediction.is_music]
        for section in self.sections:
            section.show_rows(rows, keys, is_shared=detail is None)
        self.main_genre.show_shares(prediction.main_genre if prediction else {})
        self._genre_block.setVisible(prediction is not None and prediction.is_music)
        self.cover.show_cover_of(detail.track.path if detail else None)


def _twin(action: QAction) -> QPushButton:
    """A button for a menu's action. It names the key, and leaves the focus with the tracks."""
    result = button(f"{action.iconText()} ({action.shortcut().toString()})", action.trigger)
    result.setToolTip(action.toolTip())
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    action.enabledChanged.connect(result.setEnabled)
    return result


def _remark(detail: TrackDetail) -> str:
    if detail.track.status is Status.NEW:
        return "Waiting to be analysed."
    if detail.prediction and not detail.prediction.is_music:
        return "This doesn't sound like music, so nothing is suggested."
    if detail.prediction and not detail.prediction.suggested:
        return "No tag is likely enough to suggest."
    return ""
