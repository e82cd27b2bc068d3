import csv
import html
import io
import json
import re

import plotly.graph_objects as go
import pytest

from agentgauge.features.trees import trees
from agentgauge.scoring.trees.files import parse_tree
from tests.support.furnished import ANSWERS
from tests.support.projects import add_rivals, add_run, add_tree, add_variant

HOSTILE = "=</script><img src=x>%{x}"


def figures(page):
    return [
        json.loads(found)
        for found in re.findall(r'<script type="application/json">(.*?)</script>', page.text)
    ]


def test_every_chart_is_valid_for_plotly_and_keeps_names_as_text(site, db, caller, project):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, HOSTILE, speed=0.95, care=0.35)
    whole, leaf = (site.get(f"/projects/{project}/verdict", params=query) for query in ({}, {"node": "Care"}))
    drawn = [go.Figure(figure).data[-1].type for page in (whole, leaf) for figure in figures(page)]
    assert drawn == ["scatter", "waterfall", "icicle", "heatmap", "scatter", "scatter", "scatter"]
    for page in (whole, leaf, site.get("/"), site.get(f"/projects/{project}")):
        assert "<img src=x>" not in page.text + json.dumps(figures(page))
    table = list(csv.reader(io.StringIO(site.get(f"/projects/{project}/verdict.csv").text)))
    assert (table[1][:2], float(table[1][2])) == (["Overall", f"'{HOSTILE}"], pytest.approx(0.75))


def test_each_stage_of_a_project_says_what_to_do_next(site, db, caller, project):
    def says(words):
        for path in ("", "/verdict"):
            page = site.get(f"/projects/{project}{path}")
            assert (page.status_code, words in page.text) == (200, True), path

    says("Add data")
    run_only = {"speed": 0.5}
    add_run(db, caller, project, "Hare", **run_only)
    says("Start a tree from my metrics")
    add_tree(db, caller, project, speed=1, care=1)
    says("Hare lacks Care")
    add_run(db, caller, project, "Hare", care=0.5)
    says("Hare scores 0.5")


def test_a_tree_that_cannot_be_scored_says_why_and_leads_to_the_editor(site, db, caller, project):
    add_run(db, caller, project, "Hare", speed=0.5)
    root = {"name": "Overall", "children": [{"name": "Speed", "metric": "speed", "type": "boolean"}]}
    stored = trees.create(db, caller, project_id=project, tree=parse_tree({"name": "Odd", "root": root}))
    page = site.get(f"/projects/{project}/verdict")
    assert "boolean" in page.text
    assert f"/trees/{stored.id}" in page.text
    assert "cannot be scored" in site.get("/").text


def test_ratings_that_came_after_the_tree_are_offered_to_it(site, api, db, caller, project):
    stored = add_rivals(db, caller, project)
    offer = f"/trees/{stored.id}?add=rating"
    assert offer not in site.get(f"/projects/{project}/verdict").text
    api.post(f"/projects/{project}/ratings", json={"variant": "Hare", "answers": ANSWERS})
    assert offer in site.get(f"/projects/{project}/verdict").text


def test_weights_and_saving_work_without_scripts(site, db, caller, project):
    add_rivals(db, caller, project)
    query = {"weight.Care": 5, "weight.Speed": 2, "first": "", "second": "", "drawn": ""}
    page = site.get(f"/projects/{project}/verdict", params=query | {"all_variants": "true"}).text
    assert "Tortoise is better" in page
    assert re.search(r'href="[^"]*\?tree=\d+&amp;all_variants=true">Reset', page)
    saved = site.post(f"/projects/{project}/verdicts", params=query, data={"title": "Careful"})
    assert "weight of Care at 5" in saved.text
    assert "Tortoise" in site.get(f"{saved.url}/table.csv").text
    assert "Careful" in site.get(f"/projects/{project}/verdicts").text
    assert "saved as version 2" in site.post(f"/projects/{project}/verdict/weights", params=query).text


def test_a_variant_that_lacks_a_leaf_can_be_compared_on_the_others(site, db, caller, project):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, "Cheetah", speed=1.2)
    link = re.search(r'href="([^"]+)">Compare on Speed alone', site.get(f"/projects/{project}/verdict").text)
    page = site.get(html.unescape(link[1])).text
    assert "Cheetah is better than" in page and "Compare on" not in page


def test_the_build_before_a_newest_baseline_is_not_called_the_latest(site, api, db, caller, project):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, "Cheetah", speed=0.9, care=0.9)
    variants = api.get(f"/projects/{project}/variants").json()["items"]
    newest = next(variant for variant in variants if variant["name"] == "Cheetah")
    api.patch(f"/variants/{newest['id']}", json={"is_baseline": True}).raise_for_status()
    page = site.get(f"/projects/{project}/verdict").text
    assert "Only Hare and the baseline, Cheetah," in page and "latest build" not in page


def test_a_gap_that_is_doubted_though_its_interval_is_above_zero_is_explained(site, db, caller, project):
    add_tree(db, caller, project, speed=1)
    add_variant(db, caller, project, "Hare", speed=0.525)
    for name, explained in (("Tortoise", False), ("Snail", True)):
        add_variant(db, caller, project, name, speed=0.5)
        assert ("look clear by luck" in site.get(f"/projects/{project}/verdict").text) == explained
