"""XSPF, version 1."""

from xml.etree.ElementTree import Comment, Element, SubElement

from tagger_core.playlists.entry import MARK, Format, Playlist, one_line
from tagger_core.playlists.markup import document
from tagger_core.playlists.paths import as_uri


def _render(playlist: Playlist) -> str:
    root = Element("playlist", version="1", xmlns="http://xspf.org/ns/0/")
    root.append(Comment(f" {MARK} "))
    SubElement(root, "title").text = playlist.name
    tracks = SubElement(root, "trackList")
    for location, entry in playlist.tracks:
        track = SubElement(tracks, "track")
        fields = {
            "location": location,
            "title": entry.shown_title,
            "creator": one_line(entry.artist),
            "album": one_line(entry.album),
            "duration": str(round(entry.duration * 1000)) if entry.duration else "",
        }
        for name, text in fields.items():
            if text:
                SubElement(track, name).text = text
    return document(root)


XSPF = Format("XSPF", _render, as_uri)
