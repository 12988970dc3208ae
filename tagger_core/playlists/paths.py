"""How a playlist names its files."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

_DRIVE = re.compile("[A-Za-z]:/")
_URL = re.compile("[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass(frozen=True, slots=True)
class PathStyle:
    """Relative to the playlist, unless told otherwise."""

    absolute: bool = False
    swap: tuple[Path, str] | None = None
    """A folder here, and what the player or server calls it. Files outside it are left out."""

    def locate(self, path: Path, folder: Path) -> str:
        """`path` with forward slashes, for a playlist in `folder`. Raises ValueError with the cause."""
        path = path.absolute()
        if self.swap:
            return _swapped(path, *self.swap)
        if not self.absolute:
            with suppress(ValueError):  # no relative path crosses Windows drives
                return _relative(path, folder.absolute())
        return path.as_posix()


def as_text(location: str) -> str:
    try:
        location.encode()
    except UnicodeEncodeError:
        raise ValueError("its name isn't valid Unicode, which this format can't hold") from None
    return location


def as_line(location: str) -> str:
    """A location for the formats that have no escapes."""
    if re.search("[\r\n]", location) or location != location.rstrip():
        raise ValueError("its name has a line break or ends in a space, which this format can't hold")
    # Else taken for a comment, padding or a URL.
    is_ambiguous = re.match(r"[#\s\ufeff]|[^/]*:", location) and not is_absolute(location)
    return as_text("./" + location if is_ambiguous else location)


def as_uri(location: str, host: str = "") -> str:
    """A percent-encoded reference, which can hold any name."""
    if _URL.match(location):
        return location
    if _DRIVE.match(location):
        return f"file://{host}/{location[:2]}{_quoted(location[2:])}"
    if location.startswith("//") and not host:  # a Windows share
        return f"file:{_quoted(location)}"
    return f"file://{host}{_quoted(location)}" if location.startswith("/") else _quoted(location)


def is_absolute(location: str) -> bool:
    return bool(location.startswith("/") or _DRIVE.match(location) or _URL.match(location))


def _quoted(location: str) -> str:
    return quote(os.fsencode(location))


def _swapped(path: Path, here: Path, there: str) -> str:
    rest = path.relative_to(_as_spelled_in(path, here)).as_posix()
    prefix = there.replace("\\", "/")
    return f"{prefix.removesuffix('/')}/{_quoted(rest) if _URL.match(prefix) else rest}" if prefix else rest


def _as_spelled_in(path: Path, folder: Path) -> Path:
    """`folder` may be named through a link or, on a Mac, with other capitals or composed accents."""
    if path.is_relative_to(root := folder.absolute()) or path.is_relative_to(root := folder.resolve()):
        return root
    for parent in path.parents:
        with suppress(OSError):
            if parent.samefile(folder):
                return parent
    raise ValueError(f"it is outside {folder}, so the player's name for it isn't known")


def _relative(path: Path, folder: Path) -> str:
    relative = Path(os.path.relpath(path, folder))
    # ".." leaves the folder that a link points to, not the one that the link is in.
    if relative.parts[0] == ".." and (real := folder.resolve()) != folder:
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, real))
    return relative.as_posix()
