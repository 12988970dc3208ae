import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
linux = pytest.mark.skipif(sys.platform != "linux", reason="the launcher entry is for Linux")


@pytest.fixture
def install(tmp_path):
    """The install script, in a bundle whose program only says that it ran."""
    bundle = tmp_path / "My Programs" / "Earmark"
    shutil.copytree(ROOT / "packaging/linux", bundle / "desktop")
    shutil.copy(ROOT / "resources/icons/earmark.svg", bundle / "desktop")
    for name in ("earmark", "earmark-decoder"):
        (bundle / name).write_text("#!/bin/sh\necho ran")
        (bundle / name).chmod(0o755)
    return bundle / "desktop/install.sh"


@linux
def test_the_bundle_gets_a_launcher_and_a_command_and_leaves_nothing_when_removed(install, home):
    for _ in range(2):
        subprocess.check_call([install])
    command = home / ".local/bin/earmark"
    assert subprocess.check_output([command]) == b"ran\n"
    assert f'Exec="{command}" %F\n' in (home / "data/applications/earmark.desktop").read_text()
    assert (home / "data/icons/hicolor/scalable/apps/earmark.svg").exists()
    subprocess.check_call([install, "--remove"])
    assert all(path.is_dir() for path in home.rglob("*"))


@linux
@pytest.mark.parametrize("arguments", [[], ["--remove"]])
def test_another_earmark_command_is_left_alone(install, home, arguments):
    (command := home / ".local/bin/earmark").parent.mkdir(parents=True)
    command.write_text("pip's")
    assert subprocess.call([install, *arguments]) == 1
    assert command.read_text() == "pip's"


@linux
@pytest.mark.parametrize(
    ("validator", "pattern"),
    [(["desktop-file-validate"], "*.desktop"), (["appstreamcli", "validate", "--no-net"], "*.metainfo.xml")],
)
def test_the_installed_launcher_and_appstream_data_are_valid(install, home, validator, pattern):
    if not shutil.which(validator[0]):
        pytest.skip(f"needs {validator[0]}")
    subprocess.check_call([install])
    [file] = home.rglob(pattern)
    subprocess.check_call([*validator, file])


def test_a_wrong_call_for_another_torch_keeps_the_environment(tmp_path):
    (kept := tmp_path / ".venv/kept").parent.mkdir()
    kept.touch()
    result = subprocess.run(
        [sys.executable, shutil.copy(ROOT / "run.py", tmp_path), "--torch", "cpu"], capture_output=True
    )
    assert (result.returncode, kept.exists()) == (1, True)
    assert b"needs the address" in result.stderr
