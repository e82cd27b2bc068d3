from functools import partial

import numpy as np
import pytest
from scipy import stats

from agentgauge.charts import metrics as charts
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.metrics import export, heatmaps, metrics, sketches
from agentgauge.features.metrics.heatmaps import HeatmapSubject
from agentgauge.features.metrics.selection import MetricSelection
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs
from agentgauge.features.trees import trees
from agentgauge.formats.reading import read_files
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.records.limits import Limits
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store.paging import Window
from tests.support.measuring import add_curve


@pytest.fixture
def add(db, caller, project):
    return partial(add_curve, db, caller, project)


@pytest.fixture
def look(db, caller, project):
    return lambda metric="depth", **narrowed: metrics.load(
        db, caller, project_id=project, selection=MetricSelection(metric, **narrowed)
    )


@pytest.fixture
def curves(db, look):
    def drawn(by, window=Window(), agent=None, **narrowed):  # noqa: B008
        return metrics.curves(db, look(**narrowed), by=by, window=window, agent=agent).items

    return drawn


@pytest.fixture
def heatmap(db, caller, project):
    return lambda subject, x="speed", y="sight": heatmaps.heatmap(
        db, caller, project_id=project, subject=subject, x=x, y=y
    )


def test_the_summary_says_where_each_variant_ends(add, look):
    for end in (10, 12, 17):
        add("deep", [0, end], unit="m")
    add("shallow", {"a": [9, 1], "b": [9, 3], "gone": [50]}, state="running")
    add("shallow", [0, 99], state="crashed")
    add("shallow", [0, "NaN"])
    summary = look().summary
    assert summary.finding == "depth ends highest in deep (13 m) and lowest in shallow (2 m)."
    deep, shallow = summary.standings
    assert deep.interval == pytest.approx(stats.t.interval(0.95, 2, 13, stats.sem([10, 12, 17])))
    assert (shallow.used, shallow.total, summary.running) == (1, 3, 1)
    assert summary.warnings == ['The run "run 3" of "shallow" has 1 NaN or infinite value, from step 1 on.']


def test_a_gap_within_the_intervals_is_not_passed_off_as_a_finding(add, look):
    for variant, end in [("a", 1), ("a", 9), ("b", 2), ("b", 9)]:
        add(variant, [0, end])
    assert look().summary.finding.endswith("but their intervals overlap.")


def test_single_values_booleans_and_categories_have_standings_but_no_curves(add, look):
    for variant, won, mood in [("a", True, "shy"), ("a", False, "shy"), ("b", True, "bold")]:
        add(variant, [won], metric="won")
        add(variant, {"x": ["lost", mood], "y": ["shy"]}, metric="mood")
    won, mood = look("won"), look("mood")
    assert won.runs == mood.runs == []
    assert won.summary.finding.startswith("won is highest in b (100% true) and lowest in a (50% true)")
    assert [each.shares for each in mood.summary.standings] == [{"shy": 1}, {"bold": 0.5, "shy": 0.5}]


def test_curves_by_variant_run_and_agent(add, curves):
    run = add("a", {"x": [0, 2], "y": [2, 6], "z": [1, 4]})
    add("a", [3, 8])
    (variant,) = curves("variant")
    assert (variant.values.tolist(), variant.band.runs.tolist(), variant.thinned) == ([2, 6], [2, 2], False)
    assert [line.values.tolist() for line in curves("run")] == [[1, 4], [3, 8]]
    page = curves("agent", Window(limit=1, offset=1), run_id=run)
    assert [(line.name, line.values.tolist()) for line in page] == [("y", [2, 6])]
    assert [line.name for line in curves("agent", agent="z", run_id=run)] == ["z"]
    with pytest.raises(NotFound, match='No agent "w"'):
        curves("agent", agent="w", run_id=run)
    with pytest.raises(BadInput, match="Choose the run"):
        curves("agent")


def test_the_first_page_has_the_newest_variants_in_their_order(add, curves):
    for variant in "abc":
        add(variant, [0, 1])
    assert [line.name for line in curves("variant", Window(limit=2))] == ["b", "c"]


def test_what_is_left_out_shows_only_when_named(add, curves, look, db, caller):
    add("a", [0, 1], scenario="fog")
    add("a", [0, 2], scenario="sun")
    out = add("a", [0, 3])
    runs.change(db, caller, run_id=out, left_out=True)
    ends = lambda **narrowed: [line.values[-1] for line in curves("run", **narrowed)]  # noqa: E731
    assert (ends(), ends(scenario="sun"), ends(run_id=out)) == ([1, 2], [2], [3])
    elsewhere = add_curve(db, caller, projects.create(db, caller, name="Other").id, "a", [0, 1])
    with pytest.raises(NotFound, match="no run"):
        look(run_id=elsewhere)
    with pytest.raises(NotFound, match='Did you mean "depth"'):
        look("dept")
    with pytest.raises(BadInput, match="not among the variants"):
        look(variants=("b",))


def test_a_long_series_is_sketched_once_keeps_its_spike_and_follows_new_points(
    add, curves, db, caller, monkeypatch
):
    values = np.zeros(20_000)
    values[12_345] = 99
    run = add("a", values)
    add("a", np.zeros(20_000))
    (first,) = curves("variant")
    assert first.thinned and first.band.most.max() == 99 and len(first.steps) <= 500
    with monkeypatch.context() as patch:
        patch.setattr(sketches, "sketch", lambda _: pytest.fail("It was sketched again"))
        line = curves("run")[0]
    assert line.steps[line.values.argmax()] == 12_345
    more = Series(Metric("depth"), np.array([-7.0]), np.array([20_000.0]))
    runs.record_measurements(db, caller, run_id=run, series=[more])
    assert curves("run")[0].values.min() == -7


def test_runs_that_disagree_on_unit_or_type_are_warned_of(add, look):
    add("a", [0, 1], unit="m")
    add("b", [0, 1], unit="ft")
    add("c", ["deep"])
    assert look().summary.warnings == [
        'These runs report it in different units: "ft" and "m".',
        "It is text in 1 run, not shown here.",
    ]


def test_an_export_has_every_point_and_reads_back_the_same(add, db, caller, project, tmp_path):
    long = np.random.default_rng(0).normal(size=60_000)
    add("a", long, name="twin", unit="m", parameters={"seed": "4"})
    add("a", {"x": [1.1e-13, "NaN"], "y": ["-Infinity"]}, name="twin", unit="m", parameters={"seed": "5"})
    rows = export.rows(db, caller, project_id=project, selection=MetricSelection("depth"))
    (tmp_path / "depth.csv").write_text("".join(csv_pieces(export.COLUMNS, rows)), newline="")
    found = {}
    for part in read_files([tmp_path / "depth.csv"]):
        found.setdefault((part.variant, part.name, part.seed), []).extend(part.series[0].values)
    assert list(found) == [("a", "twin", "4"), ("a", "twin (2)", "5")]
    np.testing.assert_array_equal(found["a", "twin", "4"], long)
    np.testing.assert_array_equal(found["a", "twin (2)", "5"], [1.1e-13, -np.inf, np.nan])


def test_an_export_keeps_the_names_that_cross_seeds(add, db, caller, project, tmp_path):
    runs = [(name, seed) for name in ("early", "late") for seed in "45"]
    for name, seed in runs:
        add("a", [1.0, 2.0], name=name, parameters={"seed": seed})
    rows = export.rows(db, caller, project_id=project, selection=MetricSelection("depth"))
    (tmp_path / "depth.csv").write_text("".join(csv_pieces(export.COLUMNS, rows)), newline="")
    assert [(run.name, run.seed) for run in read_files([tmp_path / "depth.csv"])] == runs


def test_a_heatmap_pools_the_runs_of_each_pair_of_values(add, heatmap, db, caller, project):
    for speed, sight, luck, end in [(10, "far", 0, 8), (9, "far", 0, 2), (9, "far", 1, 4), (9, "near", 0, 1)]:
        add(
            "one",
            [20, end],
            parameters={"speed": str(speed), "sight": sight, "luck": str(luck), "seed": str(end)},
        )
    add("one", [0, 50], parameters={"speed": "10", "sight": "near"}, state="crashed")
    add("bare", [0, 50])
    found = heatmap(HeatmapSubject("depth"))
    assert [(cell.x, cell.y, cell.value, cell.units) for cell in found.cells] == [
        ("9", "far", 3, 2),
        ("10", "far", 8, 1),
        ("9", "near", 1, 1),
        ("10", "near", None, 1),
    ]
    assert (
        found.finding == "depth is highest at speed=10, sight=far (8) and lowest at speed=9, sight=near (1)."
    )
    assert found.pooled == ["luck"]
    assert heatmap(HeatmapSubject("depth", over_steps="mean")).cells[0].value == 11.5

    leaf = {"name": "Depth", "metric": "depth", "scale": {"worst": 0, "best": 4}}
    tree = parse_tree({"name": "Dive", "root": {"name": "All", "children": [leaf]}}, Limits())
    trees.create(db, caller, project_id=project, tree=tree)
    assert [cell.value for cell in heatmap(HeatmapSubject()).cells] == [0.75, 1, 0.25, None]
    for subject, y, cause in [
        (HeatmapSubject(node="Width"), "sight", "no node"),
        (HeatmapSubject("depth"), "colour", "not a parameter that varies"),
        (HeatmapSubject("depth"), "speed", "two different"),
        (HeatmapSubject("depth", over_steps="best"), "sight", "over_steps"),
    ]:
        with pytest.raises(BadInput, match=cause):
            heatmap(subject, y=y)


def test_only_the_commonest_of_very_many_texts_are_listed(add, look):
    add("a", {f"agent {n}": [f"note {n}"] for n in range(1_200)}, metric="said")
    assert look("said").summary.finding == "said has 1,200 different values in a, and none is the commonest."
    add("a", {f"agent {n}": ["hello", "note 1199"] for n in range(300)}, metric="said")
    summary = look("said").summary
    (standing,) = summary.standings
    assert summary.finding == 'said is most often "note 1199" in a.'
    assert (len(standing.shares), standing.other_texts) == (1_000, 200)
    assert standing.shares["note 1199"] == 301 / 1_500
    rows = charts.shares(summary.metric, summary.standings).rows
    assert rows[-1] == ("a", "(200 other values)", pytest.approx(200 / 1_500))


@pytest.mark.parametrize(("averaging", "last"), [("none", [["d"], ["e"]]), ("ties", [["b", "d"], ["e"]])])
def test_a_reduction_keeps_only_the_texts_that_agents_end_on(averaging, last):
    steps, agents = np.array([0.0, 1, 0, 1, 1]), np.array([0, 0, 1, 0, 1], np.int32)
    said = Series(
        Metric("said", "category"), np.arange(5.0), steps, None, agents, ("x", "y"), tuple("abcde"), averaging
    )
    reduction = reduce_series(said)
    assert reduction.last_texts() == last
    assert set(reduction.categories) == {text for own in last for text in own}
