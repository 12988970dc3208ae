"""The tables, as docs/library.md describes them. Any change here needs a migration."""

from sqlalchemy import (
    Boolean,
    Column,
    Computed,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=text("0"))


def _track_key() -> Column[int]:
    return Column("track_id", Integer, ForeignKey("tracks.id", ondelete="CASCADE"), primary_key=True)


settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

folders = Table(
    "folders",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    _flag("added"),
    Column("rule", Text, nullable=False, server_default="normal"),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("spec", Text, nullable=False),
)

# A track's row is 500 bytes, so reading them all takes as long as a search may. What a search reads of every
# track is therefore repeated in two narrow indexes, of these and of `words`, which SQLite scans instead.
_FACTS = (
    *("id", "model_id", "missing", "error", "write_error", "pending"),
    *("unreviewed", "unsure", "disagrees", "ready", "curated", "is_spoken", "year", "duration"),
)

tracks = Table(
    "tracks",
    metadata,
    Column("id", Integer, primary_key=True),
    _flag("missing"),
    Column("error", Text),
    Column("write_error", Text),
    Column("pending", Boolean, nullable=False, server_default=text("1")),
    Column("model_id", Integer, ForeignKey("models.id")),
    # These eight sum up the track's rows in track_tags; see queues.py.
    _flag("unreviewed"),
    _flag("unsure"),
    _flag("disagrees"),
    _flag("ready"),
    Column("genre_key", Text, index=True),
    Column("instrument_key", Text, index=True),
    Column("mood_key", Text, index=True),
    Column("best_score", Float, index=True),
    # A bit for each category in which the file has a real value; see queues.py.
    Column("curated", Integer, nullable=False, server_default=text("0")),
    _flag("is_spoken"),
    _flag("has_dj_data"),
    Column("year", Integer, index=True),
    Column("duration", Float, index=True),
    # The duration by the file's header, which analysis leaves alone; see moves.py.
    Column("stated", Float, index=True),
    Column("track_number", Integer),
    # Without case or accents, for searching and sorting.
    Column("title_key", Text, index=True),
    Column("artist_key", Text),
    Column("album_key", Text),
    Column("words", Text, nullable=False, index=True),  # see words.py
    Column("path", LargeBinary, nullable=False, unique=True),
    Column("stamp", Text, nullable=False, index=True),
    Column("fingerprint", LargeBinary, index=True),
    Column("title", Text),
    Column("artist", Text),
    Column("album", Text),
    Column("album_artist", Text),
    Column("container", Text),
    Column("file_values", Text, nullable=False, server_default="{}"),
    Index("ix_tracks_artist", "artist_key", "album_key", "track_number"),
    Index("ix_tracks_album", "album_key", "track_number"),
    Index("ix_tracks_facts", *_FACTS),
    # An id is never used twice, so one that a front end still holds can't come to mean another track.
    sqlite_autoincrement=True,
)

# One row. Triggers change it when a track comes or goes, or gets other words, names or a year; see orders.py.
# A migration that rebuilds `tracks` drops them, and has to make them again.
filing = Table("filing", metadata, Column("stamp", Integer, nullable=False))

# Files with an audio suffix that proved to be videos, so that a rescan needn't open them.
videos = Table(
    "videos",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("stamp", Text, nullable=False),
)

# Apart from the embeddings, so that a probability filter reads only these. Big-endian float16, because
# then comparing two bytes compares the probabilities. `learned` has one for each lesson in use.
scores = Table(
    "scores",
    metadata,
    _track_key(),
    Column("scores", LargeBinary, nullable=False),
    Column("learned", LargeBinary, nullable=False),
)

# Each result gets a higher `serial` than any before it, which tells the sketches what they lack.
embeddings = Table(
    "embeddings",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("track_id", Integer, ForeignKey("tracks.id", ondelete="CASCADE"), nullable=False, unique=True),
    Column("clip_starts", LargeBinary, nullable=False),
    Column("embedding", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# Many embeddings a row, each in a few bits, so that a search for the nearest reads little; see similarity.py.
sketches = Table(
    "sketches",
    metadata,
    Column("last", Integer, primary_key=True),
    Column("model_id", Integer, ForeignKey("models.id"), nullable=False),
    Column("serials", LargeBinary, nullable=False),
    Column("bits", LargeBinary, nullable=False),
)

tags = Table(
    "tags",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("category", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("named_by", Integer, nullable=False),
    Column("own_name", Text),
    Column("renamed_to", Integer, ForeignKey("tags.id")),
    _flag("hidden"),
    UniqueConstraint("key", "category"),
)

# What was learned about a tag on one model's embeddings. Without `weights` it isn't in use.
lessons = Table(
    "lessons",
    metadata,
    Column("model_id", Integer, ForeignKey("models.id"), primary_key=True),
    Column("tag_id", Integer, ForeignKey("tags.id"), primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("yes", Integer, nullable=False),
    Column("no", Integer, nullable=False),
    Column("quality", Float),
    Column("baseline", Float),
    Column("weights", LargeBinary),
)

# The file owns `in_file`, the model `confidence` and `unsure`, and the person `decision` and `origin`.
# `from_bulk` says that a bulk accept put the value in the file, and outlasts that decision.
# `state` is a TagState, and NULL for a row that has nothing left to say.
track_tags = Table(
    "track_tags",
    metadata,
    _track_key(),
    Column("tag_id", Integer, ForeignKey("tags.id"), primary_key=True),
    Column("in_file", Text),
    _flag("from_bulk"),
    Column("confidence", Float),
    _flag("unsure"),
    Column("decision", Integer),
    Column("origin", Integer),
    Column(
        "state",
        Integer,
        Computed(
            "CASE WHEN in_file IS NOT NULL THEN (CASE decision WHEN 3 THEN 2 ELSE 1 END)"
            " WHEN decision = 1 THEN 3 WHEN decision IN (2, 3, 4) THEN 6"
            " WHEN confidence IS NOT NULL THEN 4 WHEN decision = 5 THEN 5 END",
            persisted=True,
        ),
    ),
    Index("ix_track_tags_tag", "tag_id", "state"),
    sqlite_with_rowid=False,
)

writes = Table(
    "writes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Float, nullable=False),
    Column("state", Text, nullable=False),
    Column("bytes_per_second", Float),
)

journal = Table(
    "journal",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("write_id", Integer, ForeignKey("writes.id"), nullable=False),
    Column("track_id", Integer, ForeignKey("tracks.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("old", Text, nullable=False),
    Column("new", Text, nullable=False),
    Index("ix_journal_state", "state", "write_id"),
)

playlists = Table(
    "playlists",
    metadata,
    Column("name", Text, primary_key=True),
    Column("recipe", Text, nullable=False),
)
