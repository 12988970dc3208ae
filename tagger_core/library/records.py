"""What a library says about its tracks, tags and folders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagger_core.analysis.suggest import Prediction
from tagger_core.learning.fitting import FEWEST_EXAMPLES
from tagger_core.tag import Tag

Selection = str | Sequence[int]
"""A query (the empty one is the whole library), or track ids."""


class Status(StrEnum):
    NEW = "new"
    ANALYSED = "analysed"
    FAILED = "failed"
    MISSING = "missing"


class Decision(IntEnum):
    """What the person decided about a tag on a track. The numbers are stored."""

    ACCEPTED = 1
    REJECTED = 2
    REMOVE = 3
    """The next write takes it out of the file."""
    REMOVED = 4
    """It was taken out, and stays dismissed."""
    RETURNED = 5
    """It was accepted, then undone or deleted in another program."""


class Origin(IntEnum):
    """How a decision was made. The numbers are stored."""

    NAMED = 1
    BULK = 2
    BULK_ADD = 3
    """In bulk, also where the file has values."""


class TagState(IntEnum):
    """The file, the model and the person summed up in the one word to show. The numbers are stored."""

    IN_FILE = 1
    REMOVING = 2
    """In the file until the next write."""
    ACCEPTED = 3
    """Not in the file until the next write."""
    SUGGESTED = 4
    RETURNED = 5
    """Back to review, though the model doesn't suggest it."""
    REJECTED = 6


IN_FILE = (TagState.IN_FILE, TagState.REMOVING)
CARRIED = (TagState.IN_FILE, TagState.REMOVING, TagState.ACCEPTED, TagState.SUGGESTED)
"""In the file, accepted, or suggested and not rejected."""


class Queue(StrEnum):
    """A list of tracks that want attention. Its query is `is:` and its value."""

    UNREVIEWED = "unreviewed"
    UNSURE = "unsure"
    DISAGREES = "disagrees"
    READY = "ready"
    FAILED = "failed"
    REFUSED = "refused"
    """The last write or undo couldn't change the file."""
    MISSING = "missing"

    @property
    def query(self) -> str:
        return f"is:{self.value}"


class Sort(StrEnum):
    PATH = "path"
    TITLE = "title"
    ARTIST = "artist"
    ALBUM = "album"
    YEAR = "year"
    DURATION = "duration"
    ADDED = "added"
    STATUS = "status"
    GENRE = "genre"
    INSTRUMENT = "instrument"
    MOOD = "mood"
    CONFIDENCE = "confidence"
    """Likeliest first: by the scores of the query's tags, or else by each track's best suggestion.

    The tracks of `like:` come nearest first, and those that a recipe names as it names them.
    """
    FLOW = "flow"
    """Each track leads into the next by sound, starting with the likeliest."""
    SHUFFLE = "shuffle"


@dataclass(frozen=True, slots=True)
class TrackTag:
    tag: Tag
    state: TagState
    confidence: float | None
    """The model's score if it suggests the tag, whatever the file and the person say."""
    decision: Decision | None
    origin: Origin | None


@dataclass(frozen=True, slots=True)
class Track:
    id: int
    path: Path
    status: Status
    title: str | None
    artist: str | None
    album: str | None
    album_artist: str | None
    year: int | None
    track_number: int | None
    duration: float | None
    container: str | None
    """None for audio that can't hold tags."""
    is_spoken: bool
    error: str | None
    """Why it couldn't be read or analysed."""
    write_error: str | None
    """Why the last write or undo couldn't change it."""
    in_file: tuple[Tag, ...]
    """The file's values, in its order and spelling."""
    tags: tuple[TrackTag, ...]
    """Every tag that is in the file, suggested or decided: by category, state, then confidence."""

    @property
    def label(self) -> str:
        """The title, or the folder and file name of an untitled track."""
        return self.title or f"{self.path.parent.name}/{self.path.name}"

    @property
    def suggested(self) -> tuple[Tag, ...]:
        """What the model suggests, likeliest first, decided or not."""
        ranked = sorted(self.tags, key=lambda each: -(each.confidence or 0))
        return tuple(each.tag for each in ranked if each.confidence is not None)

    @property
    def accepted(self) -> tuple[Tag, ...]:
        """Written or not."""
        return tuple(each.tag for each in self.tags if each.decision is Decision.ACCEPTED)

    @property
    def rejected(self) -> tuple[Tag, ...]:
        """Rejected or removed."""
        against = (Decision.REJECTED, Decision.REMOVE, Decision.REMOVED)
        return tuple(each.tag for each in self.tags if each.decision in against)


@dataclass(frozen=True, slots=True)
class TrackDetail:
    track: Track
    prediction: Prediction | None
    """None until analysed. It uses the library's names, and leaves hidden tags out of `scores`."""
    thresholds: Mapping[Tag, float]
    """For each tag in `prediction.scores`, at the library's strictness."""
    clip_starts: tuple[float, ...]
    clip_seconds: float
    model_name: str | None

    def state(self, tag: Tag) -> TagState | None:
        return next((each.state for each in self.track.tags if each.tag == tag), None)


@dataclass(frozen=True, slots=True)
class SharedTag:
    tag: Tag
    states: Mapping[TagState, int]
    """How many of the selected tracks have the tag in each state."""
    tracks: int
    """How many have it in the file, accepted or suggested."""
    confidence: float | None
    """The mean over the tracks that it is suggested for."""


@dataclass(frozen=True, slots=True)
class Agreement:
    tracks: int
    tags: tuple[SharedTag, ...]
    """By category, the most shared first."""


@dataclass(frozen=True, slots=True)
class TagInfo:
    tag: Tag
    tracks: int
    """How many tracks the tag's query finds."""
    hidden: bool
    renamed: bool


@dataclass(frozen=True, slots=True)
class Lesson:
    """What was learned about a tag."""

    tag: Tag
    yes: int
    no: int
    """How many examples spoke for and against it."""
    is_built_in: bool
    in_use: bool
    quality: float | None
    """On artists that it hadn't seen: ROC-AUC, or for a built-in tag the share of right answers."""
    baseline: float | None
    """The model's own share of right answers."""

    @property
    def verdict(self) -> str:
        """How well it went, in a person's words."""
        if self.baseline is not None:
            right, model = f"{self.quality:.0%} right", f"the model's {self.baseline:.0%}"
            if self.in_use:
                return f"Adjusted: {right}, against {model}"
            return f"Not adjusted: {right} isn't surely above {model}"
        if not self.in_use:
            lacking = FEWEST_EXAMPLES - self.yes - self.no * self.is_built_in
            return (
                f"Needs {lacking} more example{'s' * (lacking > 1)}"
                if lacking > 0
                else "Needs tracks without it"
            )
        if self.quality is None:
            return "Learned from one artist, so it can't be tested on others"
        word = (
            "Learned well" if self.quality >= 0.85 else "Learned" if self.quality >= 0.7 else "Hard to hear"
        )
        return f"{word}: ROC-AUC {100 * self.quality:.0f} on other artists"


@dataclass(frozen=True, slots=True)
class Neighbour:
    track_id: int
    likeness: float
    """The cosine between the two embeddings, less the library's mean: 1 for the same sound."""


class Layout(StrEnum):
    SOUND = "sound"
    """The two directions in which the tracks differ most."""
    MOOD = "mood"
    """Sad to happy across, and calm to energetic up."""


@dataclass(frozen=True, eq=False)
class SoundMap:
    ids: NDArray[np.int64]
    points: NDArray[np.float32]
    """[tracks, 2]"""
    genres: tuple[str, ...]
    main_genre: NDArray[np.int64]
    """Each track's likeliest of `genres`, if the model has any."""


class FolderRule(StrEnum):
    """It holds for the folder and everything below it."""

    NORMAL = "normal"
    EXCLUDED = "excluded"
    NEVER_WRITE = "never-write"


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path
    tracks: int
    added: bool
    """Whether it was added itself, and so is refreshed by a scan of everything."""
    rule: FolderRule


@dataclass(frozen=True, slots=True)
class Counts:
    tracks: int
    pending: int
    """Waiting for analysis."""
    queues: Mapping[Queue, int]
