"""Labels from MusicCaps, in which musicians describe ten seconds of music in their own words."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from tagger_core.training.built_in.corpus import LabelledClip

DATASET = "musiccaps"
_VOICE = r"voc|voice|sing(?!le)|rapp"
# Patterns that begin a word.
WORDS = {
    "genre:Blues": "blues",
    "genre:Classical": "classical",
    "genre:Country": "country",
    "genre:Electronic": r"techno\b|trance|edm|dubstep|house music|electronic (dance|music|song)",
    "genre:Folk": "folk",
    "genre:Hip-Hop": r"hip.?hop|rap\b|rapp",
    "genre:Jazz": "jazz",
    "genre:Latin": "latin|salsa",
    "genre:Metal": r"metal\b",
    "genre:Pop": r"pop\b",
    "genre:R&B": r"r&b|rnb|soul\b",
    "genre:Reggae": r"reggae\b",
    "genre:Rock": r"rock\b",
    "instrument:Acoustic Guitar": r"acoustic (\w+ )?guitar",
    "instrument:Brass": r"brass|trumpet|trombone|horns?\b",
    "instrument:Drums": r"drum|snare|kick",
    "instrument:Electric Guitar": r"(electric|distorted|overdriven) (\w+ )?guitar|e-guitar",
    "instrument:Female Vocals": rf"(female|woman) (\w+ )?({_VOICE})",
    "instrument:Flute": "flute",
    "instrument:Guitar": "(?<!bass )guitar",
    "instrument:Male Vocals": rf"(male|man) (\w+ )?({_VOICE})",
    "instrument:Piano": "piano",
    "instrument:Saxophone": "sax",
    "instrument:Strings": "strings|string (section|orchestra|quartet)|violin|viola|cello",
    "instrument:Synthesizer": "synth",
    "instrument:Violin": "violin|fiddle",
}
_ABSENT = re.compile(r"\b(no|without|absence of)\b[^.,']*")


def labels_in(caption: str) -> frozenset[str]:
    present = _ABSENT.sub("", caption.lower())
    return frozenset(label for label, words in WORDS.items() if re.search(rf"\b({words})", present))


def read_captions(table: Path, files: Iterable[Path]) -> dict[Path, LabelledClip]:
    """Those of `files` that are named after a video in the table."""
    with table.open(encoding="utf-8-sig", newline="") as file:
        captions = {row["ytid"]: f"{row['aspect_list']} {row['caption']}" for row in csv.DictReader(file)}
    return {
        path: LabelledClip(path, DATASET, "train", "", labels_in(captions[path.stem]))
        for path in files
        if path.stem in captions
    }
