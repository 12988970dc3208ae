"""Work out what a write or an undo will do, without touching the file."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tagger_core.atomic import check_replaceable
from tagger_core.errors import FileError
from tagger_core.tag import Category
from tagger_core.tags import values
from tagger_core.tags.block import WRITABLE, Block, Field
from tagger_core.tags.change import Change, Edit, Fields, WriteOptions
from tagger_core.tags.formats import Container, require
from tagger_core.tags.opening import opened
from tagger_core.tags.source import FormatError


def read_fields(path: Path) -> Fields:
    """The fields as they are now. Compare them with a Change's to tell whether it was applied."""
    with _parsed(path) as container:
        return fields_of(container, container.block)


def plan(path: Path, edit: Edit, options: WriteOptions | None = None) -> Change:
    """What `edit` would do to the file. Raises FileError with the cause if it would be refused."""
    options = options or WriteOptions()
    for tag in edit.add:
        if not values.is_single_value(tag.name):
            raise FileError(path, f"{tag.name!r} can't be stored as one value")
    with _parsed(path) as container:
        wanted = dict(fields_of(container, container.block).texts)
        join = options.dj_profile or not container.dialect.has_multiple_values
        for category in Category:
            add = [tag.name for tag in edit.add if tag.category == category]
            remove = [tag.name for tag in edit.remove if tag.category == category]
            wanted[Field(category)] = values.edited(wanted[Field(category)], add, remove, join)
        if options.dj_profile and options.dj_comment and (edit.add or edit.remove):
            segment = values.segment_for(values.single_values(wanted[Field.MOOD] + wanted[Field.INSTRUMENT]))
            wanted[Field.COMMENT] = values.with_segment(wanted[Field.COMMENT], segment)
        return _change(path, container, _holding(container, container.block, wanted))


def plan_undo(path: Path, old: Fields, new: Fields) -> Change:
    """Take back the write that turned `old` into `new`, keeping what others have done since."""
    with _parsed(path) as container:
        now = fields_of(container, container.block)
        written = [field for field in WRITABLE if old.texts[field] != new.texts[field]]
        wanted = dict(now.texts)
        for field in written:
            wanted[field] = _taken_back(container, field, now, old, new)
        block = container.block
        if block and now.dialect == new.dialect:
            if old.dialect is None and now == new and container.holds_only_seeds():
                block = None
            elif old.dialect is not None:
                exact = [field for field in written if now.texts[field] == new.texts[field]]
                block = block.with_entries({field: old.entries[field] for field in exact})
        return _change(path, container, _holding(container, block, wanted))


def fields_of(container: Container, block: Block | None) -> Fields:
    """The fields that the file would have with `block` as its tag."""
    shown = container.shown(block)
    return Fields(
        texts={field: shown.get(field, ()) for field in WRITABLE},
        dialect=block.dialect.name if block else None,
        entries={field: block.of(field) if block else () for field in WRITABLE},
    )


@contextmanager
def _parsed(path: Path) -> Iterator[Container]:
    with opened(path) as source:
        yield require(source, path)


def _taken_back(container: Container, field: Field, now: Fields, old: Fields, new: Fields) -> tuple[str, ...]:
    current, before, after = now.texts[field], old.texts[field], new.texts[field]
    join = not container.dialect.has_multiple_values
    if current == after:
        needs_joining = join and now.dialect != new.dialect and field is not Field.COMMENT
        return values.joined(before) if needs_joining else before
    if field is Field.COMMENT:
        is_ours = values.segment_in(current) == values.segment_in(after)
        return values.with_segment(current, values.segment_in(before)) if is_ours else current
    removed = values.lacking(values.single_values(before), after)
    added = values.lacking(values.single_values(after), before)
    return values.edited(current, add=removed, remove=added, join=join)


def _holding(
    container: Container, block: Block | None, wanted: Mapping[Field, tuple[str, ...]]
) -> Block | None:
    """`block`, changed where it doesn't show the `wanted` texts."""
    shown = container.shown(block)
    for field, texts in wanted.items():
        if shown.get(field, ()) == texts:
            continue
        block = (block or container.seeded()).with_texts(field, texts)
        if not texts and container.shown(block).get(field):
            # The value is also in an older tag that isn't ours to edit. A blank field hides it.
            block = block.with_texts(field, ("",))
        if (read_back := container.shown(block).get(field, ())) != texts:
            asked, got = (values.JOINER.join(each) for each in (texts, read_back))
            raise FormatError(f"the {field} {asked!r} would be read back as {got!r}")
    return block


def _change(path: Path, container: Container, block: Block | None) -> Change:
    status = os.fstat(container.source.file.fileno())
    old, new = fields_of(container, container.block), fields_of(container, block)
    if old != new:
        check_replaceable(path)
        container.check(block)
    return Change(path, old, new, status.st_size, status.st_mtime_ns, hard_links=max(0, status.st_nlink - 1))
