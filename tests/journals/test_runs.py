"""A journal beside a table of runs: `evaluate` and the server must agree, however the files arrive."""

import json
from collections import defaultdict

import pytest

from agentgauge.cli.evidence import evidence_of
from agentgauge.errors import BadInput
from agentgauge.features.samples import samples
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.files import parse_tree

FALLS, RATE = "journal.count.fell", "journal.rate.fell"
TABLE = "variant,seed,coins\nrope,1,5\nrope,2,5\nrope,3,5\nrail,1,5\nrail,2,5\nrail,3,5\n"


def fell(variant, times=1, **labels):
    lines = (
        {"variant": variant, **labels, "time": 70 + n, "agent": "Imp", "kind": "fell"} for n in range(times)
    )
    return "".join(json.dumps(line) + "\n" for line in lines)


EVENTS = fell("rope", 2, seed=1) + fell("rope", 1, seed=3) + fell("rail", 4, seed=2)
COUNTED = {"rope": [0, 1, 2], "rail": [0, 0, 4]}


def by_variant(evidence, metric=FALLS):
    found = defaultdict(list)
    for sample in evidence.samples:
        if sample.metric.name == metric and sample.unit.state == "finished":
            assert sample.unit in evidence.runs
            found[sample.unit.variant].append(sample.reduction.table[:, 0].sum())
    return {variant: sorted(values) for variant, values in found.items()}


@pytest.fixture
def add(api, project):
    def post(files):
        parts = [("file", pair) for pair in files.items()]
        api.post(f"/projects/{project}/imports", files=parts).raise_for_status()

    return post


@pytest.fixture
def gather(db, caller, project):
    return lambda **scope: samples.gather(db, caller, project_id=project, metrics=[FALLS, RATE], **scope)


@pytest.fixture(
    params=["evaluate", "evaluate reversed", "together", "together reversed", "apart", "apart reversed"]
)
def read(request, tmp_path, add, gather):
    def evidence(files):
        files = dict(reversed(files.items())) if request.param.endswith("reversed") else files
        if request.param.startswith("evaluate"):
            for name, text in files.items():
                (tmp_path / name).write_text(text)
            return evidence_of(read_files([tmp_path / name for name in files]), {FALLS, RATE})[0]
        for batch in [files] if request.param.startswith("together") else [dict([f]) for f in files.items()]:
            add(batch)
        whole = gather()
        for name in whole.variants:
            assert by_variant(gather(variants=[name])).get(name) == by_variant(whole).get(name)
        return whole

    return evidence


@pytest.fixture
def play(api, project):
    def run(variant, falls=0, state="finished", seed=None, **ending):
        started = {"variant": variant, "parameters": {"seed": seed}}
        run_id = api.post(f"/projects/{project}/runs", json=started).json()["id"]
        events = [{"time": 70 + n, "agent": "Imp", "kind": "fell"} for n in range(falls)]
        api.post(f"/runs/{run_id}/events", json={"events": events}).raise_for_status()
        api.patch(f"/runs/{run_id}", json={"state": state, **ending}).raise_for_status()
        return run_id

    return run


def test_a_listed_run_without_events_counts_0_and_a_rate_needs_a_length(read):
    evidence = read({"runs.csv": TABLE, "falls.jsonl": EVENTS})
    assert (by_variant(evidence), len(evidence.runs), by_variant(evidence, RATE)) == (COUNTED, 6, {})


def test_runs_are_matched_by_seed_within_a_scenario_whatever_their_names(read):
    table = "variant,scenario,run,seed,duration (min)\nrope,pit,a,1,2\nrope,pit,b,2,2\nrope,bridge,c,1,4\n"
    evidence = read({"runs.csv": table, "falls.jsonl": fell("rope", 2, scenario="bridge", seed=1.0)})
    rates = {
        s.unit.scenario + s.unit.pairing: s.reduction.table[0, 0]
        for s in evidence.samples
        if s.metric.name == RATE
    }
    assert (rates, len(evidence.runs)) == ({"pit1": 0, "pit2": 0, "bridge1": 0.5}, 3)


@pytest.mark.parametrize("column", ["level", "task_id"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_field_places_a_journals_runs_as_it_does_those_of_the_table_beside_it(add, gather, column, order):
    table = f"variant,{column},seed,coins\nrope,pit,1,5\nrope,bridge,1,5\nrope,pit,2,5\nrope,bridge,2,5\n"
    events = fell("rope", 2, seed=1, **{column: "pit"}) + fell("rope", 1, seed=1, **{column: "bridge"})
    add(dict([("runs.csv", table), ("falls.jsonl", events)][::order]))
    assert by_variant(gather()) == {"rope": [0, 0, 1, 2]}


def test_an_events_task_is_the_runs_only_if_the_user_says_so(tmp_path):
    (path := tmp_path / "falls.jsonl").write_text(fell("rope", task="climb") + fell("rope", task="swing"))
    (run,) = read_files([path])
    assert (run.task, run.journal["task"].names) == (None, ("climb", "swing"))
    assert [run.task for run in read_files([path], ReadOptions({"task": "task"}))] == ["climb", "swing"]


def test_a_run_that_its_table_calls_failed_gets_no_zero_and_its_events_do_not_count(read):
    table = (
        "variant,seed,status,coins\nrope,1,finished,5\nrope,2,failed,5\nrope,3,failed,5\nrope,4,finished,5\n"
    )
    evidence = read({"runs.csv": table, "falls.jsonl": fell("rope", 2, seed=1) + fell("rope", seed=3)})
    assert by_variant(evidence) == {"rope": [0, 2]}
    assert sorted(run.pairing for run in evidence.runs if run.state == "crashed") == ["2", "3"]


def test_a_listed_variant_in_which_nothing_happened_counts_0(read):
    table = "variant,run,coins\nrope,dawn,5\nrope,dusk,5\nrail,dawn,5\nrail,dusk,5\n"
    evidence = read({"runs.csv": table, "falls.jsonl": fell("rope", 3, run="dusk")})
    assert by_variant(evidence) == {"rope": [0, 3], "rail": [0, 0]}


def test_other_tables_add_no_zeros(read):
    speeds = "variant,seed,fps\n" + "".join(f"rope,{seed},60\n" for seed in range(10, 20))
    files = {"runs.csv": TABLE, "more.csv": TABLE.replace("coins", "jumps"), "speeds.csv": speeds}
    assert by_variant(read(files | {"falls.jsonl": EVENTS})) == COUNTED


@pytest.mark.parametrize(
    ("stray", "expected"),
    [(fell("rail", 4), {"rail": [4]}), (fell("Rail", 4, seed=2), {"Rail": [4]})],
    ids=["no run is named", "the variant is spelt otherwise"],
)
def test_runs_whose_journal_may_be_one_that_matched_none_get_no_zeros(read, stray, expected):
    evidence = read({"runs.csv": TABLE, "falls.jsonl": fell("rope", 2, seed=1), "stray.jsonl": stray})
    assert by_variant(evidence) == {"rope": [0, 0, 2]} | expected


def test_a_journal_that_fits_several_scenarios_makes_zeros_of_none_of_them(read):
    table = "variant,scenario,seed,coins\nrope,pit,1,5\nrope,bridge,1,5\nrope,pit,2,5\nrope,pit,3,5\n"
    evidence = read({"runs.csv": table, "falls.jsonl": fell("rope", 2, seed=1) + fell("rope", 1, seed=2)})
    assert by_variant(evidence) == {"rope": [0, 1, 2]}


def test_timed_measurements_give_the_length(read):
    rows = "".join(f"rope,1,{time},fps,60\n" for time in range(0, 121, 10))
    files = {"fps.csv": "variant,seed,time,metric,value\n" + rows, "falls.jsonl": fell("rope", 3, seed=1)}
    assert by_variant(read(files), RATE) == {"rope": [1.5]}


def test_without_a_journal_nothing_counts_0(read):
    assert by_variant(read({"runs.csv": TABLE})) == {}


END = '{"variant": "rope", "seed": 1, "agent": "Imp", "kind": "run_end", "time": 80, "duration_ms": 120000}\n'


@pytest.mark.parametrize(
    ("events", "rates"),
    [
        (
            fell("rope", 3, seed=1, duration=120) + fell("rope", 1, seed=2, duration=240),
            {"rope": [0.25, 1.5]},
        ),
        (fell("rope", 3, seed=1) + END, {"rope": [1.5]}),
        (fell("rope", 3, seed=1, duration=4), {}),
        (fell("rope", seed=1, duration=100) + fell("rope", seed=1, duration=110), {}),
    ],
    ids=["on every line", "at the end", "each event's own", "changing"],
)
def test_a_journal_can_state_its_runs_length(add, gather, events, rates):
    add({"falls.jsonl": events})
    assert by_variant(gather(), RATE) == rates


def test_a_variant_whose_table_came_alone_may_have_its_journal_still_to_come(add, gather):
    add({"runs.csv": TABLE, "falls.jsonl": EVENTS})
    add({"net.csv": "variant,seed,coins\nnet,1,5\nnet,2,5\n"})
    assert by_variant(gather()) == COUNTED
    add({"net.jsonl": fell("net", seed=2)})
    assert by_variant(gather()) == COUNTED | {"net": [0, 1]}


def test_leaving_out_a_journal_makes_no_zero_of_its_run(add, gather, api, project):
    add({"runs.csv": TABLE})
    add({"falls.jsonl": EVENTS})
    newest = api.get(f"/projects/{project}/runs").json()["items"][0]
    api.patch(f"/runs/{newest['id']}", json={"left_out": True}).raise_for_status()
    assert by_variant(gather()) == COUNTED | {"rail": [0, 0]}


def test_a_listed_runs_address_leads_to_the_journal_that_came_apart(add, gather, site, project):
    add({"runs.csv": TABLE})
    add({"falls.jsonl": EVENTS})
    worst = max(gather().samples, key=lambda sample: sample.reduction.table[0, 0]).unit
    page = site.get(f"/projects/{project}/journals/{worst.key}?kind=fell", follow_redirects=True)
    assert "4 events of 1 agent" in page.text and page.url.query == b"kind=fell"


def test_live_runs_count_0_once_finished_but_never_if_crashed(play, gather, api, project):
    play("rail")
    assert gather().samples == []
    for state in ("finished", "crashed", "running"):
        play("rope", state=state, seed=1)
    play("rope", 3, seed=1, duration=90)
    assert by_variant(gather(), RATE) == {"rail": [0], "rope": [0, 2]}
    assert {sample.unit.state for sample in gather().samples} == {"finished"}
    assert by_variant(gather(variants=["rail"])) == {"rail": [0]}
    (row,) = api.get(f"/projects/{project}/journal-comparison").json()["rows"]
    assert (row["title"], row["values"]) == ("“fell” events a minute", [0, 1])


def test_live_runs_and_the_table_that_lists_them_count_once(play, add, gather):
    for seed, falls in ((1, 2), (2, 0), (3, 1)):
        play("rope", falls, seed=seed)
    add({"runs.csv": TABLE})
    assert (by_variant(gather()), len(gather().runs)) == ({"rope": [0, 1, 2], "rail": [0, 0, 0]}, 6)


def test_a_length_follows_what_is_stated_or_measured_later(play, gather, api):
    run_id = play("rope", 3)
    assert by_variant(gather(), RATE) == {}
    for times, rate in (((0, 90), 2), ((180,), 1)):
        points = [{"metric": "fps", "value": 60, "time": time} for time in times]
        api.post(f"/runs/{run_id}/measurements", json={"points": points}).raise_for_status()
        assert by_variant(gather(), RATE) == by_variant(gather(), RATE) == {"rope": [rate]}
    api.patch(f"/runs/{run_id}", json={"duration": 360}).raise_for_status()
    assert by_variant(gather(), RATE) == {"rope": [0.5]}


def test_one_name_under_several_seeds_is_several_runs(read):
    listed = "variant,run,seed,coins\nrope,a,1,5\nrope,a,2,5\nrope,b,1,5\nrope,b,2,5\n"
    evidence = read({"falls.jsonl": fell("rope", 3, run="b", seed=2), "runs.csv": listed})
    assert {(run.name, run.pairing) for run in evidence.runs} == {(n, s) for n in "ab" for s in "12"}
    assert by_variant(evidence) == {"rope": [0, 0, 0, 3]}


def named(*names):
    return "variant,run,coins\n" + "".join(f"{v},{name},5\n" for v in ("rope", "rail") for name in names)


def test_a_journals_seed_finds_the_run_of_that_number(read):
    evidence = read({"falls.jsonl": EVENTS, "runs.csv": named("run1", "run02", "run3")})
    assert by_variant(evidence) == COUNTED
    assert {run.pairing for run in evidence.runs} == {None}


@pytest.mark.parametrize("names", [("ash", "elm", "oak"), ("a1", "b1", "a3")])
def test_journals_that_fit_none_of_more_listed_runs_are_refused(read, names):
    evidence = read({"falls.jsonl": EVENTS, "runs.csv": named(*names)})
    tree = parse_tree({"root": {"name": "All", "children": [{"name": "Falls", "metric": FALLS}]}})
    with pytest.raises(BadInput, match="the same run or seed column"):
        score_tree(tree, evidence)


def test_journals_need_not_fit_the_listed_runs_where_every_run_has_one(read):
    events = (
        fell("rope", 2, seed=1) + fell("rope", 1, seed=3) + fell("rail", 4, seed=2) + fell("rail", seed=5)
    )
    evidence = read({"falls.jsonl": events, "runs.csv": named("ash", "elm")})
    assert by_variant(evidence) == {"rope": [1, 2], "rail": [1, 4]}
    assert not any(sample.metric.misfit for sample in evidence.samples)
