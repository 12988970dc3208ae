"""Library-wide choices that change what is suggested, and under which name."""

from sqlalchemy import Connection, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from tagger_core.errors import EarmarkError
from tagger_core.job import Job
from tagger_core.library import file_values, queues, settings, suggestions, vocabulary
from tagger_core.library.arrays import fetch_ids
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.records import Selection
from tagger_core.library.schema import tags, track_tags
from tagger_core.tag import Category, Tag

_row = track_tags.c


def set_settings(database: Database, new: settings.Settings, job: Job) -> None:
    with database.write() as db:
        old = settings.load(db)
        settings.save(db, new)
        if settings.load(db).strictness != old.strictness:
            _suggest_again(db, job)
        if new.categories != old.categories:
            waiting = select(_row.track_id).where(_row.state.in_(queues.UNWRITTEN)).distinct()
            for some in job.chunks("Updating", fetch_ids(db, waiting)):
                queues.settle(db, some)


def hide(database: Database, tag: Tag, hidden: bool, job: Job) -> None:
    with database.write() as db:
        db.execute(update(tags).where(tags.c.id == (tag_id := _id(db, tag))).values(hidden=hidden))
        _suggest_again(db, job, _holders(db, tag_id) if hidden else "")


def names(database: Database, wanted: list[Tag]) -> list[Tag]:
    with database.read() as db:
        ids = vocabulary.find(db, wanted)
        shown = vocabulary.shown(db, ids.values())
    return [shown[ids[tag]] if tag in ids else tag for tag in wanted]


def rename(database: Database, tag: Tag, name: str | None, job: Job) -> None:
    with database.write() as db:
        old = _id(db, tag)
        touched = _holders(db, old)
        if name is None:
            db.execute(update(tags).where(tags.c.renamed_to == old).values(renamed_to=None))
            db.execute(update(tags).where(tags.c.id == old).values(own_name=None))
            _drop_parted_decisions(db, tag.category, old)
        else:
            named = vocabulary.checked(Tag(tag.category, name))
            new = vocabulary.ensure(db, [named], vocabulary.NamedBy.FILE)[named]
            db.execute(update(tags).where(tags.c.id == new).values(own_name=named.name))
            if new == old:
                return
            merged = (tags.c.id == old) | (tags.c.renamed_to == old)
            db.execute(update(tags).where(merged).values(renamed_to=new, own_name=None))
            _move_decisions(db, old, new)
            touched = sorted({*touched, *_holders(db, new)})
        for some in job.chunks("Updating", touched):
            file_values.refresh(db, some)
        _suggest_again(db, job)


def _id(db: Connection, tag: Tag) -> int:
    if not (found := vocabulary.find(db, [tag])):
        raise EarmarkError(f"There is no {tag.category} {tag.name} in this library.")
    return found[tag]


def _move_decisions(db: Connection, old: int, new: int) -> None:
    """Where both tags have a decision, that of the tag which stays holds."""
    names = ["track_id", "tag_id", "decision", "origin"]
    decided = (_row.tag_id == old, _row.decision.is_not(None))
    put = insert(track_tags).from_select(
        names, select(_row.track_id, literal(new), _row.decision, _row.origin).where(*decided)
    )
    values = {"decision": put.excluded.decision, "origin": put.excluded.origin}
    db.execute(put.on_conflict_do_update(names[:2], set_=values, where=_row.decision.is_(None)))
    db.execute(update(track_tags).where(*decided).values(decision=None, origin=None))


def _drop_parted_decisions(db: Connection, category: Category, tag_id: int) -> None:
    """A file's value that is its own tag again must not look as if another program had deleted it."""
    spellings = select(_row.in_file).where(_row.tag_id == tag_id, _row.in_file.is_not(None)).distinct()
    owners = vocabulary.find(db, [Tag(category, name) for name in db.scalars(spellings)])
    parted = _row.in_file.in_([tag.name for tag, owner in owners.items() if owner != tag_id])
    db.execute(update(track_tags).where(_row.tag_id == tag_id, parted).values(decision=None, origin=None))


def _holders(db: Connection, tag_id: int) -> list[int]:
    return sorted(fetch_ids(db, select(_row.track_id).where(_row.tag_id == tag_id)))


def _suggest_again(db: Connection, job: Job, selection: Selection = "") -> None:
    for some in job.chunks("Suggesting", selecting.ids(db, selection)):
        suggestions.revise(db, some)
