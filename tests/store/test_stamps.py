import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import delete, func, insert, select, update

from agentgauge.features.projects import projects
from agentgauge.features.runs import runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.samples import samples
from agentgauge.store import stamps, triggers
from agentgauge.store.migrate import open_database
from agentgauge.store.stamps import project_stamp, variant_stamps
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now
from agentgauge.store.tables.journals import JournalRulesRow
from agentgauge.store.tables.projects import NestingRow, RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.tables.stamps import StampRow
from agentgauge.store.watches import UNWATCHED, WATCHES
from tests.support.projects import add_run


@pytest.fixture
def run(db, caller, project):
    """The id of the one run of each of the variants a, b and c, whose ids are 1, 2 and 3. That of c is running."""
    states = {"a": "finished", "b": "finished", "c": "running"}
    return {name: add_run(db, caller, project, name, state, speed=1) for name, state in states.items()}


@pytest.fixture
def renewed(db, project, run):
    """Tells which stamps differ since it was last called: a variant's by its name, and the project's as P."""

    def read():
        by_id = variant_stamps(db, project)
        assert variant_stamps(db, project, [2]) == {2: by_id[2]}
        return {"P": project_stamp(db, project), **dict(zip("abc", map(by_id.get, (1, 2, 3)), strict=True))}

    seen = [read()]

    def renewed(*statements):
        with db.write() as session:
            for statement in statements:
                session.connection().execute(statement)
        seen.append(read())
        return "".join(name for name in seen[-1] if seen[-1][name] != seen[-2][name])

    return renewed


def test_every_table_is_watched_or_known_not_to_matter():
    watched = {watch.table for watch in WATCHES}
    assert watched | UNWATCHED == set(metadata().tables)
    assert not watched & UNWATCHED
    assert all({*w.only, *w.ignored} <= set(metadata().tables[w.table].c.keys()) for w in WATCHES)


def test_a_change_renews_the_stamps_of_the_variants_whose_evidence_it_touches(project, run, renewed):
    assert renewed(update(SeriesRow).filter_by(run_id=run["a"]).values(points=2)) == "Pa"
    assert renewed(update(SeriesRow).filter_by(run_id=run["a"]).values(points=3)) == "Pa"
    assert renewed(update(RunRow).filter_by(id=run["b"]).values(parameters={"crew": "2"})) == "Pb"
    assert renewed(update(RunRow).filter_by(id=run["b"]).values(variant_id=3)) == "Pbc"
    assert renewed(update(VariantRow).filter_by(id=1).values(name="z")) == "Pa"
    assert renewed(update(VariantRow).values(place=1, accepted=True)) == "P"
    assert renewed(insert(JournalRulesRow).values(project_id=project, document={}, revision=1)) == "Pabc"
    assert renewed(delete(RunRow).filter_by(id=run["a"])) == "Pa"


def test_nested_runs_renew_the_stamps_of_one_anothers_variants(run, renewed):
    assert renewed(insert(NestingRow).values(run_id=run["b"], ancestor_id=run["a"])) == "Pab"
    assert renewed(update(SeriesRow).filter_by(run_id=run["b"]).values(points=2)) == "Pab"
    assert renewed(update(RunRow).filter_by(id=run["a"]).values(seed="7")) == "Pab"
    assert renewed(update(RunRow).filter_by(id=run["b"]).values(seed="8")) == "Pab"
    assert renewed(delete(RunRow).filter_by(id=run["a"])) == "Pab"


def test_heartbeats_caches_and_other_projects_renew_nothing(db, caller, project, run, renewed):
    runs.change(db, caller, run_id=run["c"], state="running")
    samples.gather(db, caller, project_id=project, metrics=["speed"])
    add_run(db, caller, projects.create(db, caller, name="Other").id, "a", speed=1)
    assert renewed(update(RunRow).values(name=RunRow.name)) == ""


def test_a_run_that_goes_silent_and_is_heard_again_never_brings_back_the_stamp_from_just_before(
    db, project, run, renewed, monkeypatch
):
    start, seen = now(), []
    for share, expected in [(0.4, ""), (0.9, "Pc"), (1.1, "Pc"), (5, "")]:
        monkeypatch.setattr(stamps, "now", lambda share=share: start + db.silent_after * share)
        assert renewed() == expected
        seen.append(project_stamp(db, project))
    heard = start + db.silent_after * 5 - timedelta(seconds=1)
    assert renewed(update(RunRow).filter_by(id=run["c"]).values(seen_at=heard)) == "Pc"
    assert project_stamp(db, project) not in seen[1:]


def test_a_database_that_was_changed_without_its_triggers_gets_them_back_with_new_stamps(
    db, caller, settings, project, renewed
):
    with db.write() as session:
        triggers.remove(session.connection())
    assert renewed(update(SeriesRow).values(points=2)) == ""
    open_database(settings.database_url).close()
    assert renewed() == "Pabc"
    open_database(settings.database_url).close()
    variants.change(db, caller, variant_id=1, change=VariantUpdate(left_out=True))
    assert renewed() == "Pa"


def test_a_program_that_knows_nothing_of_stamps_renews_them(db, renewed):
    if not db.file:
        pytest.skip("It opens SQLite's file.")
    with closing(sqlite3.connect(db.file, isolation_level=None)) as other:
        other.execute("UPDATE runs SET left_out = 1 WHERE variant_id = 2")
    assert renewed() == "Pb"


def test_writers_on_postgresql_never_wait_for_a_stamp_and_each_commit_renews_it(db, run, renewed):
    if db.file:
        pytest.skip("SQLite has one writer at a time.")
    with db.engine.connect() as first, db.engine.connect() as second:
        for writer in (first, second):
            writer.exec_driver_sql("SET LOCAL lock_timeout = '5s'")
        for writer, name in [(first, "a"), (second, "b"), (first, "b"), (second, "a")]:
            row = {"run_id": run[name], "metric": str(id(writer)), "type": "number", "points": 0, "loose": 0}
            writer.execute(insert(SeriesRow).values(row))
        assert renewed() == ""
        for writer in (second, first):
            writer.commit()
            assert renewed() == "Pab"
    for points in (1, 2, 3):
        assert renewed(update(SeriesRow).filter_by(run_id=run["a"]).values(points=points)) == "Pa"
    with db.read() as session:
        assert session.scalar(select(func.count()).where(StampRow.subject == 1)) == 2
