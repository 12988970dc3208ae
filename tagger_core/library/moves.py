"""Tell a moved file from a new one and from a copy."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sqlalchemy import ColumnElement, func, select

from tagger_core.errors import UnreachableError
from tagger_core.library import paths, reading, storing
from tagger_core.library.database import Database
from tagger_core.library.reading import Reading
from tagger_core.library.schema import tracks
from tagger_core.library.storing import Known

# These may not state their length. It is then guessed from the size, which a tag at the end changes.
_GUESSING = ("MP3", "")
_STATS_A_FINGERPRINT = 1000


@dataclass
class _Twins:
    """The tracks with one fingerprint, or with none and one size and time."""

    gone: dict[str, list[Known]] = field(default_factory=lambda: defaultdict(list))
    """By file name."""
    present: dict[tuple[int, int], Known] = field(default_factory=dict)
    """By device and inode."""

    def take(self, path: Path, status: os.stat_result) -> Known | None:
        # The old name still answers after a change of case on some systems, or through a link left behind.
        track = self.present.get(inode := (status.st_dev, status.st_ino))
        if track and status.st_ino:
            is_one_file = status.st_nlink == 1 or paths.real(os.fsdecode(track.path)) == paths.real(path)
            if is_one_file and track.path != os.fsencode(path):
                return self.present.pop(inode)
        if not self.gone:
            return None
        name = path.name if path.name in self.gone else next(iter(self.gone))
        track = self.gone[name].pop()
        if not self.gone[name]:
            del self.gone[name]
        return track


@dataclass
class _Peers:
    """The fingerprinted tracks that a file could be, going by its header."""

    one_has_left: bool = False
    inodes: set[int] = field(default_factory=set)


class Moves:
    """For one scan. Only tracks from before it can have moved, so a first scan pays nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._twins: dict[bytes | str, _Twins] = {}
        self._peers: dict[int | None, _Peers] = {}
        self._guessed = 0
        self.claimed: set[int] = set()
        with database.read() as db:
            self._last = db.scalar(select(func.max(tracks.c.id)))

    def may_have_moved(self, read: Reading, status: os.stat_result) -> bool:
        """Whether a track that this could be has left its place, so that the file is worth a fingerprint."""
        if self._last is None:
            return False
        seconds = int(read.duration or 0)
        lengths: list[int | None] = [seconds - 1, seconds, seconds + 1]
        if (read.tags.container if read.tags else "") in _GUESSING:
            self._guessed += 1
            if self._guessed * _STATS_A_FINGERPRINT < self._last:  # cheaper than looking for every track
                return True
            lengths.append(None)
        return any(each.one_has_left or status.st_ino in each.inodes for each in map(self._peers_of, lengths))

    def claim(self, path: Path, status: os.stat_result, fingerprint: bytes | None) -> Known | None:
        """The track that has left its place and is now at `path`, if any."""
        if self._last is None:
            return None
        track = None
        if fingerprint:
            track = self._find(fingerprint, tracks.c.fingerprint == fingerprint).take(path, status)
        # A track that was never analysed or decided on has no fingerprint, and only its place to lose.
        if not track and (start := _size_and_time(paths.stamp(status))) in self._unheard:
            alike = tracks.c.stamp.between(f"{start}:", f"{start};") & tracks.c.fingerprint.is_(None)
            track = self._find(start, alike).take(path, status)
        if track:
            self.claimed.add(track.id)
        return track

    @cached_property
    def _unheard(self) -> set[str]:
        stamps = select(func.group_concat(tracks.c.stamp))
        with self._database.read() as db:
            joined = db.scalar(stamps.where(tracks.c.fingerprint.is_(None), tracks.c.id <= self._last))
        return set(map(_size_and_time, (joined or "").split(",")))

    def _peers_of(self, seconds: int | None) -> _Peers:
        """Those that are `seconds` long or, for None, those whose length may be a guess."""
        if seconds not in self._peers:
            alike = (
                func.coalesce(tracks.c.container, "").in_(_GUESSING)
                if seconds is None
                else (tracks.c.stated >= seconds) & (tracks.c.stated < seconds + 1)
            )
            heard_before = (tracks.c.id + 0 <= self._last, func.length(tracks.c.fingerprint) > 0)
            with self._database.read() as db:
                known = storing.known(db, alike, *heard_before)
            peers = self._peers[seconds] = _Peers(any(track.missing for track in known))
            for track in known:
                status = None if peers.one_has_left else paths.status(track.path)
                if status is None or paths.stamp(status) != track.stamp:
                    peers.one_has_left = True
                    break
                peers.inodes.add(status.st_ino)
        return self._peers[seconds]

    def _find(self, key: bytes | str, alike: ColumnElement[bool]) -> _Twins:
        if key in self._twins:
            return self._twins[key]
        with self._database.read() as db:
            candidates = storing.known(db, alike, tracks.c.id <= self._last)
        twins = _Twins()
        # Taken from the end, so that copies with one name pair up in the order of their folders.
        for track in sorted(candidates, key=lambda track: track.path, reverse=True):
            path = paths.decode(track.path)
            try:
                status = path.stat()
                changed = track.fingerprint and paths.stamp(status) != track.stamp
                has_left = bool(changed) and reading.fingerprint(path) not in (track.fingerprint, None)
            except PermissionError:
                continue
            except (OSError, UnreachableError):
                has_left = True
            if has_left:
                twins.gone[path.name].append(track)
            else:
                twins.present[status.st_dev, status.st_ino] = track
        if candidates:
            self._twins[key] = twins
        return twins


def _size_and_time(stamp: str) -> str:
    """What a move keeps of a stamp."""
    return stamp.rpartition(":")[0]
