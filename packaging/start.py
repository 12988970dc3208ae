"""Where the bundle's program starts."""

import os
import sys

from earmark.cli import main

# PyInstaller puts the bundle's libraries first, which this process has taken note of by now. A file manager
# or an editor that it opens must load the system's.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

main()
