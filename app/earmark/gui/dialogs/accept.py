"""Accept many suggestions at once, seeing first how many that is."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QWidget

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.dialogs.base import Dialog
from earmark.gui.widgets import Label, row
from earmark.words import count
from tagger_core.library import Acceptable, Selection

Request = tuple[Selection, bool, float]


class AcceptDialog(Dialog):
    confirmed = Signal(object)
    """A `Request`: the arguments of `Library.accept_suggestions`."""

    def __init__(self, parent: QWidget, bridge: Bridge) -> None:
        super().__init__(parent, "Accept Suggestions")
        self._bridge = bridge
        self._scopes: list[Selection] = []
        self.scope = QComboBox()
        self.scope.setAccessibleName("Tracks")
        self.above = QSlider(Qt.Orientation.Horizontal)
        self.above.setAccessibleName("Lowest confidence")
        self._above = Label()
        self._above.setMinimumWidth(self.fontMetrics().horizontalAdvance("Confidence of 99% or more") + 8)
        self.add = QCheckBox("Also where the file already has a genre, mood or instrument")
        self.total = Label(look="heading")
        self.accept_button = self.add_button("Accept", primary=True)
        self.close_button.setText("Cancel")
        note = Label("Mixes and spoken tracks are left out. No file changes until you write.", "muted")
        self.arrange(self.scope, row(self._above, self.above), self.add, self.total, note)
        for changed in (self.scope.activated, self.above.valueChanged, self.add.toggled):
            changed.connect(self._count)
        self.accept_button.clicked.connect(self._confirm)

    def ask(self, selected: Sequence[int], query: str) -> None:
        scopes: dict[str, Selection] = (
            {f"The {len(selected):,} selected tracks": selected} if len(selected) > 1 else {}
        )
        if query.strip():
            scopes["The tracks that the search finds"] = query
        scopes["The whole library"] = ""
        self._scopes = list(scopes.values())
        self.scope.clear()
        self.scope.addItems(list(scopes))
        self._count()
        self.open()

    def _request(self) -> Request:
        return self._scopes[self.scope.currentIndex()], self.add.isChecked(), self.above.value() / 100

    def _count(self) -> None:
        request, percent = self._request(), self.above.value()
        self._above.setText(f"Confidence of {percent}% or more" if percent else "Any confidence")
        self.total.setText("Counting…")
        self.accept_button.setEnabled(False)
        self._bridge.read(
            lambda library: (request, library.acceptable(*request)), self._counted, lane=Lane.COUNT
        )

    def _counted(self, answer: tuple[Request, Acceptable]) -> None:
        request, found = answer
        if request == self._request():
            self.total.setText(f"{count(found.suggestions, 'suggestion')} on {count(found.tracks, 'track')}")
            self.accept_button.setEnabled(found.suggestions > 0)

    def _confirm(self) -> None:
        self.confirmed.emit(self._request())
        self.accept()
