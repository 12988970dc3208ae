"""Which tracks are examples for and against each tag."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from tagger_core.library import models, queues, vocabulary
from tagger_core.library.arrays import Numbers, unpack
from tagger_core.library.records import Decision, Origin
from tagger_core.library.schema import track_tags
from tagger_core.tag import Category

_NONE: Numbers = np.empty(0, np.int64)
_FROM_FILES = (Category.GENRE, Category.MOOD)
_row = track_tags.c


@dataclass(frozen=True, eq=False)
class Evidence:
    yes: Numbers
    no: Numbers


def gather(db: Connection, model: models.Model, eligible: Numbers, from_files: bool) -> dict[int, Evidence]:
    """By tag. A suggestion that was accepted in bulk is no example, in the file or out of it."""

    def by_tag(*conditions: ColumnElement[bool]) -> dict[int, Numbers]:
        # The sum keeps SQLite from going through the tags' index, which would visit the table out of order.
        rows = select(_row.tag_id, func.group_concat(_row.track_id)).where(*conditions)
        found = {tag_id: unpack(ids) for tag_id, ids in db.execute(rows.group_by(_row.tag_id + 0))}
        return defaultdict(lambda: _NONE, {i: ids[np.isin(ids, eligible)] for i, ids in found.items()})

    named = _row.origin == Origin.NAMED
    accepted = by_tag(named, _row.decision == Decision.ACCEPTED)
    rejected = by_tag(named, _row.decision.in_((Decision.REJECTED, Decision.REMOVE, Decision.REMOVED)))
    found = {tag_id: Evidence(accepted[tag_id], rejected[tag_id]) for tag_id in {*accepted, *rejected}}
    if from_files:
        in_files = by_tag(_row.in_file.is_not(None), ~_row.from_bulk, _row.decision.is_(None))
        carried = by_tag(_row.in_file.is_not(None) | (_row.decision == Decision.ACCEPTED))
        tags = vocabulary.shown(db, {*in_files, *model.tag_ids})
        for category in _FROM_FILES:
            tag_ids = [i for i, tag in tags.items() if tag.category is category]
            tag_ids = [i for i in tag_ids if not queues.is_placeholder(tags[i].name)]
            curated = np.unique(np.concatenate([_NONE, *(in_files[tag_id] for tag_id in tag_ids)]))
            for tag_id in tag_ids:
                yes, no = accepted[tag_id], rejected[tag_id]
                # A file's lack of a tag says something only if that tag wasn't made up after it was tagged.
                if len(in_files[tag_id]) >= len(yes):
                    no = np.union1d(no, curated[~np.isin(curated, carried[tag_id])])
                found[tag_id] = Evidence(np.union1d(yes, in_files[tag_id]), no)
    return {
        tag_id: Evidence(np.sort(each.yes), np.sort(each.no))
        for tag_id, each in found.items()
        if len(each.yes) or (len(each.no) and tag_id in model.tag_ids)
    }
