"""Seconds a track from file to stored result, beside musicnn. Needs ffmpeg; see docs/performance.md."""

import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from tagger_core import Analyser, Library
from tagger_core.audio.files import AUDIO_SUFFIXES

# name: (seconds, suffix, encoder settings)
CASES = {
    "4 min, MP3 256k": (240, ".mp3", "-b:a 256k"),
    "4 min, FLAC": (240, ".flac", "-sample_fmt s16"),
    "4 min, AAC 256k": (240, ".m4a", "-b:a 256k -aac_coder fast"),
    "4 min, Opus 128k": (240, ".opus", "-b:a 128k -ar 48000"),
    "4 min, Vorbis q6": (240, ".ogg", "-q:a 6"),
    "30 s, MP3 256k": (30, ".mp3", "-b:a 256k"),
}
SONGS, COPIES, RUNS = 4, 12, 3


def encode(songs: list[Path], folder: Path, seconds: int, suffix: str, settings: str) -> None:
    folder.mkdir(parents=True)
    for number, song in enumerate(songs):
        first = folder / f"{number}-0{suffix}"
        looped = ["-stream_loop", "-1", "-i", str(song), *f"-t {seconds} -vn -ac 2 -ar 44100".split()]
        subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *looped, *settings.split(), first], check=True)
        for copy in range(1, COPIES):
            shutil.copy(first, folder / f"{number}-{copy}{suffix}")


def time_earmark(analyser: Analyser, folder: Path) -> float:
    # A warm-up, as the peer has, which also fills the system's cache.
    list(analyser.analyse(folder.iterdir()))
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch) / "library.db") as library:
        library.scan([folder])
        began = time.perf_counter()
        errors = [outcome.error for outcome in library.analyse(analyser)]
        seconds = time.perf_counter() - began
    if errors != [None] * SONGS * COPIES:
        raise SystemExit(f"not every file in {folder} was analysed: {errors}")
    return seconds / len(errors)


def time_peer(python: Path, folder: Path) -> float:
    command = [python, Path(__file__).with_name("musicnn_peer.py"), *sorted(folder.glob("*-0.mp3"))]
    environment = os.environ | {"TF_USE_LEGACY_KERAS": "1"}
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def main(
    music: Annotated[Path, typer.Argument(help="A folder of songs to encode.")],
    work: Annotated[Path, typer.Argument(help="Where the encoded files are kept between runs.")],
    peer: Annotated[Path | None, typer.Option(help="The Python of an environment with musicnn.")] = None,
) -> None:
    songs = sorted(path for path in music.rglob("*") if path.suffix in AUDIO_SUFFIXES)[:SONGS]
    for name, case in CASES.items():
        if not (work / name).exists():
            encode(songs, work / name, *case)
    with Analyser() as analyser:
        print(analyser.device_name)
        ours, theirs = defaultdict(list), defaultdict(list)
        for name, (_, suffix, _) in [*CASES.items()] * RUNS:  # by turns, since a machine's speed drifts
            ours[name].append(time_earmark(analyser, work / name))
            if peer and suffix == ".mp3":
                theirs[name].append(time_peer(peer, work / name))
    for name, times in ours.items():
        line = f"{name:18}{median(times):.3f} s"
        if name in theirs:
            ratios = [slow / fast for slow, fast in zip(theirs[name], times, strict=True)]
            line += f"   musicnn {median(theirs[name]):.2f} s, {median(ratios):.1f} times as long"
            line += f" ({min(ratios):.1f} to {max(ratios):.1f})"
        print(line)


if __name__ == "__main__":
    typer.run(main)
