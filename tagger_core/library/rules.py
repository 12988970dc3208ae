"""Which folders were added, excluded or marked never to be written."""

import os

from sqlalchemy import ColumnElement, Connection, false, or_, select

from tagger_core.library import paths
from tagger_core.library.records import FolderRule
from tagger_core.library.schema import folders, tracks

PROTECTING = (FolderRule.EXCLUDED, FolderRule.NEVER_WRITE)


def added(db: Connection) -> list[bytes]:
    return list(db.scalars(select(folders.c.path).where(folders.c.added).order_by(folders.c.path)))


def ruled(db: Connection, *rules: FolderRule) -> list[bytes]:
    return list(db.scalars(select(folders.c.path).where(folders.c.rule.in_(rules))))


def in_protected_folder(db: Connection) -> ColumnElement[bool]:
    return or_(false(), *(paths.within(tracks.c.path, folder) for folder in ruled(db, *PROTECTING)))


def is_protected(db: Connection, path: bytes) -> bool:
    """Also when a symlink leads into such a folder from outside."""
    if not (protected := ruled(db, *PROTECTING)):
        return False
    names = (path, paths.real(paths.decode(os.path.realpath(path)).parent))
    return any(paths.is_within(name, folder) for name in names for folder in protected)
