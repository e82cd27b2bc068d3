"""The editor, as a browser without JavaScript uses it."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from agentgauge.features.projects import projects
from agentgauge.features.runs import runs
from agentgauge.features.trees import trees
from agentgauge.features.trees.pages import wording
from agentgauge.records.series import Metric, Series, Source, ValueType
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_RUNS, OVER_STEPS
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.trees.scales import Categories, Linear, Piecewise, Reciprocal, Relative, Target
from tests.scoring.made import group, leaf, tree
from tests.support.forms import visit
from tests.support.projects import add_rivals, add_run
from tests.support.ratings import Studio


@pytest.fixture
def stored(db, caller, project):
    return add_rivals(db, caller, project)


@pytest.fixture
def editor(site, project, stored):
    return visit(site, f"/projects/{project}/trees/{stored.id}")


@pytest.fixture
def saved(db, caller, project):
    """The newest version of the tree that the project opens on."""
    return lambda: trees.of_project(db, caller, project_id=project)


def test_the_editor_offers_every_choice_that_a_file_can_make():
    choices = wording.CHOICES
    assert set(choices["over_steps"]) == set(OVER_STEPS)
    assert set(choices["over_agents"]) == set(OVER_AGENTS)
    assert set(choices["over_runs"]) == set(OVER_RUNS)
    assert (set(choices["type"]), set(choices["source"])) == (
        {"", *get_args(ValueType)},
        {"", *get_args(Source)},
    )
    assert set().union(*wording.AGGREGATES) == set(wording.AGGREGATE_HINTS) == set(AGGREGATORS)


def test_nodes_are_added_renamed_moved_and_deleted_and_only_saving_stores_them(editor, saved):
    page = editor.press("Add group").press("Update the score", name="Manners")
    assert "Hare is better than Tortoise" in page.text
    assert 'The group "Manners" is empty' in page.press("Save").text

    page = page.press("Care").press("Move up")
    page = page.press(
        "Apply", new_metric="grace", into=page.form_with("Save")["buttons"]["Manners empty"]["value"][5:]
    )
    page = page.press("Speed").press("Delete").press("Undo")
    assert saved().version == 1
    assert "Saved as version 2" in page.press("Save").text
    assert [node.name for node in saved().tree.root.walk()] == [
        "Overall",
        "Care",
        "Speed",
        "Manners",
        "grace",
    ]


def test_evidence_that_the_tree_ignores_is_added_in_one_click(site, db, caller, project, stored, saved):
    for variant in ("Hare", "Tortoise"):
        Studio(db, caller, project).rate(variant, [2, 2, 2, 2, 2])
    here = f"/projects/{project}/trees"
    assert f'href="{here}/{stored.id}?add=rating"' in site.get(here).text
    linked = visit(site, f"{here}/{stored.id}?add=rating")
    pressed = visit(site, f"{here}/{stored.id}").press("Add the ratings")
    assert linked.value("draft") == pressed.value("draft")
    assert "Add the ratings" not in pressed.press("Save").text
    assert "rating.game.E" in saved().tree.metrics


def test_a_direction_is_shown_and_flipping_it_changes_the_winner(editor):
    page = editor.press("Higher is better for Speed. Flip")
    assert "Tortoise is better than Hare" in page.text
    assert "Lower is better: 1 scores 0, and 0 scores 1." in page.press("Speed").text
    assert "Hare is better than Tortoise" in page.press("Undo").text
    subtracted = editor.press("Apply", {"aggregate": "weighted_sum", "weight.2": "-1"})
    assert "Lower is better for Care. Flip" in subtracted.form_with("Save")["buttons"]


def test_every_scale_can_be_set(editor, saved):
    page = editor.press("Speed")
    assert "Values run from 0.28 to 0.92" in page.text
    assert page.press("Fit to the data", worst="70", best="50").value("worst") == "1"
    for typed, scale in (
        ({"scale": "target", "target": "0.5", "tolerance": "0.25"}, Target(0.5, 0.25)),
        ({"scale": "points", "points": "0, 0\n0.5 1\n\n1; 0.2"}, Piecewise(((0, 0), (0.5, 1), (1, 0.2)))),
        ({"scale": "relative", "relative": "lower"}, Relative("lower")),
        ({"scale": "reciprocal"}, Reciprocal()),
        ({"scale": "none"}, None),
        ({"scale": "linear", "worst": "3", "best": "1e-3", "clamp": None}, Linear(3, 0.001, clamp=False)),
    ):
        page = page.press("Save", typed)
        assert saved().tree.find("Speed").scale == scale


def test_every_aggregator_works_as_soon_as_it_is_chosen(editor, saved):
    page = editor
    for aggregate in reversed(AGGREGATORS):
        page = page.press("Save", aggregate=aggregate)
        assert (page.status, saved().tree.root.aggregate) == (200, aggregate)
        assert "without a value" not in page.text


def test_a_metric_that_holds_text_gets_a_score_for_each_text(editor, db, caller, project, saved):
    for variant, ending in (("Hare", "lost, badly"), ("Tortoise", "won")):
        series = Series(Metric("ending", "category"), np.zeros(1), categories=(ending,))
        runs.record_measurements(db, caller, run_id=add_run(db, caller, project, variant), series=[series])
    editor.press("Add metric", new_metric="ending").press("Save", category_score=["0", "1", ""])
    assert saved().tree.find("ending").scale == Categories((("lost, badly", 0), ("won", 1)))


def test_looking_at_nodes_or_at_the_yaml_changes_nothing(site, db, caller, project):
    capacity = [{"of": ["a"], "value": 0.1}, {"of": ["b"], "value": 0.7}, {"of": ["b", "a"], "value": 1}]
    awkward = tree(
        leaf(
            " <b>two\nlines",
            weight=1 / 3,
            agents=["x, y", "z*"],
            description="Note.\n",
            require={"max": 1e-13},
        ),
        leaf(
            "1.10", optional=True, ignore_below=0, unit="m ", type="number", source="journal", over_runs="iqm"
        ),
        leaf("mood", scale={"categories": {" so-so": 0.5, "no": 0}}, scenario="night"),
        leaf("curve", scale={"points": [[-1e22, 0], [0.1, 1]]}, over_agents="gini", over_steps="auc"),
        group("Both", "a", "b", aggregate="choquet", capacity=capacity),
        group("Ranks", "c", "d", aggregate="owa", positions=[0.1, 2]),
        group("Sum", "e", "f", aggregate="formula", formula="e +\n  f\n"),
    )
    stored = trees.create(db, caller, project_id=project, tree=replace(awkward, description="One.\nTwo.\n"))
    page = visit(site, f"/projects/{project}/trees/{stored.id}")
    for node in awkward.root.walk():
        page = page.press(" ".join(node.name.split()))
    page = page.press("YAML").press("Outline")
    assert "There was nothing new to save" in page.press("Save").text


def test_yaml_is_edited_with_the_same_live_score(editor, saved):
    page = editor.press("YAML")
    text = page.value("yaml")
    broken = page.press("Outline", yaml=text.replace("weight", "wait"))
    assert (broken.invalid, "wait: 2" in broken.value("yaml")) == (["yaml"], True)
    page = page.press("Outline", yaml=text.replace("weight: 2", "weight: 0.1"))
    assert "Tortoise is better than Hare" in page.text
    assert page.value("weight.1") == "0.1"


def test_a_refused_field_is_marked_and_all_that_was_typed_is_kept(editor, saved):
    page = editor.press("Speed")
    for typed, field, cause in (
        ({"name": "Care"}, "name", "already has a node"),
        ({"name": ""}, "name", "cannot be empty"),
        ({"best": "high"}, "best", 'must be a number, such as 0.5, not "high"'),
        ({"best": "0"}, "scale", "They must differ"),
        ({"weight.2": "1,5"}, "weight.2", 'The weight of "Care"'),
    ):
        refused = page.press("Save", typed, description="Kept.")
        assert (refused.status, refused.invalid, cause in refused.text) == (422, [field], True)
        assert {name: refused.value(name) for name in (*typed, "description")} == typed | {
            "description": "Kept."
        }
    assert saved().version == 1


def test_two_people_never_overwrite_each_other_silently(editor, db, caller, stored, saved):
    theirs = trees.save(db, caller, tree_id=stored.id, tree=reweigh(stored.tree, {"Care": 7}))
    editor.press("Save")
    clash = editor.press("Save", {"weight.1": "5"})
    assert (clash.status, clash.value("weight.1"), saved()) == (409, "5", theirs)
    assert 'Changed the weight of "Care" from 1 to 7.' in clash.text
    assert clash.press("Save").status == 409

    trees.save(db, caller, tree_id=stored.id, tree=reweigh(stored.tree, {"Care": 8}))
    again = clash.press("Save mine in its place")
    assert again.status == 409
    again.press("Save mine in its place")
    assert (saved().version, saved().tree.find("Speed").weight) == (4, 5)
    clash.press("Save mine as a new tree")
    assert saved().id != stored.id


def test_an_earlier_version_can_be_opened_and_gone_back_to(editor, site, project, stored, saved):
    editor.press("Save", {"weight.1": "5"})
    address = f"/projects/{project}/trees/{stored.id}"
    assert visit(site, f"{address}?version=1").value("weight.1") == "2"
    versions = visit(site, f"{address}/versions")
    assert 'Changed the weight of "Speed" from 2 to 5.' in versions.text
    versions.press("Go back to version 1")
    assert (saved().version, saved().tree) == (3, stored.tree)


def test_a_large_tree_shows_a_part_at_a_time_and_every_node_can_be_reached(site, db, caller, project, saved):
    stored = trees.create(db, caller, project_id=project, tree=tree(*(f"m{i}" for i in range(125))))
    page = visit(site, f"/projects/{project}/trees/{stored.id}")
    assert "m124" not in page.form_with("Save")["buttons"]
    last = page.press("5 more…")
    assert "120 more…" in last.form_with("Save")["buttons"]
    last.press("Save", {"weight.125": "4"})
    assert saved().tree == reweigh(stored.tree, {"m124": 4})


def test_a_tree_opens_only_under_its_own_project(site, db, caller, stored):
    other = projects.create(db, caller, name="Other").id
    for ending in ("", "/versions", "/weights", "/weights/learn"):
        assert site.get(f"/projects/{other}/trees/{stored.id}{ending}").status_code == 404


def test_redo_brings_back_what_undo_took_until_something_else_is_changed(editor, saved):
    page = editor.press("Speed").press("Delete").press("Update the score", name="All")
    page = page.press("Undo").press("Undo")
    assert (page.value("name"), "No unsaved changes" in page.text) == ("Speed", True)
    page = page.press("Redo").press("Care").press("Redo")
    assert (page.value("name"), "Speed" in page.form_with("Save")["buttons"]) == ("All", False)
    page.press("Undo").press("Update the score", name="Whole").press("Redo").press("Save")
    assert "All" not in [node.name for node in saved().tree.root.walk()]
    assert saved().tree.find("Whole")


def test_a_damaged_step_of_undo_is_refused(editor):
    page = editor.press("Undo", earlier="[1, 2]")
    assert (page.status, "damaged" in page.text) == (422, True)
