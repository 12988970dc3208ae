"""The library's public face. The rules are in the modules that it calls."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tagger_core.analysis.result import Analysis
from tagger_core.errors import FileError
from tagger_core.job import Job
from tagger_core.library import (
    analysing,
    browsing,
    counting,
    decisions,
    exporting,
    folders,
    learning,
    mapping,
    picking,
    saved_recipes,
    scanning,
    settings,
    similarity,
    tailoring,
)
from tagger_core.library.analysing import AnalyserLike
from tagger_core.library.database import Database, default_path
from tagger_core.library.journal_states import has_unfinished
from tagger_core.library.query import completion, selecting
from tagger_core.library.query.completion import Completion
from tagger_core.library.recipe import Exported, Picked, Recipe
from tagger_core.library.records import (
    Agreement,
    Counts,
    Decision,
    Folder,
    FolderRule,
    Layout,
    Lesson,
    Neighbour,
    Selection,
    Sort,
    SoundMap,
    TagInfo,
    Track,
    TrackDetail,
)
from tagger_core.library.reports import (
    Acceptable,
    Decided,
    Outcome,
    PastWrite,
    ScanReport,
    WritePreview,
    WriteReport,
)
from tagger_core.library.settings import Settings
from tagger_core.models.spec import ModelSpec
from tagger_core.playlists import PathStyle
from tagger_core.tag import Category, Tag

if TYPE_CHECKING:
    from tagger_core.library.watching import Watcher


class Library:
    """A music library in one SQLite file. Any number of threads and processes may use it at once.

    Reading never waits. A change waits for another change's transaction, so a window makes changes off its
    main thread. Every call may raise `LibraryError`, and one that takes a query `QueryError`. A `job` reports
    progress and cancels: scans, analysis, writes and undos keep what is done, and the rest raise
    `CancelledError` having changed nothing.
    """

    def __init__(self, path: Path | str | None = None) -> None:
        """Open or create `path`: by default `EARMARK_LIBRARY`, or else the file in the user's data folder."""
        self.path = Path(path or default_path()).absolute()
        self._db = Database(self.path)
        if has_unfinished(self._db):
            from tagger_core.library import journal

            journal.recover_if_idle(self._db)

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def version(self) -> int:
        """A number that changes whenever any thread or process changes the library. Cheap enough to poll."""
        return self._db.version()

    # Folders

    def scan(self, paths: Iterable[Path | str] | None = None, job: Job | None = None) -> ScanReport:
        """Add or refresh folders and files, or all known ones. Tracks are committed as they are found."""
        return scanning.scan(self._db, None if paths is None else [Path(p) for p in paths], job or Job())

    def add_folders(self, paths: Iterable[Path | str]) -> None:
        """Add the folders among `paths`, as a scan does, without looking into them yet."""
        folders.add(self._db, map(Path, paths))

    def refresh(self, changed: Iterable[Path], job: Job | None = None) -> ScanReport:
        """Scan just these files and folders within the library's folders, which may also have gone."""
        return scanning.refresh(self._db, list(changed), job or Job())

    def watch(self, quiet_seconds: float = 2.0) -> "Watcher":
        """Watch the library's folders until the watcher is closed. It tells what to `refresh`."""
        from tagger_core.library.watching import Watcher

        return Watcher(self._db, quiet_seconds)

    def folders(self, parent: Path | None = None) -> list[Folder]:
        """The folders that were added or have a rule, or else the subfolders of `parent` that hold tracks."""
        return folders.listing(self._db, parent)

    def set_folder_rule(self, folder: Path, rule: FolderRule) -> None:
        """Excluding a folder makes its tracks missing; it forgets nothing."""
        folders.set_rule(self._db, folder, rule)

    def forget(self, selection: Selection) -> int:
        """Drop tracks with their analysis, decisions and undo history, and count them. No file is touched."""
        return folders.forget_tracks(self._db, selection)

    def forget_folder(self, folder: Path) -> int:
        """Forget the tracks in `folder`, and stop scanning it unless it lies in another. Rules stay."""
        return folders.forget_folder(self._db, folder)

    # Analysis

    def analyse(self, analyser: AnalyserLike, job: Job | None = None) -> Generator[Outcome, None, None]:
        """Analyse the pending tracks, also those that a scan adds meanwhile. Close the generator to stop."""
        return analysing.analyse(self._db, analyser, job or Job())

    def analyse_again(self, selection: Selection = "", unless_by: ModelSpec | None = None) -> int:
        """Make tracks pending, failed ones too, and count them. Old results serve until new ones come.

        `unless_by` leaves out the tracks that this model has analysed.
        """
        return analysing.request(self._db, selection, unless_by)

    def pending(self) -> int:
        """How many tracks wait for analysis. Cheaper than `counts`, which sizes every queue too."""
        return counting.pending(self._db)

    def outdated(self, spec: ModelSpec) -> int:
        """How many tracks have another model's results, and aren't waiting to be analysed again."""
        return analysing.outdated(self._db, spec)

    # Finding

    def ids(self, query: str = "", sort: Sort | None = None, descending: bool = False) -> list[int]:
        """The ids of the tracks that match, in order. Tracks without the sorted value come last.

        Without `sort` they come by path, or nearest first for a query with `like:`.
        """
        with self._db.read() as db:
            order = sort or picking.natural_order(query)
            return picking.sorted_ids(db, Recipe(query, order=order, descending=descending))

    def tracks(self, selection: Selection = "") -> list[Track]:
        """A query's tracks in order, or a page of ids in the order given, less any that were forgotten."""
        return list(browsing.tracks(self._db, self._ordered(selection)))

    def track_at(self, path: Path | str) -> Track | None:
        with self._db.read() as db:
            track_id = browsing.track_at(db, Path(path))
        return next(iter(self.tracks([track_id] if track_id else [])), None)

    def detail(self, track_id: int) -> TrackDetail | None:
        """None if the track was forgotten."""
        return next(self.details([track_id]), None)

    def details(self, selection: Selection = "") -> Iterator[TrackDetail]:
        """As `tracks`, with all scores, fetched a page at a time."""
        return browsing.details(self._db, self._ordered(selection))

    def agreement(self, selection: Selection) -> Agreement:
        """Which tags the selected tracks share."""
        return counting.agreement(self._db, selection)

    def counts(self) -> Counts:
        return counting.counts(self._db)

    def tags(self) -> list[TagInfo]:
        """Every tag that the files, the models or the person have named, by category and name."""
        return counting.tags(self._db)

    def check_query(self, query: str) -> None:
        """Raise `QueryError` if there is a mistake in `query`."""
        with self._db.read() as db:
            selecting.matches(db, query)

    def complete(self, query: str, cursor: int | None = None) -> list[Completion]:
        """Ways to finish the term that ends at `cursor`, or at the end. Never raises `QueryError`."""
        with self._db.read() as db:
            return completion.complete(db, query, len(query) if cursor is None else cursor)

    # Sound

    def similar(self, track_id: int, count: int = 20) -> list[Neighbour]:
        """The other tracks that sound most like this one, nearest first, among those of its model.

        Raises `FileError` if it is silent or hasn't been analysed.
        """
        with self._db.read() as db:
            return similarity.to_track(db, track_id, count)

    def similar_to(self, analysis: Analysis, spec: ModelSpec, count: int = 20) -> list[Neighbour]:
        """As `similar`, for any file that the model with `spec` has just analysed."""
        with self._db.read() as db:
            return similarity.to_analysis(db, analysis, spec, count)

    def map(self, selection: Selection = "", layout: Layout = Layout.SOUND) -> SoundMap:
        """A place on a plane for each track that is music, by the model that analysed most of them."""
        return mapping.draw(self._db, selection, layout)

    # Learning

    def learn(self, job: Job | None = None, unasked: bool = False) -> list[Lesson]:
        """Fit the suggestions to the decisions. It changes no decision and no file.

        `unasked` is for a front end's background, and does nothing after `forget_lessons`.
        """
        learning.learn(self._db, job or Job(), unasked)
        return self.lessons()

    def lessons(self) -> list[Lesson]:
        """What the last `learn` made of each tag with examples: those in use first."""
        return learning.listing(self._db)

    def forget_lessons(self, job: Job | None = None) -> None:
        """Go back to the model's own suggestions, until `learn` is called. Decisions stay."""
        learning.forget(self._db, job or Job())

    # Deciding

    def accept_suggestions(
        self, selection: Selection = "", add: bool = False, above: float = 0.0, job: Job | None = None
    ) -> Decided:
        """Accept in bulk the open suggestions that score at least `above`.

        Only categories that are empty in the file are filled, unless `add`. Long and spoken tracks are left
        out, unless the query asks for them or the ids name nothing else.
        """
        return decisions.accept_suggestions(self._db, selection, add, above, job or Job())

    def acceptable(self, selection: Selection = "", add: bool = False, above: float = 0.0) -> Acceptable:
        """Count what `accept_suggestions` would take."""
        return decisions.acceptable(self._db, selection, add, above)

    def accept(self, selection: Selection, tags: Iterable[Tag], job: Job | None = None) -> Decided:
        """Accept tags by name, which may be the person's own. A name that can't be written raises."""
        return decisions.decide(self._db, selection, tags, Decision.ACCEPTED, job or Job())

    def reject(self, selection: Selection, tags: Iterable[Tag], job: Job | None = None) -> Decided:
        """Dismiss suggestions, present or future. This takes nothing out of a file."""
        return decisions.decide(self._db, selection, tags, Decision.REJECTED, job or Job())

    def remove(self, selection: Selection, tags: Iterable[Tag], job: Job | None = None) -> Decided:
        """Have the next write take values out. Where one is only accepted or suggested, it is dismissed."""
        return decisions.decide(self._db, selection, tags, Decision.REMOVE, job or Job())

    def clear_decisions(
        self, selection: Selection, tags: Iterable[Tag] | None = None, job: Job | None = None
    ) -> Decided:
        """Take back the decisions on `tags`, or on all tags."""
        return decisions.clear(self._db, selection, tags, job or Job())

    def undo_decisions(self, decided: Decided, job: Job | None = None) -> None:
        """Put back the decisions that were there before. What was written meanwhile stays in the files."""
        decisions.restore(self._db, decided.before, job or Job())

    def redo_decisions(self, decided: Decided, job: Job | None = None) -> None:
        decisions.restore(self._db, decided.after, job or Job())

    # Tailoring

    def settings(self) -> Settings:
        with self._db.read() as db:
            return settings.load(db)

    def set_settings(self, new: Settings, job: Job | None = None) -> None:
        """A new strictness works the suggestions out again from the stored scores."""
        tailoring.set_settings(self._db, new, job or Job())

    def hide_tag(self, tag: Tag, hidden: bool = True, job: Job | None = None) -> None:
        """A hidden tag is never suggested. Files and decisions keep it."""
        tailoring.hide(self._db, tag, hidden, job or Job())

    def rename_tag(self, tag: Tag, name: str | None, job: Job | None = None) -> None:
        """Show and write `tag` as `name`, merging it with a tag of that name. None takes renaming back."""
        tailoring.rename(self._db, tag, name, job or Job())
        learning.follow_names(self._db)

    def names(self, tags: Iterable[Tag]) -> list[Tag]:
        """What the library calls each of `tags`, such as a model's, after renaming."""
        return tailoring.names(self._db, list(tags))

    # Writing. Its modules are imported late, since mutagen would be a tenth of a short command's time.

    def preview_write(self, selection: Selection = "", job: Job | None = None) -> WritePreview:
        """What `write` would do. It reads each file, and changes none."""
        from tagger_core.library import writing

        return writing.preview(self._db, selection, job or Job())

    def write(self, selection: Selection = "", job: Job | None = None) -> WriteReport:
        """Write the decisions to the files. It waits for any other write or undo of this library."""
        from tagger_core.library import writing

        return writing.write(self._db, selection, job or Job())

    def undo(self, job: Job | None = None) -> WriteReport:
        """Take back the latest write; again for the one before. Its values go back to review."""
        from tagger_core.library import undoing

        return undoing.undo(self._db, job or Job())

    def last_write(self) -> PastWrite | None:
        """The write that `undo` would take back."""
        from tagger_core.library import undoing

        return undoing.last_write(self._db)

    # Playlists

    def pick(self, recipe: Recipe) -> Picked:
        """A playlist's tracks: none that is missing or failed, nor long or spoken unless the query asks."""
        with self._db.read() as db:
            return picking.pick(db, recipe)

    def export(
        self,
        recipe: Recipe | str,
        path: Path | str,
        style: PathStyle | None = None,
        overwrite: bool = False,
        job: Job | None = None,
    ) -> Exported:
        """Export a recipe or a query. The suffix of `path` picks the format.

        Raises `FileError`, or `ForeignFileError` for a file that Earmark didn't make, unless `overwrite`.
        """
        recipe = Recipe(recipe) if isinstance(recipe, str) else recipe
        return exporting.export(self._db, recipe, Path(path), style, overwrite, job or Job())

    def export_each(
        self,
        category: Category,
        recipe: Recipe,
        pattern: Path,
        style: PathStyle | None = None,
        overwrite: bool = False,
        job: Job | None = None,
    ) -> list[Exported | FileError]:
        """A playlist for each tag of `category` in `recipe`'s tracks. `Mood.pls` gives `Mood - Calm.pls`."""
        return exporting.export_each(self._db, category, recipe, pattern, style, overwrite, job or Job())

    def saved_playlists(self) -> list[Recipe]:
        return saved_recipes.listing(self._db)

    def save_playlist(self, recipe: Recipe) -> None:
        """Save `recipe` under its name, in place of any other with that name."""
        saved_recipes.save(self._db, recipe)

    def delete_playlist(self, name: str) -> None:
        saved_recipes.remove(self._db, name)

    def _ordered(self, selection: Selection) -> Sequence[int]:
        return self.ids(selection) if isinstance(selection, str) else selection
