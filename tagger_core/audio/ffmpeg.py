"""Audio through FFmpeg, which reads nearly everything."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from math import inf
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from tagger_core.audio.untagged import UntaggedFile

# Only demuxers of real audio: others follow a text file named .mp3 to other files or to the network.
_OPTIONS = {
    "format_whitelist": "mp3,flac,ogg,mov,aac,wav,w64,aiff,caf,au,asf,matroska,ape,wv,mpc,mpc8,tta,tak,shn,"
    "dsf,iff,ac3,eac3,dts",
    "protocol_whitelist": "none",
}
_STILL_PICTURES = {"mjpeg", "png", "bmp", "gif", "tiff", "webp"}
_BARE_FRAMES = {"mp3", "aac"}
_KNOW_THEIR_LENGTH = {"flac", "ogg", "mov", "wav", "aiff", "ape", "wv"}
_WARM_UP_SECONDS = 0.25  # a decoder needs the packets before a seek's target: its bit reservoir and overlap
_BLOCK_SECONDS = 0.4  # longer ones get fresh pages from the system each time, which costs a third more


class NoAudio(Exception):
    """The content is not audio."""


class FFmpegSource:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._open()

    def _open(self) -> None:
        self._container: InputContainer = av.open(
            UntaggedFile(self._file), "r", container_options=_OPTIONS, metadata_errors="replace"
        )
        streams = self._container.streams
        is_film = any(map(_is_film, streams.video))
        if is_film or not streams.audio or streams.audio[0].codec_context is None:
            self.close()
            raise NoAudio("a video, not an audio file" if is_film else "no audio stream")
        self._stream = streams.audio[0]
        if self._stream.codec_context.codec.canonical_name == "opus":
            # At low rates it puts whole bands in opposite phase, which mono would cancel.
            self._stream.codec_context.options = {"apply_phase_inv": "0"}
        self._tick = float(self._stream.time_base or 1)
        self._origin = (self._stream.start_time or 0) * self._tick
        self._at_start = True
        self._format = self._container.format.name.split(",")[0]
        self.guesses_duration = self._format not in _KNOW_THEIR_LENGTH

    def close(self) -> None:
        self._container.close()

    def stated_duration(self) -> float:
        if self._stream.duration:
            return max(self._stream.duration * self._tick, 0.0)
        return max((self._container.duration or 0) / av.time_base, 0.0)

    def duration(self) -> float:
        if self._format in _BARE_FRAMES:
            # These have no index, so FFmpeg walks the frames to seek: past the end finds the last one.
            self._seek(1e7)
            ends = [(packet.pts or 0) + (packet.duration or 0) for packet in self._demux()]
            if ends:
                return max(ends) * self._tick - self._origin
        return self.stated_duration()

    def packets(self) -> Iterator[bytes]:
        self._rewind()
        return map(bytes, self._demux())

    def blocks(self, rate: int, start: float = 0.0, seconds: float = inf) -> Iterator[NDArray[np.float32]]:
        if start > _WARM_UP_SECONDS:
            self._seek(start - _WARM_UP_SECONDS)
        else:
            self._rewind()
        frames = self._frames(start)
        if (first := next(frames, None)) is None:
            return
        # A frame can be seconds long, as in Monkey's Audio, so the first one may begin well before `start`.
        lead = max(start + self._origin - (first.time or 0), 0) if start else 0
        skip = round(lead * rate)
        for block in to_mono(_lasting(chain([first], frames), lead + seconds), rate):
            yield block[skip:]
            skip = max(skip - len(block), 0)

    def _rewind(self) -> None:
        # Not every format can seek, and a damaged one may not come back to its start.
        if not self._at_start:
            self.close()
            self._open()

    def _seek(self, seconds: float) -> None:
        self._at_start = False
        with suppress(av.FFmpegError):  # the frames' own times say where we are
            self._container.seek(round((self._origin + seconds) / self._tick), stream=self._stream)

    def _demux(self) -> "Iterator[av.Packet[av.AudioStream]]":
        self._at_start = False
        # A demuxer that fails is at the end of what can be read, often at a trailing tag.
        # PyAV raises IndexError when a chained Ogg file adds a stream.
        with suppress(av.FFmpegError, IndexError):
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)

    def _frames(self, start: float) -> Iterator[av.AudioFrame]:
        for packet in self._demux():
            early = start + self._origin - ((packet.pts or 0) + (packet.duration or 0)) * self._tick
            if start and packet.duration and early > _WARM_UP_SECONDS:
                continue
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue
            if not start or early <= 0:
                start = 0.0
                yield from frames
        with suppress(av.FFmpegError):  # a decoder may hold back as much as two seconds
            yield from self._stream.decode(None)


def _lasting(frames: Iterable[av.AudioFrame], seconds: float) -> Iterator[av.AudioFrame]:
    for frame in frames:
        yield frame
        seconds -= frame.samples / frame.sample_rate
        if seconds <= 0:
            return


def _is_film(stream: av.VideoStream) -> bool:
    is_cover = stream.disposition & av.stream.Disposition.attached_pic
    return (
        not is_cover and stream.codec_context is not None and stream.codec_context.name not in _STILL_PICTURES
    )


def to_mono(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[NDArray[np.float32]]:
    """Mix down and resample, in blocks: a call for each small frame would cost more than the decoding."""
    for (_, _, source_rate), run in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        resampler = av.AudioResampler("flt", "mono", rate, options={"rematrix_maxval": "1.0"}, threads=1)
        queue = av.AudioFifo()
        for frame in run:
            frame.pts = None
            queue.write(frame)
            if queue.samples >= _BLOCK_SECONDS * source_rate:
                yield from _samples(resampler.resample(queue.read()))
        if queue.samples:
            yield from _samples(resampler.resample(queue.read()))
        yield from _samples(resampler.resample(None))


def _samples(frames: list[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    for frame in frames:
        # Floating-point files can hold anything, and one NaN would spoil a whole clip.
        samples = frame.to_ndarray()[0].astype(np.float32, copy=False).clip(-100, 100)
        samples[np.isnan(samples)] = 0
        yield samples
