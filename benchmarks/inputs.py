"""A made-up collection for the benchmarks of scale. Each part is made when first needed, and then kept."""

import io
import os
import random
import runpy
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from statistics import NormalDist
from zlib import crc32

import numpy as np
from mutagen.easymp4 import EasyMP4
from mutagen.flac import FLAC
from mutagen.mp3 import EasyMP3
from mutagen.oggopus import OggOpus

from tagger_core import Category, Library, Tag
from tagger_core.analysis.result import Analysis
from tagger_core.library import quote
from tagger_core.models.spec import SPEC_FILE, ModelSpec, read_spec

write_audio = runpy.run_path(str(Path(__file__).parents[1] / "tests/synth.py"))["write_audio"]

# A collection of each size lies within the next.
FOLDERS = {10_000: "Music/Sorted/Favourites", 100_000: "Music/Sorted", 200_000: "Music"}
SONGS = 100
SONGS_QUERY = "path:Songs/0"
EXPORTED = f"{SONGS_QUERY} OR path:Sorted/Favourites"
_FORMATS = {".mp3": (EasyMP3, 60), ".flac": (FLAC, 25), ".m4a": (EasyMP4, 10), ".opus": (OggOpus, 5)}
_SYLLABLES = "la mo ri ven ta sol ne ka dor mi lu shan bé ro gar tin o wa ström zu el fi nor ça".split()  # noqa: SIM905
_WORDS = "the of love night you in my blue time a song live dream fire rain no home and 夜 любовь".split()  # noqa: SIM905
_SUGGESTED = {Category.GENRE: 2.0, Category.MOOD: 2.0, Category.INSTRUMENT: 3.0}
_TRAITS = 24


def music(work: Path, tracks: int) -> Path:
    """Albums of tiny files with ordinary tags and no covers, one to four folders deep."""

    def make(top: Path) -> None:
        audio = {suffix: write_audio(top / f"0{suffix}", 0.15) for suffix in _FORMATS}
        blanks = {suffix: path.read_bytes() for suffix, path in audio.items()}
        for path in audio.values():
            path.unlink()
        files = _tagged_names(random.Random(0))
        for size, before in zip(FOLDERS, (0, *FOLDERS), strict=False):
            for name, fields in islice(files, size - before):
                path = top / Path(FOLDERS[size]).relative_to("Music") / name
                file = _FORMATS[path.suffix][0](content := io.BytesIO(blanks[path.suffix]))
                file.update(fields)
                content.seek(0)
                file.save(content, padding=lambda _: 256)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.getvalue())

    return _kept(work / "Music", make).parent / FOLDERS[tracks]


def songs(work: Path) -> Path:
    """Four-minute MP3s, for whatever decodes or copies a file."""

    def make(folder: Path) -> None:
        for number in range(SONGS):
            path = folder / f"{number:03}.mp3"
            if number < 4:
                write_audio(path, 240, seed=number)
            else:
                shutil.copyfile(folder / f"{number % 4:03}.mp3", path)

    return _kept(work / "Songs", make)


def mix(work: Path) -> Path:
    """An hour of MP3."""

    def make(folder: Path) -> None:
        song = write_audio(folder / "mix.mp3", 60).read_bytes()
        (folder / "mix.mp3").write_bytes(song[len(song) // 60 :] * 61)  # less the header, with its length

    return _kept(work / "Mix", make) / "mix.mp3"


def library(work: Path, scratch: Path) -> Path:
    """A copy in `scratch` of a library in which every track of `music` is analysed."""

    def make(folder: Path) -> None:
        (folder / SPEC_FILE).write_text(read_spec().to_json())
        with Library(folder / "library.db") as new:
            new.scan([music(work, max(FOLDERS))])
            for _ in new.analyse(MadeUpScores(read_spec())):
                pass

    kept = _kept(work / "Library", make) / "library.db"
    copy = Path(shutil.copy(kept, tempfile.mkdtemp(dir=scratch)))
    with copy.open("r+b") as file:
        os.fsync(file)  # or the first commit would wait for the whole copy
    return copy


def library_model(work: Path) -> ModelSpec:
    """The built-in model as it was when the library was made. Tracks of two models are never compared."""
    return read_spec(work / "Library")


def album_query(path: Path) -> str:
    with Library(path) as opened:
        [track] = opened.tracks([1])
    return f"path:{quote(str(track.path.parent))}"


def tag_songs(opened: Library, name: str) -> None:
    """Something to write."""
    opened.clear_decisions("is:ready")
    opened.accept(SONGS_QUERY, [Tag(Category.MOOD, f"Written by {name}")])


def tag_examples(opened: Library, name: str) -> None:
    """Something to learn."""
    [song, *_] = opened.ids(SONGS_QUERY)
    alike = [each.track_id for each in opened.similar(song, 20)]
    opened.accept(alike, [Tag(Category.MOOD, f"Taught by {name}")])


class MadeUpScores:
    """Stands in for the model. A folder's tracks sound alike, and a few tags are far commoner than most."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        draw = np.random.default_rng(0)
        self._to_embedding = draw.normal(size=(_TRAITS, spec.architecture.embedding))
        self._to_tags = draw.normal(size=(_TRAITS, len(spec.tags))) / _TRAITS**0.5
        shares = np.empty(len(spec.tags))
        for category, columns in spec.columns.items():
            zipf = 1 / draw.permutation(np.arange(3, 3 + len(shares[columns])))
            shares[columns] = zipf / zipf.sum() * _SUGGESTED[category]
        self._bars = np.array([NormalDist().inv_cdf(1 - share) for share in shares])
        self._odds = np.array(spec.thresholds) / (1 - np.array(spec.thresholds))
        self._main = [[tag.name for tag in spec.tags].index(name) for name in spec.main_genres]

    def analyse(self, paths: Iterable[Path]) -> Generator[Analysis, None, None]:
        for path in paths:
            album, own = (np.random.default_rng(crc32(bytes(each))) for each in (path.parent, path))
            traits = 0.8 * album.normal(size=_TRAITS) + 0.6 * own.normal(size=_TRAITS)
            odds = self._odds * np.exp(1.6 * (traits @ self._to_tags - self._bars))
            main, is_music = odds[self._main] / odds[self._main].sum(), own.random() > 0.02
            scores = np.concatenate([odds / (1 + odds), main, [is_music]]).astype(np.float16)
            embedding = (traits @ self._to_embedding).astype(np.float16)
            seconds = own.lognormal(5.4, 0.5)
            starts = tuple(seconds * clip / 8 for clip in range(8))
            yield Analysis(path, scores, embedding, seconds, starts, own.bytes(16))


def _tagged_names(draw: random.Random) -> Iterator[tuple[str, dict[str, str]]]:
    def phrase(most: int) -> str:
        return " ".join(
            draw.choice(_WORDS)
            if draw.random() < 0.4
            else "".join(draw.sample(_SYLLABLES, draw.randint(2, 3)))
            for _ in range(draw.randint(1, most))
        ).title()

    genres = [tag.name for tag in read_spec().tags if tag.category is Category.GENRE]
    genres = ["Other", *draw.sample(genres, len(genres)), "hip hop", "RnB", *(phrase(2) for _ in range(400))]
    for number in count():
        artist, shelf = f"{phrase(2)} {phrase(1)}", draw.choice(["", "", f"{draw.choice(genres[:20])}/"])
        genre = "; ".join(
            draw.choices(genres, [1 / n for n in range(1, len(genres) + 1)], k=draw.choice([1, 1, 2]))
        )
        for place in range(min(int(draw.paretovariate(1.2)), 40)):
            [suffix] = draw.choices(list(_FORMATS), [share for _, share in _FORMATS.values()])
            album = {"artist": artist, "album": phrase(4), "date": str(draw.randint(1955, 2025))}
            album |= {"albumartist": artist} | ({"genre": genre} if draw.random() < 0.6 else {})
            folder = f"{shelf}{artist}/{album['date']} {album['album']} [{number}-{place}]"
            is_tagged, length = draw.random() < 0.95, draw.choice([1, 4, 9, 10, 11, 12, 13, 14, 16, 28])
            for track in range(1, length + 1):
                disc, title = f"CD{track // 15 + 1}/" * (length > 20), phrase(5)
                fields = album | {"title": title, "tracknumber": str(track)} if is_tagged else {}
                yield f"{folder}/{disc}{track:02} {title}{suffix}", fields


def _kept(folder: Path, make: Callable[[Path], None]) -> Path:
    if not folder.exists():
        print(f"Making {folder}", file=sys.stderr)
        shutil.rmtree(unfinished := folder.with_suffix(".part"), ignore_errors=True)
        unfinished.mkdir(parents=True)
        make(unfinished)
        unfinished.rename(folder)
    return folder
