"""Choose the format, and put the playlist on the disk."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tagger_core import atomic
from tagger_core.errors import FileError, from_os_error
from tagger_core.playlists import navidrome
from tagger_core.playlists.entry import MARK, Entry, Format, Playlist, Rules, one_line
from tagger_core.playlists.m3u import M3U
from tagger_core.playlists.paths import PathStyle
from tagger_core.playlists.pls import PLS
from tagger_core.playlists.rekordbox import REKORDBOX
from tagger_core.playlists.spreadsheet import CSV
from tagger_core.playlists.xspf import XSPF

_FORMATS: Mapping[str, Format] = {
    ".m3u8": M3U,
    ".m3u": M3U,
    ".pls": PLS,
    ".xspf": XSPF,
    ".xml": REKORDBOX,
    ".csv": CSV,
}
_SMART = ".nsp"
FORMATS: Mapping[str, str] = {
    **{suffix: each.name for suffix, each in _FORMATS.items()},
    _SMART: "Navidrome smart playlist",
}
"""The name of the format that each extension picks."""
_MARK_WITHIN = 160


class ForeignFileError(FileError):
    """A file that Earmark didn't make is in the way. Ask, then export with `overwrite`."""


@dataclass(frozen=True, slots=True)
class Exported:
    file: Path
    count: int
    left_out: tuple[FileError, ...]
    """The tracks whose paths the format or the path style can't hold, each with its cause."""


def export(
    file: Path,
    name: str,
    entries: Iterable[Entry],
    style: PathStyle | None = None,
    *,
    rules: Rules | None = None,
    overwrite: bool = False,
) -> Exported:
    """Write a playlist in the format of `file`'s extension, whole or not at all. Raises FileError.

    Only `.nsp` uses `rules`, and needs them.
    """
    name = one_line(name) or one_line(file.stem)
    if file.suffix.lower() == _SMART:
        return _export_rules(file, name, list(entries), rules, overwrite)
    chosen = _FORMATS.get(file.suffix.lower())
    if chosen is None:
        raise FileError(file, f"the extension must be one of {', '.join(FORMATS)}")
    style = style or PathStyle()
    if chosen.needs_absolute_paths:
        style = replace(style, absolute=True)
    tracks, left_out = [], []
    for entry in entries:
        try:
            tracks.append((chosen.spell(style.locate(entry.path, file.parent)), entry))
        except ValueError as error:
            left_out.append(FileError(entry.path, str(error)))
    text = chosen.render(Playlist(name, tracks))
    _save(file, text, chosen.mark, overwrite)
    return Exported(file, len(tracks), tuple(left_out))


def _export_rules(
    file: Path, name: str, entries: list[Entry], rules: Rules | None, overwrite: bool
) -> Exported:
    if rules is None:
        raise FileError(file, "a smart playlist is made from a query, not from a list of tracks")
    try:
        text = navidrome.render(name, rules, (tag for entry in entries for tag in entry.tags))
    except ValueError as error:
        raise FileError(file, str(error)) from error
    _save(file, text, MARK, overwrite)
    return Exported(file, len(entries), ())


def _save(file: Path, text: str, mark: str, overwrite: bool) -> None:
    real = atomic.real_path(file)
    try:
        if real.exists():
            _check_old_file(file, mark, overwrite)
        atomic.sweep([real])
        with atomic.temporary_beside(real, 0o666) as (temporary, output):
            output.write(text.encode())
            with suppress(OSError):  # a new playlist, or a drive without modes
                shutil.copymode(real, temporary)
            atomic.put_in_place(temporary, output, real)
    except OSError as error:
        raise from_os_error(file, error) from error


def _check_old_file(file: Path, mark: str, overwrite: bool) -> None:
    if not file.is_file():
        raise FileError(file, "not a regular file")
    atomic.check_replaceable(file)
    if not overwrite:
        with file.open("rb") as old:
            if mark.encode() not in old.read(_MARK_WITHIN):
                raise ForeignFileError(file, "a file that Earmark didn't make is already there")
