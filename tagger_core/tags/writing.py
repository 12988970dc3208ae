"""Carry out a planned change."""

import os

from tagger_core.atomic import check_replaceable
from tagger_core.tags.block import Block
from tagger_core.tags.change import Change, ChangedError, WriteOptions
from tagger_core.tags.formats import Container, require
from tagger_core.tags.opening import opened
from tagger_core.tags.planning import fields_of
from tagger_core.tags.replacing import CHANGED, replacement
from tagger_core.tags.source import FormatError, Source
from tagger_core.tags.verifying import verify


def apply(change: Change, options: WriteOptions | None = None) -> None:
    """Replace the file with a verified copy that has the new fields. An empty change does nothing.

    Raises FileError, and then the file is as it was; ChangedError if it is no longer the one planned for.
    """
    if change.is_empty:
        return
    path = change.path
    keep_mtime = options is not None and options.keep_mtime
    with opened(path):  # for reading, so that a read-only file is called that
        check_replaceable(path)
    with opened(path, "r+b") as source, replacement(path, source.file, keep_mtime) as copy:
        original = require(source, path)
        status = os.fstat(source.file.fileno())
        if (status.st_size, status.st_mtime_ns) != (change.size, change.mtime_ns):
            raise ChangedError(path, CHANGED)
        found = fields_of(original, original.block)
        if (found, found.dialect, found.entries) != (change.old, change.old.dialect, change.old.entries):
            raise ChangedError(path, CHANGED)
        block = _new_block(original, change)
        original.write_copy(copy, block)
        copy.flush()
        try:
            verify(original, require(Source(copy), path), block)
        except FormatError as error:
            raise FormatError(f"left as it was, because the tagged copy failed its check: {error}") from error


def _new_block(original: Container, change: Change) -> Block | None:
    if change.new.dialect is None:
        return None
    return (original.block or original.seeded()).with_entries(change.new.entries)
