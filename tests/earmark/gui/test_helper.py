"""The processes that work for the window."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

import decoders
from earmark.gui.helper import Helper, StoppedError
from tagger_core.job import Job, Progress

KILLED_AT_WORK = """
import os, sys, threading, time
from pathlib import Path
from decoders import decode_for_ever
from earmark.gui.helper import Helper

threading.Thread(target=Helper("decoder").call, args=(decode_for_ever, Path(sys.argv[1]))).start()
while not os.path.exists(sys.argv[1] + ".started"):
    time.sleep(0.05)
os._exit(0)
"""


@pytest.fixture
def helper():
    with closing(Helper("decoder")) as helper:
        yield helper


def test_a_helper_that_was_ended_while_idle_fails_no_call(helper):
    first = helper.call(os.getpid)
    [process] = [each for each in multiprocessing.active_children() if each.pid == first]
    process.kill()
    process.join()
    assert helper.call(os.getpid) != first


def test_a_call_can_be_interrupted_while_its_process_starts(helper, monkeypatch, tmp_path):
    kind = multiprocessing.get_context("spawn").Process
    start, starting = kind.start, threading.Event()
    monkeypatch.setattr(kind, "start", lambda process: starting.set() or start(process))
    with ThreadPoolExecutor() as threads, closing(helper):
        call = threads.submit(helper.call, decoders.decode_for_ever, tmp_path / "a.flac")
        starting.wait()
        helper.interrupt()
        with pytest.raises(StoppedError):
            call.result(timeout=60)


def test_a_busy_helper_ends_when_the_window_is_killed(tmp_path):
    # The helper inherits the output pipe, so this returns only once it has ended.
    subprocess.run(
        [sys.executable, "-c", KILLED_AT_WORK, tmp_path / "a.flac"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        timeout=60,
        check=True,
    )


def test_progress_comes_back_and_cancelling_reaches_only_its_own_call(helper):
    seen = []
    job = Job(lambda progress: (seen.append(progress), job.cancel()))
    assert helper.call(decoders.work_until_cancelled, job=job) == "cancelled"
    assert seen == [Progress("Working", 1, None)]
    assert helper.call(decoders.is_cancelled_soon, job=Job()) is False


def test_a_warm_up_comes_before_the_first_call_and_only_once(helper, tmp_path):
    helper.start(partial(os.chdir, tmp_path))
    helper.start(partial(os.chdir, tmp_path.parent))
    assert helper.call(os.getcwd) == str(tmp_path)


def test_a_warm_up_that_fails_leaves_the_helper_usable(helper, tmp_path):
    helper.start(partial(os.chdir, tmp_path / "nowhere"))
    assert helper.call(abs, -7) == 7


@pytest.mark.skipif(sys.platform == "win32", reason="needs os.nice")
def test_helpers_give_way_to_the_window_and_to_one_that_is_awaited(helper):
    with closing(Helper("decoder", is_awaited=True)) as awaited:
        found = [each.call(os.nice, 0) for each in (awaited, helper)]
    assert found == [min(os.nice(0) + steps, 19) for steps in (5, 10)]
