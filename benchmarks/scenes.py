"""What a person does in the window, timed. Each scene runs inside a new process of the real program."""

import json
import os
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt, QTimer, SignalInstance
from PySide6.QtWidgets import QApplication, QLineEdit

from earmark.cli import main
from earmark.gui.tracks.columns import COLUMNS
from earmark.gui.window import Window
from tagger_core.library import Library, Queue, Status

Figures = Iterator[tuple[str, float]]
Action = Callable[[], object]
_PATIENCE_SECONDS = 120
SEARCHES = {
    "words": ("love", "the night", "artist:mori"),
    "tags and queues": ("genre:rock", "-mood:calm year:1990..1999", "is:unreviewed"),
    "a probability": ("mood:happy>0.6", "mood:happy<0.6", "mood:calm>0.3 genre:jazz>0.2"),
}


class Person:
    """A timer ticks every 5 ms, and the longest gap between its ticks is the event loop's longest stall."""

    def __init__(self, window: Window, launched: float, library: Path) -> None:
        self.library = library
        self.window, self.views, self.launched = window, window.views, launched
        self.table, self.menus, self.bridge = window.views.table, window.views.menus, window.bridge
        self._last, self._stall = time.perf_counter(), 0.0
        self._timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        self._stall, self._last = max(self._stall, time.perf_counter() - self._last), time.perf_counter()

    def stall(self) -> float:
        """The longest since the last call."""
        longest, self._stall = self._stall, 0.0
        return longest

    def until(self, condition: Action) -> None:
        loop = QEventLoop()
        self._timer.timeout.connect(loop.quit)
        deadline = time.perf_counter() + _PATIENCE_SECONDS
        while not condition():
            if time.perf_counter() > deadline:
                raise TimeoutError
            loop.exec()
        self._timer.timeout.disconnect(loop.quit)

    def pause(self, seconds: float = 0.1) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def time(self, action: Action, is_done: Action, signal: SignalInstance | None = None) -> float:
        """From `action` until `signal` has come, `is_done` holds, and the result is painted."""
        self.pause()
        came, began = [], time.perf_counter()
        connection = signal and signal.connect(lambda *_: came.append(True))
        action()
        self.until(lambda: (came or not signal) and is_done())
        QApplication.sendPostedEvents()
        seconds = time.perf_counter() - began
        if signal:
            signal.disconnect(connection)
        return seconds

    def has_rows(self) -> bool:
        return (
            len(self.table.tracks.ids) > 0
            and self.table.tracks.track(max(self.table.rowAt(0), 0)) is not None
        )

    def is_idle(self) -> bool:
        return self.bridge.idle

    def search(self, query: str) -> float:
        return self.time(
            lambda: self.views.search.search(query), self.has_rows, self.window.browsing.rows_changed
        )

    def sort(self, section: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> float:
        header = self.table.horizontalHeader()
        return self.time(
            lambda: header.setSortIndicator(section, order), self.has_rows, self.window.browsing.rows_changed
        )

    def select(self, row: int) -> float:
        return self.time(lambda: self.table.go_to(row), self.has_rows, self.window.browsing.subject_changed)

    def waiting(self) -> str:
        meter = self.views.analysis_meter
        return meter.label.text() if meter.isVisible() else ""


def browse(person: Person) -> Figures:
    person.until(
        lambda: (
            person.has_rows()
            and person.views.pane.subject.detail
            and person.views.sidebar.topLevelItemCount()
        )
    )
    yield "Usable after launch", time.time() - person.launched
    person.stall()
    yield "Search while the start looks through the folders", median(map(person.search, SEARCHES["words"]))
    person.until(person.is_idle)
    for kind, queries in SEARCHES.items():
        rounds = [list(map(person.search, queries)) for _ in range(3)]
        yield f"Search by {kind}, slowest of three", max(map(median, zip(*rounds, strict=True)))
    person.search("")
    orders = (Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder, Qt.SortOrder.AscendingOrder)
    sorts = {
        column.title: median(person.sort(at, order) for order in orders) for at, column in enumerate(COLUMNS)
    }
    yield (
        "Sort by genre, mood or instrument",
        max(sorts[column.title] for column in COLUMNS if column.category),
    )
    yield "Sort, slowest column", max(sorts.values())
    yield "Select a track", median(map(person.select, range(1000, 200_000, 20_000)))
    yield (
        "Sidebar counts",
        median(
            person.time(
                person.views.sidebar.outdated.emit, person.has_rows, person.window.browsing.overview_changed
            )
            for _ in range(3)
        ),
    )
    sidebar = person.views.sidebar
    for name in ("Music", "Sorted"):
        folder = next(item for item in sidebar.entries() if item.entry.label == name)
        person.time(
            partial(folder.setExpanded, True), person.is_idle, person.window.browsing.overview_changed
        )
        person.pause(0.5)  # it fills in slices
    yield (
        "Select all, and see their tags",
        person.time(person.table.selectAll, person.has_rows, person.window.browsing.subject_changed),
    )
    person.select(0)
    dialog = person.window.reviewing.dialog
    person.time(person.menus.accept_many.trigger, dialog.accept_button.isEnabled)
    yield (
        "Accept on all tracks",
        person.time(dialog.accept_button.click, lambda: "Accepted" in person.views.notice.label.text()),
    )
    assert person.views.work_meter.bar.value() > 0, "no progress was shown"
    person.search(Queue.READY.query)
    yield "Longest stall in all that", person.stall()


def analyse_while_browsing(person: Person, songs: Path) -> Figures:
    person.until(person.has_rows)
    person.stall()
    person.window.folders.scan([songs])
    person.until(lambda: person.waiting().startswith("Analysing"))
    searches = []
    while person.waiting():
        searches.append(person.search(SEARCHES["words"][len(searches) % 3]))
        person.select(len(searches))
    yield "Search during analysis, median", median(searches)
    yield "Longest stall while the model loads and analyses", person.stall()


def drop(person: Person, songs: Path) -> Figures:
    def has_result() -> bool:
        return person.has_rows() and person.table.tracks.track(0).status is Status.ANALYSED

    person.until(person.views.welcome.isVisible)
    yield (
        "First suggestion after dropping a folder",
        person.time(lambda: person.window.folders.scan([songs]), has_result),
    )
    bar, began = person.views.analysis_meter.bar, time.perf_counter()
    left = bar.maximum() - bar.value()
    person.until(lambda: not person.waiting())
    yield "A track", (time.perf_counter() - began) / left


def use_features(person: Person, folder: Path) -> Figures:
    import inputs  # here, since its imports would count in the launch

    window, views, menus = person.window, person.views, person.menus
    write, builder, plots = window.output.write, window.output.playlist, views.sound.plots
    window.learning.pause.blockSignals(True)  # or it would learn by itself first
    with Library(person.library) as library:
        inputs.tag_songs(library, "Window")
        person.until(lambda: person.has_rows() and person.is_idle())
        person.stall()
        yield "Preview a write", person.time(menus.write.trigger, write.write_button.isVisible)
        yield "Write", person.time(write.write_button.click, write.undo_button.isVisible)
        yield "Undo", person.time(write.undo_button.click, lambda: write.heading.text().startswith("Took"))
        write.reject()
        person.search(inputs.EXPORTED)
        person.time(menus.playlist.trigger, person.is_idle)
        for suffix in ("m3u8", "csv"):
            builder.export_button.click()
            chooser = QApplication.activeModalWidget()
            chooser.findChild(QLineEdit, "fileNameEdit").setText(str(folder / f"window.{suffix}"))
            yield (
                f"Export {suffix}",
                person.time(chooser.accept, lambda: builder.notice.label.text().startswith("Exported")),
            )
        builder.reject()
        person.search(inputs.SONGS_QUERY)
        person.until(lambda: plots.duration)
        yield (
            "Spectrogram, 4 minutes",
            person.time(
                lambda: person.table.step(1), lambda: plots.duration, window.browsing.subject_changed
            ),
        )
        yield "Similar", person.time(menus.alike.trigger, person.has_rows, window.browsing.rows_changed)
        if (folder / "mix.mp3").exists():
            yield from leave_a_mix(person, inputs.SONGS_QUERY)
        person.search("")
        yield "Map", person.time(menus.map.trigger, lambda: len(views.map.plot.ids))
        menus.map.trigger()
        yield "Longest stall", person.stall()
        inputs.tag_examples(library, "Window")
        yield "Learn", person.time(window.learning.dialog.learn.click, person.is_idle)


def leave_a_mix(person: Person, songs: str) -> Figures:
    search, plots = person.views.search.search, person.views.sound.plots
    yield "Spectrogram, an hour", person.time(lambda: search("mix.mp3"), lambda: plots.duration > 3000)
    for query in (songs, "mix.mp3"):
        person.search(query)
        person.pause(0.5)
    yield (
        "Spectrogram, 4 minutes, leaving an hour's",
        person.time(lambda: search(songs), lambda: plots.duration),
    )


def play(name: str, launched: float, paths: list[str]) -> None:
    start = Window.start

    def act(window: Window) -> None:
        try:
            print(
                json.dumps(
                    dict(globals()[name](Person(window, launched, Path(paths[0])), *map(Path, paths[1:])))
                ),
                flush=True,
            )
        except Exception:  # the window would only log it
            traceback.print_exc()
            os._exit(1)
        window.close()

    def start_and_act(window: Window, folders: list[Path]) -> None:
        start(window, folders)
        QTimer.singleShot(0, lambda: act(window))

    Window.start = start_and_act
    main(["--library", paths[0]])
