"""A real window on a real library. Most tests choose the scores, so that they know the tags."""

import time

import mutagen
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from earmark.gui.bridge import Bridge
from earmark.gui.drops import mime_of
from earmark.gui.tracks.columns import COLUMNS
from earmark.gui.window import Window
from synth import write_audio
from tagger_core.analysis.result import Analysis
from tagger_core.audio.fingerprint import fingerprint
from tagger_core.library import Library
from tagger_core.models.spec import ModelSpec
from tagger_core.tag import Category, Tag

PATIENCE_SECONDS = 120
VOCABULARY = {
    Category.GENRE: ("Jazz", "Rock", "R&B", "Blues", "Pop"),
    Category.INSTRUMENT: ("Piano", "Female Vocals"),
    Category.MOOD: ("Calm", "Happy"),
}
TAGS = tuple(Tag(category, name) for category, names in VOCABULARY.items() for name in names)
SPEC = ModelSpec("chosen", "Chosen scores", TAGS, (0.5,) * len(TAGS), VOCABULARY[Category.GENRE])
SONGS = {
    "blue/1.flac": (
        {"title": "Alpha", "artist": "Zed", "album": "Blue"},
        {"Jazz": 0.9, "Calm": 0.8, "Piano": 0.7},
    ),
    "blue/2.flac": (
        {"title": "Bravo", "artist": "Zed", "album": "Blue"},
        {"Jazz": 0.6, "Happy": 0.9, "Piano": 0.9},
    ),
    "loud/3.flac": ({"title": "Charlie", "artist": "Amy", "genre": "Pop"}, {"Rock": 0.95, "Happy": 0.55}),
    "loud/4.flac": ({}, {"R&B": 0.8, "Calm": 0.6, "Female Vocals": 0.85}),
}


class ChosenScores:
    spec = SPEC

    def analyse(self, paths):
        for path in paths:
            chosen = SONGS.get(f"{path.parent.name}/{path.name}", ({}, {}))[1]
            main = [0.5 if name in chosen else 0.125 for name in SPEC.main_genres]
            scores = np.array([*(chosen.get(tag.name, 0.3) for tag in TAGS), *main, 1], np.float16)
            embedding = np.ones(SPEC.architecture.embedding, np.float16)
            yield Analysis(path, scores, embedding, 8.0, (0.0, 1.5), fingerprint(path))


class Person:
    """Uses a window as a person does, and waits for it to come to rest."""

    def __init__(self, qtbot, library_path, **options):
        self.qtbot = qtbot
        self.bridge = Bridge(Library(library_path))
        self.window = Window(self.bridge, **options)
        self.views = self.window.views
        self.table, self.pane, self.menus = self.views.table, self.views.pane, self.views.menus
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.window.start([])

    def close(self):
        if self.window:
            self.window.close()
            assert self.bridge.close()
            self.window.deleteLater()
            self.window = None
            self.qtbot.wait(1)

    def keep_from_analysing(self):
        """For tests of scanning, which needn't wait for the model."""
        self.window.analysing.close()

    def rest(self):
        for _ in range(3):  # an answer may lead to a paint, and that to another question
            self.qtbot.wait(2)
            self.until(lambda: self.bridge.idle)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():  # qtbot.waitUntil looks only every 10 ms, which adds up
            assert time.monotonic() < deadline
            self.qtbot.wait(1)

    def focus(self):
        if not QApplication.activeModalWidget() and not self.window.isActiveWindow():
            self.window.activateWindow()  # a window manager's job, when a dialog closes
            self.until(self.window.isActiveWindow)
        return QApplication.activePopupWidget() or QApplication.focusWidget() or self.window

    def press(self, *keys, wait=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focus(), combination.key(), combination.keyboardModifiers())
        if wait:
            self.rest()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self.focus(), letter)
        self.rest()

    def search(self, query):
        self.press("Ctrl+F", "Backspace")
        self.type(query)
        self.press("Return")

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, at or widget.rect().center())
        self.rest()

    def click_row(self, row, modifier=Qt.KeyboardModifier.NoModifier):
        self.click(self.table.viewport(), QPoint(20, self.table.rowViewportPosition(row) + 5), modifier)

    def choose(self, action):
        assert action.isEnabled()
        action.trigger()
        self.rest()

    def pick(self, text):
        """Click an item of the open menu."""
        menu = QApplication.activePopupWidget()
        [action] = [each for each in menu.actions() if each.text() == text]
        self.click(menu, menu.actionGeometry(action).center())

    def answer(self, text):
        """Click a button of the open dialog."""
        buttons = self.dialog.findChildren(QAbstractButton)
        [button] = [each for each in buttons if each.isVisible() and each.text().replace("&", "") == text]
        self.click(button)

    def name_file(self, path):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.rest()

    def drop(self, *paths, on=None):
        on, data = on or self.window, mime_of(paths)
        at = QPointF(on.mapTo(self.window, on.rect().center()))
        rest = (
            Qt.DropAction.MoveAction | Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.ShiftModifier,
        )
        events = QDragEnterEvent(at, *rest), QDropEvent(at, *rest)
        for event in events:  # sent to the system's window, so that Qt finds the widget under the pointer
            QApplication.sendEvent(self.window.windowHandle(), event)
        return events[1]

    def entry(self, label):
        return next((item for item in self.views.sidebar.entries() if item.text(0) == label), None)

    def click_entry(self, label):
        sidebar = self.views.sidebar
        sidebar.scrollToItem(self.entry(label))
        self.click(sidebar.viewport(), sidebar.visualItemRect(self.entry(label)).center())

    def entry_menu(self, label, text):
        sidebar = self.views.sidebar
        sidebar.scrollToItem(self.entry(label))
        sidebar.customContextMenuRequested.emit(sidebar.visualItemRect(self.entry(label)).center())
        self.pick(text)

    def count(self, label):
        return int(self.entry(label).text(1))

    def column(self, title, table=None):
        model, section = (table or self.table).model(), [each.title for each in COLUMNS].index(title)
        return [model.index(row, section).data() for row in range(model.rowCount())]

    def tag_rows(self):
        return {
            row.row.tag.name: row for section in self.pane.sections for row in section.rows if row.isVisible()
        }

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def notice(self):
        return self.views.notice.label.text() if self.views.notice.isVisible() else ""


@pytest.fixture(scope="session")
def songs(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("songs"), {}
    for seed, (name, (fields, _)) in enumerate(SONGS.items()):
        file = mutagen.File(write_audio(folder / name, seed=seed, rate=16000))
        file.update(fields)
        file.save()
        made[name] = (folder / name).read_bytes()
    return made


@pytest.fixture
def music(tmp_path, songs):
    for name, content in songs.items():
        path = tmp_path / "music" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return tmp_path / "music"


@pytest.fixture
def library(tmp_path):
    """The window's library, as another program has it open."""
    with Library(tmp_path / "library.db") as library:
        yield library


@pytest.fixture
def multimedia(qapp):
    """For tests that play."""
    if not pytest.importorskip("PySide6.QtMultimedia", exc_type=ImportError).QMediaPlayer().isAvailable():
        pytest.skip("Qt Multimedia has no backend here")


@pytest.fixture
def fill(library):
    def fill(*folders):
        library.scan(folders)
        list(library.analyse(ChosenScores()))

    return fill


@pytest.fixture
def open_window(qtbot, library):
    people = []

    def open_window(wait=True, **options):
        people.append(Person(qtbot, library.path, **options))
        if wait:
            people[-1].rest()
        return people[-1]

    yield open_window
    for person in people:
        person.close()


@pytest.fixture
def person(music, fill, open_window):
    fill(music)
    return open_window()
