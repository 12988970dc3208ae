"""Export playlists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import select

from tagger_core import playlists
from tagger_core.errors import FileError
from tagger_core.job import Job
from tagger_core.library import browsing, counting, picking, schema
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.query.parser import parse, tag_query
from tagger_core.library.recipe import Exported, Picked, Recipe
from tagger_core.library.records import CARRIED, Track
from tagger_core.playlists import Entry, PathStyle, Rules
from tagger_core.tag import Category, Tag


def export(
    database: Database, recipe: Recipe, path: Path, style: PathStyle | None, overwrite: bool, job: Job
) -> Exported:
    with database.read() as db:
        picked = picking.pick(db, recipe)
    return _export(database, recipe, picked, path, style, overwrite, job)


def export_each(
    database: Database,
    category: Category,
    recipe: Recipe,
    pattern: Path,
    style: PathStyle | None,
    overwrite: bool,
    job: Job,
) -> list[Exported | FileError]:
    if pattern.suffix.lower() not in playlists.FORMATS:
        raise FileError(pattern, f"the extension must be one of {', '.join(playlists.FORMATS)}")
    with database.read() as db:
        selecting.matches(db, recipe.query)
    wanted = [
        each.tag
        for each in counting.tags(database)
        if each.tag.category == category and each.tracks and not each.hidden
    ]
    results: list[Exported | FileError] = []
    for tag in job.each("Exporting", wanted):
        query = f"({recipe.query}) {tag_query(tag)}" if recipe.query.strip() else tag_query(tag)
        narrowed = replace(recipe, query=query, name=tag.name)
        with database.read() as db:
            picked = picking.pick(db, narrowed)
        if picked.ids:
            path = pattern.with_name(f"{pattern.stem} - {narrowed.file_stem}{pattern.suffix}")
            try:
                results.append(_export(database, narrowed, picked, path, style, overwrite, Job()))
            except FileError as error:
                results.append(error)
    return results


def _export(
    database: Database,
    recipe: Recipe,
    picked: Picked,
    path: Path,
    style: PathStyle | None,
    overwrite: bool,
    job: Job,
) -> Exported:
    # Only a spreadsheet has room for the scores, which cost more to fetch than all the rest.
    entries = _entries(database, picked.ids, path.suffix.lower() == ".csv", job)
    rules = _rules(database, recipe, path) if path.suffix.lower() == ".nsp" else None
    result = playlists.export(path, recipe.name, entries, style, rules=rules, overwrite=overwrite)
    return Exported(result.file, result.count, picked, result.left_out)


def _rules(database: Database, recipe: Recipe, path: Path) -> Rules:
    if recipe.max_minutes is not None:
        raise FileError(path, "a smart playlist's length is in tracks, not minutes")
    if recipe.tracks is not None:
        raise FileError(path, "a smart playlist holds rules, not chosen tracks")
    tag, in_file = schema.tags.c, schema.track_tags.c.in_file
    spellings = (
        select(tag.category, in_file).join_from(schema.track_tags, schema.tags).where(in_file.is_not(None))
    )
    with database.read() as db:
        known = [Tag(Category(category), name) for category, name in db.execute(spellings.distinct())]
    return Rules(parse(recipe.query), known, recipe.order, recipe.descending, recipe.max_tracks)


def _entries(database: Database, ids: Sequence[int], with_scores: bool, job: Job) -> Iterator[Entry]:
    for some in job.chunks("Exporting", ids):
        if with_scores:
            for each in browsing.details(database, some):
                yield _entry(each.track, each.prediction.scores if each.prediction else {})
        else:
            yield from (_entry(track, {}) for track in browsing.tracks(database, some))


def _entry(track: Track, scores: dict[Tag, float]) -> Entry:
    tags = tuple(each.tag for each in track.tags if each.state in CARRIED)
    return Entry(track.path, track.title, track.artist, track.album, track.duration, tags, scores)
