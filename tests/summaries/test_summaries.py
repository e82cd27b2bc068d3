"""Kept summaries: when they are made, when they go, and what a page says meanwhile."""

import threading
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import delete, func, select, update

from agentgauge import workers
from agentgauge.features.runs import runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.summaries import contests, shelves
from agentgauge.features.summaries.wishes import hearing
from agentgauge.features.trees import trees
from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.preparing import Preparer
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.records.series import Metric, Series
from agentgauge.store import memo
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.tables.summaries import SummaryRow
from tests.support.long_projects import Build, add_builds, add_long_project, nights, shrink, tree_of
from tests.support.people import add_member
from tests.support.programs import eventually
from tests.support.ratings import Studio


@pytest.fixture(autouse=True)
def tree(db, caller, project, monkeypatch):
    shrink(monkeypatch)
    return add_long_project(db, caller, project, nights(8) | {"night 1": Build(0.1), "night 2": Build(0.8)})


@pytest.fixture
def ask(db, caller, project):
    return lambda wait=True, **asked: verdicts.ask(
        db, caller, project_id=project, question=VerdictQuestion(**asked), wait=wait
    )


@pytest.fixture
def made(monkeypatch):
    """List the ids of the variants that are summed up."""
    ids, make = [], shelves.make
    monkeypatch.setattr(shelves, "make", lambda *given, **more: ids.append(given[3]) or make(*given, **more))
    return ids


@pytest.fixture
def rounds(db):
    """Stand in for the background worker, and run some of its rounds when called."""
    with hearing(db) as wishes:
        preparer = Preparer(db, wishes)
        yield lambda count=2: [len(list(preparer.round())) for _ in range(count)]


def count_of(db, table, *conditions):
    with db.read() as session:
        return session.scalar(select(func.count()).select_from(table).where(*conditions))


def log(db, caller, run, value):
    series = [Series(Metric(name), np.array([value])) for name in "ab"]
    runs.record_measurements(db, caller, run_id=run, series=series)


def save_tree(db, caller, tree, changed):
    return trees.save(db, caller, tree_id=tree.id, tree=changed, edited_version=tree.version)


def test_the_verdict_is_the_fresh_one_after_each_kind_of_edit(db, caller, project, tree, ask, made):
    def change(name, **fields):
        variants.put(db, caller, project_id=project, name=name, change=VariantUpdate(**fields))

    def lift_the_worst_build():
        for run in range(1, 7):
            log(db, caller, run, 0.97 + run / 1000)

    def leave_out_its_runs():
        with db.write() as session:
            session.execute(update(RunRow).where(RunRow.id <= 6).values(left_out=True))

    reversed_scale = {"scale": {"worst": 1, "best": 0}}
    edits = [
        (lambda: None, "night 2", 8),
        (lift_the_worst_build, "night 1", 1),
        (leave_out_its_runs, "night 2", 1),
        (lambda: add_builds(db, project, {"night 9": Build(0.95), "night 10": Build(0.2)}), "night 9", 2),
        (lambda: change("night 9", left_out=True), "night 2", 0),
        (lambda: save_tree(db, caller, tree, tree_of(reversed_scale, reversed_scale)), "night 10", 9),
    ]
    for edit, winner, summed_up in edits:
        edit()
        made.clear()
        kept = ask()
        assert (kept.verdict.winner, len(made)) == (winner, summed_up)
        with db.write() as session:
            session.execute(delete(SummaryRow))
        memo.forget(db)
        assert ask() == kept


def test_names_and_weights_drop_no_summary_but_other_code_does(db, caller, tree, ask, made, monkeypatch):
    ask()
    made.clear()
    save_tree(db, caller, tree, tree_of({"name": "Aim", "weight": 3}))
    assert ask().verdict.winner == ask(node="B", weights={"Aim": 2}).verdict.winner == "night 2"
    assert not made
    monkeypatch.setattr(shelves, "CODE", "other")
    memo.forget(db)
    ask()
    assert len(made) == 8


def test_a_page_says_what_it_covers_until_the_worker_has_caught_up(
    db, project, ask, rounds, made, monkeypatch
):
    add_builds(db, project, {"night 9": Build(0.7)})
    first = ask(wait=False)
    assert (first.verdict.winner, first.verdict.provisional, first.coverage.pending) == (None, True, True)
    assert first.verdict.headline.startswith("No winner: night 9 leads")
    assert first.verdict.headline.endswith(
        "This covers only the newest 3 of 9 builds. The older ones are still being summed up."
    )
    assert ask(wait=False) is first and not made
    assert rounds() == [0, 9]
    assert (ask(wait=False).verdict.winner, len(made)) == ("night 2", 9)


def test_programs_and_saved_verdicts_wait_for_the_whole_answer(db, caller, project, rounds):
    saved = saved_verdicts.save(db, caller, project_id=project, question=VerdictQuestion())
    answer = saved_verdicts.get(db, caller, verdict_id=saved.id).answer
    assert (answer.verdict.winner, answer.coverage.weighs_all, answer.coverage.builds) == ("night 2", True, 8)


def test_the_worker_caches_reductions_and_waits_for_a_build_to_end(db, caller, project, rounds, monkeypatch):
    assert rounds(3) == [0, 8, 0]
    assert not count_of(db, SeriesRow, SeriesRow.reduction.is_(None))
    run = runs.start(db, caller, project_id=project, variant="night 9")
    log(db, caller, run, 0.5)
    assert rounds(3) == [0, 0, 0]
    runs.change(db, caller, run_id=run, state="finished")
    for value in (0.1, 0.2, 0.3):
        log(db, caller, run, value)
        assert rounds(1) == [0]
    assert rounds() == [1, 0]
    monkeypatch.setattr(Preparer, "_prepare", None)
    assert rounds() == [0, 0]


def test_the_summaries_of_former_leaves_are_dropped(db, caller, tree, rounds):
    rounds()
    with db.write() as session:
        session.execute(update(SummaryRow).values(made_at=now() - timedelta(hours=2)))
    save_tree(db, caller, tree, tree_of({"over_runs": "median"}))
    rounds()
    assert (
        count_of(db, SummaryRow)
        == count_of(db, SummaryRow, SummaryRow.made_at > now() - timedelta(hours=1))
        == 8
    )


def test_a_draft_writes_no_summary(db, caller, project, tree, ask):
    ask()
    draft = contests.judge(
        db, caller, project_id=project, tree=tree_of({"over_runs": "min"}), missing="leave"
    )
    assert (draft.coverage.weighs_all, draft.coverage.pending, count_of(db, SummaryRow)) == (False, False, 8)


def test_a_blind_rater_reads_no_summary_of_ratings(db, caller, project, monkeypatch):
    rater, rated = (
        add_member(db, caller, project, "rater"),
        tree_of(b={"metric": "rating.game.impact", "optional": True}),
    )
    assert contests.judge(db, rater, project_id=project, tree=rated).coverage.weighs_all
    Studio(db, caller, project).rate("night 1", (3, 3, 3, 3, 3))
    assert contests.judge(db, caller, project_id=project, tree=rated).coverage.weighs_all
    monkeypatch.setattr(shelves, "gists", None)
    assert not contests.judge(db, rater, project_id=project, tree=rated).coverage.weighs_all


def test_the_servers_worker_sums_up_builds(db, settings, monkeypatch):
    monkeypatch.setattr(workers, "ROUND_SECONDS", 0.01)
    monkeypatch.setattr(workers, "_LONGEST_REST_SECONDS", 0)
    with workers.running_workers(db, settings):
        eventually(lambda: count_of(db, SummaryRow) == 8)
    assert count_of(db, SummaryRow) == 8


@pytest.mark.parametrize(("others", "rest"), [(0.0, 0.005), (0.05, 2.0)])
def test_the_worker_rests_while_other_threads_are_busy(monkeypatch, others, rest):
    class Clock:
        monotonic = thread_time = staticmethod(iter([0, 0, 0.1, 0.1]).__next__)
        process_time = staticmethod(iter([0, 0.1 + others]).__next__)

    closing, rests = threading.Event(), []
    monkeypatch.setattr(workers, "time", Clock)
    closing.wait = rests.append
    list(workers._yielding(iter([None]), closing))
    assert rests == [pytest.approx(rest)]


def test_the_page_leads_to_older_builds_and_offers_only_those_shown(site, api, project):
    address = f"/projects/{project}/verdict"
    assert api.get(address).json()["coverage"]["older"] == "night 6"
    page = site.get(address).text
    assert "night 2 is better than the other 7 variants" in page
    assert page.count('name="variant"') == 5 and "before=night+6" in page.replace("%20", "+")
    older = site.get(address, params={"before": "night 6"}).text
    assert "This covers only the 3 of 8 builds that come just before night 6." in older
    assert "Back to the newest" in older and 'value="night 8"' not in older
    assert api.get(address, params={"before": "night 0"}).status_code == 404
    assert "No build comes before" in api.get(address, params={"before": "night 1"}).json()["detail"]
    assert len(api.get(address, params={"all_variants": True}).json()["verdict"]["variants"]) == 8
    assert "night 2" in site.get(f"{address}.csv").text
