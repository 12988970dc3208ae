"""What the pane shows about one track or about many, in one shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.gui.text import CATEGORIES
from tagger_core.library import IN_FILE, Decision, Library, SharedTag, TagState, TrackDetail
from tagger_core.tag import Tag

KEYS = "1234567890"
OPEN = (TagState.SUGGESTED, TagState.RETURNED)
_AGAINST = (TagState.REJECTED, TagState.REMOVING)


@dataclass(frozen=True)
class Row:
    tag: Tag
    state: TagState | None
    bar: float | None
    """A track's score, or the share of many tracks that have the tag."""
    threshold: float | None
    figure: str
    is_suggested: bool
    accepted: bool
    rejected: bool
    is_in_file: bool
    """Wherever it is at all, so that there is nothing to reject and something to remove."""


@dataclass(frozen=True)
class Subject:
    ids: Sequence[int] = ()
    detail: TrackDetail | None = None
    """Set when it is one track."""
    rows: Sequence[Row] = ()
    tracks: int = 0
    """How many of `ids` the library still has."""

    @classmethod
    def of(cls, library: Library, ids: Sequence[int], before: "Subject") -> "Subject":
        """Rows keep the order that they had `before`, so that a click doesn't move them."""
        if not ids:
            return cls(ids)
        detail = library.detail(ids[0]) if len(ids) == 1 else None
        if detail:
            tracks, rows = 1, _track_rows(detail)
        else:
            agreement = library.agreement(ids)
            places = {row.tag: place for place, row in enumerate(before.rows if before.ids == ids else ())}
            tracks = agreement.tracks
            rows = [_shared_row(each, tracks) for each in agreement.tags]
            rows.sort(key=lambda row: places.get(row.tag, len(places)))
        return cls(ids, detail, sorted(rows, key=lambda row: CATEGORIES.index(row.tag.category)), tracks)

    def row(self, tag: Tag) -> Row | None:
        return next((row for row in self.rows if row.tag == tag), None)

    @property
    def numbered(self) -> list[Row]:
        """The rows that the number keys stand for. If there are more, each category gets its part."""
        suggested = [row for row in self.rows if row.is_suggested and not row.is_in_file]
        most = len(KEYS) if len(suggested) <= len(KEYS) else len(KEYS) // len(CATEGORIES)
        return [row for each in CATEGORIES for row in [r for r in suggested if r.tag.category is each][:most]]


def _track_rows(detail: TrackDetail) -> list[Row]:
    scores = detail.prediction.scores if detail.prediction else {}
    known = {each.tag: each for each in detail.track.tags}
    rows = []
    for tag in [*sorted(known.keys() - scores.keys()), *scores]:
        score, own = scores.get(tag), known.get(tag)
        rows.append(
            Row(
                tag,
                own.state if own else None,
                score,
                detail.thresholds.get(tag),
                "" if score is None else f"{score:.0%}",
                is_suggested=own is not None and own.confidence is not None,
                accepted=own is not None and own.decision is Decision.ACCEPTED,
                rejected=own is not None and own.state in _AGAINST,
                is_in_file=own is not None and own.state in IN_FILE,
            )
        )
    return rows


def _shared_row(shared: SharedTag, tracks: int) -> Row:
    states = shared.states
    # The state that most needs the person's attention stands for the rest.
    order = (*OPEN, TagState.ACCEPTED, TagState.IN_FILE, TagState.REMOVING, TagState.REJECTED)
    settled = states.get(TagState.ACCEPTED, 0) + states.get(TagState.IN_FILE, 0)
    is_in_file = all(state in IN_FILE for state in states)
    return Row(
        shared.tag,
        next(state for state in order if state in states),
        shared.tracks / tracks,
        None,
        "all" if shared.tracks == tracks else f"{shared.tracks:,}",
        is_suggested=shared.confidence is not None,
        accepted=TagState.ACCEPTED in states and settled == tracks,
        rejected=TagState.IN_FILE not in states
        if is_in_file
        else not states.keys() & {*OPEN, TagState.ACCEPTED},
        is_in_file=is_in_file,
    )
