"""Choose and decode the few clips of a track that the model hears."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagger_core.audio.fingerprint import fingerprint_of
from tagger_core.audio.source import Samples, Source, open_audio
from tagger_core.errors import FileError
from tagger_core.models.spec import FrontEnd

SHORTEST_SECONDS = 3.0
_STEP_SECONDS = 0.1  # silence is found, and clips are placed, to this precision
_SPARE_CLIP = 0.25  # of a clip: so little of a short track may go unheard
_SILENT_POWER = 10 ** (-85 / 10)  # dB below full scale
_SILENT_RATIO = 10 ** (-55 / 10)  # dB below the loudest step


@dataclass(frozen=True, eq=False)
class Clips:
    path: Path
    samples: Samples  # [clips, samples]; no clips if there are under three seconds of sound
    starts: tuple[float, ...]
    duration: float
    fingerprint: bytes


def read_clips(path: Path, front_end: FrontEnd) -> Clips:
    """Equally spaced clips of the track's sound, its silences left out."""
    with open_audio(path) as source:
        fingerprint = fingerprint_of(source)
        duration = source.duration()
        overlapping = duration < 1.25 * front_end.clips * front_end.clip_seconds
        found = None if overlapping else _by_seeking(source, duration, front_end)
        if found:
            return Clips(path, *found, duration, fingerprint)
        samples, starts, duration = _by_reading_through(source, front_end)
    if not duration:
        raise FileError(path, "none of the audio can be decoded")
    return Clips(path, samples, starts, duration, fingerprint)


def equally_spaced(room: float, count: int) -> NDArray[np.float64]:
    """The middles of `count` equal parts of `room`, which keeps clear of fades at the ends."""
    return (np.arange(count) + 0.5) / count * max(room, 0)


def steps(blocks: Iterable[Samples], size: int) -> Iterator[Samples]:
    """Regroup audio into arrays of [steps, size], the last step padded with silence."""
    rest: Samples = np.empty(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        if whole := len(rest) // size * size:
            yield rest[:whole].reshape(-1, size)
            rest = rest[whole:]
    if len(rest):
        yield np.pad(rest, (0, size - len(rest)))[None]


def _power(rows: Samples) -> Samples:
    power: Samples = rows.var(axis=-1)  # the variance, as a constant offset is silent too
    return power


def _audible(power: Samples) -> NDArray[np.bool_]:
    return power > max(_SILENT_POWER, _SILENT_RATIO * float(power.max(initial=0)))


def _by_seeking(
    source: Source, duration: float, front_end: FrontEnd
) -> tuple[Samples, tuple[float, ...]] | None:
    """The quick way. None if a clip falls into silence, or the file isn't as long as it says."""
    length, step = front_end.clip_samples, round(_STEP_SECONDS * front_end.sample_rate)
    starts = equally_spaced(duration - front_end.clip_seconds, front_end.clips).tolist()
    clips = np.empty((len(starts), length), np.float32)
    for clip, start in zip(clips, starts, strict=True):
        blocks = list(source.blocks(front_end.sample_rate, start, front_end.clip_seconds + _STEP_SECONDS))
        if sum(map(len, blocks)) < length:
            return None
        clip[:] = np.concatenate(blocks)[:length]
    power = _power(clips[:, : length // step * step].reshape(len(clips), -1, step))
    return (clips, tuple(starts)) if _audible(power).mean(axis=1).min() > 0.5 else None


def _by_reading_through(source: Source, front_end: FrontEnd) -> tuple[Samples, tuple[float, ...], float]:
    """One pass finds the sound and another collects the clips, so memory hardly grows with length."""
    step = round(_STEP_SECONDS * front_end.sample_rate)
    read = _replayable(lambda: steps(source.blocks(front_end.sample_rate), step), 120 * front_end.sample_rate)
    power = np.concatenate([np.empty(0, np.float32), *map(_power, read())])
    duration = len(power) * _STEP_SECONDS
    audible = np.flatnonzero(_audible(power))
    if len(audible) < round(SHORTEST_SECONDS / _STEP_SECONDS):
        return np.empty((0, front_end.clip_samples), np.float32), (), duration

    span = -(-front_end.clip_samples // step)
    firsts = _first_steps(len(audible), span, front_end)
    wanted = audible[(firsts[:, None] + np.arange(span)) % len(audible)]  # a short track repeats
    clips = np.zeros((*wanted.shape, step), np.float32)
    position = 0
    for rows in read():
        here = (wanted >= position) & (wanted < position + len(rows))
        clips[here] = rows[wanted[here] - position]
        position += len(rows)
    starts = tuple((wanted[:, 0] * _STEP_SECONDS).tolist())
    return clips.reshape(len(clips), -1)[:, : front_end.clip_samples], starts, duration


def _first_steps(length: int, span: int, front_end: FrontEnd) -> NDArray[np.int64]:
    """Where clips of `span` steps begin in `length` steps of sound."""
    enough = max(ceil(length / span - _SPARE_CLIP), 1)
    if enough < front_end.clips and not front_end.overlap:
        return np.linspace(0, max(length - span, 0), enough).astype(np.int64)
    return equally_spaced(length - span, front_end.clips).astype(np.int64)


def _replayable(read: Callable[[], Iterator[Samples]], most: int) -> Callable[[], Iterator[Samples]]:
    """Like `read`, but audio of up to `most` samples is decoded only once."""
    kept: list[Samples] = []

    def replay() -> Iterator[Samples]:
        if kept:
            yield from kept
            return
        size = 0
        for rows in read():
            size += rows.size
            kept.append(rows) if size <= most else kept.clear()
            yield rows

    return replay
