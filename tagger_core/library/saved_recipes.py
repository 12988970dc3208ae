"""The playlists that a library keeps, as recipes."""

import json
from dataclasses import asdict

from sqlalchemy import delete, insert, select

from tagger_core.errors import EarmarkError
from tagger_core.library import paths, schema
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.recipe import Recipe
from tagger_core.library.records import Sort

_saved = schema.playlists.c


def listing(database: Database) -> list[Recipe]:
    with database.read() as db:
        stored = [json.loads(text) for text in db.scalars(select(_saved.recipe).order_by(_saved.name))]
    for fields in stored:
        fields["order"] = Sort(fields["order"])
        fields["tracks"] = None if fields["tracks"] is None else tuple(fields["tracks"])
    return [Recipe(**fields) for fields in stored]


def save(database: Database, recipe: Recipe) -> None:
    if not recipe.name.strip():
        raise EarmarkError("A playlist needs a name to be saved.")
    with database.write() as db:
        selecting.matches(db, recipe.query)
        row = {"name": paths.storable(recipe.name), "recipe": json.dumps(asdict(recipe))}
        db.execute(insert(schema.playlists).prefix_with("OR REPLACE").values(row))


def remove(database: Database, name: str) -> None:
    with database.write() as db:
        if not db.execute(delete(schema.playlists).where(_saved.name == paths.storable(name))).rowcount:
            raise EarmarkError(f"There is no saved playlist {name}.")
