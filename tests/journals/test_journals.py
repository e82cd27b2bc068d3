from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput, Conflict, NotFound, NotSignedIn
from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals import interactions as journal_interactions
from agentgauge.features.journals import journals
from agentgauge.features.journals import rules as journal_rules
from agentgauge.features.journals.evidence import known_lines, variant_evidence, variant_lines
from agentgauge.features.journals.rules import ProjectRules
from agentgauge.features.runs import runs
from agentgauge.features.samples import samples
from agentgauge.journal.selection import EventSelection
from agentgauge.store import journals as stored_journals
from agentgauge.store.paging import Window
from agentgauge.store.tables.journals import JournalChunkRow
from tests.journal.makers import DOCK, event, say


@pytest.fixture
def add_run(db, caller, project):
    def add(events, variant="v1"):
        run_id = runs.start(db, caller, project_id=project, variant=variant, name=f"night of {variant}")
        journals.record(db, caller, run_id=run_id, events=events)
        return run_id

    return add


@pytest.fixture
def lines(db, caller):
    def select_lines(run_id, selection=None, window=None, line=None):
        page = journal_events.page(
            db,
            caller,
            run_id=run_id,
            selection=selection or EventSelection(),
            window=window or Window(),
            line=line,
        )
        return [shown.event.line for shown in page.items]

    return select_lines


@pytest.fixture
def figures(db, caller):
    return lambda run_id: journals.get(db, caller, run_id=run_id).summary.outline.figures


def test_a_batch_is_stored_whole_or_not_at_all_and_once_for_its_key(db, caller, add_run, lines):
    run = add_run([say(0, "Ann")])
    for batch, cause in (
        ([say(1, "Ann"), say("soon", "Bo")], r"events\[1\].*soon"),
        ([say("2024-03-02T07:30:00Z", "Ann")], "one clock"),
    ):
        with pytest.raises(BadInput, match=cause):
            journals.record(db, caller, run_id=run, events=batch, key="a")
    receipts = [journals.record(db, caller, run_id=run, events=[say(1, "Bo")] * 2, key="a") for _ in range(2)]
    assert ([receipt.stored for receipt in receipts], lines(run)) == ([2, 2], [1, 2, 3])


def test_small_batches_merge_and_keep_their_order(db, caller, add_run, lines):
    run = add_run([])
    for n in range(70):
        journals.record(
            db, caller, run_id=run, events=[event(n, f"Gull {n % 3}", "cry", text=f"cry no. {n}")]
        )
    page = journal_events.page(db, caller, run_id=run, selection=EventSelection(), window=Window())
    assert [shown.event.text for shown in page.items] == [f"cry no. {n}" for n in range(70)]
    assert lines(run, EventSelection(agent="Gull 1"), Window(2, 20)) == [62, 65]
    assert lines(run, window=Window(3), line=68) == [67, 68, 69]
    with db.read() as session:
        assert session.scalar(select(func.count()).select_from(JournalChunkRow)) < 12


def test_readers_and_writers_of_one_journal_do_not_trip_each_other(db, caller, add_run, lines):
    run = add_run([say(0, "Ann")])

    def write_and_read(n):
        journals.record(db, caller, run_id=run, events=[say(n, "Ann")])
        return len(lines(run, EventSelection(party="Ann")))

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(write_and_read, range(16))) == 17


def test_every_figure_leads_to_its_lines(db, caller, add_run, lines):
    run = add_run(DOCK)
    criteria = journals.get(db, caller, run_id=run).criteria
    behind = {key: lines(run, it.lines) for found in criteria.values() for key, it in found.figures.items()}
    assert all(behind.values())
    assert (behind["knowledge_share"], behind["player_interactions"]) == ([3, 4], [12])
    assert lines(run, criteria["knowledge"].topics[0].findings.rows[0].lines) == [4]
    assert lines(run, criteria["interaction"].by_agent["Clerk"]["interactions"].lines) == [7, 8]
    assert lines(run, EventSelection(search="BERTH pilot")) == [4, 7]


def test_figures_are_worked_out_once_and_again_after_each_change(
    db, caller, project, add_run, figures, monkeypatch
):
    run = add_run([say(0, "Ann"), say(20, "Bo")])
    assert figures(run)["interactions"] == 1
    with monkeypatch.context() as patched:
        patched.setattr(stored_journals, "load_facts", None)
        assert figures(run)["interactions"] == 1
    journals.record(db, caller, run_id=run, events=[say(100, "Ann")])
    assert figures(run)["interactions"] == 2
    journal_rules.save(db, caller, project_id=project, rules=ProjectRules(gap=10, revision=0))
    assert figures(run)["interactions"] == 3
    with pytest.raises(Conflict):
        journal_rules.save(db, caller, project_id=project, rules=ProjectRules(gap=99, revision=0))


def test_a_tag_replaces_the_one_before_but_never_unseen(db, caller, add_run, figures):
    run = add_run(DOCK)

    def tag(line, goal, seen=None):
        journal_interactions.tag(db, caller, run_id=run, line=line, goal=goal, seen=seen)
        return figures(run)["conflict_time"], figures(run)["information_time"]

    assert tag(8, "conflict", seen="") == (6, 0)
    with pytest.raises(Conflict):
        tag(7, "information", seen="")
    assert tag(7, "information", seen="conflict") == (0, 6)
    assert tag(8, None) == (0, 0)
    with pytest.raises(NotFound, match="Line 1 "):
        tag(1, "conflict")
    with pytest.raises(BadInput, match="gossip"):
        tag(7, "gossip")


def test_interactions_past_the_cached_page_are_listed_too(db, caller, add_run):
    run = add_run([say(100 * n, "Ann", "Bo") for n in range(25)])
    pages = [
        journal_interactions.page(db, caller, run_id=run, window=Window(20, offset)) for offset in (0, 20)
    ]
    assert [each.line for page in pages for each in page.items] == list(range(1, 26))
    assert [page.total for page in pages] == [25, 25]


def test_stored_journals_reach_scoring_as_samples(db, caller, project, add_run):
    add_run(DOCK, "old")
    add_run([event(0, "Pilot", "spawn")], "new")
    runs.start(db, caller, project_id=project, variant="without a journal")
    found = samples.gather(db, caller, project_id=project, metrics=["journal.count.stuck"]).samples
    assert {each.unit.variant: each.reduction.table[:, 0].sum() for each in found} == {"old": 1, "new": 0}
    names = {metric.name for metric in samples.list_metrics(db, caller, project_id=project)}
    assert {"journal.count.stuck", "journal.count.spawn", "journal.knowledge_share"} <= names
    assert "journal.rate.stuck" not in names


def test_a_variants_evidence_pools_its_journals_and_never_leaves_the_variant(db, caller, add_run):
    first, second = add_run(DOCK), add_run([event(0, "Cook", "needs", "salt")])
    other = add_run(DOCK, "v2")
    variant = runs.get(db, caller, run_id=first).variant_id

    def refs(**query):
        return [line.ref for line in variant_lines(db, variant_id=variant, query=query).items]

    pooled = variant_evidence(db, variant_id=variant)
    assert pooled.criteria["knowledge"].figures["knowledge_share"].detail == "1 of 3 needs"
    cook = variant_evidence(db, variant_id=variant, character="Cook")
    assert (cook.agents, cook.criteria["knowledge"].suggestion.level) == (["Clerk", "Cook", "Pilot"], 1)
    assert refs(kind="needs") == [f"{first}:3", f"{first}:4", f"{second}:1"]
    assert refs(kind="needs", offset="2") == [f"{second}:1"]
    assert refs(journal=str(other)) == []
    cited = [f"{second}:1", f"{second}:2", f"{other}:1", "x"]
    assert refs(lines=",".join(cited)) == known_lines(db, variant_id=variant, refs=cited) == cited[:1]


def test_a_guest_reaches_no_journal(db, add_run):
    with pytest.raises(NotSignedIn):
        journals.get(db, Caller(None, "guest", link="secret"), run_id=add_run(DOCK))
