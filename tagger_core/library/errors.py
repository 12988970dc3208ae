"""What a library raises. All are `EarmarkError`s, whose text is a sentence for the person."""

from tagger_core.errors import EarmarkError


class LibraryError(EarmarkError):
    """The library file can't be opened, read or saved."""


class QueryError(EarmarkError):
    """A mistake at `query[start:end]`. `replacement` is what was probably meant there."""

    def __init__(
        self, message: str, query: str, start: int, end: int, replacement: str | None = None
    ) -> None:
        super().__init__(message, query, start, end, replacement)
        self.message = message
        self.query = query
        self.start = start
        self.end = end
        self.replacement = replacement

    def __str__(self) -> str:
        return f"{self.message} Did you mean {self.replacement}?" if self.replacement else self.message
