"""Type a few letters to add a tag that the library knows, or a whole name to make one."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from earmark.gui.completing import CompletingField
from earmark.gui.text import CATEGORIES
from tagger_core.tag import Tag, spelling_key

_MOST = 7


class AddTag(CompletingField):
    added = Signal(object)

    def __init__(self) -> None:
        super().__init__("Add a tag", "Add a genre, mood or instrument…  (T)")
        self.known: Sequence[Tag] = ()
        self._tags: list[Tag] = []
        self.textEdited.connect(self._offer)
        self.chosen.connect(self._add)
        self.left.connect(self.clear)

    def _offer(self) -> None:
        name = self.text().strip()
        key = spelling_key(name)
        found = [tag for tag in self.known if key in spelling_key(tag.name)] if name else []
        found.sort(key=lambda tag: (spelling_key(tag.name).index(key), len(tag.name)))
        taken = {tag.category for tag in found if spelling_key(tag.name) == key}
        new = [Tag(category, name) for category in CATEGORIES if name and category not in taken]
        self._tags = [*found[:_MOST], *new]
        choices = [f"{tag.name} ({tag.category})" for tag in found[:_MOST]]
        self.offer([*choices, *(f"New {tag.category}: {tag.name}" for tag in new)], preselect=True)

    def _add(self, number: int) -> None:
        self.added.emit(self._tags[number])
        self.left.emit()
