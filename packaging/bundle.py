"""Build the desktop bundle for this system, try it, and pack it.

python packaging/bundle.py [FOLDER]    into FOLDER, or dist
"""

import json
import os
import platform
import random
import shutil
import subprocess
import sys
import tomllib
import wave
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ICON = ROOT / "resources/icons/earmark.svg"


def prepare(folder: Path) -> None:
    """The packages under their import names, which PyInstaller can't get from an editable install."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for name, source in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(ROOT / source, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    picture = QImageReader(str(ICON))
    picture.setScaledSize(QSize(1024, 1024))
    if not picture.read().save(str(folder / "icon.png")):
        sys.exit(f"The icon can't be drawn: {picture.errorString()}")


def build(output: Path, work: Path) -> Path:
    prepare(prepared := work / "prepared")
    options = ["--noconfirm", "--distpath", str(output), "--workpath", str(work)]
    subprocess.check_call(
        [sys.executable, "-P", "-m", "PyInstaller", *options, HERE / "earmark.spec", "--", prepared]
    )
    if sys.platform == "darwin":
        return output / "Earmark.app"
    bundle = output / "Earmark"
    shutil.copy(ROOT / "LICENSE", bundle)
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", bundle / "desktop")
        shutil.copy(ICON, bundle / "desktop")
        strip(bundle)
    return bundle


def strip(bundle: Path) -> None:
    """Symbols are a seventh of the size. Stripping can break the patched libraries in `*.libs`."""
    libraries = [
        path
        for path in (*bundle.rglob("*.so"), *bundle.rglob("*.so.[0-9]*"))
        if not path.is_symlink() and path.parent.suffix != ".libs" and "PySide6" not in path.parts
    ]
    subprocess.check_call(["strip", "--strip-unneeded", *libraries])


def try_out(bundle: Path, work: Path) -> None:
    """Analyse and tag a file, with no Python on the path."""
    program = bundle / ("Contents/MacOS/earmark" if sys.platform == "darwin" else "earmark")
    with wave.open(str(track := work / "noise.wav"), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(random.Random(0).randbytes(2 * 16000 * 10))

    def earmark(*arguments: str | Path) -> bytes:
        environment = {**os.environ, "PATH": "", "EARMARK_LIBRARY": str(work / "library.db")}
        return subprocess.check_output([program, *arguments], env=environment)

    earmark("info")
    earmark("scan", track)
    earmark("accept", "--all", "--tag", "genre:Noise")
    earmark("write")
    found = json.loads(earmark("list", "--json"))
    if (found["status"], found["in_file"]["genre"]) != ("analysed", ["Noise"]):
        sys.exit(f"The bundle didn't analyse and tag {track}: {found}")


def pack(bundle: Path) -> str:
    name = bundle.parent / f"Earmark-{version('earmark')}-{platform.system()}-{platform.machine()}"
    # A zip would lose the links and modes that Linux and macOS need.
    return shutil.make_archive(str(name), "zip" if os.name == "nt" else "gztar", bundle.parent, bundle.name)


def main(output: Path) -> None:
    if torch.version.cuda or torch.version.hip:
        sys.exit(
            "This torch would make a bundle of gigabytes. Install the CPU build: see docs/installing.md."
        )
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output) as work:
        bundle = build(output, Path(work))
        try_out(bundle, Path(work))
    print(pack(bundle))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist")
