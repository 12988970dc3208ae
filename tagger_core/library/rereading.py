"""Catch up with single files that another program has changed since the scan."""

from collections.abc import Sequence
from contextlib import suppress

from tagger_core.errors import FileError, UnreachableError, from_os_error
from tagger_core.job import Job
from tagger_core.library import paths, reading, storing
from tagger_core.library.database import Database
from tagger_core.library.storing import Arrival, Known


def refreshed(database: Database, track: Known) -> Known:
    """The track after its file was read again, if it has changed. Raises FileError."""
    if (stamp := current_stamp(track)) == track.stamp and not track.missing:
        return track
    read = reading.read(path := paths.decode(track.path), stamp)
    if read.error:
        raise FileError(path, read.error)
    arrival = Arrival.of(read, track, reading.fingerprint(path) if track.fingerprint else None)
    if arrival.other_audio:
        raise FileError(path, "it holds other audio than when it was scanned; scan it again")
    with database.write() as db:
        storing.store(db, [arrival])
    return track._replace(stamp=stamp, missing=False)


def refresh_all(database: Database, known: Sequence[Known], job: Job) -> None:
    """Files that can't be read are left for a scan or a write to report."""
    for track in job.each("Checking", known):
        with suppress(FileError):
            refreshed(database, track)


def current_stamp(track: Known) -> str:
    """Raises only `UnreachableError`, since a file that can't be looked at may well be sound."""
    path = paths.decode(track.path)
    try:
        return paths.stamp(path.stat())
    except FileNotFoundError as error:
        raise UnreachableError(path, "the file is missing") from error
    except OSError as error:
        raise UnreachableError(path, from_os_error(path, error).cause) from error
