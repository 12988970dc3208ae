"""How a process of Earmark sets itself up."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

_OBJECTS_A_COLLECTION = 50_000
_BELOW_NORMAL = 0x4000


def prepare() -> None:
    """Call before the heavy imports."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # a Windows program with no console
            setattr(sys, name, stream := Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Imports make many objects and no garbage. Looking through them, as they come and again at the exit,
    # would be a fifth of a short command's time.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    # NumPy's matrices are small here, and threads that spin between them make a spectrogram twice as slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def serve_if_helper() -> None:
    """In a bundle, the window's helpers are the program itself. There this doesn't return."""
    if getattr(sys, "frozen", False):
        from multiprocessing import freeze_support

        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that each sets up its own library path
        freeze_support()


def give_way(process: "BaseProcess", steps: int) -> None:
    """Lower the priority of a process that has just started, and so of its threads and children to come."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(process.sentinel), _BELOW_NORMAL)  # that is its handle
    elif process.pid:
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + steps)
