"""The library's settings. A change takes effect at once, and the commands share it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSlider, QWidget

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.dialogs.base import Dialog
from earmark.gui.dialogs.model import ModelChoice
from earmark.gui.text import CATEGORIES
from earmark.gui.widgets import STRETCH, Label, row
from tagger_core.library import Library, Settings

_STEPS = 10


def change_settings(bridge: Bridge, **changes: Any) -> None:
    """Only the named ones, since a command may have changed others."""
    bridge.run(
        Lane.DECIDE, lambda library, job: library.set_settings(replace(library.settings(), **changes), job)
    )


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, bridge: Bridge, model: ModelChoice) -> None:
        super().__init__(parent, "Settings")
        self._bridge = bridge
        self.categories = {category: QCheckBox(f"{category.title()}s") for category in CATEGORIES}
        self.switches = {
            "keep_mtime": QCheckBox("Keep each file's modification time"),
            "dj_profile": QCheckBox("Write for DJ programs: join several values into one, as “House; Disco”"),
            "dj_comment": QCheckBox("Also put the tags in the comment, after what is there"),
        }
        self.arrange(
            Label("Write to the files", "heading"),
            row(*self.categories.values(), STRETCH, spacing=16),
            self.switches["keep_mtime"],
            Label("Music servers notice new tags by that time, so they would miss yours.", "muted"),
            Label("DJ programs", "heading"),
            self.switches["dj_profile"],
            self.switches["dj_comment"],
            Label("Most of them show one genre and no mood. Cue points are kept either way.", "muted"),
            Label("Analysis", "heading"),
            model,
        )
        for box in self.categories.values():
            box.clicked.connect(self._save_categories)
        for name, box in self.switches.items():
            box.clicked.connect(lambda on, name=name: change_settings(bridge, **{name: on}))
        self.switches["dj_profile"].toggled.connect(self.switches["dj_comment"].setEnabled)

    def ask(self) -> None:
        self._bridge.read(Library.settings, self._open, lane=Lane.DECIDE)

    def _open(self, settings: Settings) -> None:
        for category, box in self.categories.items():
            box.setChecked(category in settings.categories)
        for name, box in self.switches.items():
            box.setChecked(getattr(settings, name))
        self.switches["dj_comment"].setEnabled(settings.dj_profile)
        self.open()

    def _save_categories(self) -> None:
        ticked = frozenset(category for category, box in self.categories.items() if box.isChecked())
        change_settings(self._bridge, categories=ticked)


class StrictnessDialog(Dialog):
    """It isn't modal, so that the suggestions can be watched as they change."""

    def __init__(self, parent: QWidget, bridge: Bridge) -> None:
        super().__init__(parent, "Strictness")
        self._bridge = bridge
        self._settled = QTimer(self, singleShot=True, interval=200)
        self._settled.timeout.connect(self._save)
        self.sliders = {category: QSlider(Qt.Orientation.Horizontal) for category in CATEGORIES}
        grid = QGridLayout()
        grid.setSpacing(12)
        grid.addLayout(row(Label("More suggestions", "muted"), STRETCH, Label("Surer ones", "muted")), 0, 1)
        for place, (category, slider) in enumerate(self.sliders.items(), 1):
            slider.setRange(-_STEPS, _STEPS)
            slider.setPageStep(2)
            slider.setAccessibleName(f"Strictness for {category}s")
            slider.valueChanged.connect(lambda: self._settled.start())
            grid.addWidget(Label(f"{category.title()}s"), place, 0)
            grid.addWidget(slider, place, 1)
        self.add_button("Reset").clicked.connect(self._reset)
        self.arrange(grid, Label("Nothing is analysed again, and your decisions stay as they are.", "muted"))

    def ask(self) -> None:
        self._bridge.read(Library.settings, self._open, lane=Lane.DECIDE)

    def _open(self, settings: Settings) -> None:
        for category, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(settings.strictness[category] * _STEPS))
        self.show()
        self.raise_()

    def _reset(self) -> None:
        for slider in self.sliders.values():
            slider.setValue(0)

    def _save(self) -> None:
        strictness = {category: slider.value() / _STEPS for category, slider in self.sliders.items()}
        change_settings(self._bridge, strictness=strictness)
