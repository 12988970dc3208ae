"""Stand-ins for slow work and for a decoder gone wrong. A helper process imports them by name."""

import os
import threading
import time


def decode_for_ever(path):
    path.with_name(f"{path.name}.started").touch()
    threading.Event().wait()


def crash(path):
    os._exit(1)


def work_until_cancelled(job):
    job.report("Working", 1, None)
    while not job.cancelled:
        time.sleep(0.01)
    return "cancelled"


def is_cancelled_soon(job):
    time.sleep(0.1)
    return job.cancelled
