"""The playlist builder's lists of tags, and the query that they stand for."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from earmark.gui import theme
from earmark.gui.text import CATEGORIES, one_line
from tagger_core.library import TagInfo, tag_query
from tagger_core.tag import Category, Tag

Picks = Mapping[Tag, bool]
"""True includes a tag, and False leaves it out."""

_TERM = re.compile(r'(?:[^\s()"]|"[^"]*")+')
_NEXT = {None: True, True: False, False: None}


def compose(picks: Picks, search: str) -> str:
    """Any of the tags picked in each category, none of those left out, and `search`."""
    parts = []
    for category in CATEGORIES:
        terms = [tag_query(tag) for tag in sorted(picks) if tag.category is category and picks[tag]]
        parts += [f"({' OR '.join(terms)})"] if len(terms) > 1 else terms
    parts += [f"-{tag_query(tag)}" for tag in sorted(picks) if not picks[tag]]
    search = search.strip()
    return " ".join([*parts, f"({search})"] if parts and search else parts or [search])


def decompose(query: str, tags: Sequence[Tag]) -> tuple[Picks, str]:
    """The picks and search that compose `query`. A query of another shape is all search."""
    meanings = {f"{sign}{tag_query(tag)}": (tag, not sign) for tag in tags for sign in ("", "-")}
    for end in reversed([*(match.start() for match in re.finditer(r" \(", query)), len(query)]):
        picks = dict(meanings[term] for term in _TERM.findall(query[:end]) if term in meanings)
        if compose(picks, search := query[end + 2 : -1]) == query:
            return picks, search
    return {}, query


class TagPicker(QListWidget):
    """A click or the space bar includes a tag, a second leaves it out, and a third lets it be."""

    changed = Signal()

    def __init__(self, category: Category) -> None:
        super().__init__()
        self.category = category
        self.picks: dict[Tag, bool] = {}
        self.tags: list[TagInfo] = []
        self.setAccessibleName(f"{category.title()}s to include or leave out")
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)  # else a click may move the list
        self.itemPressed.connect(self._cycle)
        self.itemDoubleClicked.connect(self._cycle)

    def offer(self, tags: Sequence[TagInfo], picks: Picks) -> None:
        self.picks = {tag: wanted for tag, wanted in picks.items() if tag.category is self.category}
        self.tags = [
            e
            for e in tags
            if e.tag in self.picks or (e.tag.category is self.category and e.tracks and not e.hidden)
        ]
        self.clear()
        for each in self.tags:
            self._dress(QListWidgetItem(self), each)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentItem():
            self._cycle(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _cycle(self, item: QListWidgetItem) -> None:
        info = self.tags[self.row(item)]
        if (wanted := _NEXT[self.picks.pop(info.tag, None)]) is not None:
            self.picks[info.tag] = wanted
        self._dress(item, info)
        self.changed.emit()

    def _dress(self, item: QListWidgetItem, info: TagInfo) -> None:
        colours, wanted, name = theme.colours(), self.picks.get(info.tag), one_line(info.tag.name)
        icon, fill, words = {
            None: ("unpicked", colours.base, ""),
            True: ("included", colours.good_fill, ", included"),
            False: ("left-out", colours.bad_fill, ", left out"),
        }[wanted]
        item.setText(f"{name} ({info.tracks:,})")
        item.setIcon(theme.icon(icon))
        item.setBackground(QColor(fill))
        item.setData(Qt.ItemDataRole.AccessibleTextRole, name + words)
