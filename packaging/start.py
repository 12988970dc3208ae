"""Where the bundle's program starts."""

import os
import sys
from pathlib import Path

from earmark.cli import main

# Windows gives a program with no console None for these.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115

# PyInstaller puts the bundle's libraries first, which this process has taken note of by now. A file manager
# or an editor that it opens must load the system's.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

main()
