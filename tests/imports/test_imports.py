import io
import threading
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from agentgauge.errors import BadInput, Forbidden, NotFound
from agentgauge.features.imports import drafts, history, writing
from agentgauge.features.imports.passes import run_pass
from agentgauge.features.imports.summary import from_stored, to_stored
from agentgauge.features.imports.uploads import UploadedFile
from agentgauge.features.jobs import jobs
from agentgauge.features.runs import runs, variants
from agentgauge.features.samples import samples
from agentgauge.formats.base import ReadOptions
from agentgauge.store.paging import Window
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.workers import run_next
from tests.support.people import add_account, add_member

SCORES = "variant,seed,reach\nold,1,2\nold,2,4\nnew,1,9\n"
CURVE = "step,reach\n1,5\n"


@pytest.fixture
def start(db, caller, settings, project):
    def start(files, *, confirmed=True, by=caller, **options):
        files = files if isinstance(files, dict) else {"scores.csv": files}
        uploads = [UploadedFile(name, io.BytesIO(text.encode())) for name, text in files.items()]
        return drafts.start(
            db,
            by,
            settings,
            project_id=project,
            files=uploads,
            options=ReadOptions(**options),
            confirmed=confirmed,
        )

    return start


@pytest.fixture
def reach(db, caller, project):
    """What a verdict would see: by variant, each run's last value."""

    def look():
        evidence = samples.gather(db, caller, project_id=project, metrics=["reach"])
        found = {name: [] for name in evidence.variants}
        for one in evidence.samples:
            found[one.unit.variant].append(one.reduction.table[0, 0])
        return {name: sorted(values) for name, values in found.items()}

    return look


@pytest.fixture
def as_jobs(monkeypatch):
    """Every import counts as large, and each of its runs gets a transaction of its own."""
    monkeypatch.setattr(drafts, "INLINE_BYTES", 0)
    monkeypatch.setattr(writing, "_BATCH", 1)


def leftovers(db, settings):
    with db.read() as session:
        rows = [session.scalar(select(func.count()).select_from(table)) for table in (RunRow, VariantRow)]
    return (*rows, len([path for path in settings.data_folder.rglob("*") if path.is_file()]))


def test_a_preview_stores_nothing_and_confirming_stores_what_it_showed(db, caller, settings, start, reach):
    draft = start("brain,seed,reach\nold,1,2\nnew,1,9\n", confirmed=False)
    assert [(column.name, column.role, column.examples) for column in draft.summary.columns] == [
        ("brain", "metric", ["old", "new"]),
        ("seed", "run", ["1"]),
        ("reach", "metric", ["2", "9"]),
    ]
    draft = drafts.preview(
        db, caller, settings, import_id=draft.id, options=ReadOptions({"brain": "variant"})
    )
    assert [(variant.name, variant.runs) for variant in draft.summary.variants] == [("old", 1), ("new", 1)]
    assert (draft.summary.metrics[0].low, draft.summary.metrics[0].high) == (2, 9)
    assert leftovers(db, settings) == (0, 0, 1)
    for _ in range(2):
        assert drafts.confirm(db, caller, settings, import_id=draft.id).state == "done"
    assert reach() == {"old": [2], "new": [9]}
    assert leftovers(db, settings) == (2, 2, 0)


def test_the_preview_names_a_step_with_two_values(start):
    assert (
        'two values of "reach" at step 7'
        in start("step,reach\n6,0\n7,1\n7,2\n", confirmed=False).summary.warnings[0]
    )


def test_averaged_rows_and_rates_are_stored_as_such(start, reach):
    rows = "build,seed,reach\nrows,1,2\nrows,1,2\nrows,1,8\n"
    episodes = "build,episode,reach\nrate,1,1\nrate,2,1\nrate,3,1\nrate,4,0\n"
    start({"rows.csv": rows, "episodes.csv": episodes})
    for _ in ("reduced", "cached"):
        assert reach() == {"rows": [4], "rate": [0.75]}


def test_the_summary_says_what_was_attempted_and_what_failed(start):
    rows = ["old,a,ok,1", "old,a,ok,0", "old,b,ok,1", "old,b,running,"]
    rows += ["new,a,killed,1", "new,a,ok,NaN", "new,b,ok,", "new,b,ok,1"]
    summary = start("\n".join(["build,task,status,reach", *rows])).summary
    assert summary.design == (
        "2 variants × 2 tasks × 2 trials; 3 attempts of new failed; 1 attempt of old is still going"
    )
    stored = {key: value for key, value in to_stored(summary).items() if key != "design"}
    assert from_stored(stored).design == ""


def test_nan_at_the_start_or_in_every_run_is_no_failure_and_a_journal_no_second_run(start):
    table = "build,map,seed,step,reach,kl\nold,roof,1,0,NaN,NaN\nold,roof,1,1,5,NaN\n"
    journal = '{"variant": "old", "seed": 1, "agent": "Cook", "kind": "stir"}\n'
    assert start({"a.csv": table, "b.jsonl": journal}).summary.design == "1 variant × 1 seed"


def test_a_fault_in_the_last_file_leaves_nothing_of_the_first(
    db, caller, settings, project, start, monkeypatch
):
    monkeypatch.setattr(writing, "_BATCH", 1)
    with pytest.raises(BadInput, match=r"late\.csv, line 3"):
        start({"early.csv": SCORES, "late.csv": "step,reach\n1,2\nend,3\n"})
    assert leftovers(db, settings) == (0, 0, 0)
    assert history.list_imports(db, caller, project_id=project, window=Window()).total == 0


def test_a_refused_draft_keeps_its_columns_and_can_be_mended(db, caller, settings, start, reach):
    draft = start("frame,reach\nintro.png,3\n", confirmed=False)
    assert "is not a step" in draft.error and [column.name for column in draft.summary.columns] == [
        "frame",
        "reach",
    ]
    drafts.confirm(db, caller, settings, import_id=draft.id, options=ReadOptions({"frame": "run"}))
    assert reach() == {"scores": [3]}


def test_the_same_file_adds_nothing_whatever_it_is_called(start, reach):
    first = start(SCORES)
    again = start({"scores.csv": SCORES, "copy/other name.csv": SCORES, "more.csv": "variant,reach\nnew,7\n"})
    assert [file.added_by for file in again.summary.files] == [first.id, first.id, None]
    assert reach() == {"old": [2, 4], "new": [7, 9]}


def test_equal_bytes_of_another_build_are_new(start, reach):
    for nights in (["n1"], ["n1", "n2"]):
        start({f"{night}/out.csv": CURVE for night in nights}, variant_from="folder")
    assert "same content" in start({"n3.csv": CURVE}).summary.warnings[0]
    assert reach() == {"n1": [5], "n2": [5], "n3": [5]}


def test_uploads_names_are_only_names(db, settings, start, reach):
    start({"..\\..\\Cafe\u0301\\out.csv": CURVE, "/tea/out.csv": CURVE, "tea/.DS_Store": "x"})
    assert list(reach()) == ["Café", "tea"]
    with pytest.raises(BadInput, match="Two different files are named"):
        start({"a.csv": CURVE, "./a.csv": SCORES})


def test_undo_takes_out_only_its_own_runs_and_redo_restores_them(db, caller, start, reach):
    first, _ = start(SCORES), start({"more.csv": "variant,reach\nnew,7\n"})
    assert history.undo(db, caller, import_id=first.id).state == "undone"
    assert reach() == {"new": [7]}
    history.redo(db, caller, import_id=first.id)
    assert reach() == {"old": [2, 4], "new": [7, 9]}


def test_an_undone_file_can_be_added_again_and_then_redone(db, caller, start, reach):
    first = history.undo(db, caller, import_id=start(SCORES).id)
    start(SCORES)
    history.redo(db, caller, import_id=first.id)
    assert reach() == {"old": [2, 4], "new": [9]}


def test_events_and_measurements_of_one_run_are_stored_together(db, caller, project, start):
    done = start(
        {
            "a.events.jsonl": '{"run": "r", "time": 1, "agent": "Cook", "kind": "stuck"}\n',
            "a.measurements.jsonl": '{"run": "r", "seed": 4, "metric": "reach", "value": 2}\n',
        }
    )
    assert (done.summary.totals.runs, done.summary.totals.events) == (1, 1)
    evidence = samples.gather(db, caller, project_id=project, metrics=["reach", "journal.count.stuck"])
    assert {(one.unit.name, one.unit.pairing, one.reduction.table[0, 0]) for one in evidence.samples} == {
        ("r", "4", 2),
        ("r", "4", 1),
    }


def test_a_large_import_is_previewed_and_stored_by_jobs(db, caller, settings, start, reach, as_jobs):
    draft = start(SCORES, confirmed=False)
    assert (draft.state, draft.summary) == ("previewing", None)
    run_next(db, settings, "import")
    assert history.get(db, caller, import_id=draft.id).summary.totals.runs == 3
    storing = drafts.confirm(db, caller, settings, import_id=draft.id)
    assert (storing.state, reach()) == ("storing", {})
    run_next(db, settings, "import")
    assert jobs.get(db, caller, job_id=storing.job.id).state == "done"
    assert reach() == {"old": [2, 4], "new": [9]}


def test_others_write_while_it_is_stored_and_see_none_of_it(db, caller, settings, project, start, as_jobs):
    found, seen = start(SCORES), []

    def progress(share):
        other = threading.Thread(target=lambda: runs.start(db, caller, project_id=project, variant="live"))
        other.start()
        other.join(30)
        seen.append(
            (other.is_alive(), variants.names(db, caller, project_id=project), leftovers(db, settings)[0])
        )
        return True

    assert run_pass(db, caller, settings, import_id=found.id, progress=progress)
    assert seen == [(False, ["live"], 1), (False, ["live"], 3), (False, ["live"], 5)]


def test_after_a_stop_or_a_crash_each_run_is_stored_once(
    db, caller, settings, start, reach, as_jobs, monkeypatch
):
    found = start(SCORES)
    answers = iter([True, True, False])
    assert not run_pass(db, caller, settings, import_id=found.id, progress=lambda _: next(answers))
    assert leftovers(db, settings) == (0, 0, 1)
    with monkeypatch.context() as killed:
        killed.setattr(writing.ImportWriter, "clear", lambda _: None)
        answers = iter([True, True, False])
        run_pass(db, caller, settings, import_id=found.id, progress=lambda _: next(answers))
    assert (leftovers(db, settings), reach()) == ((2, 1, 1), {})
    run_next(db, settings, "import")
    assert (leftovers(db, settings), reach()) == ((3, 2, 0), {"old": [2, 4], "new": [9]})


def test_two_imports_of_one_file_at_once_add_it_once(db, caller, settings, start, reach, as_jobs):
    slow, quick = start(SCORES), start(SCORES)

    def overtake(share):
        return run_pass(db, caller, settings, import_id=quick.id)

    assert run_pass(db, caller, settings, import_id=slow.id, progress=overtake)
    assert history.get(db, caller, import_id=slow.id).summary.files[0].added_by == quick.id
    assert (leftovers(db, settings), reach()) == ((3, 2, 0), {"old": [2, 4], "new": [9]})


def test_an_overtaken_import_still_adds_its_other_files(db, caller, settings, start, reach, as_jobs):
    slow, quick = start({"curve.csv": CURVE, "scores.csv": SCORES}), start(SCORES)

    def overtake(share):
        return run_pass(db, caller, settings, import_id=quick.id)

    assert run_pass(db, caller, settings, import_id=slow.id, progress=overtake)
    assert reach() == {"old": [2, 4], "new": [9], "curve": [5]}


def test_discarding_stops_the_work_and_leaves_nothing(db, caller, settings, start, as_jobs):
    found, calls = start(SCORES), iter(range(3))

    def discard_midway(share):
        if next(calls) == 1:
            drafts.discard(db, caller, settings, import_id=found.id)
        return True

    with pytest.raises(NotFound):
        run_pass(db, caller, settings, import_id=found.id, progress=discard_midway)
    assert leftovers(db, settings) == (0, 0, 0)
    assert not run_next(db, settings, "import")


def test_old_drafts_are_dropped_with_their_files(db, caller, settings, start, monkeypatch):
    old = start(SCORES, confirmed=False)
    monkeypatch.setattr(drafts, "DRAFT_LIFE", timedelta(0))
    start(CURVE)
    with pytest.raises(NotFound):
        history.get(db, caller, import_id=old.id)
    assert leftovers(db, settings) == (1, 1, 0)


def test_viewers_may_only_look_and_outsiders_not_even_that(db, caller, settings, project, start):
    viewer, done = add_member(db, caller, project, "viewer"), start(SCORES)
    assert history.get(db, viewer, import_id=done.id).state == "done"
    with pytest.raises(Forbidden):
        start(CURVE, by=viewer)
    with pytest.raises(Forbidden):
        history.undo(db, viewer, import_id=done.id)
    with pytest.raises(NotFound):
        history.get(db, add_account(db, "outsider"), import_id=done.id)
