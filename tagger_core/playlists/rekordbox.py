"""Rekordbox's library XML, with one playlist in it."""

from xml.etree.ElementTree import Element, SubElement

from tagger_core.playlists.entry import Format, Playlist, one_line
from tagger_core.playlists.markup import document
from tagger_core.playlists.paths import as_uri, is_absolute
from tagger_core.tag import Category


def _spell(location: str) -> str:
    if not is_absolute(location):
        raise ValueError("Rekordbox needs an absolute path")
    return as_uri(location, host="localhost")


def _render(playlist: Playlist) -> str:
    root = Element("DJ_PLAYLISTS", Version="1.0.0")
    SubElement(root, "PRODUCT", Name="Earmark", Version="1", Company="")
    distinct = dict(playlist.tracks)
    ids = {location: str(number) for number, location in enumerate(distinct, 1)}
    collection = SubElement(root, "COLLECTION", Entries=str(len(distinct)))
    for location, entry in distinct.items():
        fields = {
            "TrackID": ids[location],
            "Name": entry.shown_title,
            "Artist": one_line(entry.artist),
            "Album": one_line(entry.album),
            "Genre": entry.names(Category.GENRE),
            "TotalTime": str(entry.seconds) if entry.duration else "",
            "Location": location,
        }
        SubElement(collection, "TRACK", {name: text for name, text in fields.items() if text})
    folder = SubElement(SubElement(root, "PLAYLISTS"), "NODE", Type="0", Name="ROOT", Count="1")
    node = SubElement(
        folder, "NODE", Name=playlist.name, Type="1", KeyType="0", Entries=str(len(playlist.tracks))
    )
    for location, _ in playlist.tracks:
        SubElement(node, "TRACK", Key=ids[location])
    return document(root)


# Pioneer asks for nothing but its own elements after the first line, so the product is the mark.
REKORDBOX = Format(
    "Rekordbox XML", _render, _spell, mark='<PRODUCT Name="Earmark"', needs_absolute_paths=True
)
