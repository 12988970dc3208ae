import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
IMPORT_ALL = """
import importlib, pkgutil, sys
package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, sys.argv[1] + "."):
    if not module.name.endswith("migrations.env"):  # a script that only Alembic can run
        importlib.import_module(module.name)
print(*{"torch", "PySide6"} & set(sys.modules))
"""


def imported_by(package):
    return set(subprocess.check_output([sys.executable, "-c", IMPORT_ALL, package], text=True).split())


def test_the_wheel_lists_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((name, *file.parent.relative_to(ROOT / folder).parts))
        for name, folder in settings["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found <= set(settings["packages"])


def test_the_core_imports_no_qt():
    assert imported_by("tagger_core") == {"torch"}


@pytest.mark.parametrize("part", ["audio", "models", "analysis", "tags", "playlists", "learning"])
def test_what_the_library_stands_on_does_not_import_it(part):
    sources = (ROOT / "tagger_core" / part).rglob("*.py")
    assert [path.name for path in sources if "tagger_core.library" in path.read_text("utf-8")] == []


def test_no_module_of_the_window_imports_torch():
    pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)
    assert imported_by("earmark.gui") == {"PySide6"}


def test_the_commands_load_neither_torch_nor_qt_until_they_run():
    assert imported_by("earmark.cli") == set()
