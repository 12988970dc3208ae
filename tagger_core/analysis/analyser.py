"""The pipeline: processes decode clips while the model runs batches that span tracks."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tagger_core.analysis.device import choose_device
from tagger_core.analysis.result import Analysis
from tagger_core.analysis.runner import Runner
from tagger_core.audio.clips import Clips
from tagger_core.audio.pool import DecoderPool
from tagger_core.errors import FileError
from tagger_core.models.network import average_clips

_TIMELINE_CLIPS = 48
_MOST_LANES = 4


@dataclass(frozen=True, eq=False)
class Timeline:
    starts: tuple[float, ...]  # seconds
    scores: NDArray[np.float32]  # [clips, ModelSpec.width]


class Analyser:
    """Listens to files with one model. Close it, or use it in a `with` block, to stop its processes."""

    def __init__(self, model: Path | None = None, device: str = "auto") -> None:
        self._run = Runner(model, choose_device(device))
        self.spec = self._run.spec
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        on_cpu = self._run.device.device.type == "cpu"
        # On the CPU the model takes most of the cores, and each worker takes memory.
        self._pool = DecoderPool(min(cores // 2 + 1, 6) if on_cpu else min(cores, 16))
        # Batches side by side, rather than one spread over all cores: torch's threads wait for each other
        # after every operation, so a core lent to a decoder or to another program would stall them all.
        threads = torch.get_num_threads()
        self._lanes = min(threads, _MOST_LANES) if on_cpu else 1
        self._threads = ThreadPoolExecutor(
            self._lanes, "model", _use_threads, (threads // self._lanes, threads)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)

    @property
    def device_name(self) -> str:
        return str(self._run.device)

    def analyse(self, paths: Iterable[Path]) -> Generator[Analysis | FileError]:
        """One result for each path, in the order in which they are ready. Close the generator to stop."""
        batch: list[Clips] = []
        running: deque[Future[list[Analysis]]] = deque()
        ahead = max(2 * self._run.device.tracks_a_batch, 4)
        with closing(self._pool.read(paths, self.spec.front_end, ahead)) as decoded:
            for clips in decoded:
                if isinstance(clips, FileError):
                    yield clips
                elif not len(clips.samples):
                    yield self._silence(clips)
                else:
                    batch.append(clips)
                if len(batch) >= self._run.device.tracks_a_batch:
                    running.append(self._threads.submit(self._listen, batch))
                    batch = []
                while running and (running[0].done() or len(running) > self._lanes):
                    yield from running.popleft().result()
        if batch:
            running.append(self._threads.submit(self._listen, batch))
        for future in running:
            yield from future.result()

    def timeline(self, path: Path) -> Timeline:
        """The scores of many clips across one track, to show where each tag is heard."""
        front_end = replace(self.spec.front_end, clips=_TIMELINE_CLIPS, overlap=True)
        [clips] = self._pool.read([path], front_end, 1)
        if isinstance(clips, FileError):
            raise clips
        starts, firsts = np.unique(clips.starts, return_index=True)
        scores = (
            self._run([clips.samples[firsts]])[0].numpy()
            if len(starts)
            else np.empty((0, self.spec.width), np.float32)
        )
        return Timeline(tuple(starts.tolist()), scores)

    def _listen(self, batch: list[Clips]) -> list[Analysis]:
        counts = [len(clips.samples) for clips in batch]
        scores, embeddings = (each.split(counts) for each in self._run([clips.samples for clips in batch]))
        return [
            _analysis(clips, *average_clips(*by_clip))
            for clips, *by_clip in zip(batch, scores, embeddings, strict=True)
        ]

    def _silence(self, clips: Clips) -> Analysis:
        scores = torch.zeros(self.spec.width)
        scores[self.spec.main_genre_columns] = 1 / max(len(self.spec.main_genres), 1)
        return _analysis(clips, scores, torch.zeros(self.spec.architecture.embedding))


def _use_threads(count: int, default: int) -> None:
    """Limit the calling thread's torch operations, and leave the default for other threads as it was."""
    torch.get_num_threads()  # a thread takes the default on its first call, which would undo the next line
    torch.set_num_threads(count)
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(torch.set_num_threads, default)


def _analysis(clips: Clips, scores: Tensor, embedding: Tensor) -> Analysis:
    return Analysis(
        clips.path,
        scores.half().numpy(),
        embedding.half().numpy(),
        clips.duration,
        clips.starts,
        clips.fingerprint,
    )
