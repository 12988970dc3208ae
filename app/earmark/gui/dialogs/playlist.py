"""The playlist builder."""

import random
from dataclasses import replace

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QFormLayout, QLineEdit, QSlider, QSpinBox, QWidget

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.dialogs.base import Dialog
from earmark.gui.dialogs.exporting import Exporter, caveat
from earmark.gui.dialogs.picks import TagPicker, compose, decompose
from earmark.gui.logs import explain
from earmark.gui.notices import Notice
from earmark.gui.text import clock
from earmark.gui.tracks.model import as_ids
from earmark.gui.tracks.table import TrackTable
from earmark.gui.widgets import Label, Line, button, column, holding, row
from earmark.words import count
from tagger_core.library import Picked, Recipe, Sort, TagInfo
from tagger_core.tag import Category

_ORDERS = {
    Sort.CONFIDENCE: "Best match first",
    Sort.FLOW: "Each leads into the next",
    Sort.SHUFFLE: "Shuffled",
    Sort.PATH: "By folder",
    Sort.ARTIST: "By artist",
    Sort.ALBUM: "By album",
    Sort.TITLE: "By title",
    Sort.YEAR: "By year",
    Sort.DURATION: "By length",
    Sort.ADDED: "As added",
}
_UNITS = ("No limit", "Tracks", "Minutes")


class PlaylistDialog(Dialog):
    def __init__(self, parent: QWidget, bridge: Bridge, preferences: QSettings) -> None:
        super().__init__(parent, "Make a Playlist")
        self._bridge = bridge
        self._opened = Recipe()
        self._shown: Recipe | None = None
        self._orders = list(_ORDERS)
        self.pickers = [TagPicker(each) for each in (Category.MOOD, Category.GENRE, Category.INSTRUMENT)]
        self.search = QLineEdit(placeholderText="A search, such as year:1990..1999")
        self.confidence = QSlider(Qt.Orientation.Horizontal)
        self._confidence = Label()
        self._confidence.setFixedWidth(self.fontMetrics().horizontalAdvance("99% or more") + 6)
        self.length, self.unit, self.order = (
            QSpinBox(minimum=1, maximum=1_000_000, value=60),
            QComboBox(),
            QComboBox(),
        )
        self.unit.addItems(_UNITS)
        self.name = QLineEdit(placeholderText="To save it for later")
        self.table = TrackTable(bridge, "Tracks of the playlist")
        self.table.placeholder = "No track matches."
        self.total, self.caveat = Label(look="heading"), Line(look="muted")
        self.notice = Notice()
        self.exporter = Exporter(bridge, preferences, self.notice)
        self.save_button = button("Save", self._save)
        self.each_buttons = {
            category: self.add_button(f"One for Each {category.title()}…")
            for category in (Category.MOOD, Category.GENRE)
        }
        self.export_button = self.add_button("Export…", primary=True)
        self._lay_out()
        for category, each in self.each_buttons.items():
            self.buttons.addButton(each, QDialogButtonBox.ButtonRole.ResetRole)  # at the left
            each.clicked.connect(
                lambda _, category=category: self.exporter.export_each(category, self.recipe())
            )
        self.export_button.clicked.connect(lambda: self.exporter.export(self.recipe()))
        self.order.activated.connect(self._reseed)
        self.name.textChanged.connect(lambda name: self.save_button.setEnabled(bool(name.strip())))
        edits = (
            self.search.textEdited,
            self.confidence.valueChanged,
            self.length.valueChanged,
            self.unit.activated,
        )
        for signal in (*edits, *(picker.changed for picker in self.pickers), bridge.changed):
            signal.connect(self._pick)

    def ask(self, recipe: Recipe, tags: list[TagInfo]) -> None:
        self._opened, self._shown = recipe, None
        picks, search = decompose(recipe.query, [each.tag for each in tags])
        for picker in self.pickers:
            picker.offer(tags, picks)
        self.search.setText(search)
        among = "" if recipe.tracks is None else f" from {count(len(recipe.tracks), 'Chosen Track')}"
        self.setWindowTitle(f"Make a Playlist{among}")
        self.name.setText(recipe.name)
        self.save_button.setEnabled(bool(recipe.name))
        self.confidence.setValue(round(recipe.min_confidence * 100))
        self.unit.setCurrentIndex(2 if recipe.max_minutes else 1 if recipe.max_tracks else 0)
        self.length.setValue(round(recipe.max_minutes or recipe.max_tracks or self.length.value()))
        self._orders = list(dict.fromkeys([*_ORDERS, recipe.order]))
        self.order.clear()
        self.order.addItems([_ORDERS.get(order, f"By {order}") for order in self._orders])
        self.order.setCurrentIndex(self._orders.index(recipe.order))
        self.notice.hide()
        self.open()
        self._pick()

    def recipe(self) -> Recipe:
        picks = {tag: wanted for picker in self.pickers for tag, wanted in picker.picks.items()}
        return replace(
            self._opened,
            query=compose(picks, self.search.text()),
            name=self.name.text().strip(),
            min_confidence=self.confidence.value() / 100,
            max_tracks=self.length.value() if self.unit.currentText() == "Tracks" else None,
            max_minutes=self.length.value() if self.unit.currentText() == "Minutes" else None,
            order=self._orders[self.order.currentIndex()],
        )

    def _lay_out(self) -> None:
        form = QFormLayout()
        for title, field, layout in (
            ("Also matching", self.search, row(self.search)),
            ("Confidence", self.confidence, row(self.confidence, self._confidence)),
            ("Length", self.length, row(self.unit, self.length)),
            ("Order", self.order, row(self.order)),
            ("Name", self.name, row(self.name, self.save_button)),
        ):
            field.setAccessibleName(title)
            form.addRow(title, layout)
        self.unit.setAccessibleName("Limit the length by")
        lists = [column(Label(f"{each.category.title()}s", "heading"), each) for each in self.pickers]
        hint = Label("Click a tag to include it, and again to leave it out.", "muted")
        left = holding(column(row(*lists), hint, form, spacing=8))
        left.setFixedWidth(self.fontMetrics().averageCharWidth() * 66)
        right = column(row(self.total, self.caveat, spacing=12), self.table, self.notice, self.exporter)
        right.setStretch(1, 1)
        self.arrange(row(left, right, spacing=16))
        self.resize(1180, 600)

    def _reseed(self) -> None:
        self._opened = replace(self._opened, seed=random.randrange(1 << 31), descending=False)
        self._pick()

    def _pick(self) -> None:
        if self.isVisible():
            recipe = self.recipe()
            self._confidence.setText(
                f"{recipe.min_confidence:.0%} or more" if recipe.min_confidence else "Any"
            )
            self.length.setEnabled(self.unit.currentIndex() > 0)
            self._bridge.read(lambda library: (recipe, library.pick(recipe)), self._picked, self._mistaken)

    def _picked(self, answer: tuple[Recipe | None, Picked]) -> None:
        recipe, picked = answer
        self.table.show_ids(as_ids(picked.ids), afresh=recipe != self._shown)
        self._shown = recipe
        self.total.setText(f"{count(len(picked.ids), 'track')}, {clock(picked.seconds)}")
        self.caveat.setText(caveat(picked))
        self.export_button.setEnabled(bool(picked.ids))

    def _mistaken(self, error: Exception) -> None:
        self._picked((None, Picked((), 0, 0, 0)))
        self.caveat.setText(explain(error))

    def _save(self) -> None:
        recipe = self.recipe()
        self._bridge.run(
            Lane.DECIDE,
            lambda library, _: library.save_playlist(recipe),
            lambda _: self.notice.tell(f"{recipe.name} is saved, under Playlists in the sidebar."),
            self.notice.fail,
        )
