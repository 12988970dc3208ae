"""Tracks by id, as a front end shows them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection, select

from tagger_core.analysis.suggest import Prediction, Strictness, describe, thresholds
from tagger_core.library import file_values, models, paths, schema, settings, vocabulary
from tagger_core.library.arrays import among
from tagger_core.library.database import Database
from tagger_core.library.query import flags
from tagger_core.library.records import Decision, Origin, Status, TagState, Track, TrackDetail, TrackTag
from tagger_core.library.schema import embeddings, scores, track_tags
from tagger_core.tag import Category, Tag

_PAGE = 500


def tracks(database: Database, ids: Sequence[int]) -> list[Track]:
    with database.read() as db:
        return _tracks(db, ids)


def details(database: Database, ids: Sequence[int]) -> Iterator[TrackDetail]:
    for start in range(0, len(ids), _PAGE):
        with database.read() as db:
            page = _details(db, ids[start : start + _PAGE])
        yield from page


def _tracks(db: Connection, ids: Sequence[int]) -> list[Track]:
    row = track_tags.c
    columns = select(row.track_id, row.tag_id, row.state, row.confidence, row.decision, row.origin)
    rows = db.execute(columns.where(among(row.track_id, ids))).all()
    names = vocabulary.shown(db, {each.tag_id for each in rows})
    tags: dict[int, list[TrackTag]] = defaultdict(list)
    for track_id, tag_id, state, confidence, decision, origin in rows:
        decided = (Decision(decision) if decision else None, Origin(origin) if origin else None)
        tags[track_id].append(TrackTag(names[tag_id], TagState(state), confidence, *decided))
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
    """A model's results under the library's names."""

    def __init__(self, db: Connection, model: models.Model, strictness: Strictness) -> None:
        self._spec = spec = model.spec
        shown = vocabulary.shown(db, model.tag_ids + model.learned_ids)
        self._names = {tag: shown[tag_id] for tag, tag_id in zip(spec.tags, model.tag_ids, strict=True)}
        self._hidden = {shown[tag_id] for tag_id in model.hidden if tag_id in shown}
        limits = zip(spec.tags, thresholds(spec, strictness).tolist(), strict=True)
        self._thresholds = self._renamed(dict(sorted(limits, key=lambda pair: pair[1])))
        self._learned = [shown[tag_id] for tag_id in model.learned_ids]
        self._thresholds |= self._of_learned(model.learned_thresholds(strictness).tolist())

    def detail(self, track: Track, packed: bytes, learned: bytes, clip_starts: bytes) -> TrackDetail:
        raw = describe(self._spec, models.unpack([packed])[0])
        named = self._renamed(raw.scores) | self._of_learned(models.unpack([learned])[0].tolist())
        ranked = dict(sorted(named.items(), key=lambda pair: -pair[1]))
        main_genre: dict[str, float] = defaultdict(float)
        for name, share in raw.main_genre.items():
            main_genre[self._names[Tag(Category.GENRE, name)].name] += share
        return TrackDetail(
            track,
            Prediction(dict(main_genre), ranked, track.suggested, raw.is_music),
            self._thresholds,
            tuple(np.frombuffer(clip_starts, models.CLIP_START).tolist()),
            self._spec.front_end.clip_seconds,
            self._spec.name,
        )

    def _of_learned(self, values: list[float]) -> dict[Tag, float]:
        return {
            tag: value for tag, value in zip(self._learned, values, strict=True) if tag not in self._hidden
        }

    def _renamed(self, values: dict[Tag, float]) -> dict[Tag, float]:
        """Of two tags that were renamed to one, the first stays."""
        renamed: dict[Tag, float] = {}
        for tag, value in values.items():
            if (name := self._names[tag]) not in self._hidden:
                renamed.setdefault(name, value)
        return renamed
