"""The settings that a library stores, so that the window and the commands share them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from sqlalchemy import Connection, insert, select

from tagger_core.errors import EarmarkError
from tagger_core.library import schema
from tagger_core.tag import Category


@dataclass(frozen=True, slots=True)
class Settings:
    keep_mtime: bool = False
    """Off by default, because servers rescan by modification times."""
    dj_profile: bool = False
    """Join values with "; " everywhere."""
    dj_comment: bool = False
    """With the DJ profile, keep a marked segment in the comment."""
    categories: frozenset[Category] = frozenset(Category)
    """Which get written. Decisions in the others wait."""
    strictness: Mapping[Category, float] = field(default_factory=lambda: dict.fromkeys(Category, 0.0))
    """From -1 (more suggestions) to 1 (fewer)."""
    learn_from_files: bool = False
    """Take the genres and moods that are in the files as examples too."""
    keep_learning: bool = True
    """Whether a window learns by itself. Forgetting turns it off, and `Library.learn` on."""

    def __post_init__(self) -> None:
        if not all(-1 <= value <= 1 for value in self.strictness.values()):
            raise EarmarkError("A strictness is a number from -1 to 1.")


def load(db: Connection) -> Settings:
    stored = {name: json.loads(value) for name, value in db.execute(select(schema.settings))}
    settings = Settings(**stored)
    return replace(
        settings,
        categories=frozenset(map(Category, settings.categories)),
        strictness={category: settings.strictness.get(category, 0.0) for category in Category},
    )


def save(db: Connection, settings: Settings) -> None:
    values = {each.name: getattr(settings, each.name) for each in fields(settings)}
    values |= {"categories": sorted(settings.categories), "strictness": dict(settings.strictness)}
    rows = [{"name": name, "value": json.dumps(value)} for name, value in values.items()]
    db.execute(insert(schema.settings).prefix_with("OR REPLACE"), rows)
