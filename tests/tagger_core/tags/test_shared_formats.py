"""Every file of the collection beside the checkout, judged by its own checker and by other readers."""

import csv
import runpy
import shutil
from pathlib import Path

import av
import mutagen
import pytest

from tagger_core import tags
from tagger_core.errors import FileError

from .builders import (
    ONE_OF_EACH,
    genres,
    undo,
    write,
)

FORMATS = Path(__file__).resolve().parents[4] / "shared" / "formats"
if not FORMATS.is_dir():
    pytest.skip("needs ../shared/formats", allow_module_level=True)

CASES = {
    row["file"]: row for row in csv.DictReader((FORMATS / "made/cases.csv").read_text("utf-8").splitlines())
}
MUST = [name for name, row in CASES.items() if row["write"] == "must"]
FILES = [FORMATS / "made" / name for name in CASES] + sorted(FORMATS.glob("public/*/*"))
MADE_REFUSED = {"m4a-fragmented.m4a", *(name for name, row in CASES.items() if row["write"] == "refuse")}
PUBLIC_REFUSED = {
    *("adif.aac", "empty.aac", "empty1s.aac", "sv4_header.mpc", "sv5_header.mpc", "rf64.wav"),
    *("emptyfile.mp3", "too-short.mp3", "extended-header.mp3", "compressed_id3_frame.mp3"),  # no audio
    "non-full-meta.m4a",  # QuickTime's meta box
    "lowercase-fields.ogg",  # a wrong page checksum
}
differences = runpy.run_path(str(FORMATS / "compare.py"))["differences"]


def written(name, folder):
    path = shutil.copyfile(FORMATS / "made" / name, folder / name)
    write(path, ONE_OF_EACH)
    return path, [*filter(None, CASES[name]["genres_before"].split("|")), "Zydeco"]


@pytest.mark.parametrize("original", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_write_and_its_undo_change_nothing_else(tmp_path, original):
    path = shutil.copyfile(original, tmp_path / original.name)
    is_made = original.parent.name == "made"
    if original.name in (MADE_REFUSED if is_made else PUBLIC_REFUSED):
        with pytest.raises(FileError):
            write(path, ONE_OF_EACH)
        assert path.read_bytes() == original.read_bytes()
        return
    change = write(path, ONE_OF_EACH)
    assert differences(original, path) == []
    undo(change)
    assert differences(original, path) == []
    assert tags.read(path) == tags.read(original)
    assert tags.read_fields(path).to_json() == change.old.to_json()


@pytest.mark.parametrize("name", MUST)
def test_mutagen_and_ffmpeg_read_the_result(tmp_path, name):
    path, expected = written(name, tmp_path)
    assert list(genres(path)) == expected
    shown = mutagen.File(path).pprint()
    assert [value for value in (*expected, "Wistful") if value not in shown] == []
    with av.open(path, metadata_errors="replace") as container:
        metadata = container.metadata | container.streams.audio[0].metadata
    # FFmpeg shows only the first of a native list.
    assert expected[0] in {key.lower(): value for key, value in metadata.items()}["genre"]


@pytest.mark.parametrize("name", MUST)
def test_taglib_reads_the_result(tmp_path, name):
    taglib = pytest.importorskip("taglib", reason="needs pytaglib")
    path, expected = written(name, tmp_path)
    with taglib.File(path) as file:
        assert sorted("; ".join(file.tags["GENRE"]).split("; ")) == sorted(expected)
        assert "Wistful" in "; ".join(file.tags["MOOD"])
