import json
import random

import pandas as pd
import pytest
from sqlalchemy import func, select

from agentgauge.cli.evidence import evidence_of
from agentgauge.features.imports import drafts, history
from agentgauge.features.runs import arranging, runs, variants
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.store import versions as stored_versions
from agentgauge.store.paging import Window
from agentgauge.store.tables.journals import JournalTagRow
from agentgauge.store.tables.projects import RunRow
from tests.imports.tables import METRICS, scores, seen, table


def falls(*counts):
    events = (
        {"variant": "A", "seed": seed, "time": time, "agent": "Guard", "kind": "fall"}
        for seed, many in enumerate(counts, 1)
        for time in range(many)
    )
    return "".join(json.dumps(each) + "\n" for each in events)


STEPS, TASKS = "variant,seed,step,x", "variant,map,task,seed,x"
WINS = [1, 0, 0, 1, 1, 0, 1, 0, 0, 1]
AS_JSON = json.dumps([{"x": x, "seed": seed, "variant": "A"} for seed, x in ((3, 7), (2, 6.0), (1, 5))])
CASES = {
    "a grown copy": ([scores([5, 6]), scores([5, 6, 7])], [5, 6, 7]),
    "a shorter copy": ([scores([5, 6, 7]), scores([5, 6])], [5, 6, 7]),
    "another format and order": ([scores([5, 6]), AS_JSON], [5, 6, 7]),
    "numbered runs that grew": ([scores([5.1, 6.2], "run"), scores([5.1, 6.2, 7], "run")], [5.1, 6.2, 7]),
    "two batches from 1": ([scores([5, 6], "run"), scores([5, 7], "run")], [5, 5, 6, 7]),
    "other values under another name": ([scores([5, 6]), scores([5, 7])], [5, 5, 6, 7]),
    "wins that agree by chance": ([scores([1, 1, 0], "run")] * 2, [0, 0, 1, 1, 1, 1]),
    "a constant": ([scores([2.375] * 4, "run")] * 2, [2.375] * 8),
    "a game a file": ([scores([won], "") for won in (1, 1, 0, 1)], [0, 1, 1, 1]),
    "too many wins for chance": ([scores(WINS, "run"), scores([*WINS, 1], "run")], sorted([*WINS, 1])),
    "unnamed rows, sorted": (
        [scores([5.17, 3.29, 4.31], ""), scores([1.5, 3.29, 4.31, 5.17], "")],
        [1.5, 3.29, 4.31, 5.17],
    ),
    "unnamed wins within more": ([scores([1, 0], ""), scores([0, 0, 1], "")], [0, 0, 0, 1, 1]),
    "a curve that goes on": (
        [
            table(STEPS, ("A", 1, 0, 2), ("A", 1, 1, 3)),
            table(STEPS, ("A", 1, 2, 9), ("A", 1, 1, 3), ("A", 1, 0, 2)),
        ],
        [9],
    ),
    "a curve's second part": (
        [table(STEPS, ("A", 1, 0, 2), ("A", 1, 1, 3)), table(STEPS, ("A", 1, 2, 9))],
        [9],
    ),
    "a curve without a run column": (
        [table("variant,step,x", *(("A", step, step + 0.25) for step in range(steps))) for steps in (4, 6)],
        [5.25],
    ),
    "other metrics": ([scores([5, 6]), scores([1, 2], metric="y")], [(5, 1), (6, 2)]),
    "other metrics of two batches": (
        [scores(values, "run", metric) for metric in "xy" for values in ([5, 6], [7, 8])],
        [(5, 5), (6, 6), (7, 7), (8, 8)],
    ),
    "one seed in other places": (
        [
            table(TASKS, ("A", "ice", "t1", 1, 5), ("A", "ice", "t2", 1, 5)),
            table(TASKS, ("A", "ice", "t2", 1, 5), ("A", "mud", "t2", 1, 5), ("A", "mud", "t1", 1, 6)),
        ],
        [5, 5, 5, 6],
    ),
    "a journal that grew": ([falls(2, 1), falls(2, 3, 1)], [1, 2, 3]),
    "a journal apart from a table that grew": (
        [scores([5]), falls(2), scores([5, 6]), falls(3, 1)],
        [(5, 3), (6, 1)],
    ),
    "a run that has since ended": (
        [
            table("variant,seed,status,x", ("A", 1, "done", 5), ("A", 2, *row))
            for row in (("running", 1), ("done", 6))
        ],
        [5, 6],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_server_and_evaluate_count_each_run_once(case, add, held, tmp_path):
    texts, expected = CASES[case]
    paths = [tmp_path / f"batch{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
        add(path.name, text)
    assert held() == expected
    assert seen(evidence_of(read_files(paths), METRICS)[0]) == expected


@pytest.mark.parametrize(
    "case", ["a grown copy", "other metrics", "two batches from 1", "a journal that grew"]
)
def test_files_of_one_import_follow_the_same_rule(case, add, held):
    (first, second), expected = CASES[case]
    summary = add("a.txt", first, more=[("b.txt", second)]).summary
    assert (held(), summary.totals.runs, summary.counts.new) == (expected, len(expected), len(expected))


def test_a_rerun_replaces_only_its_own_metrics_and_can_be_undone(db, caller, add, held, listed):
    add("results.csv", scores([5, 6]))
    add("costs.csv", scores([1, 2], metric="y"))
    ids = [run.id for run in listed()]
    draft = add("results.csv", scores([5, 8, 9]), confirmed=False)
    assert (str(draft.summary.counts), held()) == ("1 known, 1 new, 1 replaced", [(5, 1), (6, 2)])
    rerun = add("results.csv", scores([5, 8, 9]))
    assert (held(), [run.id for run in listed()][:2]) == ([(5, 1), (8, 2), 9], ids)
    assert str(add("old copy.csv", scores([5, 6])).summary.counts) == "2 known, 0 new, 0 replaced"
    assert held() == [(5, 1), (8, 2), 9]
    history.undo(db, caller, import_id=rerun.id)
    assert held() == [(5, 1), (6, 2)]


def test_the_first_file_again_replaces_its_rerun(add, held):
    for values in ([5, 6], [7, 8], [5, 6]):
        counts = add("results.csv", scores(values)).summary.counts
    assert (held(), counts.replaced) == ([5, 6], 2)


def test_a_namesake_without_seeds_replaces_only_if_it_is_plainly_mended(add, held):
    add("results.csv", scores([5.1, 6.2, 7.3, 99], "run"))
    add("results.csv", scores([5.1, 6.2, 7.3, 9.9], "run"))
    assert "--replace" in add("results.csv", scores([1, 2], "run")).summary.warnings[0]
    assert held() == [1, 2, 5.1, 6.2, 7.3, 9.9]


def test_namesakes_in_sibling_folders_replace_only_themselves(add, held):
    add("all/ice/out.csv", scores([1]), variant="A", more=[("all/mud/out.csv", scores([2]))])
    add("ice/out.csv", scores([3]), variant="A")
    assert held() == [2, 3]


def test_replace_and_keep_both_overrule_in_the_api(api, project, held):
    def post(name, values, **fields):
        return api.post(f"/projects/{project}/imports", files={"file": (name, scores(values))}, data=fields)

    post("a.csv", [5, 6])
    assert post("b.csv", [7], replace="true").json()["summary"]["counts"] == {
        "known": 0,
        "new": 0,
        "replaced": 1,
    }
    post("c.csv", [7], keep_both="true")
    assert held() == [6, 7, 7]
    assert post("b.csv", [7], replace="perhaps").is_client_error


def test_undo_and_redo_in_any_order_leave_each_run_once(db, caller, add, held):
    files = [("a.csv", [1, 2]), ("b.csv", [1, 2, 3]), ("a.csv", [7, 8]), ("c.csv", [1, 2, 3, 4])]
    ids, done, choices = [], set(), random.Random(3)
    for name, values in files:
        ids.append(add(name, scores(values)).id)
        history.undo(db, caller, import_id=ids[-1])
    for _ in range(24):
        done ^= {chosen := choices.randrange(len(files))}
        (history.redo if chosen in done else history.undo)(db, caller, import_id=ids[chosen])
        by_seed = {seed: x for at in (0, 1, 3, 2) if at in done for seed, x in enumerate(files[at][1])}
        assert held() == sorted(by_seed.values())


def test_a_copy_takes_no_room_and_outlives_the_original(db, caller, add, held):
    first = add("a.csv", scores([5, 6]))
    add("b.csv", scores([5, 6, 7]))
    history.undo(db, caller, import_id=first.id)
    with db.read() as session:
        assert (held(), session.scalar(select(func.count(RunRow.id)))) == ([5, 6, 7], 3)


def test_halves_that_came_apart_and_then_together_are_one_run(db, caller, add, held, listed):
    add("t.csv", scores([5]))
    add("j.jsonl", falls(2))
    both = add("t.csv", scores([5, 6]), more=[("j.jsonl", falls(3, 1))])
    assert held() == [(5, 3), (6, 1)]
    history.undo(db, caller, import_id=both.id)
    assert held() == [(5, 2)]


def test_a_journal_and_its_table_that_came_together_are_rerun_apart(add, held):
    add("t.csv", scores([5]), more=[("j.jsonl", falls(2))])
    assert (add("t.csv", scores([6])).summary.counts.replaced, held()) == (1, [(6, 2)])
    add("j.jsonl", falls(3).replace("Guard", "Thief"))
    assert held() == [(6, 3)]
    add("t.csv", scores([5]))
    assert held() == [(5, 3)]


def test_a_column_that_is_now_ignored_goes(add, held):
    for roles in ({}, {"y": "ignore"}):
        add("a.csv", table("variant,seed,x,y", ("A", 1, 5, 6)), roles=roles)
    assert held() == [5]


def test_tags_stay_as_a_journal_grows_and_go_with_it_when_it_is_replaced(db, caller, add, listed):
    def tags():
        with db.read() as session:
            return session.scalars(select(JournalTagRow.goal).where(JournalTagRow.run_id == run.id)).all()

    add("j.jsonl", falls(2))
    (run,) = listed()
    with db.write() as session:
        session.add(JournalTagRow(run_id=run.id, line=1, goal="escape"))
    add("j.jsonl", falls(3))
    assert tags() == ["escape"]
    rerun = add("j.jsonl", falls(3).replace("fall", "jump"))
    assert tags() == []
    history.undo(db, caller, import_id=rerun.id)
    assert tags() == ["escape"]


def test_a_renamed_variant_keeps_receiving_its_runs(db, caller, project, add, listed):
    add("a.csv", scores([5]))
    for name in ("Alpha", "Best"):
        variants.change(
            db, caller, variant_id=listed()[0].variant_id, change=variants.VariantUpdate(name=name)
        )
    assert add("b.csv", scores([5, 6])).summary.renamed == {"A": "Best"}
    runs.start(db, caller, project_id=project, variant="Alpha")
    assert [run.variant for run in listed()] == ["Best"] * 3


def test_marks_and_moves_survive_a_rerun_and_an_undo(db, caller, project, add, listed):
    first = add("a.csv", scores([5, 6]))
    arranging.change_runs(
        db, caller, project_id=project, run_ids=[listed()[0].id], variant="Odd", left_out=True
    )
    history.undo(db, caller, import_id=first.id)
    add("a.csv", scores([7, 8, 9]))
    assert [(run.variant, run.left_out) for run in listed()] == [("Odd", True), ("A", False), ("A", False)]


def test_the_runs_of_a_left_out_variant_stay_out_when_regrouped(db, caller, project, add, held, listed):
    add("a.csv", table("variant,seed,q,x", ("A", 1, "hi", 5), ("B", 1, "hi", 6)), roles={"q": "parameter"})
    variants.change(
        db, caller, variant_id=listed()[0].variant_id, change=variants.VariantUpdate(left_out=True)
    )
    assert arranging.census(db, caller, project_id=project).left_out == 1
    arranging.regroup(db, caller, project_id=project, by=["q"])
    assert held() == [6]
    arranging.restore(db, caller, project_id=project)
    assert [(run.left_out, run.variant_left_out) for run in listed()] == [(False, True), (False, False)]


def test_a_known_file_with_other_options_is_read_again(db, caller, project, add, listed):
    text = table("brain,run,x", ("old", 1, 5), ("new", 2, 6))
    add("a.csv", text)
    arranging.change_runs(db, caller, project_id=project, run_ids=[listed()[1].id], left_out=True)
    again = add("a.csv", text, roles={"brain": "variant"})
    assert str(again.summary.counts) == "0 known, 0 new, 2 replaced"
    assert [(run.variant, run.left_out) for run in listed()] == [("old", False), ("new", True)]
    history.undo(db, caller, import_id=again.id)
    assert [run.variant for run in listed()] == ["a", "a"]
    history.redo(db, caller, import_id=again.id)
    add("a.csv", text, roles={"brain": "metric"})
    assert [run.variant for run in listed()] == ["a", "a"]


def test_a_file_that_grew_and_is_now_read_otherwise_replaces_its_earlier_reading(add, listed):
    text = table("brain,run,x", ("old", 1, 5), ("new", 2, 6))
    add("a.csv", text)
    add("a.csv", text + "new,3,7\n", roles={"brain": "variant"})
    assert [run.variant for run in listed()] == ["old", "new", "new"]


def test_roles_are_remembered_for_the_same_columns_until_taken_away(db, caller, settings, add):
    roles = {"brain": "variant"}
    add("a.csv", table("brain,seed,x", ("old", 1, 5)), roles=roles)
    assert "roles" not in add("b.csv", table("brain,y", ("big", 5))).mapping
    draft = add("c.csv", table("x,y,seed,brain", (5, 1, 2, "old")), confirmed=False)
    assert (draft.mapping["roles"], draft.summary.variants[0].name) == (roles, "old")
    drafts.confirm(db, caller, settings, import_id=draft.id, options=ReadOptions())
    assert "roles" not in add("d.csv", table("x,y,seed,brain", (5, 1, 3, "old"))).mapping


def test_an_archive_carries_what_was_replaced_and_renamed(db, caller, api, project, add, held, listed):
    add("a.csv", scores([5, 6]))
    add("a.csv", scores([7, 8]))
    variants.change(db, caller, variant_id=listed()[0].variant_id, change=variants.VariantUpdate(name="Best"))
    archive = api.get(f"/projects/{project}/archive").content
    copy = api.post("/archives", files={"file": ("p.agentgauge", archive)}).json()["id"]
    rerun = history.list_imports(db, caller, project_id=copy, window=Window()).items[0]
    history.undo(db, caller, import_id=rerun.id)
    assert add("b.csv", scores([5, 6, 9]), to=copy).summary.counts.known == 2
    assert (held(copy), held()) == ([5, 6, 9], [7, 8])


def test_an_import_loads_only_the_runs_that_it_names_and_the_latest(db, add, monkeypatch):
    add("many.csv", scores(range(600)))
    loaded, of_runs = [], stored_versions.of_runs
    monkeypatch.setattr(
        stored_versions, "of_runs", lambda session, ids: loaded.extend(ids) or of_runs(session, ids)
    )
    assert add("few.csv", scores([4], first=5)).summary.counts.known == 1
    assert len(set(loaded)) == 101


def test_a_partitioned_table_that_has_grown_adds_only_its_new_runs(add, held):
    def add_parts(**seeds):
        first, *more = (
            (f"out/variant=A/seed={name[1]}/part-0.parquet", pd.DataFrame({"x": [x]}).to_parquet())
            for name, x in seeds.items()
        )
        add(*first, more=more)

    add_parts(s1=4.5, s2=4.5)
    add_parts(s0=2.5, s1=4.5, s2=4.5, s3=7.5)
    assert held() == [2.5, 4.5, 4.5, 7.5]
