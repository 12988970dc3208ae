"""Give tracks a place on a plane."""

import numpy as np

from tagger_core.analysis.suggest import is_music
from tagger_core.job import Job
from tagger_core.learning.moods import mood_axes
from tagger_core.learning.space import principal_axes
from tagger_core.library import models, results, vocabulary
from tagger_core.library.database import Database
from tagger_core.library.query import selecting
from tagger_core.library.records import Layout, Selection, SoundMap
from tagger_core.library.schema import tracks

_SAMPLE = 4000


def draw(database: Database, selection: Selection, layout: Layout) -> SoundMap:
    nothing = np.empty(0, np.int64)
    with database.read() as db:
        if (model := results.commonest_model(db, selection)) is None:
            return SoundMap(nothing, np.empty((0, 2), np.float32), (), nothing)
        spec, ids = model.spec, selecting.ids(db, selection, tracks.c.model_id == model.id)
        drawn = results.read(db, results.sample(np.array(ids), _SAMPLE).tolist())
        music = is_music(drawn.scores)
        centre, axes, _ = principal_axes(models.points(drawn.embeddings)[music | ~music.any()], 2)
        parts = []
        for some in Job().chunks("Mapping", ids):
            found = results.read(db, some)
            points = (
                (models.points(found.embeddings) - centre) @ axes
                if layout is Layout.SOUND
                else mood_axes(spec, found.scores.astype(np.float32))
            )
            shares = found.scores[:, spec.main_genre_columns]
            genre = shares.argmax(axis=1) if spec.main_genres else np.zeros_like(found.ids)
            parts.append([column[is_music(found.scores)] for column in (found.ids, points, genre)])
        shown = vocabulary.shown(db, model.tag_ids)
    names = [shown[tag_id].name for tag_id in model.main_genre_ids]
    all_ids, all_points, all_genres = map(np.concatenate, zip(*parts, strict=True))
    # Renaming can make two genres one.
    firsts = np.array([names.index(name) for name in names] or [0])
    return SoundMap(all_ids, all_points, tuple(names), firsts[all_genres])
