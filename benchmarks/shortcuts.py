"""What speed costs: eight clips against the whole song, and reduced precision against float32."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from tagger_core.analysis.device import BFLOAT16_CPU, INT8_CPU, PLAIN_CPU
from tagger_core.analysis.runner import Runner
from tagger_core.analysis.suggest import suggest
from tagger_core.audio.clips import read_clips
from tagger_core.audio.probe import probe
from tagger_core.library import find_audio
from tagger_core.models.network import average_clips
from tagger_core.training.tables import markdown


def listen(run: Runner, songs: list[Path], *, whole: bool = False) -> np.ndarray:
    rows = []
    for song in songs:
        front_end = run.spec.front_end
        if whole:
            front_end = replace(front_end, clips=int(probe(song) / front_end.clip_seconds) + 1)
        rows.append(average_clips(*run([read_clips(song, front_end).samples]))[0])
    return np.stack(rows)


def main(music: list[Path], every: int = 1) -> None:
    """Only one song in EVERY is heard."""
    songs = [path for path in find_audio(music) if isinstance(path, Path)][::every]
    plain, bfloat16, int8 = (Runner(None, device) for device in (PLAIN_CPU, BFLOAT16_CPU, INT8_CPU))
    songs = [song for song in songs if read_clips(song, plain.spec.front_end).starts]  # not the silent ones
    spec, exact, usual = plain.spec, listen(plain, songs), listen(bfloat16, songs)
    pairs = {
        "Eight clips against the whole song": (usual, listen(bfloat16, songs, whole=True)),
        "bfloat16 and int8 against float32": (usual, exact),
        "float32 and int8 against float32": (listen(int8, songs), exact),
    }
    rows = []
    for name, (quick, slow) in pairs.items():
        gaps, one, other = (
            np.abs(quick - slow)[:, : len(spec.tags)],
            suggest(spec, quick),
            suggest(spec, slow),
        )
        overlap = np.mean(1 - (one ^ other).sum(axis=1) / (one | other).sum(axis=1).clip(1))
        favourites = [scores[:, spec.main_genre_columns].argmax(axis=1) for scores in (quick, slow)]
        same = np.equal(*favourites).mean()
        rows.append((name, f"{gaps.mean():.4f}", f"{gaps.max():.3f}", f"{overlap:.2f}", f"{same:.0%}"))
    header = (f"{len(songs)} songs", "Mean gap", "Largest gap", "Overlap of suggestions", "Same main genre")
    print(markdown(header, rows))


if __name__ == "__main__":
    typer.run(main)
