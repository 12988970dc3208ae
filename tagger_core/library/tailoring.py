"""Library-wide choices that change what is suggested, and under which name."""

from sqlalchemy import ColumnElement, Connection, exists, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from tagger_core.errors import EarmarkError
from tagger_core.job import Job
from tagger_core.library import file_values, queues, settings, suggestions, vocabulary
from tagger_core.library.arrays import among, fetch_ids
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.records import Decision, Origin, Selection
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
        tag_id = _id(db, tag)
        touched = _holders(db, tag_id)
        parted: list[int] = []
        if name is None:
            parted = _reset(db, tag.category, tag_id)
        elif (kept := _name(db, tag_id, vocabulary.checked(Tag(tag.category, name)))) != tag_id:
            touched = sorted({*touched, *_holders(db, kept)})
        for some in job.chunks("Updating", touched):
            file_values.refresh(db, some)
        _suggest_again(db, job)
        if parted:
            _follow_suggestions(db, tag_id, parted)
            for some in job.chunks("Updating", touched):
                queues.settle(db, some)


def _id(db: Connection, tag: Tag) -> int:
    if not (found := vocabulary.find(db, [tag])):
        raise EarmarkError(f"There is no {tag.category} {tag.name} in this library.")
    return found[tag]


def _name(db: Connection, tag_id: int, named: Tag) -> int:
    """Make one tag of the two, and return the id that it has."""
    other = vocabulary.ensure(db, [named], vocabulary.NamedBy.FILE)[named]
    # A name that nothing uses becomes a spelling of the tag. Then no decision moves, and a reset is exact.
    is_unused = select(tags.c.id).where(
        tags.c.id == other,
        tags.c.named_by != vocabulary.NamedBy.MODEL,
        tags.c.own_name.is_(None),
        ~exists().where(_row.tag_id == other),
    )
    kept, merged = (tag_id, other) if db.scalar(is_unused) else (other, tag_id)
    db.execute(update(tags).where(tags.c.id == kept).values(own_name=named.name))
    if kept != merged:
        spellings = (tags.c.id == merged) | (tags.c.renamed_to == merged)
        db.execute(update(tags).where(spellings).values(renamed_to=kept, own_name=None))
        _copy_decisions(db, merged, kept)
        _drop_decisions(db, merged)
    return kept


def _reset(db: Connection, category: Category, tag_id: int) -> list[int]:
    """Give the tag its first name, and return the tags that are their own again."""
    parted = fetch_ids(db, select(tags.c.id).where(tags.c.renamed_to == tag_id))
    db.execute(update(tags).where(among(tags.c.id, parted)).values(renamed_to=None))
    db.execute(update(tags).where(tags.c.id == tag_id).values(own_name=None))
    # A file's value takes its decision along, or it would look as if another program had deleted it.
    spellings = select(_row.in_file).where(_row.tag_id == tag_id, _row.in_file.is_not(None)).distinct()
    for value, owner in vocabulary.find(db, [Tag(category, name) for name in db.scalars(spellings)]).items():
        if owner != tag_id:
            _copy_decisions(db, tag_id, owner, _row.in_file == value.name)
            _drop_decisions(db, tag_id, _row.in_file == value.name)
    return parted


def _follow_suggestions(db: Connection, tag_id: int, parted: list[int]) -> None:
    """An answer to a suggestion goes to the tag that is suggested now. A refusal holds for both."""
    other = track_tags.alias().c

    def suggests(ids: list[int]) -> ColumnElement[bool]:
        theirs = (other.track_id == _row.track_id, among(other.tag_id, ids), other.confidence.is_not(None))
        return exists().where(*theirs) & _row.in_file.is_(None)

    is_refusal = _row.decision.in_((Decision.REJECTED, Decision.REMOVED))
    # The person may have meant a tag that they accepted by name, whatever was suggested.
    is_theirs = _row.confidence.is_(None) & (
        (_row.decision == Decision.RETURNED) | _row.origin.in_((Origin.BULK, Origin.BULK_ADD))
    )
    for each in parted:
        _copy_decisions(db, tag_id, each, suggests([each]), is_refusal | is_theirs)
    _drop_decisions(db, tag_id, suggests(parted), is_theirs)


def _copy_decisions(db: Connection, source: int, target: int, *conditions: ColumnElement[bool]) -> None:
    """Where both tags have a decision, that of `target` holds."""
    names = ["track_id", "tag_id", "decision", "origin"]
    rows = select(_row.track_id, literal(target), _row.decision, _row.origin)
    put = insert(track_tags).from_select(
        names, rows.where(_row.tag_id == source, _row.decision.is_not(None), *conditions)
    )
    values = {"decision": put.excluded.decision, "origin": put.excluded.origin}
    db.execute(put.on_conflict_do_update(names[:2], set_=values, where=_row.decision.is_(None)))


def _drop_decisions(db: Connection, tag_id: int, *conditions: ColumnElement[bool]) -> None:
    decided = update(track_tags).where(_row.tag_id == tag_id, _row.decision.is_not(None), *conditions)
    db.execute(decided.values(decision=None, origin=None))


def _holders(db: Connection, tag_id: int) -> list[int]:
    return sorted(fetch_ids(db, select(_row.track_id).where(_row.tag_id == tag_id)))


def _suggest_again(db: Connection, job: Job, selection: Selection = "") -> None:
    for some in job.chunks("Suggesting", selecting.ids(db, selection)):
        suggestions.revise(db, some)
