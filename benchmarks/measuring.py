"""What the benchmarks of scale share: a scratch folder, programs to time, and tables."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import earmark
import tagger_core

Work = Annotated[Path, typer.Argument(resolve_path=True, help="Where the inputs are kept between runs.")]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of resident memory."""


@contextmanager
def scratch_in(work: Path) -> Iterator[Path]:
    """It also stands in for the home folder, so that the window meets no settings."""
    for package in (earmark, tagger_core):  # as an install does
        compileall.compile_dir(package.__path__[0], quiet=1)
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as name:
        os.environ.update(XDG_CONFIG_HOME=name, XDG_STATE_HOME=name)
        yield Path(name)


def timed(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def command(library: Path, *words: object) -> Run:
    """One `earmark` command, with its start."""
    arguments = [sys.executable, "-m", "earmark", "--library", str(library), *map(str, words)]
    began = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return Run(time.perf_counter() - began, usage.ru_maxrss / 1024)


def scene(name: str, library: Path, *paths: Path) -> dict[str, float]:
    """The seconds that a function of scenes.py measures in a newly started window."""
    program = f"import scenes; scenes.play({name!r}, {time.time()}, {list(map(str, (library, *paths)))})"
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, env=environment
    )
    return json.loads(output)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
