"""What is known of each recording, as tables. NaN means that nobody judged."""

import torch
from torch import Tensor

from tagger_core.tag import Category, Tag
from tagger_core.training.built_in import teachers
from tagger_core.training.built_in.corpus import LabelledClip
from tagger_core.training.built_in.excerpts import Recording
from tagger_core.training.built_in.teacher_tags import columns_of
from tagger_core.training.built_in.vocabulary import MAIN_GENRES, MOOD_CHOICES, POP_ROCK, SOURCES


def _columns(category: Category, names: tuple[str, ...]) -> list[int]:
    return [list(SOURCES).index(Tag(category, name)) for name in names]


MAIN_GENRE_TAGS = _columns(Category.GENRE, MAIN_GENRES)
MOOD_CHOICE_TAGS = [_columns(Category.MOOD, names) for names in MOOD_CHOICES.values()]
# GTZAN names a clip's own genre, 4Q those of its album, a caption any in passing, and Emotify one of four.
_GENRE_WEIGHTS = {"gtzan": 1.0, "4q": 0.5, "musiccaps": 0.2, "emotify": 0.1, "mirex": 0.0}
_POP_ROCK_WEIGHT = 0.15  # 4Q puts that label on much country, blues and disco too
_SONG_WEIGHT = 0.3


def hints(taught: Tensor) -> Tensor:
    """The teachers' rows [n, teachers.WIDTH] -> their mean opinion of each of our tags, [n, tags]."""
    matrix = torch.zeros(teachers.WIDTH, len(SOURCES))
    for number, source in enumerate(SOURCES.values()):
        for hint in source.hints.split():
            matrix[columns_of(hint.lstrip("-")), number] = -1.0 if hint.startswith("-") else 1.0
    return taught @ (matrix / matrix.abs().sum(dim=0))


def tag_labels(recordings: list[Recording], taught: Tensor) -> Tensor:
    """[recordings, tags] of 0, 1 and NaN: people's verdicts, and the teachers' for model-labelled tags."""
    opinions = hints(taught)
    is_train = torch.tensor([recording.split == "train" for recording in recordings])
    columns = {}
    for opinion, (tag, source) in zip(opinions.T, SOURCES.items(), strict=True):
        if source.share:
            columns[tag] = (opinion > opinion[is_train].quantile(1 - source.share)).float()
        else:
            verdicts = [source.verdict(tag.category, r.clip) if r.clip else None for r in recordings]
            columns[tag] = torch.tensor([torch.nan if v is None else float(v) for v in verdicts])
    is_song = torch.tensor([recording.clip is None for recording in recordings])
    for tag, source in SOURCES.items():
        if source.opposite:
            columns[tag][is_train & is_song & (columns[Tag(tag.category, source.opposite)] == 1)] = 0
    return torch.stack(list(columns.values()), dim=1)


def mood_candidates(recordings: list[Recording], tags: Tensor) -> list[Tensor]:
    """For each of `MOOD_CHOICES`, [recordings, its moods]: a weight where that may be the one, else zero."""
    is_song = torch.tensor([[recording.clip is None] for recording in recordings])
    tables = []
    for dataset, columns in zip(MOOD_CHOICES, MOOD_CHOICE_TAGS, strict=True):
        chose = torch.tensor([[r.clip is not None and r.clip.dataset == dataset] for r in recordings])
        ruled_out = tags[:, columns] == 0
        tables.append((~ruled_out & (chose | is_song & ruled_out.any(dim=1, keepdim=True))).float())
    return tables


def main_genre_candidates(recordings: list[Recording], tags: Tensor) -> Tensor:
    """[recordings, main genres]: the clip's weight where that may be its main genre, else zero."""

    def candidates(clip: LabelledClip | None) -> list[float]:
        labels, weight = (clip.labels, _GENRE_WEIGHTS[clip.dataset]) if clip else (frozenset(), 0.0)
        if POP_ROCK in labels:
            labels, weight = labels | {"genre:Pop", "genre:Rock", "genre:Metal"}, _POP_ROCK_WEIGHT
        return [weight * (f"genre:{name}" in labels) for name in MAIN_GENRES]

    table = torch.tensor([candidates(recording.clip) for recording in recordings])
    # The labelled clips hold few film scores, so the songs that the teachers call one are added.
    column = MAIN_GENRES.index("Soundtrack")
    is_song = torch.tensor([recording.clip is None for recording in recordings])
    table[is_song, column] = _SONG_WEIGHT * tags[is_song, MAIN_GENRE_TAGS[column]]
    return table
