"""Decode in other processes, so that a crash or a hang in a codec costs one file.

The workers are plain child processes rather than multiprocessing's, which would import the caller's main
module again, and with it torch or Qt.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import LifoQueue

from tagger_core.audio.clips import Clips
from tagger_core.errors import EarmarkError, FileError, UnreachableError, from_os_error, is_gone
from tagger_core.models.spec import FrontEnd

PATIENCE_SECONDS = 60.0
_SLOWEST_BYTES_A_SECOND = 250_000  # added patience, for long mixes and slow shares


def _command() -> list[str]:
    if getattr(sys, "frozen", False):  # a bundle has no python, and this program would open another window
        return [str(Path(sys.executable).with_stem("earmark-decoder"))]
    return [sys.executable, "-P", "-m", "tagger_core.audio.worker"]


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, path: Path, front_end: FrontEnd, patience: float) -> Clips | FileError:
        process = self._started()
        assert process.stdin and process.stdout
        try:
            patience *= 1 + path.stat().st_size / _SLOWEST_BYTES_A_SECOND / PATIENCE_SECONDS
        except OSError as error:
            return from_os_error(path, error)
        watchdog = threading.Timer(patience, process.kill)
        watchdog.start()
        try:
            pickle.dump((path, front_end), process.stdin)
            process.stdin.flush()
            answer: Clips | FileError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            timed_out = watchdog.finished.wait(0.1)
            self.close()
            answer = FileError(
                path, "the decoder hung on this file" if timed_out else "the decoder crashed on this file"
            )
        finally:
            watchdog.cancel()
        if isinstance(answer, FileError) and is_gone(path):
            return UnreachableError(path, "the file went away while it was read")
        return answer

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            try:
                self._process = subprocess.Popen(
                    _command(),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    # Away from the terminal, whose Ctrl+C is this process's to handle.
                    process_group=0,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                assert self._process.stdout
                pickle.load(self._process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:  # no file is to blame for this
                raise EarmarkError(f"the audio decoder could not be started: {error}") from error
        return self._process

    def interrupt(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


class DecoderPool:
    """Processes start when first needed, and stay until `close`."""

    def __init__(self, workers: int, patience: float = PATIENCE_SECONDS) -> None:
        self._workers = [_Worker() for _ in range(workers)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers, "decode")
        self._patience = patience

    def read(self, paths: Iterable[Path], front_end: FrontEnd, ahead: int) -> Generator[Clips | FileError]:
        """Each path's clips as they are ready, working at most `ahead` files ahead of the caller."""
        paths = iter(paths)
        pending: list[Future[Clips | FileError]] = []
        try:
            while True:
                more = islice(paths, ahead + len(self._workers) - len(pending))
                pending += [self._threads.submit(self._read_one, path, front_end) for path in more]
                if not pending:
                    return
                done = wait(pending, return_when=FIRST_COMPLETED).done
                first = next(future for future in pending if future in done)
                pending.remove(first)
                yield first.result()
        finally:
            for future in pending:
                future.cancel()

    def _read_one(self, path: Path, front_end: FrontEnd) -> Clips | FileError:
        worker = self._idle.get()
        try:
            return worker.read(path, front_end, self._patience)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()
