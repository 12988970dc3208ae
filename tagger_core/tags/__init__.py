"""Read and write the tags of one music file. Knows no library.

change = plan(path, Edit(add=(Tag(Category.MOOD, "Calm"),)))
apply(change)
apply(plan_undo(path, change.old, change.new))
"""

from tagger_core.atomic import is_temporary, sweep
from tagger_core.tags.change import Change, ChangedError, Edit, Fields, WriteOptions
from tagger_core.tags.planning import plan, plan_undo, read_fields
from tagger_core.tags.reading import FileTags, read, read_cover
from tagger_core.tags.writing import apply

__all__ = [
    "Change",
    "ChangedError",
    "Edit",
    "Fields",
    "FileTags",
    "WriteOptions",
    "apply",
    "is_temporary",
    "plan",
    "plan_undo",
    "read",
    "read_cover",
    "read_fields",
    "sweep",
]
