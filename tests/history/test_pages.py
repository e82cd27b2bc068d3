import html
import re

from agentgauge.anytime.planning import SweepRequest
from agentgauge.features.history.builds import builds_of
from agentgauge.features.sweeps import cells, lifecycle
from agentgauge.features.trees import trees
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import load_tree
from tests.support.nightlies import add_nightlies
from tests.support.projects import add_run, add_tree, add_variant


def test_the_page_says_what_is_missing_or_wrong(site, db, caller, project):
    address = f"/projects/{project}/history"
    assert "Start a tree" in site.get(address).text
    add_run(db, caller, project, "only", speed=3)
    for leaf, words in (
        ("metric: sped", "Did you mean &#34;speed&#34;?"),
        ("metric: speed", "in only one build"),
        ("metric: speed, type: boolean", "Edit the tree"),
    ):
        trees.create(
            db, caller, project_id=project, tree=load_tree(f"root: {{name: Pace, {leaf}}}", "t.yaml")
        )
        assert words in site.get(address).text


def test_without_scripts_one_picks_a_node_pins_a_baseline_and_opens_a_build(site, db, caller, project):
    add_nightlies(db, caller, project)
    address = f"/projects/{project}/history"
    page = site.get(address).text
    assert "Overall first dropped in &lt;n4&gt;" in page
    assert "&lt;n5&gt; is worse than &lt;n1&gt;" in page
    assert "<n4>" not in page
    verdict = site.get(f"/projects/{project}/verdict").text
    assert "&lt;n5&gt; is worse than &lt;n1&gt;" in verdict
    assert " behind</strong>" in verdict
    compared = html.unescape(re.search(r'href="([^"]*)">Compare with', page)[1])
    assert "&lt;n4&gt; is worse than &lt;n3&gt;" in site.get(compared).text
    assert "Cargo has not dropped" in site.get(address, params={"node": "Cargo", "scenario": "fog"}).text

    assert "&lt;n5&gt; passes the gate" in site.post(f"{address}/baseline", data={"baseline": "<n4>"}).text
    site.post(f"{address}/baseline", data={"baseline": ""})
    assert not any(build.is_baseline for build in builds_of(db, caller, project))

    assert (
        "against 0.892 for &lt;n3&gt;"
        in site.get(f"{address}/build", params={"variant": "<n4>", "scenario": ""}).text
    )
    assert site.get(f"{address}/build", params={"variant": "<n1>"}).is_success


def test_the_banner_gates_the_whole_tree_and_accepts_a_drop_in_one_step(site, db, caller, project):
    add_nightlies(db, caller, project)
    address = f"/projects/{project}/history"
    assert 'data-outcome="failed"' in site.get(address, params={"node": "Cargo"}).text
    assert site.post(f"{address}/accept", data={"variant": "n9"}).status_code == 422
    assert "is accepted" in site.post(f"{address}/accept", data={"variant": "<n4>"}).text
    assert 'data-outcome="passed"' in site.get(address).text


def test_the_page_marks_failed_runs_and_unfinished_builds(site, db, caller, project):
    add_tree(db, caller, project, speed=1)
    for build in ("n1", "n2", "n3"):
        add_variant(db, caller, project, build, speed=0.8)
    add_run(db, caller, project, "n2", state="crashed", speed=0.1)
    add_run(db, caller, project, "n3", state="running", speed=0.1)
    page = site.get(f"/projects/{project}/history").text
    assert "1 of the 6 runs of n2 failed. In the runs that came back, Overall has not dropped" in page
    assert "n3 has 1 run still going, so it is not judged." in page
    assert re.findall(r'>(n\d)</a> <span class="badge \w+">([^<]*)', page) == [
        ("n3", "unfinished"),
        ("n2", "1 of 6 failed"),
    ]


def test_a_sweeps_cell_is_not_on_the_line(site, api, db, caller, project):
    add_tree(db, caller, project, speed=1)
    wish = SweepRequest(modes=("direct",), side=8, agents=2, iterations=5, repeats=4)
    sweep = lifecycle.start(db, caller, project_id=project, wish=wish, limits=Limits())
    cells.attach(db, caller, sweep_id=sweep.id, square=cells.CellAddress("direct", 1, 1), variant="ants")
    assert "It needs results" in site.get(f"/projects/{project}/history").text
    assert api.get(f"/projects/{project}/history").json()["builds"] == []
    add_variant(db, caller, project, "n1", speed=0.8)
    assert api.get(f"/projects/{project}/history").json()["history"]["variants"] == ["n1"]
