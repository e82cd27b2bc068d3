import html

from agentgauge.features.journals import journals
from agentgauge.features.trees import trees
from agentgauge.records.series import Metric
from agentgauge.scoring.verdicts.one_metric import leaf_tree
from tests.support.measuring import add_curve

MARKUP = "<img src=x>"


def test_empty_pages_say_what_to_do(site, project):
    assert "Nothing has been measured yet" in site.get(f"/projects/{project}/metrics").text
    assert "needs two parameters that vary" in site.get(f"/projects/{project}/metrics/heatmap").text


def test_every_view_opens_with_its_answer_and_keeps_users_text_as_text(site, db, caller, project):
    parameters = {MARKUP: "1", "q": "1"}
    crowd = add_curve(
        db, caller, project, MARKUP, {MARKUP: [1, 2], "y": [3, 4]}, unit=MARKUP, parameters=parameters
    )
    alone = add_curve(db, caller, project, "b", [0, 1], parameters={MARKUP: "2", "q": "2"}, scenario=None)
    add_curve(db, caller, project, "b", [MARKUP], metric="mood")
    add_curve(db, caller, project, "b", ["NaN", "NaN"], metric="lost")
    add_curve(db, caller, project, "b", [True], metric=MARKUP)
    once = add_curve(db, caller, project, "b", {"x": [1], "y": [3]}, metric="size")
    journals.record(db, caller, run_id=alone, events=[{"agent": "x", "kind": "stuck"}] * 3)
    for path, query, expected in [
        ("", {}, f"depth ends highest in {MARKUP} (3 {MARKUP})"),
        ("", {"variant": "b", "by": "run"}, "depth ends at 1 in b."),
        ("", {"run": crowd}, "depth by agent"),
        ("", {"by": "agent", "agent": "nobody"}, 'No agent "nobody"'),
        ("", {"run": alone}, "depth by run"),
        ("", {"run": alone, "metric": "mood"}, f'mood is most often "{MARKUP}" in b.'),
        ("", {"run": once}, 'size is 2 in "run 5" of b'),
        ("", {"metric": "size"}, "a small dot for each run"),
        ("", {"metric": "lost"}, "lost has no value to compare"),
        ("", {"metric": MARKUP}, "is 100% true in b"),
        ("", {"metric": "journal.count.stuck"}, "journal.count.stuck is highest in b (0.6)"),
        ("", {"offset": 50}, "depth ends highest"),
        ("/heatmap", {}, f"depth is highest at {MARKUP}=1, q=1"),
        ("/heatmap", {"x": "colour"}, "not a parameter that varies"),
    ]:
        page = site.get(f"/projects/{project}/metrics{path}", params=query).text
        assert expected in html.unescape(page), query
        assert MARKUP not in page
    assert site.get(f"/projects/{project}/metrics?by=run&csv=1").text.splitlines()[-1] == "b,run 1,1,1.0"
    assert site.get(f"/projects/{project}/metrics?metric=none").status_code == 404


def test_a_final_score_leads_to_the_curve_behind_it(site, db, caller, project):
    add_curve(db, caller, project, "b", [3], metric="maze/absolute/return")

    def page():
        return site.get(f"/projects/{project}/metrics", params={"metric": "maze/absolute/return"}).text

    assert "See the learning curves" not in page()
    add_curve(db, caller, project, "b", [1, 2, 3], metric="maze/return")
    assert '?metric=maze%2Freturn">See the learning curves' in page()


def test_agents_can_be_combined_as_the_tree_combines_them(site, db, caller, project):
    add_curve(db, caller, project, "b", {"x": [1, 2], "y": [3, 5]})
    add_curve(db, caller, project, "b", {"x": [1], "y": [3]}, metric="size")
    trees.create(db, caller, project_id=project, tree=leaf_tree(Metric("depth"), over_agents="sum"))

    def page(**query):
        return site.get(f"/projects/{project}/metrics", params=query).text

    assert "depth ends at 3.5" in page() and "the tree scores their sum" in page()
    summed = page(over_agents="sum")
    assert "depth ends at 7" in summed and "the tree scores their" not in summed
    assert page(over_agents="sum", csv=1).splitlines()[1].startswith("b,0,4.0")
    assert "size is 3 " in page(metric="size", over_agents="max")
    assert "over_agents must be" in page(over_agents="most")


def test_of_many_variants_the_highest_or_the_lowest_can_come_first(site, db, caller, project):
    for number in range(11):
        add_curve(db, caller, project, f"v{number}", [0, (number - 4) % 11])

    def first(order):
        rows = site.get(f"/projects/{project}/metrics", params={"order": order, "csv": 1}).text.splitlines()
        return rows[1].partition(",")[0]

    assert [first(order) for order in ("newest", "highest", "lowest")] == ["v1", "v3", "v4"]
