"""How and where the playlist builder exports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QWidget

from earmark.gui.bridge import Bridge, Lane
from earmark.gui.notices import Notice
from earmark.gui.widgets import Label, column, confirm, file_dialog, holding, open_once, row
from earmark.words import count
from tagger_core.errors import FileError
from tagger_core.library import Exported, Job, Library, Picked, Progress, Recipe
from tagger_core.playlists import FORMATS, ForeignFileError, PathStyle
from tagger_core.tag import Category

_PATHS = ("Relative to the playlist", "Absolute", "As a server names them")
_Results = Sequence[Exported | FileError]
_Export = Callable[[Library, bool, Job], _Results]


def caveat(picked: Picked) -> str:
    """Other programs see only what is in the files, so their idea of the same query would differ."""
    kinds = {"unreviewed suggestions": picked.unreviewed, "unwritten tags": picked.unwritten}
    return " ".join(f"Matching only by {what}: {number:,}." for what, number in kinds.items() if number)


class Exporter(QWidget):
    def __init__(self, bridge: Bridge, preferences: QSettings, notice: Notice) -> None:
        super().__init__()
        self._bridge, self._preferences, self._notice = bridge, preferences, notice
        self.format, self.paths = QComboBox(), QComboBox()
        for suffix, name in FORMATS.items():
            self.format.addItem(f"{name} ({suffix})", suffix)
        self.paths.addItems(_PATHS)
        self.here = QLineEdit(placeholderText="Folder on this computer")
        self.there = QLineEdit(placeholderText="The same folder on the server")
        swap = holding(row(self.here, Label("becomes"), self.there))
        swap.hide()
        self.paths.currentIndexChanged.connect(lambda index: swap.setVisible(index == len(_PATHS) - 1))
        choices = row(Label("Format"), self.format, Label("Paths"), self.paths)
        choices.setStretch(1, 1)
        choices.setStretch(3, 1)
        self.setLayout(column(choices, swap))
        for name, box in (("Format", self.format), ("Paths", self.paths)):
            box.setAccessibleName(name)
            box.setCurrentText(str(preferences.value(f"export/{name}", "")))
            box.currentTextChanged.connect(partial(preferences.setValue, f"export/{name}"))
        for name, field in (("here", self.here), ("there", self.there)):
            field.setAccessibleName(field.placeholderText())
            field.setText(str(preferences.value(f"export/{name}", "")))
            field.textEdited.connect(partial(preferences.setValue, f"export/{name}"))

    def export(self, recipe: Recipe) -> None:
        def start(path: Path, style: PathStyle) -> None:
            self._run(lambda library, overwrite, job: [_export(library, recipe, path, style, overwrite, job)])

        self._ask_where("Export the Playlist", f"{recipe.file_stem or 'Playlist'}{self._suffix}", start)

    def export_each(self, category: Category, recipe: Recipe) -> None:
        name, unnamed = f"{category.title()}{self._suffix}", replace(recipe, name="")

        def start(folder: Path, style: PathStyle) -> None:
            self._run(
                lambda library, overwrite, job: library.export_each(
                    category, unnamed, folder / name, style, overwrite, job
                )
            )

        self._ask_where(f"Folder for a Playlist for Each {category.title()}", None, start)

    @property
    def _suffix(self) -> str:
        return str(self.format.currentData())

    def _ask_where(self, title: str, file_name: str | None, then: Callable[[Path, PathStyle], None]) -> None:
        swapped = self.paths.currentText() == _PATHS[2]
        if swapped and not self.here.text().strip():
            self._notice.warn("Name the folder on this computer that the server knows by another name.")
            self.here.setFocus()
            return
        swap = (Path(self.here.text()).expanduser(), self.there.text()) if swapped else None
        style = PathStyle(self.paths.currentText() == _PATHS[1], swap)
        dialog = file_dialog(
            self, title, QFileDialog.FileMode.AnyFile if file_name else QFileDialog.FileMode.Directory
        )
        music = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.MusicLocation)
        dialog.setDirectory(str(self._preferences.value("export/folder", music)))
        if file_name:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # asked later, if the file isn't ours
            dialog.setDefaultSuffix(self._suffix)
            dialog.selectFile(file_name)

        def go() -> None:
            path = Path(dialog.selectedFiles()[0])
            self._preferences.setValue("export/folder", str(path.parent if file_name else path))
            then(path, style)

        dialog.accepted.connect(go)
        open_once(dialog)

    def _run(self, work: _Export, overwrite: bool = False) -> None:
        def show(progress: Progress) -> None:
            self._notice.tell(f"Exporting {progress.done:,} of {progress.total:,}…", "Stop", running.cancel)

        self._notice.tell("Exporting…")
        running = self._bridge.run(
            Lane.WRITE,
            lambda library, job: work(library, overwrite, job),
            partial(self._exported, work),
            self._notice.fail,
            show,
        )

    def _exported(self, work: _Export, results: _Results) -> None:
        made = [each for each in results if isinstance(each, Exported)]
        errors = [each for each in results if isinstance(each, FileError)]
        left_out = [error for each in made for error in each.left_out]
        if len(made) == 1:
            sentences = [f"Exported {count(made[0].tracks, 'track')} to {made[0].path.name}."]
        else:
            sentences = [f"Exported {count(len(made), 'playlist')}." if made else "Nothing was exported."]
        picks = [each.picked for each in made]
        sentences.append(
            caveat(Picked((), 0, sum(p.unreviewed for p in picks), sum(p.unwritten for p in picks)))
        )
        if left_out:
            sentences.append(f"{count(len(left_out), 'track')} had to be left out.")
        if errors:
            sentences.append(f"{errors[0].path.name}: {errors[0].cause}.")
        self._notice.report(" ".join(filter(None, sentences)), [*errors, *left_out])
        if foreign := [each.path.name for each in errors if isinstance(each, ForeignFileError)]:
            question = "Earmark didn't make what is already there:\n" + "\n".join(foreign[:10])
            more = f"\nand {len(foreign) - 10:,} more" if len(foreign) > 10 else ""
            confirm(self, question + more, "Replace", lambda: self._run(work, overwrite=True))


def _export(
    library: Library, recipe: Recipe, path: Path, style: PathStyle, overwrite: bool, job: Job
) -> Exported | FileError:
    try:
        return library.export(recipe, path, style, overwrite, job)
    except FileError as error:
        return error
