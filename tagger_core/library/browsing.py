"""Tracks by id or by path, as a front end shows them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from sqlalchemy import Connection, func, select

from tagger_core.analysis.suggest import Prediction, Strictness, is_music, thresholds
from tagger_core.learning.space import Floats
from tagger_core.library import file_values, models, paths, schema, settings, suggestions, vocabulary, words
from tagger_core.library.arrays import among, columns
from tagger_core.library.database import Database
from tagger_core.library.query import flags
from tagger_core.library.records import Decision, Origin, Status, TagState, Track, TrackDetail, TrackTag
from tagger_core.library.schema import embeddings, scores, track_tags
from tagger_core.tag import Tag

T = TypeVar("T")
_PAGE = 500
# Calling an enum is ten times slower.
_STATES = {state.value: state for state in TagState}
_DECISIONS = {decision.value: decision for decision in Decision}
_ORIGINS = {origin.value: origin for origin in Origin}


def tracks(database: Database, ids: Sequence[int]) -> Iterator[Track]:
    return _paged(database, ids, _tracks)


def details(database: Database, ids: Sequence[int]) -> Iterator[TrackDetail]:
    return _paged(database, ids, _details)


def track_at(db: Connection, path: Path) -> int | None:
    """By any name of the file, or else as a search box spells it, whatever the case."""
    track = schema.tracks.c
    try:
        conditions = [track.path == os.fsencode(path.absolute()), track.path == paths.real(path)]
    except ValueError:  # no file can have this name
        return None
    if not os.path.lexists(path):
        conditions.append(words.is_at(paths.path_key(path.absolute())))
    found = (db.scalar(select(track.id).where(condition).limit(1)) for condition in conditions)
    return next(filter(None, found), None)


def _paged(
    database: Database, ids: Sequence[int], read: Callable[[Connection, Sequence[int]], list[T]]
) -> Iterator[T]:
    """No transaction stays open while the caller works, since that would keep the log from being merged."""
    for start in range(0, len(ids), _PAGE):
        with database.read() as db:
            page = read(db, ids[start : start + _PAGE])
        yield from page


def _tracks(db: Connection, ids: Sequence[int]) -> list[Track]:
    row = track_tags.c
    decided = (func.coalesce(row.decision, 0), func.coalesce(row.origin, 0))
    chosen = select(row.track_id, row.tag_id, row.state, suggestions.STEPS, *decided)
    track_ids, tag_ids, *rest = (
        each.tolist() for each in columns(db, chosen.where(among(row.track_id, ids)))
    )
    names = vocabulary.shown(db, set(tag_ids))
    tags: dict[int, list[TrackTag]] = defaultdict(list)
    for track_id, tag_id, state, steps, decision, origin in zip(track_ids, tag_ids, *rest, strict=True):
        confidence = steps / models.SCORE_STEPS or None
        tags[track_id].append(
            TrackTag(
                names[tag_id], _STATES[state], confidence, _DECISIONS.get(decision), _ORIGINS.get(origin)
            )
        )
    stored = select(schema.tracks, flags.STATUS.label("status")).where(among(schema.tracks.c.id, ids))
    found = {
        track.id: Track(
            id=track.id,
            path=paths.decode(track.path),
            status=Status(track.status),
            title=track.title,
            artist=track.artist,
            album=track.album,
            album_artist=track.album_artist,
            year=track.year,
            track_number=track.track_number,
            duration=track.duration,
            container=track.container,
            is_spoken=track.is_spoken,
            error=track.error,
            write_error=track.write_error,
            in_file=file_values.unpack(track.file_values),
            tags=tuple(
                sorted(tags[track.id], key=lambda t: (t.tag.category, t.state, -(t.confidence or 0), t.tag))
            ),
        )
        for track in db.execute(stored)
    }
    return [found[track_id] for track_id in ids if track_id in found]


def _details(db: Connection, ids: Sequence[int]) -> list[TrackDetail]:
    strictness = settings.load(db).strictness
    views = {model.id: _ModelView(db, model, strictness) for model in models.load(db).values()}
    track = schema.tracks.c
    stored = select(track.id, track.model_id, scores.c.scores, scores.c.learned, embeddings.c.clip_starts)
    stored = stored.select_from(schema.tracks.join(scores).join(embeddings)).where(among(track.id, ids))
    results = {row.id: row for row in db.execute(stored)}
    return [
        views[row.model_id].detail(each, row.scores, row.learned, row.clip_starts)
        if (row := results.get(each.id))
        else TrackDetail(each, None, {}, (), 0.0, None)
        for each in _tracks(db, ids)
    ]


class _ModelView:
    """A model's results under the library's names. Columns are its own tags, then the learned ones."""

    def __init__(self, db: Connection, model: models.Model, strictness: Strictness) -> None:
        self._spec = spec = model.spec
        tag_ids = model.tag_ids + model.learned_ids
        shown = vocabulary.shown(db, tag_ids)
        self._columns = np.flatnonzero(model.shown_columns)
        self._names = [shown[tag_ids[column]] for column in self._columns]
        self._genres = [shown[tag_id].name for tag_id in model.main_genre_ids]
        limits = np.append(thresholds(spec, strictness), model.learned_thresholds(strictness))
        self._thresholds = self._named(limits, highest_first=False)

    def detail(self, track: Track, packed: bytes, learned: bytes, clip_starts: bytes) -> TrackDetail:
        own = models.unpack([packed])
        values = np.append(own[0, : len(self._spec.tags)], models.unpack([learned])).astype(np.float32)
        main_genre: dict[str, float] = defaultdict(float)
        shares = zip(self._genres, own[0, self._spec.main_genre_columns].tolist(), strict=True)
        for name, share in sorted(shares, key=lambda pair: -pair[1]):
            main_genre[name] += share
        return TrackDetail(
            track,
            Prediction(
                dict(main_genre),
                self._named(values, highest_first=True),
                track.suggested,
                bool(is_music(own)[0]),
            ),
            self._thresholds,
            tuple(np.frombuffer(clip_starts, models.CLIP_START).tolist()),
            self._spec.front_end.clip_seconds,
            self._spec.name,
        )

    def _named(self, values: Floats, highest_first: bool) -> dict[Tag, float]:
        """Of two tags that were renamed to one, the first stays."""
        kept = values[self._columns]
        order = np.argsort(-kept if highest_first else kept, kind="stable")
        named: dict[Tag, float] = {}
        for place, value in zip(order.tolist(), kept[order].tolist(), strict=True):
            named.setdefault(self._names[place], value)
        return named
