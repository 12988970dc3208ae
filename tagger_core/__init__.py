"""Everything in Earmark but its front ends.

    with Library() as library, Analyser() as analyser:
        library.scan(["/music"])
        for outcome in library.analyse(analyser): ...
        library.export("mood:calm", "calm.m3u8")

The names here load on first use: decode workers import this package too, and `Analyser` brings in torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tagger_core.errors import EarmarkError, FileError
from tagger_core.tag import Category, NotATagError, Tag

if TYPE_CHECKING:
    from tagger_core.analysis.analyser import Analyser
    from tagger_core.analysis.suggest import Prediction, describe
    from tagger_core.library import Job, Library, Recipe, Track

__all__ = [
    "Analyser",
    "Category",
    "EarmarkError",
    "FileError",
    "Job",
    "Library",
    "NotATagError",
    "Prediction",
    "Recipe",
    "Tag",
    "Track",
    "describe",
]

_HOMES = {
    "Analyser": "analysis.analyser",
    **dict.fromkeys(("Prediction", "describe"), "analysis.suggest"),
    **dict.fromkeys(("Job", "Library", "Recipe", "Track"), "library"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
