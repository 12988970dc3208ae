"""What each `is:` means."""

from sqlalchemy import ColumnElement, Connection, case, func

from tagger_core.library import rules
from tagger_core.library.records import Status
from tagger_core.library.schema import tracks
from tagger_core.query_tree import LONG_SECONDS, Flag

_track = tracks.c

SOUND = ~_track.missing & _track.error.is_(None)
PENDING = _track.pending & SOUND
LONG = func.coalesce(_track.duration, 0) > LONG_SECONDS
SONG = ~LONG & ~_track.is_spoken
# What is likely to sound alike for reasons other than a tag. A track that names neither stands alone.
ARTIST = func.coalesce(func.nullif(_track.artist_key, ""), func.nullif(_track.album_key, ""), _track.id)
STATUS = case(
    (_track.missing, Status.MISSING),
    (_track.error.is_not(None), Status.FAILED),
    (_track.model_id.is_not(None), Status.ANALYSED),
    else_=Status.NEW,
)

_CONDITIONS: dict[Flag, ColumnElement[bool]] = {
    **{Flag(status): STATUS.in_([status]) for status in Status},
    Flag.UNREVIEWED: _track.unreviewed,
    Flag.UNSURE: _track.unsure,
    Flag.DISAGREES: _track.disagrees,
    Flag.REFUSED: _track.write_error.is_not(None),
    Flag.LONG: LONG,
    Flag.SPOKEN: _track.is_spoken,
}


def condition(db: Connection, flag: Flag) -> ColumnElement[bool]:
    return _track.ready & ~rules.in_protected_folder(db) if flag is Flag.READY else _CONDITIONS[flag]
