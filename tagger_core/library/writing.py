"""Turn decisions into changes to files."""

import time
from contextlib import suppress

from sqlalchemy import Connection, func, insert, select, update

from tagger_core import tags
from tagger_core.errors import FileError
from tagger_core.job import Job
from tagger_core.library import (
    file_values,
    journal,
    paths,
    queues,
    rereading,
    rules,
    schema,
    settings,
    storing,
    vocabulary,
)
from tagger_core.library.database import Database
from tagger_core.library.journal_states import EntryState, WriteState
from tagger_core.library.query import selecting
from tagger_core.library.records import IN_FILE, Selection, TagState
from tagger_core.library.reports import FileChange, WritePreview, WriteReport
from tagger_core.library.schema import track_tags, tracks, writes
from tagger_core.library.storing import Known
from tagger_core.tag import Category, Tag

# Until a write has been timed: a slow disk or a fast network.
_BYTES_PER_SECOND = 50e6
_row = track_tags.c


def preview(database: Database, selection: Selection, job: Job) -> WritePreview:
    planner = _Planner(database, selection)
    changes, refused = [], []
    for track_id in job.each("Reading", planner.ids):
        try:
            planned = planner.plan(track_id)
        except FileError as error:
            refused.append(error)
            continue
        if planned:
            _, change, has_dj_data = planned
            old, new = change.old, change.new
            sides = (old.values, new.values, old.comment, new.comment)
            changes.append(
                FileChange(track_id, change.path, *sides, change.size, change.hard_links, has_dj_data)
            )
    job.check()
    with database.read() as db:
        timed = select(writes.c.bytes_per_second).where(writes.c.bytes_per_second > 0)
        speed = db.scalar(timed.order_by(writes.c.id.desc()).limit(1))
        may_offer = not db.scalar(select(func.count(writes.c.id))) and not settings.load(db).dj_profile
    return WritePreview(
        tuple(changes),
        tuple(refused),
        planner.protected,
        seconds=sum(change.size for change in changes) / (speed or _BYTES_PER_SECOND),
        offer_dj_profile=may_offer and any(change.has_dj_data for change in changes),
    )


def write(database: Database, selection: Selection, job: Job) -> WriteReport:
    with journal.exclusive(database, job):
        planner = _Planner(database, selection)
        writer = _Writer(database, planner)
        failures = []
        for track_id in job.each("Writing", planner.ids):
            try:
                writer.write(track_id)
            except FileError as error:
                journal.note_failure(database, track_id, error)
                failures.append(error)
        writer.finish()
    return WriteReport(writer.files, tuple(failures), planner.protected, job.cancelled)


class _Planner:
    def __init__(self, database: Database, selection: Selection) -> None:
        self._database = database
        self._spellings: dict[int, str] = {}
        self.protected = 0
        with database.read() as db:
            self.ids = selecting.ids(db, selection, tracks.c.ready)

    def plan(self, track_id: int) -> tuple[Known, tags.Change, bool] | None:
        """The change that is due, and whether the file has DJ data. Raises FileError."""
        with self._database.read() as db:
            if not (found := storing.known(db, tracks.c.id == track_id)):
                return None
            if rules.is_protected(db, found[0].path):
                self.protected += 1
                return None
        track = rereading.refreshed(self._database, found[0])
        with self._database.read() as db:
            stored = db.execute(
                select(tracks.c.file_values, tracks.c.has_dj_data).where(tracks.c.id == track_id)
            ).first()
            edit = self._edit(db, track_id, stored.file_values) if stored else tags.Edit()
            options = journal.write_options(db)
        if not stored or edit == tags.Edit():
            return None
        change = tags.plan(paths.decode(track.path), edit, options)
        return None if change.is_empty else (track, change, stored.has_dj_data)

    def _edit(self, db: Connection, track_id: int, in_file: str) -> tags.Edit:
        tag = schema.tags.c
        due = (_row.track_id == track_id, (_row.state + 0).in_(queues.UNWRITTEN))
        rows = select(tag.id, tag.category, _row.state).select_from(track_tags.join(schema.tags)).where(*due)
        # Players that show one value show the first: what the person named, then the likeliest.
        rows = rows.order_by(_row.origin, _row.confidence.desc(), tag.id)
        categories = settings.load(db).categories
        add, unwanted = [], set()
        for tag_id, category, state in db.execute(rows).all():
            if category in categories and state == TagState.ACCEPTED:
                add.append(Tag(Category(category), self._spelling(db, tag_id)))
            elif category in categories:
                unwanted.add(tag_id)
        present = vocabulary.find(db, file_values.unpack(in_file)) if unwanted else {}
        return tags.Edit(tuple(add), tuple(value for value, tag_id in present.items() if tag_id in unwanted))

    def _spelling(self, db: Connection, tag_id: int) -> str:
        """The name that the person gave the tag, or else the commonest in the library's files."""
        if tag_id not in self._spellings:
            tag = schema.tags.c
            own_name, name = db.execute(select(tag.own_name, tag.name).where(tag.id == tag_id)).one()
            used = (
                select(_row.in_file)
                .where(_row.tag_id == tag_id, _row.state.in_(IN_FILE))
                .group_by(_row.in_file)
            )
            ranked = db.scalars(used.order_by(func.count().desc(), _row.in_file != name, _row.in_file)).all()
            self._spellings[tag_id] = own_name or next(filter(str.isprintable, ranked), name)
        return self._spellings[tag_id]


class _Writer:
    def __init__(self, database: Database, planner: _Planner) -> None:
        self._database = database
        self._planner = planner
        self._started = time.monotonic()
        self._bytes = 0
        self.files = 0
        with database.read() as db:
            last = db.execute(select(writes).order_by(writes.c.id.desc()).limit(1)).first()
        self._write_id = last.id if last and last.state == WriteState.WRITING else None

    def write(self, track_id: int) -> None:
        with suppress(tags.ChangedError):
            return self._attempt(track_id)
        return self._attempt(track_id)

    def finish(self) -> None:
        if self._write_id:
            speed = self._bytes / max(time.monotonic() - self._started, 0.001)
            with self._database.write() as db:
                done = update(writes).where(writes.c.id == self._write_id)
                db.execute(done.values(state=WriteState.DONE, bytes_per_second=speed))

    def _attempt(self, track_id: int) -> None:
        if not (planned := self._planner.plan(track_id)):
            return
        track, change, _ = planned
        with self._database.write() as db:
            if not storing.known(db, tracks.c.id == track_id):  # forgotten meanwhile
                return
            if self._write_id is None:
                self._write_id = db.execute(
                    insert(writes).values(time=time.time(), state=WriteState.WRITING)
                ).lastrowid
            entry = insert(schema.journal).values(
                write_id=self._write_id,
                track_id=track_id,
                state=EntryState.CHANGING,
                old=change.old.to_json(),
                new=change.new.to_json(),
            )
            entry_id = db.execute(entry).lastrowid
        journal.apply(self._database, entry_id, track, change, undoing=False)
        self.files += 1
        self._bytes += change.size
