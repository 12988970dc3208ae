#!/usr/bin/env python3
"""Run Earmark from a checkout, in an environment of its own that is made on first use.

python3 run.py [ARGUMENT...]           the window, or any `earmark` command
python3 run.py --test [ARGUMENT...]    the tests
python3 run.py --torch ADDRESS         set up afresh, with the build of torch that is at ADDRESS
python3 run.py --bundle [FOLDER]       build the desktop bundle
"""

from __future__ import annotations  # so that an old Python gets as far as the version check

import os
import signal
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = ("torch", "torchaudio", "torchvision")

CUDA_NOTICE = """\
On Linux, the default torch brings NVIDIA's CUDA: in all, 3.5 GB to download and 7 GB on the disk.
Without an NVIDIA card you need none of it. For the CPU build, press Ctrl+C and see docs/installing.md."""


def say(text: str) -> None:
    print(text, file=sys.stderr)


def has(module: str) -> bool:
    check = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
    return PYTHON.exists() and not subprocess.call([PYTHON, "-I", "-c", check])


def make_environment(afresh: bool = False) -> None:
    has_ensurepip = bool(find_spec("ensurepip"))
    venv.create(ENVIRONMENT, clear=afresh, symlinks=os.name != "nt", with_pip=has_ensurepip)
    if not has_ensurepip:
        try:
            add_debians_pip()
        except (OSError, ValueError, subprocess.CalledProcessError):
            sys.exit("This Python has no pip to give. On Debian and Ubuntu: sudo apt install python3-venv")


def add_debians_pip() -> None:
    """Debian and Ubuntu ship Python without ensurepip. This is the pip that it uses, and needs no root."""
    with TemporaryDirectory() as folder:
        subprocess.check_call(["apt-get", "-qq", "download", "python3-pip-whl"], cwd=folder)
        subprocess.check_call(["dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder])
        [wheel] = Path(folder).rglob("pip-*.whl")
        subprocess.check_call([PYTHON, wheel / "pip", "install", "--quiet", "--no-index", wheel])


def pip_install(*arguments: str) -> None:
    # The downloads take gigabytes, and /tmp may be a small one in memory.
    with TemporaryDirectory(dir=ENVIRONMENT) as downloads:
        command = [str(PYTHON), "-m", "pip", "install", *arguments]
        if subprocess.call(command, cwd=ROOT, stdout=sys.stderr, env={**os.environ, "TMPDIR": downloads}):
            sys.exit("The installation failed; pip says why above. Run this command again to retry.")


def install(extra: str = "") -> None:
    """Install the project, unless that was done for this place and this pyproject.toml."""
    stamp = ENVIRONMENT / f"installed{extra}"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    say(f"Setting up {ENVIRONMENT}. The first time, this takes a few minutes.")
    if sys.platform == "linux" and not has("torch"):
        say(CUDA_NOTICE)
    if not has("pip"):
        make_environment()
    pip_install("--editable", f".{extra}")
    for done in (stamp, ENVIRONMENT / "installed"):  # an extra brings the rest with it
        done.write_bytes(wanted)


def install_torch(arguments: list[str]) -> int:
    if len(arguments) != 1 or "://" not in arguments[0]:
        sys.exit("--torch needs the address that follows --index-url in PyTorch's guide: see the README.")
    make_environment(afresh=True)  # or the CUDA libraries of the last torch would stay
    # What these need comes with the rest, from the usual index.
    pip_install("--no-deps", "--index-url", arguments[0], *TORCH)
    install()
    say("Earmark is set up.")
    return 0


def test(arguments: list[str]) -> int:
    install("[dev]")
    command = [str(PYTHON), "-m", "pytest", *arguments]
    # pytest-qt ends the whole run where Qt can't load.
    if not subprocess.call([PYTHON, "-c", "import PySide6.QtWidgets"], stderr=subprocess.DEVNULL):
        return subprocess.call(command, cwd=ROOT)
    status = subprocess.call([*command, "-p", "no:pytest-qt", "--ignore", "tests/earmark/gui"], cwd=ROOT)
    say("The window's tests were left out, because Qt can't load here. `python3 run.py` says what it lacks.")
    return status


def bundle(arguments: list[str]) -> int:
    install("[bundle]")
    return subprocess.call([PYTHON, ROOT / "packaging/bundle.py", *arguments])


def earmark(arguments: list[str]) -> int:
    install()
    command = [str(PYTHON), "-P", "-m", "earmark", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Earmark gets Ctrl+C too, and stops at a safe point
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything has checked)
        sys.exit("Earmark needs Python 3.11 or newer.")
    tasks = {"--test": test, "--torch": install_torch, "--bundle": bundle}
    try:
        if arguments and arguments[0] in tasks:
            return tasks[arguments[0]](arguments[1:])
        return earmark(arguments)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
