"""A run is made from its versions, so a purge must take out exactly what no other import gave."""

import json
import random

import pytest
from sqlalchemy import func, select

from agentgauge.features.imports import history
from agentgauge.features.projects import projects
from agentgauge.features.purging import purges, removal
from agentgauge.features.purging.due import PurgeScope
from agentgauge.store.tables.imports import ImportRow, ImportRunRow
from agentgauge.store.tables.projects import RunRow
from tests.imports.tables import scores

pytestmark = pytest.mark.slow


def falls(number):
    event = {"variant": "A", "seed": 1, "agent": "Ann", "kind": "fall"}
    return "".join(json.dumps(event | {"time": time}) + "\n" for time in range(number))


FILES = [
    ("a.csv", scores([1, 2])),
    ("a.csv", scores([1, 2, 3])),
    ("copy.csv", scores([1, 2])),
    ("a.csv", scores([7, 8])),
    ("y.csv", scores([5, 6], metric="y")),
    ("log.jsonl", falls(2)),
    ("log.jsonl", falls(4)),
]


@pytest.mark.parametrize("seed", range(6))
def test_a_project_that_is_purged_along_the_way_holds_what_its_twin_does(
    db, caller, settings, project, add, held, seed
):
    rng, twin = random.Random(seed), projects.create(db, caller, name="Twin").id
    pairs = [[add(*file, to=to).id for to in (project, twin)] for file in rng.sample(FILES, 5)]
    undone = []
    for _ in range(12):
        pair = rng.choice(pairs)
        for import_id in pair:
            (history.redo if pair in undone else history.undo)(db, caller, import_id=import_id)
        undone = [it for it in undone if it != pair] if pair in undone else [*undone, pair]
        if undone and len(pairs) > 2 and rng.random() < 0.4:
            purge_only(db, settings, project, (gone := undone.pop(rng.randrange(len(undone))))[0])
            pairs.remove(gone)
        assert held(project) == held(twin)
    with db.read() as session:
        shown = select(RunRow.id).where(~RunRow.hidden)
        assert set(session.scalars(shown)) <= set(session.scalars(select(ImportRunRow.run_id)))
    for import_id, _ in pairs:
        history.undo(db, caller, import_id=import_id)
    purges.purge_project(db, caller, settings, project_id=project)
    with db.read() as session:
        assert session.scalar(select(func.count()).where(RunRow.project_id == project)) == 0


def test_a_redo_does_not_bring_back_what_a_purged_import_gave(db, caller, settings, project, add, held):
    first, second = add("x.csv", scores([1, 2])), add("y.csv", scores([5, 6], metric="y"))
    for each in (second, first):
        history.undo(db, caller, import_id=each.id)
    purge_only(db, settings, project, first.id)
    history.redo(db, caller, import_id=second.id)
    assert held() == [5, 6]


def purge_only(db, settings, project, import_id):
    with db.write() as session:
        session.get(ImportRow, import_id).undone_at = removal.LONG_AGO
    assert removal.clear_out(db, PurgeScope(project, removal.LONG_AGO), settings) == {"import": 1}
