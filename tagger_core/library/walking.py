"""Find the audio files under folders, at one stat a file."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tagger_core.audio.files import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from tagger_core.errors import FileError, from_os_error
from tagger_core.job import Job
from tagger_core.library import paths
from tagger_core.library.reports import Skip

_RECYCLE_BINS = ("$recycle.bin", "recycler", "#recycle", "@recycle", ".recycle", ".trash", ".trashes")
_SNAPSHOTS = (
    *("#snapshot", "@recently-snapshot", ".snapshot", ".snapshots", "~snapshot", ".zfs", ".stversions"),
    *("@eadir", ".@__thumb", ".appledouble", "system volume information", "lost+found"),
)
_PLACEHOLDER_SUFFIXES = (".icloud", ".nextcloud", ".owncloud", ".cloud")
# Windows: offline, recall on open, recall on data access. macOS: dataless. Reading these downloads them.
_PLACEHOLDER_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
_PLACEHOLDER_FLAGS = 0x40000000
_IGNORE_FILE = b".ndignore"
_MAX_PATH = 260  # Windows lists such a file, and then says that it isn't there
_TOO_LONG = "the path is too long for Windows; shorten it, or turn on LongPathsEnabled"

Found = tuple[bytes, os.stat_result]


@dataclass(frozen=True, slots=True)
class _Place:
    path: bytes
    real: bytes
    linked: bool = False
    """Whether a symlink below the root leads here."""
    ignores: tuple[Callable[[bytes], bool], ...] = ()


class Walk:
    """Symlinks are followed unless they lead to `covered` folders, which are walked by their own names.

    With `only`, it goes just to those files and folders, under the rules of the folders on the way.
    """

    def __init__(
        self,
        covered: Iterable[bytes] = (),
        excluded: Iterable[bytes] = (),
        job: Job | None = None,
        only: Iterable[bytes] | None = None,
    ) -> None:
        self._only = None if only is None else set(only)
        self._on_the_way = {above for path in self._only or () for above in paths.lineage(path)}
        self.skipped: Counter[Skip] = Counter()
        self.failures: list[FileError] = []
        self._covered = list(covered)
        self._excluded = list(excluded)
        self._job = job or Job()
        self._visited: set[bytes] = set()

    def files(self, roots: Iterable[bytes]) -> Iterator[Found]:
        """Each file once, in order of name. A root that isn't there is passed over."""
        places = [_Place(root, os.path.realpath(root)) for root in roots]
        folders = [place for place in places if paths.is_folder(place.path)]
        self._covered += [place.real for place in folders]
        stack = [place for place in reversed(folders) if self._is_wanted(place.path)]
        while stack and not self._job.cancelled:
            place = stack.pop()
            if place.real not in self._visited and not self._skip(self._is_excluded(place), Skip.EXCLUDED):
                self._visited.add(place.real)
                below: list[_Place] = []
                yield from self._folder(place, below)
                stack += reversed(below)
        for place in places:
            folder, name = os.path.split(place.real)
            if (
                self._visited.isdisjoint((folder, place.real))
                and place not in folders
                and not self._job.cancelled
            ):
                self._visited.add(place.real)
                is_excluded = self._skip(self._is_excluded(place), Skip.EXCLUDED)
                # An unplugged folder is no skipped file.
                if not is_excluded and self._is_audio(name, named=os.path.lexists(place.path)):
                    yield from self._file(place.path)

    def _folder(self, place: _Place, below: list[_Place]) -> Iterator[Found]:
        try:
            with os.scandir(place.path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            ignores = place.ignores
            if any(entry.name == _IGNORE_FILE for entry in entries):
                ignore = _read_ignore_file(place.path)
                if ignore is None:
                    self.skipped[Skip.IGNORED] += 1
                    return
                ignores += (ignore,)
        except OSError as error:
            cause = from_os_error(folder := paths.decode(place.path), error).cause
            self.failures.append(FileError(folder, f"the folder can't be read ({cause})"))
            return
        for entry in entries:
            if self._job.cancelled:
                return
            if not self._is_wanted(entry.path):
                continue
            try:
                is_folder, is_link = entry.is_dir(), _is_link(entry)
            except OSError:  # a link to itself
                is_folder, is_link = False, True
            if not (self._may_enter(entry.name) if is_folder else self._is_audio(entry.name)):
                continue
            if self._skip(any(ignore(entry.path + b"/" * is_folder) for ignore in ignores), Skip.IGNORED):
                continue
            real = os.path.realpath(entry.path) if is_link else paths.prefix(place.real) + entry.name
            child = _Place(entry.path, real, place.linked or is_link, ignores)
            if child.linked and self._skip(not self._is_new(child, place, is_link), Skip.LINK):
                continue
            if is_folder:
                below.append(child)
            elif not self._skip(self._is_excluded(child), Skip.EXCLUDED):
                if child.linked:
                    self._visited.add(real)
                yield from self._file(entry.path)

    def _file(self, path: bytes) -> Iterator[Found]:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path would cost more than the call)
        except (FileNotFoundError, NotADirectoryError):
            if sys.platform == "win32" and len(os.fsdecode(path)) >= _MAX_PATH:
                self.failures.append(FileError(paths.decode(path), _TOO_LONG))
            return
        except OSError as error:
            self.failures.append(from_os_error(paths.decode(path), error))
            return
        offline = getattr(status, "st_file_attributes", 0) & _PLACEHOLDER_ATTRIBUTES
        dataless = getattr(status, "st_flags", 0) & _PLACEHOLDER_FLAGS
        if stat.S_ISREG(status.st_mode) and not self._skip(bool(offline or dataless), Skip.PLACEHOLDER):
            yield path, status

    def _is_wanted(self, path: bytes) -> bool:
        return (
            self._only is None or path in self._on_the_way or not self._only.isdisjoint(paths.lineage(path))
        )

    def _is_new(self, child: _Place, parent: _Place, is_link: bool) -> bool:
        if is_link and (paths.is_within(parent.real, child.real) or not os.access(child.path, os.F_OK)):
            return False
        covered = any(paths.is_within(child.real, folder) for folder in self._covered)
        return not covered and child.real not in self._visited

    def _is_excluded(self, place: _Place) -> bool:
        return any(
            paths.is_within(path, folder) for folder in self._excluded for path in (place.path, place.real)
        )

    def _may_enter(self, stored: bytes) -> bool:
        name = os.fsdecode(stored).lower()
        is_bin = name in _RECYCLE_BINS or name.startswith(".trash-")
        return not self._skip(is_bin, Skip.RECYCLE_BIN) and not self._skip(name in _SNAPSHOTS, Skip.SNAPSHOT)

    def _is_audio(self, stored: bytes, named: bool = False) -> bool:
        name = os.fsdecode(stored).lower()
        stem, dot, ending = name.rpartition(".")
        suffix = dot + ending
        if suffix in AUDIO_SUFFIXES:
            return not self._skip(name.startswith("._"), Skip.RESOURCE_FORK)
        if suffix in VIDEO_SUFFIXES:
            self.skipped[Skip.VIDEO] += 1
        elif suffix in _PLACEHOLDER_SUFFIXES and stem.endswith(tuple(AUDIO_SUFFIXES)):
            self.skipped[Skip.PLACEHOLDER] += 1
        elif named:
            self.skipped[Skip.NOT_AUDIO] += 1
        return False

    def _skip(self, applies: bool, why: Skip) -> bool:
        if applies:
            self.skipped[why] += 1
        return applies


def find_audio(named: Iterable[Path]) -> list[Path | FileError]:
    """What a scan would find under the folders, and the other paths as they are. Needs no library."""
    places = list(dict.fromkeys(path.absolute() for path in named))
    folders = dict.fromkeys(path for path in places if paths.is_folder(path))
    walk = Walk()
    found = [paths.decode(path) for path, _ in walk.files(map(os.fsencode, folders))]
    return [*dict.fromkeys([*(path for path in places if path not in folders), *found]), *walk.failures]


def _is_link(entry: os.DirEntry[bytes]) -> bool:
    if sys.platform == "win32":  # a junction can make a loop too, and Python takes it for a plain folder
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_MOUNT_POINT, stat.IO_REPARSE_TAG_SYMLINK)
    return entry.is_symlink()


def _read_ignore_file(folder: bytes) -> Callable[[bytes], bool] | None:
    """Navidrome's rule: the file holds .gitignore patterns, and one without any hides its whole folder."""
    from pathspec import GitIgnoreSpec

    start = paths.prefix(folder)
    file = paths.decode(start + _IGNORE_FILE)
    text = file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
    lines = [line.strip() for line in text.splitlines()]
    if not (patterns := [line for line in lines if line and not line.startswith("#")]):
        return None
    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise OSError(0, f".ndignore: {error}") from error
    return lambda path: spec.match_file(os.fsdecode(path.removeprefix(start)))
