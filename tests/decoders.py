"""Stand-ins for a decoder gone wrong. A helper process imports them by name."""

import os
import threading


def decode_for_ever(path):
    path.with_name(f"{path.name}.started").touch()
    threading.Event().wait()


def crash(path):
    os._exit(1)
