"""The table of old beside new that comes before a write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from earmark.gui.chips import GAP, draw_chip
from earmark.gui.dialogs.base import TextTable
from earmark.gui.text import CATEGORIES
from earmark.gui.tracks.model import Index
from tagger_core.library import FileChange, TagState


@dataclass(frozen=True)
class Values:
    old: Sequence[str]
    new: Sequence[str]

    def __str__(self) -> str:
        return "; ".join(self.new)

    def states(self) -> list[tuple[str, TagState]]:
        kept = [(name, TagState.IN_FILE if name in self.old else TagState.ACCEPTED) for name in self.new]
        return [*kept, *((name, TagState.REMOVING) for name in self.old if name not in self.new)]


def rows_of(change: FileChange) -> Iterator[tuple[object, ...]]:
    """One for each field that changes. The first names the file."""
    fields: list[tuple[str, str, object]] = [
        (category.title(), "; ".join(old), Values(old, new))
        for category in CATEGORIES
        if (old := change.old.get(category, ())) != (new := change.new.get(category, ()))
    ]
    if change.old_comment != change.new_comment:
        fields.append(("Comment", change.old_comment, change.new_comment))
    name = f"{change.path.parent.name}/{change.path.name}" + (" (hard link)" if change.hard_links else "")
    for place, (field, before, after) in enumerate(
        fields or [("Layout", "", "The same values, laid out anew")]
    ):
        yield "" if place else name, field, before or "—", after


class ChangeTable(TextTable):
    def __init__(self) -> None:
        super().__init__("Changes", {"File": 260, "Field": 90, "Now": 170, "After writing": 300})
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setItemDelegateForColumn(3, _NewValues(self))


class _NewValues(QStyledItemDelegate):
    def __init__(self, table: ChangeTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        values = self._table.rows[index.row()][index.column()]
        if not isinstance(values, Values):
            super().paint(painter, option, index)
            return
        room = QRectF(option.rect).adjusted(GAP, 0, -GAP, 0)
        for name, state in values.states():
            if room.width() > 2 * GAP:
                room.setLeft(room.left() + GAP + draw_chip(painter, room, name, state))
