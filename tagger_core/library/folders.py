"""Adding, listing and forgetting folders."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Connection, LargeBinary, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from tagger_core.errors import FileError
from tagger_core.library import paths
from tagger_core.library.arrays import among
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.records import Folder, FolderRule, Selection
from tagger_core.library.schema import folders, tracks, videos


def add(database: Database, named: Iterable[Path]) -> None:
    if not (roots := [paths.real(path) for path in named if paths.is_folder(path)]):
        return
    put = insert(folders).on_conflict_do_update(["path"], set_={"added": True})
    with database.write() as db:
        db.execute(put, [{"path": root, "added": True} for root in roots])


def listing(database: Database, parent: Path | None) -> list[Folder]:
    with database.read() as db:
        stored = {row.path: row for row in db.execute(select(folders))}
        counts = _below(db, _name(db, parent)) if parent else {path: _count(db, path) for path in stored}
    return [
        Folder(
            paths.decode(path),
            count,
            added=path in stored and stored[path].added,
            rule=FolderRule(stored[path].rule) if path in stored else FolderRule.NORMAL,
        )
        for path, count in sorted(counts.items())
    ]


def set_rule(database: Database, folder: Path, rule: FolderRule) -> None:
    with database.write() as db:
        name, real = _name(db, folder), paths.real(folder)
        is_known = db.scalar(select(folders.c.path).where(folders.c.path == real)) or _count(db, name)
        # A misspelt folder would leave the person believing that the right one is safe.
        if not is_known and not paths.is_folder(folder):
            raise FileError(folder, "no such folder")
        put = insert(folders).values(path=real, rule=rule)
        db.execute(put.on_conflict_do_update(["path"], set_={"rule": rule}))
        if rule is FolderRule.EXCLUDED:
            db.execute(update(tracks).where(paths.within(tracks.c.path, name)).values(missing=True))
        _drop_blank_rows(db)


def forget_tracks(database: Database, selection: Selection) -> int:
    with database.write() as db:
        return db.execute(delete(tracks).where(among(tracks.c.id, selecting.ids(db, selection)))).rowcount


def forget_folder(database: Database, folder: Path) -> int:
    with database.write() as db:
        name = _name(db, folder)
        count = db.execute(delete(tracks).where(paths.within(tracks.c.path, name))).rowcount
        db.execute(delete(videos).where(paths.within(videos.c.path, name)))
        known = db.execute(
            update(folders).where(paths.within(folders.c.path, name)).values(added=False)
        ).rowcount
        if not count and not known:
            raise FileError(folder, "not in the library")
        _drop_blank_rows(db)
        return count


def _name(db: Connection, folder: Path) -> bytes:
    """Tracks that a scan found through a symlink are stored under the link."""
    as_given = bytes(folder.absolute())
    return as_given if _count(db, as_given) else paths.real(folder)


def _count(db: Connection, folder: bytes) -> int:
    return db.execute(select(func.count()).where(paths.within(tracks.c.path, folder))).scalar_one()


def _below(db: Connection, parent: bytes) -> dict[bytes, int]:
    start = paths.prefix(parent)
    rest = func.substr(tracks.c.path, len(start) + 1)
    end = func.instr(rest, paths.SEPARATOR)
    name = func.substr(rest, 1, end - 1, type_=LargeBinary)
    rows = select(name, func.count()).where(paths.within(tracks.c.path, parent), end > 0).group_by(name)
    return {start + child: count for child, count in db.execute(rows)}


def _drop_blank_rows(db: Connection) -> None:
    db.execute(delete(folders).where(~folders.c.added, folders.c.rule == FolderRule.NORMAL))
