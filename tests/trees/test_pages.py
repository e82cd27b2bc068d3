"""Starting, listing and weighing trees, as a browser without JavaScript does."""

import pytest

from agentgauge.features.trees import trees
from agentgauge.scoring.library import built_in
from agentgauge.scoring.starter.fitting import unclamped
from agentgauge.scoring.trees.scales import Linear
from tests.support.forms import Page, visit
from tests.support.projects import add_rivals, add_run, add_tree, add_variant


@pytest.fixture
def here(project):
    return f"/projects/{project}/trees"


@pytest.fixture
def saved(db, caller, project):
    return lambda: trees.of_project(db, caller, project_id=project)


@pytest.fixture
def builds(db, caller, project):
    add_variant(db, caller, project, "Old", elapsed_time=5, collisions=40, girth=2)
    add_variant(db, caller, project, "New", elapsed_time=9, collisions=30, girth=2)


def test_an_empty_project_is_told_what_to_do(site, here):
    assert "Start from my metrics" in visit(site, here).text
    assert "No metrics yet" in visit(site, f"{here}/new").text
    assert "Add a metric" in visit(site, f"{here}/blank").text
    assert site.post(f"{here}/new").status_code == 422


@pytest.mark.usefixtures("builds")
def test_one_click_leads_from_the_metrics_to_a_verdict_and_says_each_direction(site, here, saved):
    form = visit(site, f"{here}/new")
    assert form.form_with("See the verdict")["fields"]["use"] == ["girth", "collisions"]
    assert "This has no weight until you choose" in form.text
    for verdict in (form.press("See the verdict"), Page(site, site.post(f"{here}/new"))):
        assert verdict.url.path.endswith("/verdict")
        assert 'Lower counts as better for "collisions".' in verdict.text
        assert "Which way is better? girth" in verdict.text
        assert "New is better than Old" in verdict.text


def test_the_starter_says_when_the_journals_have_no_say(site, project, here):
    def add(name, text):
        preview = site.post(f"/projects/{project}/imports", files={"file": (name, text)})
        site.post(f"{preview.url.path}/confirm")
        return site.get(f"{here}/new").text

    assert "no say yet" not in add("scores.csv", "build,score\nold,1\nnew,2\n")
    assert "no say yet" in add("inn.csv", "build,agent,kind,zone\nold,Ann,barter,\nnew,Ann,wave,Inn\n")


@pytest.mark.usefixtures("builds")
def test_the_starter_takes_what_is_typed_and_keeps_it_when_refused(site, here, saved):
    typed = {"use": ["elapsed_time"], "better:elapsed_time": "higher", "low:elapsed_time": "few"}
    refused = visit(site, f"{here}/new").press("See the verdict", typed, name="Mine")
    assert (refused.invalid, saved()) == (["low:elapsed_time"], None)
    refused.press("Set weights first", {"low:elapsed_time": "2", "high:elapsed_time": "12"})
    (only,) = saved().tree.root.children
    assert (saved().tree.name, only.metric, only.scale) == (
        "Mine",
        "elapsed_time",
        Linear(2, 12, clamp=False),
    )


def test_any_of_hundreds_of_metrics_can_be_found_and_ticked(site, db, caller, project, here, saved):
    add_run(db, caller, project, "Only", **{f"probe {i}": i for i in range(200)}, win_rate=0.5)
    page = visit(site, f"{here}/new")
    ticked = page.form_with("Find")["fields"]["use"]
    assert (len(ticked), "win_rate" in ticked) == (100, True)
    page = page.press("Find", {"use": ["win_rate"], "better:win_rate": "lower"}, find="199 PROBE")
    assert "1 metric found" in page.text
    page.press("Set weights first", {"better:probe 199": "higher"}, use=["win_rate", "probe 199"])
    assert [(each.metric, each.scale.best) for each in saved().tree.root.children] == [
        ("win_rate", 0),
        ("probe 199", 200),
    ]


def test_a_tree_is_uploaded_or_pasted_and_a_bad_one_is_kept_for_mending(site, here, saved):
    text = "name: Patrols\nroot: {name: Care, metric: care, scale: {worst: 0, bets: 1}}"
    refused = visit(site, f"{here}/upload").press("Add the tree", yaml=text)
    assert (refused.invalid, refused.value("yaml"), saved()) == (["yaml"], text, None)
    assert 'Did you mean "best"?' in refused.text
    assert (
        'mine.yaml, node "Care"'
        in Page(site, site.post(f"{here}/upload", files={"file": ("mine.yaml", text)})).text
    )

    site.post(f"{here}/upload", files={"file": ("mine.yaml", text.replace("bets", "best"))})
    assert saved().tree.name == "Patrols"
    assert visit(site, f"{here}/{saved().id}").value("metric") == "care"


def test_trees_are_chosen_deleted_and_restored(site, db, caller, project, here, saved):
    first, second = (add_tree(db, caller, project, speed=1) for _ in range(2))
    page = visit(site, here).press("Use for this project")
    assert saved().id == first.id
    page = page.press("Yes, delete")
    assert saved().id == second.id
    assert "This tree has been deleted" in visit(site, f"{here}/{first.id}").text
    page.press("Restore")
    assert saved().id == first.id


def test_a_library_tree_is_taken_whole_where_nothing_is_measured_yet(site, here, saved):
    page = visit(site, f"{here}/library/symbiosis")
    assert "those here are ours" in page.text
    page.press("Use this tree")
    whole = built_in("symbiosis")
    assert saved().tree == unclamped(whole, [leaf.name for leaf in whole.root.leaves()])


@pytest.mark.usefixtures("builds")
def test_a_library_trees_leaves_are_mapped_left_out_or_kept_for_later(site, here, saved):
    page = visit(site, f"{here}/library/robot-swarm")
    assert "1 of its 9 leaves has a likely match" in page.text
    page.press("Use this tree", {"metric.2": "elapsed_time"})
    assert {each.metric: each.scale for each in saved().tree.root.leaves()} == {
        "elapsed_time": Linear(20, 0),
        "collisions": Linear(90, 0),
    }
    page.press("Use this tree", {"fit.3": None}, keep="on")
    assert saved().tree == built_in("robot-swarm")


def test_a_users_tree_joins_the_library_and_can_be_taken_out_again(site, db, caller, project, here):
    add_tree(db, caller, project, speed=1)
    page = visit(site, here).press("Yes, add to the library")
    assert "added by" in page.text
    page = page.press("Yes, remove")
    assert "added by" not in page.text
    assert "added by" in page.press("Restore").text


def test_pairwise_answers_point_at_the_odd_one_and_become_weights(site, db, caller, project, here, saved):
    stored = add_tree(db, caller, project, a=1, b=1, c=1, d=1)
    page = visit(site, f"{here}/{stored.id}").press("Help me find its weights")
    answers = {"0-1": "2", "1-2": "2", "2-3": "1", "0-2": "4", "1-3": "2", "0-3": "-5"}
    page = page.press("Work out the weights", answers)
    assert "The most inconsistent answer. Your others imply that A matters 4 times as much as D." in page.text
    page.press("Work out the weights", {"0-3": "4"}).press("Use these weights")
    assert [child.weight for child in saved().tree.root.children] == [0.5, 0.25, 0.125, 0.125]


def test_weights_are_learnt_once_there_is_history_enough(site, db, caller, project, here, saved):
    stored = add_rivals(db, caller, project)
    address = f"{here}/{stored.id}/weights/learn"
    typed = {"from": "typed", "outcome.0": "7.5", "outcome.1": "4.5"}
    assert "Too little history" in visit(site, address).press("Learn the weights", typed).text

    for place, (speed, care) in enumerate(
        [(0.1, 0.2), (0.8, 0.8), (0.5, 0.1), (0.2, 0.6), (1, 0.5)], start=2
    ):
        add_run(db, caller, project, f"Build {place}", speed=speed, care=care)
        typed[f"outcome.{place}"] = str(2.5 * speed + 7.5 * care)
    page = visit(site, address).press("Learn the weights", typed)
    assert "Learnt weights predict the outcome better" in page.text
    page.press("Use these weights")
    assert [child.weight for child in saved().tree.root.children] == [0.75, 2.25]
