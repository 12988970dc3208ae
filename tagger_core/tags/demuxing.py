"""FFmpeg's view of a file, as a second opinion on where its audio is."""

from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from tagger_core.tags.source import Span, Window

if TYPE_CHECKING:
    from av.container import InputContainer

# The whitelists keep FFmpeg from following a playlist to other files.
_OPTIONS = {"format_whitelist": "mp3,flac,ogg,mov,wav,aiff,asf,ape,wv,mpc,mpc8", "protocol_whitelist": "none"}
_PACKETS = 32


def opening_packets(span: Span) -> tuple[str, list[bytes]] | None:
    """The format that FFmpeg takes `span` for and its first audio packets, or None if it finds none."""
    import av  # slow to import, and most reads never need it

    name, packets = "", []
    with suppress(av.FFmpegError, IndexError), _opened(span) as container:
        name = container.format.name
        for packet in islice(container.demux(container.streams.audio[0]), _PACKETS):
            data = bytes(packet)
            if data and not data.startswith((b"\3vorbis", b"OpusTags")):
                packets.append(data)
    return (name, packets) if packets else None


def has_samples_in(part: Span) -> bool:
    """Whether the tables of an MP4 send a player into `part` of the file for a sample of any track."""
    import av

    # An edit list would hide the samples that it skips, and not every player follows one.
    with suppress(av.FFmpegError), _opened(part.source.span(0), ignore_editlist="1") as container:
        samples = (sample for stream in container.streams for sample in stream.index_entries)
        return any(part.start - sample.size < sample.pos < part.end for sample in samples)
    return False


def _opened(span: Span, **options: str) -> "InputContainer":
    import av

    window = Window(span.source.file, span.start, span.end)
    return av.open(window, "r", container_options=_OPTIONS | options, metadata_errors="replace")
