"""Decisions, each of which can be undone and redone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from earmark.gui.bridge import Bridge
from earmark.gui.control.browsing import Browsing
from earmark.gui.control.changes import Changes
from earmark.gui.detail.subject import OPEN, Row, Subject
from earmark.gui.dialogs.accept import AcceptDialog, Request
from earmark.gui.text import menu_text
from earmark.gui.views import Views
from earmark.words import count
from tagger_core.library import Decided, Job, Library
from tagger_core.tag import Tag

_UNDO_STEPS = 500
Decide = Callable[[Library, Job], Decided | None]
DecideRow = Callable[[Library, Sequence[int], Row, Job], Decided]


@dataclass
class _Step:
    """It lives in the decisions' thread, where an undo always comes after what it takes back."""

    decide: Decide
    decided: Decided | None = None

    def do(self, library: Library, job: Job) -> Decided | None:
        if self.decided:
            library.redo_decisions(self.decided, job)
        else:
            self.decided = self.decide(library, job)
        return self.decided

    def undo(self, library: Library, job: Job) -> None:
        if self.decided:
            library.undo_decisions(self.decided, job)


class _Command(QUndoCommand):
    def __init__(self, text: str, undo: Callable[[], None], redo: Callable[[], None]) -> None:
        super().__init__(menu_text(text))
        self._undo, self._redo = undo, redo
        self._pushed = False

    def undo(self) -> None:
        self._undo()

    def redo(self) -> None:
        if self._pushed:
            self._redo()
        self._pushed = True


class Reviewing(QObject):
    def __init__(self, bridge: Bridge, views: Views, browsing: Browsing, changes: Changes) -> None:
        super().__init__(views.window)
        self._views, self._browsing, self._changes = views, browsing, changes
        self._stack = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.dialog = AcceptDialog(views.window, bridge)
        self.dialog.confirmed.connect(self._accept_many)
        menus, pane = views.menus, views.pane
        menus.undo.triggered.connect(self._stack.undo)
        menus.redo.triggered.connect(self._stack.redo)
        self._stack.indexChanged.connect(self._name_undo)
        menus.accept.triggered.connect(self._accept_all)
        menus.accept_many.triggered.connect(self._ask)
        menus.reject.triggered.connect(self._reject_rest)
        menus.clear.triggered.connect(self._clear)
        menus.add_tag.triggered.connect(lambda: pane.add_tag.setFocus())
        for place, (accept, reject) in enumerate(zip(menus.accept_nth, menus.reject_nth, strict=True)):
            accept.triggered.connect(lambda _, place=place: self._toggle(_toggle_accept, place))
            reject.triggered.connect(lambda _, place=place: self._toggle(_toggle_reject, place))
        pane.accept_toggled.connect(partial(self._toggle, _toggle_accept))
        pane.reject_toggled.connect(partial(self._toggle, _toggle_reject))
        pane.add_tag.added.connect(partial(self.decide_tag, "Add", Library.accept))
        pane.add_tag.left.connect(views.focus_tracks)
        browsing.subject_changed.connect(self._name_tags)
        self._name_undo()

    def decide_tag(
        self, verb: str, method: Callable[[Library, Sequence[int], list[Tag], Job], Decided], tag: Tag
    ) -> None:
        ids = self._views.table.selected_ids()
        self._decide(f"{verb} {tag.name}", ids, lambda library, job: method(library, ids, [tag], job))

    def _toggle(self, decide: DecideRow, which: Tag | int) -> None:
        """By the library's state, not the pane's, which lags behind quick keys."""
        ids, shown = self._views.table.selected_ids(), self._views.pane.subject

        def work(library: Library, job: Job) -> Decided | None:
            subject = Subject.of(library, ids, shown)
            row = (
                subject.row(which) if isinstance(which, Tag) else dict(enumerate(subject.numbered)).get(which)
            )
            return decide(library, ids, row, job) if row else None

        self._decide(f"Decision on {which.name if isinstance(which, Tag) else f'Tag {which + 1}'}", ids, work)

    def _accept_all(self) -> None:
        """One track's tags are all in sight, so they are all taken. For many, the count comes first."""
        ids = self._views.table.selected_ids()
        if len(ids) > 1:
            self._ask()
        elif ids:
            self._decide(
                "Accept All", ids, lambda library, job: library.accept_suggestions(ids, True, job=job)
            )
            self._views.table.step(1)

    def _reject_rest(self) -> None:
        ids = self._views.table.selected_ids()

        def work(library: Library, job: Job) -> Decided:
            rest = [each.tag for track in library.tracks(ids) for each in track.tags if each.state in OPEN]
            return library.reject(ids, rest, job)

        if len(ids) == 1:
            self._decide("Reject the Rest", ids, work)
            self._views.table.step(1)

    def _clear(self) -> None:
        ids = self._views.table.selected_ids()
        self._decide("Clear Decisions", ids, lambda library, job: library.clear_decisions(ids, job=job))

    def _ask(self) -> None:
        self.dialog.ask(self._views.table.selected_ids(), self._browsing.query)

    def _accept_many(self, request: Request) -> None:
        def tell(decided: Decided) -> None:
            self._views.notice.tell(
                f"Accepted {count(decided.decisions, 'tag')} on {count(decided.tracks, 'track')}. "
                "They reach the files when you write."
            )

        self._decide("Accept Many", (), lambda library, job: library.accept_suggestions(*request, job), tell)

    def _decide(
        self, text: str, ids: Sequence[int], decide: Decide, tell: Callable[[Decided], None] | None = None
    ) -> None:
        step = _Step(decide)

        def replay(work: Callable[[Library, Job], object]) -> None:
            self._changes.make(work, lambda _: self._browsing.reveal(ids))

        command = _Command(text, partial(replay, step.undo), partial(replay, step.do))
        self._stack.push(command)

        def settle(decided: Decided | None = None) -> None:
            if decided and decided.decisions:
                if tell:
                    tell(decided)
            elif self._stack.command(self._stack.index() - 1) is command:
                command.setObsolete(True)  # there is nothing to undo, and Qt drops it instead
                self._stack.undo()

        self._changes.make(step.do, settle, settle)

    def _name_undo(self) -> None:
        menus, stack = self._views.menus, self._stack
        menus.undo.setText(f"&Undo {stack.undoText()}".strip())
        menus.undo.setEnabled(stack.canUndo())
        menus.redo.setText(f"&Redo {stack.redoText()}".strip())
        menus.redo.setEnabled(stack.canRedo())

    def _name_tags(self, subject: Subject) -> None:
        menus, names = self._views.menus, dict(enumerate(row.tag.name for row in subject.numbered))
        for actions in (menus.accept_nth, menus.reject_nth):
            for place, action in enumerate(actions):
                action.setText(menu_text(names.get(place, "—")))
        for action in (
            menus.accept,
            menus.clear,
            menus.add_tag,
            menus.select_album,
            menus.analyse_again,
            menus.forget,
        ):
            action.setEnabled(bool(subject.ids))
        menus.reject.setEnabled(len(subject.ids) == 1)


def _toggle_accept(library: Library, ids: Sequence[int], row: Row, job: Job) -> Decided:
    return (library.clear_decisions if row.accepted else library.accept)(ids, [row.tag], job)


def _toggle_reject(library: Library, ids: Sequence[int], row: Row, job: Job) -> Decided:
    if row.rejected:
        return library.clear_decisions(ids, [row.tag], job)
    return (library.remove if row.is_in_file else library.reject)(ids, [row.tag], job)
