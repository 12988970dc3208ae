"""The real program, in a process of its own."""

import os
import subprocess
import sys

import pytest

linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux loads Qt's libraries from the system")
COMMAND = [sys.executable, "-m", "earmark"]
# Closes the window once its table has rows, and says what was imported by then.
WATCHED = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from earmark.gui import window
from earmark.gui.launch import launch

start = window.Window.start
def watch(self, folders):
    start(self, folders)
    self.browsing.subject_changed.connect(lambda subject: subject.detail and QTimer.singleShot(0, self.close))
window.Window.start = watch
status = launch([], Path(sys.argv[1]), None, "auto")
print(status, "torch" in sys.modules)
"""


def start(tmp_path, broken=(), **variables):
    """The loader stops at the first file of a library's name, so an empty one stands for a missing one."""
    for name in broken:
        (tmp_path / name).touch()
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"LD_LIBRARY_PATH": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), **variables}
    return subprocess.run(COMMAND, env=environment, capture_output=True, text=True, timeout=120)


@linux
def test_a_library_that_qt_needs_to_load_is_named_with_its_package(tmp_path):
    result = start(tmp_path, ["libEGL.so.1", "libdbus-1.so.3"])
    assert result.returncode == 1
    assert "sudo apt install libegl1 libdbus-1-3\n" in result.stderr
    assert "sudo dnf install 'libEGL.so.1()(64bit)' 'libdbus-1.so.3()(64bit)'" in result.stderr
    assert "Traceback" not in result.stderr


@linux
def test_a_library_that_x11_needs_is_named_instead_of_an_abort(tmp_path):
    result = start(tmp_path, ["libxcb-cursor.so.0"], DISPLAY="no such display")
    assert result.returncode == 1
    assert "libxcb-cursor0" in result.stderr
    assert "Reinstalling" not in result.stderr


@linux
def test_no_display_is_said_plainly(tmp_path):
    result = start(tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("Earmark can't open its window. There is no display")


def test_the_window_opens_without_torch_and_closes_cleanly(music, fill, library):
    fill(music)
    result = subprocess.run(
        [sys.executable, "-c", WATCHED, library.path], capture_output=True, text=True, timeout=120
    )
    assert result.stdout == "0 False\n"
    assert "Traceback" not in result.stderr


def test_a_file_that_is_no_library_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("These are my notes, and no library. " * 20)
    with subprocess.Popen([*COMMAND, "--library", path], stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.readline()
        process.kill()  # its message box waits for a click
    assert "notes.txt" in said
    assert path.read_text() == "These are my notes, and no library. " * 20


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no gentle way to end another process")
def test_the_program_ends_cleanly_while_the_model_loads(music, library, qtbot):
    with subprocess.Popen(
        [*COMMAND, "--library", library.path, music], stderr=subprocess.PIPE, text=True
    ) as process:
        qtbot.waitUntil(lambda: library.counts().tracks == 4, timeout=120_000)
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 0


def test_a_window_that_cannot_be_built_gives_its_error_and_no_abort(library):
    script = """
import sys
from earmark.gui import window
from earmark.gui.launch import launch
window.Window.__init__ = lambda *_: 1 / 0
launch([], sys.argv[1], None, None)
"""
    command = [sys.executable, "-c", script, library.path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "ZeroDivisionError: division by zero")


def test_a_helper_imports_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "multiprocessing.py").write_text("raise SystemExit")
    script = """
import sys
sys.path.remove("")  # as in the installed command
from earmark.gui import application, helper, launch
application.run = lambda *_: helper.Helper("decoder").call(abs, -7)
print(launch.launch([], None, None, None))
"""
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120) == "7\n"
