"""earmark info"""

import os
import platform
import re
import sqlite3
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import typer

from earmark.cli import options, terminal
from earmark.gui.logs import log_path


def run(context: typer.Context) -> None:
    """Show what a bug report needs: versions, device, paths."""
    facts: dict[str, Callable[[], object]] = {
        "Earmark": lambda: metadata.version("earmark"),
        "System": lambda: f"{platform.platform()}, {os.cpu_count()} cores",
        "Python": platform.python_version,
        "Program": lambda: sys.executable,
        "Library": lambda: _library(context.obj.library),
        "Log": log_path,
        "SQLite": lambda: sqlite3.sqlite_version,
        "FFmpeg": _ffmpeg,
        "Qt": _qt,
        "Packages": _packages,
        "Model": lambda: _model(context.obj.model),
        "Device": lambda: _device(context),
    }
    for name, find in facts.items():
        try:
            found = find()
        except Exception as error:  # a broken part is just what a report should show
            found = f"doesn't work: {error}"
        terminal.say(f"{name:<9} {found}")


def _library(named: Path | None) -> str:
    from tagger_core.library.database import default_path

    path = (named or default_path()).absolute()
    return f"{path} ({f'{path.stat().st_size:,} bytes' if path.exists() else 'not made yet'})"


def _ffmpeg() -> str:
    import av

    return av.ffmpeg_version_info


def _qt() -> str:
    import PySide6.QtWidgets

    return PySide6.QtCore.qVersion()


def _packages() -> str:
    needed = [line for line in metadata.requires("earmark") or () if "extra ==" not in line]
    names = [re.split(r"[^\w.-]", line)[0] for line in needed]
    installed = {name: next(iter(metadata.distributions(name=name)), None) for name in names}
    return ", ".join(f"{name} {found.version if found else 'missing'}" for name, found in installed.items())


def _model(folder: Path | None) -> str:
    from tagger_core.models.spec import built_in_model, read_spec

    spec = read_spec(folder)
    return f"{spec.name} {spec.id}, {(folder or built_in_model()).absolute()}"


def _device(context: typer.Context) -> str:
    with options.open_analyser(context) as analyser:
        return analyser.device_name
