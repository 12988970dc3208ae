"""What the library holds, and the sidebar's entries for it. It is worked out in the bridge's thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.gui.text import CATEGORIES, printable
from tagger_core.library import Counts, Folder, FolderRule, Library, Queue, Recipe, TagInfo, quote, tag_query

_QUEUES = {
    Queue.UNREVIEWED: ("To review", "Tracks with suggestions that wait for an answer"),
    Queue.UNSURE: ("Unsure", "A suggestion only just passed its threshold"),
    Queue.DISAGREES: ("Genre disagrees", "Earmark hears another genre than the file names"),
    Queue.READY: ("Ready to write", "Decisions that aren't in the files yet"),
    Queue.FAILED: ("Failed", "Files that couldn't be read or analysed"),
    Queue.REFUSED: ("Not written", "Files that the last write or undo couldn't change"),
    Queue.MISSING: ("Missing", "Files that have gone, are on an unplugged drive, or are excluded"),
}
_RULES = {FolderRule.NORMAL: "", FolderRule.EXCLUDED: "excluded", FolderRule.NEVER_WRITE: "never written"}


@dataclass(frozen=True)
class Entry:
    label: str
    tracks: int | None = None
    query: str | None = None
    about: Queue | Folder | TagInfo | Recipe | None = None
    tip: str = ""
    children: Sequence["Entry"] | None = ()
    """None until they have been fetched."""

    @property
    def key(self) -> str:
        return self.label if self.query is None or isinstance(self.about, Recipe) else self.query


@dataclass(frozen=True)
class Overview:
    counts: Counts
    tags: list[TagInfo]
    has_folders: bool
    sections: list[Entry]

    @classmethod
    def of(cls, library: Library, opened: Sequence[Path]) -> "Overview":
        counts, tags, folders = library.counts(), library.tags(), _folders(library, opened, None)
        return cls(counts, tags, bool(folders), _sections(counts, tags, folders, library.saved_playlists()))


def _sections(
    counts: Counts, tags: list[TagInfo], folders: list[Entry], playlists: list[Recipe]
) -> list[Entry]:
    sizes = counts.queues
    queues = [
        Entry(label, sizes[queue], queue.query, queue, tip)
        for queue, (label, tip) in _QUEUES.items()
        if sizes[queue] or queue is not Queue.REFUSED
    ]
    sections = {
        "Library": [Entry("All tracks", counts.tracks, ""), *queues],
        "Folders": folders,
        "Playlists": [Entry(each.name, about=each, tip=each.query) for each in playlists],
    }
    for category in CATEGORIES:
        used = [each for each in tags if each.tag.category is category and each.tracks and not each.hidden]
        sections[f"{category.title()}s"] = [Entry(e.tag.name, e.tracks, tag_query(e.tag), e) for e in used]
    return [Entry(label, children=entries) for label, entries in sections.items() if entries]


def _folders(library: Library, opened: Sequence[Path], parent: Path | None) -> list[Entry]:
    entries = []
    for folder in library.folders(parent):
        name, rule = folder.path.name or str(folder.path), _RULES[folder.rule]
        children = _folders(library, opened, folder.path) if folder.path in opened else None
        label = f"{name} ({rule})" if rule else name
        query = printable(f"path:{quote(str(folder.path))}")
        entries.append(Entry(label, folder.tracks, query, folder, f"{folder.path}\n{rule}".strip(), children))
    return entries
