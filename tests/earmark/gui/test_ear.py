"""Learning, tracks that sound alike, the map, watching, and the choice of model."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.gui.map.plot import inside
from styles import StyleAnalyser
from synth import write_audio
from tagger_core import Category, Tag
from tagger_core.library import Sort

WARM_UP = Tag(Category.MOOD, "Warm-up")


@pytest.fixture
def person(styles, open_window):
    person = open_window()
    person.views.notice.hide()
    return person


def place_of(plot, point):
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(*map(float, point))))


def test_it_learns_by_itself_shows_what_it_learned_and_forgets(person, library):
    person.window.learning.pause.setInterval(20)
    library.accept("path:soft/0", [WARM_UP])
    person.until(lambda: person.notice == "Earmark has learned how you use Warm-up.")
    person.window.learning.pause.setInterval(60_000)
    person.click(person.views.notice.button)
    assert person.count("Warm-up") >= 17
    [row] = person.dialog.table.rows
    assert row[:4] == ("Warm-up", "Mood", "10", "0") and row[4].startswith("Learned well")
    person.answer("Teach It More")
    assert (person.views.search.text(), person.table.model().rowCount()) == ("teach:mood:Warm-up", 5)
    assert person.tag_rows()["Warm-up"].row.threshold == 0.5
    person.press("Ctrl+L")
    person.answer("Forget It All…")
    person.answer("Forget")
    assert (person.count("Warm-up"), person.window.learning.dialog.table.rows) == (10, [])
    person.answer("Also learn the genres and moods that are already in my files")
    assert library.settings().learn_from_files and person.count("Warm-up") >= 17


def test_a_key_finds_what_sounds_alike_and_a_playlist_can_flow(person, library):
    person.press("N", "S")
    [seed] = person.table.selected_ids()
    nearest = [seed, *(each.track_id for each in library.similar(seed, 50))]
    assert person.table.tracks.ids.tolist() == nearest
    person.press("Ctrl+E")
    builder = person.dialog
    assert builder.table.tracks.ids.tolist() == nearest
    builder.order.setCurrentText("Each leads into the next")
    builder.order.activated.emit(builder.order.currentIndex())
    person.rest()
    flowing = library.pick(replace(builder.recipe(), order=Sort.FLOW)).ids
    assert builder.table.tracks.ids.tolist() == list(flowing) != nearest


def test_the_map_shows_plays_and_selects_tracks_to_tag_or_export(multimedia, person, library):
    playing = []
    person.views.sound.player.playing_changed.connect(playing.append)
    person.search("-path:grim/")
    person.press("M")
    panel, plot = person.views.map, person.views.map.plot
    assert len(plot.ids) == 60
    [track] = library.tracks([int(plot.ids[7])])
    QTest.mouseMove(plot.viewport(), place_of(plot, plot.points[7]))
    person.until(panel.card.isVisible)
    assert panel.card.text().startswith(f"{track.label}\n{track.artist}")
    person.click(plot.viewport(), place_of(plot, plot.points[7]))
    assert person.pane.subject.ids == [track.id] and any(playing)  # it may have ended by now
    person.views.sound.player.release()

    panel.layouts.setCurrentText("By mood")
    person.rest()
    loud = library.ids("path:loud/")
    centre = place_of(plot, plot.points[plot.ids == loud[0]][0])
    corners = [centre + QPoint(x, y) for x, y in ((-20, -15), (20, -15), (20, 15), (-20, 15))]
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=corners[0])
    for corner in corners[1:]:
        QTest.mouseMove(plot.viewport(), corner)
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=corners[-1])
    person.rest()
    assert person.table.selected_ids() == loud
    person.press("T")
    person.type("Peak")
    person.press("Return")
    assert library.ids("genre:peak") == loud
    person.click(panel.export)
    assert sorted(person.dialog.table.tracks.ids) == loud
    person.press("Escape")
    person.click(plot.viewport(), place_of(plot, (0, 0)))
    assert person.table.selected_ids() == []


def test_the_card_is_that_of_the_dot_where_a_quick_pointer_stops_and_it_stays(person, library):
    person.press("M")
    panel, plot = person.views.map, person.views.map.plot
    for place in plot.points[:, 0].argsort():
        at, none = place_of(plot, plot.points[place]), Qt.MouseButton.NoButton
        places = QPointF(at), QPointF(plot.viewport().mapToGlobal(at))
        move = QMouseEvent(QEvent.Type.MouseMove, *places, none, none, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(plot.viewport(), move)
    person.rest()
    [track] = library.tracks([int(plot.ids[place])])
    assert panel.card.text().startswith(f"{track.label}\n{track.artist}")
    person.until(lambda: not any(timer.isActive() for timer in person.window.mapping.findChildren(QTimer)))
    person.rest()
    assert panel.card.isVisible()


def test_a_lasso_may_have_any_shape():
    notched = np.array([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)], float)
    assert inside(np.array([(1, 1), (2, 3), (3.5, 2), (5, 1)]), notched).tolist() == [
        True,
        False,
        True,
        False,
    ]


def test_a_file_that_arrives_is_picked_up_and_analysed(person, styles, library):
    write_audio(styles / "loud" / "new.flac", 1)
    person.until(lambda: library.ids("path:new.flac is:analysed"))
    person.rest()
    assert person.notice == "Found 1 new track."


def test_the_model_and_device_are_remembered_unless_the_command_line_names_them(
    person, open_window, tmp_path
):
    (folder := tmp_path / "model").mkdir()
    choice = person.window.model_choice
    person.press("Ctrl+,")

    def choose():
        person.answer("Choose a Folder…")
        person.name_file(folder)

    choose()
    assert "not a model folder" in choice.problem.text() and choice.model is None
    (folder / "model.json").write_text(StyleAnalyser("mine").spec.to_json())
    (folder / "weights.safetensors").touch()
    choose()
    assert person.notice.startswith("Another model analysed 80 tracks.")
    choice.devices.activated.emit(1)
    person.close()

    person = open_window(model=tmp_path, device="auto")
    assert (person.window.model_choice.model, person.window.model_choice.device) == (tmp_path, "auto")
    assert person.notice.startswith("The model can't be used.")
    person.close()
    choice = open_window().window.model_choice
    assert (choice.model, choice.device) == (folder, "cpu")
