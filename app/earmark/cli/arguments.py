"""Put a command line into the shape that Click can parse."""

import glob
import os
import re
from collections.abc import Sequence

_SHARED = ("--library", "--model", "--device")
SHELL_EXPANDS = os.name != "nt"
_TAKE_FILES = ("window", "scan", "predict", "similar")
# Not a bare `-word`: `write -dry-run` must be refused, not taken for a query that matches everything.
_NEGATED = re.compile(r'-(?!-)(.*[\s:("].*|[0-9.]+)', re.DOTALL)


def split(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """The shared options, wherever they stand, and the rest."""
    words = list(argv)
    end = words.index("--") if "--" in words else len(words)
    shared: list[str] = []
    rest: list[str] = []
    remaining = iter(words[:end])
    for word in remaining:
        if word in _SHARED:
            shared += [word, next(remaining, "")]
        elif word.partition("=")[0] in _SHARED:
            shared.append(word)
        elif _NEGATED.fullmatch(word) and rest[-1:] not in (["-o"], ["--output"]):
            rest.append(f" {word}")
        else:
            rest.append(word)
    return shared, _repeat_tag_option(rest) + words[end:]


def expand(command: str, words: list[str]) -> list[str]:
    """`~` and `*.mp3`, which Windows' shells leave to the program. Typer's way would expand a query too."""
    expanded = []
    for word in words:
        path = os.path.expanduser(word) if re.match(r"~($|[/\\])", word) else word  # noqa: PTH111
        is_pattern = command in _TAKE_FILES and ("*" in path or "?" in path)
        # Brackets are common in folders' names, and mean nothing on Windows.
        matches = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [path]
    return expanded


def _repeat_tag_option(words: list[str]) -> list[str]:
    """`--tag A B` is `--tag A --tag B`, once it is clear that B isn't the query."""
    if "--tag" not in words:
        return words
    first = words.index("--tag")
    if "--all" not in words and all(word.startswith("-") for word in words[1:first]):
        return words
    repeated = words[:first]
    for word in words[first:]:
        if not word.startswith("-") and repeated[-2:-1] == ["--tag"]:
            repeated.append("--tag")
        repeated.append(word)
    return repeated
