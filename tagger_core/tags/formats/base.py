"""What every container offers to reading, writing and verifying."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, cast

from tagger_core.tags.block import WRITABLE, Block, Dialect, Edits, Field, Picture, Texts
from tagger_core.tags.formats import id3
from tagger_core.tags.raw import Id3Tag, Inventory, Item
from tagger_core.tags.raw.flac import VENDOR
from tagger_core.tags.source import FormatError, Source, Window


class NotOursError(Exception):
    """On a closer look, the content is something else."""


class Container(ABC):
    """One file as mutagen reads it. Only headers and tags are in memory."""

    signature: ClassVar[bytes]
    """A pattern for the first bytes."""
    name: str
    new_dialect: Dialect
    """The kind of tag that a file without one gets."""
    raw: Inventory

    def __init__(self, source: Source, leading: Sequence[Id3Tag], path: Path) -> None:
        self.source = source
        self.leading = leading
        self.path = path
        self.start = leading[-1].end if leading else 0
        self.block: Block | None = None
        """The tag that Earmark writes."""
        self.others: list[Block] = []
        """The tags that players fall back on, the most trusted first. They are never changed."""
        self.duration = 0.0
        self.is_audiobook = False
        self._load()
        self.others += [id3.read(tag) for tag in leading if tag is not self.raw.id3]

    @abstractmethod
    def _load(self) -> None: ...

    def pictures(self) -> Iterator[Picture]:
        for tag in self.leading:
            yield from id3.pictures(tag)

    @abstractmethod
    def _refusal(self) -> str | None:
        """Why the file can be read but not written."""

    def _is_text(self, item: Item) -> bool:
        """Whether mutagen has read all that `item` says, so that replacing it loses nothing."""
        return bool(self.block and any(each.key == item.key and each.strings for each in self.block.entries))

    @abstractmethod
    def _cut(self) -> int:
        """Where the part of the file that a write has to change ends."""

    @abstractmethod
    def _save(self, copy: BinaryIO, edits: Edits | None) -> None:
        """Make `edits` in a copy of that part or, given None, take the tag away."""

    def write_copy(self, copy: BinaryIO, block: Block | None) -> None:
        """Fill the empty file `copy` with this one, with `block` as its tag.

        What follows the tag is added afterwards: mutagen's save would rewrite or drop an ID3v1 tail,
        stumble over trailing junk, and move all the audio a second time.
        """
        self.check(block)
        cut = self._cut()
        copy.writelines(self.source.span(0, cut))
        self._save(copy, self.edited(block) if block else None)
        copy.seek(0, 2)
        copy.writelines(self.source.span(cut))

    def check(self, block: Block | None) -> None:
        """Raise FormatError if giving the file `block` as its tag is known to lose something."""
        if cause := self._refusal():
            raise FormatError(cause)
        edits = self.edited(block) if block else {}
        for field, entries in edits.items():
            items = (item for item in self.raw.items if self.dialect.field(item.key) is field)
            entries += self.block.of(field) if self.block else ()
            if not all(map(self._is_text, items)) or any(
                "\ufffd" in "".join(each.strings) for each in entries
            ):
                raise FormatError(f"its {field} field holds bytes that aren't text, which a write would lose")

    def edited(self, block: Block) -> Edits:
        """The fields in which `block` differs from the file's tag."""
        old = self.block or Block(block.dialect)
        return {field: block.of(field) for field in Field if block.of(field) != old.of(field)}

    def items_apart_from(self, fields: Collection[Field]) -> list[Item]:
        return [item for item in self.raw.items if self.dialect.field(item.key) not in fields]

    @property
    def dialect(self) -> Dialect:
        return self.block.dialect if self.block else self.new_dialect

    @property
    def blocks(self) -> list[Block]:
        return [self.block, *self.others] if self.block else self.others

    def shown(self, block: Block | None) -> Texts:
        """Each field as players show it when `block` is the tag: from the first tag that has it."""
        texts: dict[Field, tuple[str, ...]] = {}
        for tag in reversed(self.others):
            texts |= {field: strings for field, strings in tag.texts.items() if strings}
        if block:
            texts |= {field: own for field, own in block.texts.items() if own or field in WRITABLE}
        return texts

    def seeded(self) -> Block:
        """A first tag. Some players read nothing else once there is one, so it repeats the older tags."""
        block = Block(self.new_dialect)
        for field, texts in self._seeds().items():
            if field in self.new_dialect.keys and field is not Field.SPOKEN:
                block = block.with_texts(field, texts)
        return block

    def _seeds(self) -> Texts:
        return self.shown(None)

    def holds_only_seeds(self) -> bool:
        """Whether, the writable fields aside, the tag is still as Earmark first made it."""
        if self.block is None or self.block.dialect is not self.new_dialect:
            return False
        seeds, found = (sorted(tag.apart_from(WRITABLE)) for tag in (self.seeded(), self.block))
        keys = {item.key for item in self.items_apart_from(WRITABLE)} - {VENDOR}
        return found == seeds and keys == {seed.key for seed in seeds}

    def _opened(self, file_type: Any) -> Any:
        """The file as one of mutagen's types, which also gives the duration."""
        file = file_type(self._rewound(self.source.file))
        self.duration = max(0.0, file.info.length)
        return file

    def _rewound(self, file: BinaryIO) -> BinaryIO:
        """`file` for mutagen, which reads on from where it is and expects the container at offset 0."""
        file.seek(0)
        return cast(BinaryIO, Window(file, self.start)) if self.start else file
