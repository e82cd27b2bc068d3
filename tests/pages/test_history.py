import html
import re

from agentgauge.scoring.trees.files import load_tree
from agentgauge.services import trees
from agentgauge.services.builds import builds_of
from tests.support.nightlies import add_nightlies
from tests.support.projects import add_run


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
