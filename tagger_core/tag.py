"""A tag, and when two spellings are the same one."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Self

from tagger_core.errors import EarmarkError


class NotATagError(EarmarkError, ValueError):
    """The text is not CATEGORY:NAME."""


class Category(StrEnum):
    GENRE = "genre"
    INSTRUMENT = "instrument"
    MOOD = "mood"


@dataclass(frozen=True, order=True, slots=True)
class Tag:
    category: Category
    name: str

    def __str__(self) -> str:
        return f"{self.category}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """The tag that `mood:Calm` names. The name may be in quotes, so that a query term can be pasted."""
        category, _, name = (part.strip() for part in text.partition(":"))
        if len(name) > 1 and name[0] == name[-1] == '"':
            name = name[1:-1].strip()
        if category.lower() not in tuple(Category) or not name:
            raise NotATagError(f"A tag is genre:NAME, mood:NAME or instrument:NAME, and {text!r} is not.")
        return cls(Category(category.lower()), name)


def fold(text: str) -> str:
    """`text` without case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    # Only the Latin, Greek and Cyrillic accents: in other scripts a mark makes another letter.
    return "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f")


_SYNONYMS = {
    "rnb": "randb",
    "rhythmandblues": "randb",
    "drumnbass": "drumandbass",
    "rocknroll": "rockandroll",
}


@lru_cache(maxsize=65536)
def spelling_key(name: str) -> str:
    """What the spellings of one tag share: `Hip-Hop` and `hip hop`, or `R&B` and `RnB`."""
    folded = fold(name).replace("&", "and")
    key = "".join(c for c in folded if c in "+#" or unicodedata.category(c)[0] not in "PZC")
    return _SYNONYMS.get(key, key) or folded.strip()
