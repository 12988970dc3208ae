"""How work is reported: a strip for what happened, and a meter for what is under way."""

from collections import deque
from collections.abc import Callable, Sequence
from time import monotonic

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from earmark.gui.dialogs.failures import FailuresDialog
from earmark.gui.logs import explain
from earmark.gui.text import roughly
from earmark.gui.widgets import Label, button, icon_button, open_once, row
from tagger_core.errors import FileError
from tagger_core.library import CancelledError, Job, Progress

_SAMPLES = 600
_STEADY_SECONDS = 3.0


class Notice(QFrame):
    """A sentence, perhaps with a button. It never goes while nobody is there to read it."""

    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = button("", self._act)
        self._action: Callable[[], object] = self.hide
        layout = row(self.label, self.button, icon_button("reject", "Dismiss", self.hide))
        layout.setContentsMargins(12, 6, 8, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setAccessibleName("Notice")
        self.hide()

    def tell(self, text: str, verb: str = "", action: Callable[[], object] | None = None) -> None:
        self._show("notice", text, verb, action)

    def warn(self, text: str, verb: str = "", action: Callable[[], object] | None = None) -> None:
        self._show("alarm", text, verb, action)

    def fail(self, error: Exception) -> None:
        """Being stopped by the person is no cause for alarm."""
        (self.tell if isinstance(error, CancelledError) else self.warn)(explain(error))

    def report(self, text: str, failures: Sequence[FileError]) -> None:
        if failures:
            self.warn(text, "Show Which", lambda: open_once(FailuresDialog(self.window(), failures)))
        else:
            self.tell(text)

    def outdate(self) -> None:
        """The person has gone on to something else. A warning stays."""
        if self.objectName() == "notice":
            self.hide()

    def withdraw(self, action: Callable[[], object]) -> None:
        """Take down the notice that offers `action`, if it is still up."""
        if self._action == action:
            self.hide()

    def _show(self, look: str, text: str, verb: str, action: Callable[[], object] | None) -> None:
        self.setObjectName(look)
        self.style().polish(self)
        self.label.setText(text[:1000])
        self.setAccessibleDescription(self.label.text())
        self.button.setText(verb)
        self.button.setVisible(action is not None)
        self._action = action or self.hide
        self.show()

    def _act(self) -> None:
        self.hide()
        self._action()


class Meter(QWidget):
    """One job's progress, its time left, and a button that stops it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.job: Job | None = None
        self.label = Label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(110)
        self.bar.setAccessibleName(f"Progress of {name}")
        self.stop = icon_button("reject", f"Stop {name}", self.cancel)
        self.row = row(self.label, self.bar, self.stop)
        self.setLayout(self.row)
        self._samples: deque[tuple[float, int]] = deque(maxlen=_SAMPLES)
        self._stage = ""
        self.hide()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def wait(self, text: str) -> None:
        self._stage = ""
        self.label.setText(text)
        self.bar.setRange(0, 0)
        self.show()

    def rest(self, text: str) -> None:
        """The work has paused, and the time that passes says nothing about its speed."""
        self._stage = ""
        self.label.setText(text)
        self.bar.setMaximum(max(self.bar.maximum(), 1))

    def advance(self, progress: Progress) -> None:
        if progress.stage != self._stage or (self._samples and progress.done < self._samples[-1][1]):
            self._samples.clear()
        self._stage = progress.stage
        if progress.done:  # the time before the first result is start-up
            self._samples.append((monotonic(), progress.done))
        text = f"{progress.stage} {progress.done:,}"
        if progress.total:
            text += f" of {progress.total:,}{self._time_left(progress.total)}"
        self.label.setText(text)
        self.bar.setRange(0, progress.total or 0)
        self.bar.setValue(progress.done)
        self.show()

    def _time_left(self, total: int) -> str:
        if not self._samples:
            return ""
        (then, before), (now, done) = self._samples[0], self._samples[-1]
        if now - then < _STEADY_SECONDS or done == before:
            return ""
        return f", {roughly((total - done) * (now - then) / (done - before))} left"
