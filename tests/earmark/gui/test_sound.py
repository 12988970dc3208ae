import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from decoders import crash, decode_for_ever
from earmark.gui.bridge import Lane
from earmark.gui.helper import Helper


@pytest.fixture
def plots(person):
    person.until(lambda: person.views.sound.plots.duration)
    person.rest()
    return person.views.sound.plots


def point(plots, seconds):
    return plots.mapFromScene(plots.mel.vb.mapViewToScene(QPointF(seconds, 0.5)))


def test_the_spectrogram_spans_the_track_and_marks_its_clips(plots):
    assert plots.mel.viewRange()[0] == pytest.approx([0, 8], abs=0.1)
    assert plots.mel_image.image.shape[0] == 128
    assert list(plots.clips.opts["x0"]) == [0, 1.5]


def test_the_wheel_zooms_and_a_button_zooms_out(person, plots):
    at, none = QPointF(point(plots, 4)), QPoint()
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, plots.mapToGlobal(at), none, QPoint(0, 240), *keys, False)
    QApplication.sendEvent(plots.viewport(), wheel)
    start, end = plots.mel.viewRange()[0]
    assert 0 < start < 4 < end < 8
    person.click(person.views.sound.zoom_out)
    assert plots.mel.viewRange()[0][0] == 0


def test_a_click_plays_from_there_and_playing_follows_the_selection(multimedia, person, plots):
    player = person.views.sound.player
    positions = []
    player.moved.connect(positions.append)
    person.click(plots.viewport(), point(plots, 3))
    person.until(lambda: player.seconds > 3.2)
    assert min(positions) == pytest.approx(3, abs=0.1)
    assert plots.playheads[0].value() == player.seconds
    person.press("N")
    person.until(lambda: player.seconds > 0.1)
    assert player.playing
    person.press("Space")
    assert (player.playing, person.menus.play.text()) == (False, "&Play")


@pytest.mark.skipif(sys.platform != "linux", reason="Linux loads Qt's libraries from the system")
def test_a_missing_sound_library_is_named_with_its_package(tmp_path):
    (tmp_path / "libpulse.so.0").touch()
    script = """
from pathlib import Path
from PySide6.QtCore import QCoreApplication
from earmark.gui.sound.player import Player
player = Player(QCoreApplication([]))
player.failed.connect(print)
player.load(Path("/a.flac"))
player.play()
"""
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert "sudo apt install libpulse0" in said


def test_without_qt_multimedia_playing_says_so_and_reviewing_works(person, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    person.press("Space", "A")
    assert person.notice.startswith("Earmark can't play music here.")
    assert person.count("Ready to write") == 1


def test_a_spectrogram_that_takes_for_ever_gives_way_to_the_next_tracks(person, plots, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("earmark.gui.sound.panel.spectrogram", decode_for_ever)
        person.press("N", wait=False)
        person.until(person.pane.subject.detail.track.path.with_name("2.flac.started").exists)
    person.press("N")
    person.until(lambda: plots.duration)
    assert person.pane.title.text() == "Charlie"


def test_a_decode_that_waits_for_its_turn_does_not_open_a_file_that_was_let_go(person, plots, monkeypatch):
    asked, turn = [], threading.Event()
    monkeypatch.setattr(Helper, "call", lambda _, function, path: asked.append(path.name))
    person.bridge.run(Lane.MEDIA, lambda *_: turn.wait())
    person.press("N", wait=False)
    person.until(lambda: person.pane.title.text() == "Bravo")
    person.qtbot.wait(200)
    person.views.sound.release()
    turn.set()
    person.rest()
    assert asked == []
    person.views.sound.resume()
    person.until(lambda: asked == ["2.flac"])


def test_a_decoder_that_crashes_costs_one_spectrogram(person, plots, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("earmark.gui.sound.panel.spectrogram", crash)
        person.press("N")
        person.until(lambda: "ended unexpectedly" in person.views.sound.message.text())
    person.press("N")
    person.until(lambda: plots.duration)


@pytest.mark.skipif(sys.platform != "linux", reason="Linux lists a process's open files")
def test_the_player_closes_its_file_before_a_write(multimedia, person):
    def is_open():
        return person.pane.subject.detail.track.path in {
            each.resolve() for each in Path("/proc/self/fd").iterdir()
        }

    person.press("1", "Space")
    person.until(lambda: person.views.sound.player.seconds > 0)
    was_open = [is_open()]
    person.window.output.write.starting.connect(lambda: was_open.append(is_open()))
    person.press("Ctrl+S")
    person.answer("Write 1 File")
    assert was_open == [True, False]
