"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "folders",
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("added", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("rule", sa.Text(), server_default="normal", nullable=False),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "playlists",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "tags",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("named_by", sa.Integer(), nullable=False),
        sa.Column("own_name", sa.Text(), nullable=True),
        sa.Column("renamed_to", sa.Integer(), nullable=True),
        sa.Column("hidden", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["renamed_to"],
            ["tags.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key", "category"),
    )
    op.create_table(
        "videos",
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_table(
        "writes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("bytes_per_second", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "tracks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("missing", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("write_error", sa.Text(), nullable=True),
        sa.Column("pending", sa.Boolean(), server_default=sa.text("1"), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=True),
        sa.Column("unreviewed", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("unsure", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("disagrees", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("ready", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("genre_key", sa.Text(), nullable=True),
        sa.Column("instrument_key", sa.Text(), nullable=True),
        sa.Column("mood_key", sa.Text(), nullable=True),
        sa.Column("best_score", sa.Float(), nullable=True),
        sa.Column("curated", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("is_spoken", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("has_dj_data", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("duration", sa.Float(), nullable=True),
        sa.Column("stated", sa.Float(), nullable=True),
        sa.Column("track_number", sa.Integer(), nullable=True),
        sa.Column("title_key", sa.Text(), nullable=True),
        sa.Column("artist_key", sa.Text(), nullable=True),
        sa.Column("album_key", sa.Text(), nullable=True),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("artist", sa.Text(), nullable=True),
        sa.Column("album", sa.Text(), nullable=True),
        sa.Column("album_artist", sa.Text(), nullable=True),
        sa.Column("container", sa.Text(), nullable=True),
        sa.Column("file_values", sa.Text(), server_default="{}", nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"],
            ["models.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("path"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tracks_album", "tracks", ["album_key", "track_number"], unique=False)
    op.create_index("ix_tracks_artist", "tracks", ["artist_key", "album_key", "track_number"], unique=False)
    op.create_index(
        "ix_tracks_facts",
        "tracks",
        [
            *("id", "model_id", "missing", "error", "write_error", "pending"),
            *("unreviewed", "unsure", "disagrees", "ready", "curated", "is_spoken", "year", "duration"),
        ],
    )
    for column in (
        *("genre_key", "instrument_key", "mood_key", "best_score"),
        *("year", "duration", "stated", "title_key", "words", "stamp", "fingerprint"),
    ):
        op.create_index(f"ix_tracks_{column}", "tracks", [column])
    op.create_table(
        "embeddings",
        sa.Column("serial", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("clip_starts", sa.LargeBinary(), nullable=False),
        sa.Column("embedding", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("serial"),
        sa.UniqueConstraint("track_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sketches",
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("serials", sa.LargeBinary(), nullable=False),
        sa.Column("bits", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"]),
        sa.PrimaryKeyConstraint("last"),
    )
    op.create_table(
        "lessons",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("tag_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("yes", sa.Integer(), nullable=False),
        sa.Column("no", sa.Integer(), nullable=False),
        sa.Column("quality", sa.Float(), nullable=True),
        sa.Column("baseline", sa.Float(), nullable=True),
        sa.Column("weights", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"]),
        sa.ForeignKeyConstraint(["tag_id"], ["tags.id"]),
        sa.PrimaryKeyConstraint("model_id", "tag_id"),
    )
    op.create_table(
        "journal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("write_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("old", sa.Text(), nullable=False),
        sa.Column("new", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["write_id"],
            ["writes.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_journal_state", "journal", ["state", "write_id"], unique=False)
    op.create_index(op.f("ix_journal_track_id"), "journal", ["track_id"], unique=False)
    op.create_table(
        "scores",
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("scores", sa.LargeBinary(), nullable=False),
        sa.Column("learned", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("track_id"),
    )
    op.create_table(
        "track_tags",
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("tag_id", sa.Integer(), nullable=False),
        sa.Column("in_file", sa.Text(), nullable=True),
        sa.Column("from_bulk", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("unsure", sa.Boolean(), server_default=sa.text("0"), nullable=False),
        sa.Column("decision", sa.Integer(), nullable=True),
        sa.Column("origin", sa.Integer(), nullable=True),
        sa.Column(
            "state",
            sa.Integer(),
            sa.Computed(
                "CASE WHEN in_file IS NOT NULL THEN (CASE decision WHEN 3 THEN 2 ELSE 1 END)"
                " WHEN decision = 1 THEN 3 WHEN decision IN (2, 3, 4) THEN 6"
                " WHEN confidence IS NOT NULL THEN 4 WHEN decision = 5 THEN 5 END",
                persisted=True,
            ),
            nullable=True,
        ),
        sa.ForeignKeyConstraint(
            ["tag_id"],
            ["tags.id"],
        ),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("track_id", "tag_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_track_tags_tag", "track_tags", ["tag_id", "state"], unique=False)
    op.create_table("filing", sa.Column("stamp", sa.Integer(), nullable=False))
    op.execute("INSERT INTO filing VALUES (0)")
    restamp = "BEGIN UPDATE filing SET stamp = random(); END"
    for name, event in (
        ("added", "INSERT"),
        ("forgotten", "DELETE"),
        ("refiled", "UPDATE OF words, title_key, artist_key, album_key, track_number, year"),
    ):
        op.execute(f"CREATE TRIGGER track_{name} AFTER {event} ON tracks {restamp}")
