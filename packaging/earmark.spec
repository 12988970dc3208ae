"""PyInstaller's recipe for all three systems. bundle.py runs it, with the folder that it has prepared."""

import sys
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_dynamic_libs, copy_metadata

PREPARED = Path(sys.argv[1])
ICON = None if sys.platform == "linux" else str(PREPARED / "icon.png")
UNUSED = ["hear21passt", "mypy", "pytest", "tensorflow", "tkinter"]
LEFT_OUT = [
    "torch/test/*",
    "torch/bin/protoc*",
    "torch/bin/*[Tt]est*",
    "PySide6/*translations/*",
    # Qt's GTK dialogs would mix the GTK of the building system with the user's modules and themes.
    "PySide6/*/libqgtk3.so",
    *(f"lib{name}*.so*" for name in ("atk", "atspi", "cairo", "epoxy", "gdk", "gtk", "pango", "pixman")),
    # A graphics driver that is newer than the bundle needs the system's own.
    "libstdc++.so*",
    "libgcc_s.so*",
]


def modules(package):
    """Commands, migrations and the API's names are imported by name, where PyInstaller doesn't look."""
    paths = (path.relative_to(PREPARED).with_suffix("") for path in (PREPARED / package).rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if "built_in" not in path.parts]


def wanted(files):
    return [file for file in files if not any(fnmatch(file[0], pattern) for pattern in LEFT_OUT)]


def executable(analysis, name, console):
    return EXE(
        PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON
    )


program = Analysis(
    ["start.py"],
    pathex=[str(PREPARED)],
    hiddenimports=[*modules("earmark"), *modules("tagger_core"), "earmark_resources"],
    excludes=UNUSED,
    # They load these by path, and torchvision can't be imported without its own.
    binaries=[
        library
        for package in ("torchaudio", "torchvision")
        for library in collect_dynamic_libs(package, search_patterns=["*.so", "*.pyd", "*.dll", "*.dylib"])
    ],
    datas=[
        (str(PREPARED / "earmark_resources"), "earmark_resources"),
        *copy_metadata("earmark", recursive=True),  # versions and licences
    ],
    module_collection_mode={"tagger_core.library.migrations": "py"},  # Alembic reads them as files
)
# A program of its own, because PyInstaller loads Qt at the start of any program that has it.
decoder = Analysis(
    [str(PREPARED / "tagger_core/audio/worker.py")],
    pathex=[str(PREPARED)],
    excludes=[*UNUSED, "tagger_core.analysis", "tagger_core.library", "torch", "setuptools"],
)

# A console program would make the macOS app a background one. It prints in a terminal all the same.
executables = [
    executable(program, "earmark", console=sys.platform != "darwin"),
    executable(decoder, "earmark-decoder", console=sys.platform != "darwin"),
]
if sys.platform == "win32":  # a program there has a console always or never
    executables.append(executable(program, "earmark-window", console=False))

folder = COLLECT(
    *executables,
    *(wanted(analysis.binaries + analysis.datas) for analysis in (program, decoder)),
    name="Earmark",
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Earmark.app",
        icon=ICON,
        bundle_identifier="local.earmark.Earmark",
        version=version("earmark"),
        info_plist={
            "CFBundleExecutable": "earmark",
            "LSApplicationCategoryType": "public.app-category.music",
        },
    )
