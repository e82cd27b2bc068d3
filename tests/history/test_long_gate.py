"""The gate on a project that is long enough to be gone through in stretches."""

import re

import pytest
from sqlalchemy import delete, func, select, update

from agentgauge.features.history import builds, gates, history, stretches
from agentgauge.features.history.builds import lineup_of
from agentgauge.features.journals import journals
from agentgauge.features.runs import runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.samples import samples
from agentgauge.features.summaries.wishes import hearing
from agentgauge.features.trees import trees
from agentgauge.features.verdicts.preparing import Preparer
from agentgauge.scoring.gates import replay
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import BuildMarks, GateOptions
from agentgauge.scoring.gates.runner import GateRunner
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store import memo
from agentgauge.store.tables.gates import GateResultRow
from agentgauge.store.tables.projects import RunRow
from tests.support.long_projects import Build, add_builds, add_long_project, nights, shrink, tree_of
from tests.support.people import add_member
from tests.support.ratings import Studio

pytestmark = pytest.mark.slow

LOW = Build(mean=0.3, seeds=(0, 1, 2))


@pytest.fixture
def tree(db, caller, project, monkeypatch):
    """Of 70 nights, all after the 38th are worse. A stretch is 4 to 6 of them."""
    monkeypatch.setattr(replay, "SHORTEST_STRETCH", 4)
    for module in (replay, gates):
        monkeypatch.setattr(module, "LONGEST_STRETCH", 6)
    made = nights(70, seeds=LOW.seeds) | {f"night {number}": LOW for number in range(39, 71)}
    return add_long_project(db, caller, project, made)


@pytest.fixture
def gate(db, caller, project):
    return lambda **options: gates.run(db, caller, project_id=project, options=GateOptions(**options))


def calls_of(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


def test_an_old_drop_fails_every_night_at_the_cost_of_one(db, project, tree, gate, monkeypatch):
    assert (gate().outcome, gate().baseline) == ("failed", "night 38")
    gathered, looks = (
        calls_of(monkeypatch, builds, "gather_by_id"),
        calls_of(monkeypatch, GateRunner, "passes"),
    )
    for number in range(71, 79):
        add_builds(db, project, {f"night {number}": LOW}, seed=number)
        assert (gate().outcome, gate().baseline) == ("failed", "night 38")
    assert len(looks) == 8
    assert len(gathered) <= 8 + 2
    assert max(len(arguments[-1]) for arguments in gathered) <= 6 + 30 + 11


def test_what_is_kept_never_changes_the_answer(db, caller, project, tree, gate):
    ids = lineup_of(db, caller, project).ids

    def change(build, **fields):
        return lambda: variants.change(db, caller, variant_id=ids[build], change=VariantUpdate(**fields))

    def crash():
        with db.write() as session:
            session.execute(
                update(RunRow).filter_by(variant_id=ids["night 37"], seed="0").values(state="crashed")
            )

    def forget_some():
        with db.write() as session:
            session.execute(delete(GateResultRow).where(GateResultRow.id % 2 == 0))
        memo.forget(db)

    def forgive():
        allowed = {"ignore_below": 0.4}
        trees.save(db, caller, tree_id=tree.id, tree=tree_of(allowed, allowed, **allowed))

    def from_evidence():
        lineup, own = lineup_of(db, caller, project), trees.get(db, caller, tree_id=tree.id).tree
        evidence = samples.gather(
            db, caller, project_id=project, metrics=own.metrics, variants=lineup.builds()
        )
        return run_gate(own, evidence, GateOptions("last-good"), marks=BuildMarks(lineup.accepted))

    gate()
    for edit, baseline in (
        (change("night 38", left_out=True), "night 37"),
        (crash, "night 36"),
        (change("night 36", name="Night 36"), "Night 36"),
        (change("night 45", accepted=True), "night 69"),
        (change("night 45", accepted=False), "Night 36"),
        (forget_some, "Night 36"),
        (forgive, "night 69"),
    ):
        edit()
        found = gate()
        assert found == from_evidence()
        assert found.baseline == baseline


def test_options_have_results_of_their_own_and_few_are_kept(db, tree, gate, monkeypatch):
    monkeypatch.setattr(stretches, "MOST_QUESTIONS", 1)
    assert gate(candidate="night 50").baseline == "night 38"
    assert gate(candidate="night 50", baseline="last-good", fail_under=0.9).baseline == "night 1"
    with db.read() as session:
        assert session.scalar(select(func.count(GateResultRow.question.distinct()))) == 1


def test_the_page_opens_before_the_gate_is_settled(site, db, caller, project, tree, monkeypatch):
    shrink(monkeypatch)
    # The server's own worker would settle it at some moment.
    monkeypatch.setattr(gates, "catch_up", lambda *arguments, **keywords: 0)
    history.get(db, caller, project_id=project)

    def outcome(query="", **headers):
        page = site.get(f"/projects/{project}/history{query}", headers=headers)
        return re.search(r'id="latest" data-outcome="(\w+)"', page.text)[1]

    assert outcome() == outcome() == "unsettled"
    refreshed = [outcome(**{"X-Refresh": "1"}) for _ in range(5)]
    assert (refreshed[0], refreshed[-1], outcome("?wait=true")) == ("unsettled", "failed", "failed")


def test_the_worker_leaves_only_the_newest_stretch_to_do(db, tree, gate, monkeypatch):
    with hearing(db) as wishes:
        preparer = Preparer(db, wishes)
        for _ in range(5):
            list(preparer.round())
    gathered = calls_of(monkeypatch, builds, "gather_by_id")
    assert (gate().baseline, len(gathered)) == ("night 38", 1)


def test_a_journals_figure_that_only_old_builds_have_counts_zero(db, caller, project, gate):
    for number in range(100):
        run = runs.start(db, caller, project_id=project, variant=f"night {number}")
        event = {"time": 0, "agent": "Tug", "kind": "moor" if number else "interaction"}
        journals.record(db, caller, run_id=run, events=[event])
        runs.change(db, caller, run_id=run, state="finished")
    leaf = {"name": "Bumps", "metric": "journal.interactions", "scale": {"worst": 5, "best": 0}}
    trees.create(db, caller, project_id=project, tree=parse_tree({"root": leaf}))
    assert (gate().outcome, gate().baseline, gate().score) == ("passed", "night 98", 1)


def test_what_was_kept_for_others_tells_a_rater_nothing_of_their_ratings(db, caller, project, gate):
    for number in range(75):
        Studio(db, caller, project).rate(f"night {number}", [3 if number == 5 else 1] * 5)
    leaf = {"name": "Fun", "metric": "rating.game.E", "ignore_below": 0}
    trees.create(db, caller, project_id=project, tree=parse_tree({"root": leaf}))
    assert gate().baseline == "night 5"
    blind = gates.run(db, add_member(db, caller, project, "rater"), project_id=project, options=GateOptions())
    assert (blind.baseline, blind.score) == ("night 73", None)
