"""Bring the library up to date with folders and files."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import insert, select

from tagger_core.errors import FileError, UnreachableError
from tagger_core.job import Job
from tagger_core.library import folders, paths, reading, rules, storing
from tagger_core.library.database import Database
from tagger_core.library.moves import Moves
from tagger_core.library.records import FolderRule
from tagger_core.library.reports import ScanReport, Skip
from tagger_core.library.schema import tracks, videos
from tagger_core.library.storing import Arrival, Known
from tagger_core.library.walking import Walk

_BATCH_SECONDS = 0.3


def scan(database: Database, named: Sequence[Path] | None, job: Job) -> ScanReport:
    roots = None if named is None else sorted({paths.real(path) for path in named})
    folders.add(database, named or ())
    return _Scan(database, roots, job).run()


def refresh(database: Database, changed: Sequence[Path], job: Job) -> ScanReport:
    return _Scan(database, None, job, sorted({os.fsencode(path.absolute()) for path in changed})).run()


class _Scan:
    def __init__(
        self, database: Database, roots: list[bytes] | None, job: Job, only: list[bytes] | None = None
    ) -> None:
        self._database = database
        self._job = job
        self._tally: Counter[str] = Counter()
        self._batch: list[Arrival] = []
        self._back: list[Known] = []
        self._other_audio: list[tuple[Arrival, os.stat_result]] = []
        self._moves = Moves(database)
        with database.read() as db:
            added = rules.added(db)
            self._walk = Walk(added, rules.ruled(db, FolderRule.EXCLUDED), job, only)
            self._videos = {video.path: video.stamp for video in db.execute(select(videos))}
            if only is not None:
                roots = [root for root in added if paths.is_folder(root)]
                inside_roots = [path for path in only if any(paths.is_within(path, root) for root in added)]
                known = [
                    t for path in inside_roots for t in storing.known(db, paths.within(tracks.c.path, path))
                ]
            elif roots is None:
                known = storing.known(db)
                inside = tuple(map(paths.prefix, added))
                roots = added + sorted(track.path for track in known if not track.path.startswith(inside))
            else:
                known = []
                for root in roots:
                    known += (there := storing.known(db, paths.within(tracks.c.path, root)))
                    if not there and root not in added and not os.path.lexists(root):
                        self._walk.failures.append(FileError(paths.decode(root), "no such file or folder"))
        self._roots = roots
        self._unseen = {track.path: track for track in known}

    def run(self) -> ScanReport:
        due = time.monotonic() + _BATCH_SECONDS
        for path, status in self._walk.files(self._roots):
            try:
                self._see(path, status)
                self._unseen.pop(path, None)
            except UnreachableError as error:
                self._walk.failures.append(error)
            if time.monotonic() > due:
                self._commit()
                due = time.monotonic() + _BATCH_SECONDS
        # Only a whole walk can tell what is gone.
        cancelled = self._job.cancelled
        if not cancelled:
            self._place_other_audio()
        self._commit()
        gone = (
            []
            if cancelled
            else [each for each in self._unseen.values() if each.id not in self._moves.claimed]
        )
        if newly_gone := [track for track in gone if not track.missing]:
            with self._database.write() as db:
                storing.mark_missing(db, newly_gone)
        return ScanReport(
            added=self._tally["added"],
            changed=self._tally["changed"],
            moved=self._tally["moved"],
            unchanged=self._tally["unchanged"],
            missing=len(gone),
            skipped=dict(self._walk.skipped),
            failures=tuple(self._walk.failures),
            cancelled=cancelled,
        )

    def _see(self, stored: bytes, status: os.stat_result) -> None:
        track, stamp = self._unseen.get(stored), paths.stamp(status)
        if track and track.stamp == stamp:
            self._tally["unchanged"] += 1
            if track.missing:
                self._back.append(track)
            return
        if self._videos.get(stored) == stamp:
            self._walk.skipped[Skip.VIDEO] += 1
            return
        read = reading.read(path := paths.decode(stored), stamp)
        if read.is_video and not track:
            self._walk.skipped[Skip.VIDEO] += 1
            with self._database.write() as db:
                db.execute(insert(videos).prefix_with("OR REPLACE").values(path=stored, stamp=stamp))
            return
        if read.error:
            self._walk.failures.append(FileError(path, read.error))
        is_worth_it = not read.error and (
            (track and track.fingerprint) or self._moves.may_have_moved(read, status)
        )
        fingerprint = reading.fingerprint(path) if is_worth_it else None
        if not track:
            self._add(Arrival.of(read, self._moves.claim(path, status, fingerprint), fingerprint))
        elif fingerprint in (None, track.fingerprint) and track.id not in self._moves.claimed:
            self._add(Arrival.of(read, track, fingerprint))
        else:
            # The audio that was here may turn up later in the walk, as when files have swapped names.
            self._other_audio.append((Arrival(read, track, fingerprint), status))

    def _place_other_audio(self) -> None:
        origins = [
            self._moves.claim(each.reading.path, status, each.fingerprint)
            for each, status in self._other_audio
        ]
        for (each, _), origin in zip(self._other_audio, origins, strict=True):
            stayed = each.track if each.track and each.track.id not in self._moves.claimed else None
            self._add(Arrival.of(each.reading, origin or stayed, each.fingerprint))

    def _add(self, arrival: Arrival) -> None:
        track = arrival.track
        self._tally["added" if not track else "changed" if track.path == arrival.path else "moved"] += 1
        self._batch.append(arrival)

    def _commit(self) -> None:
        if self._batch or self._back:
            with self._database.write() as db:
                storing.store(db, self._batch)
                storing.mark_missing(db, self._back, missing=False)
            self._batch, self._back = [], []
        self._job.report("Scanning", self._tally.total(), None)
