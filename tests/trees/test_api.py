import numpy as np
import pytest

from tests.support.projects import add_rivals, add_run, add_tree, add_variant

YAML = """
name: Patrols
root:
  name: Overall
  children:
    - {name: Speed, metric: speed, scale: {worst: 0, best: 1}}
    - {name: Fürsorge, metric: care, weight: 3, scale: {worst: 0, best: 1}}
"""


def weights(reply):
    return [child.get("weight", 1) for child in reply.json()["tree"]["root"]["children"]]


def test_a_tree_goes_in_as_yaml_or_json_and_comes_out_the_same(api, project):
    made = api.post(f"/projects/{project}/trees", content=YAML.encode("utf-16"))
    assert (made.status_code, weights(made)) == (201, [1, 3])
    for format_ in ("yaml", "json"):
        exported = api.get(f"/trees/{made.json()['id']}/export", params={"format": format_})
        headers = {"content-type": exported.headers["content-type"]}
        again = api.post(f"/projects/{project}/trees", content=exported.content, headers=headers)
        assert again.json()["tree"] == made.json()["tree"]


def test_a_malformed_tree_is_refused_by_place_and_cause_and_not_stored(api, project):
    for text, cause in (
        (
            YAML.replace("weight", "wieght"),
            'node "Fürsorge": "wieght" is not a known key. Did you mean "weight"?',
        ),
        (YAML.replace("best: 1}}", "best: 1}", 1), "line 7"),
        ("", "is empty"),
    ):
        refused = api.post(f"/projects/{project}/trees", content=text)
        assert refused.status_code == 422
        assert cause in refused.json()["detail"]
    assert api.get(f"/projects/{project}/trees").json()["total"] == 0


def test_saving_keeps_versions_and_refuses_to_overwrite_anothers(api, project):
    tree = f"/trees/{api.post(f'/projects/{project}/trees', content=YAML).json()['id']}"
    assert api.put(tree, params={"edited_version": 1}, content=YAML.replace("3", "4")).json()["version"] == 2
    assert api.put(tree, params={"edited_version": 1}, content=YAML.replace("3", "5")).status_code == 409
    assert (weights(api.get(tree)), weights(api.get(tree, params={"version": 1}))) == ([1, 4], [1, 3])

    back = api.post(f"{tree}/versions/1/restore")
    assert (back.json()["version"], weights(back)) == (3, [1, 3])
    assert [version["changes"] for version in api.get(f"{tree}/versions").json()["items"]] == [
        ['Changed the weight of "Fürsorge" from 4 to 3.'],
        ['Changed the weight of "Fürsorge" from 3 to 4.'],
        [],
    ]


def test_trees_are_chosen_deleted_and_restored(api, project):
    def listed(**params):
        return [tree["id"] for tree in api.get(f"/projects/{project}/trees", params=params).json()["items"]]

    first, second = (api.post(f"/projects/{project}/trees", content=YAML).json()["id"] for _ in range(2))
    api.post(f"/trees/{first}/choose")
    assert listed() == [first, second]
    api.delete(f"/trees/{first}")
    assert (listed(), listed(deleted=True)) == ([second], [first])
    api.post(f"/trees/{first}/restore")
    assert listed() == [first, second]


def test_a_preview_judges_a_tree_without_storing_it(api, db, caller, project):
    add_rivals(db, caller, project)
    assert api.post(f"/projects/{project}/trees/preview", content=YAML).json()["winner"] == "Tortoise"
    assert api.get(f"/projects/{project}/trees").json()["total"] == 1


def test_a_tree_is_started_from_suggested_or_chosen_metrics(api, db, caller, project):
    starter = f"/projects/{project}/trees/starter"
    assert "no metrics yet" in api.post(starter).json()["detail"]
    add_variant(db, caller, project, "Old", seed=1, score=10, latency=40, girth=2)
    add_variant(db, caller, project, "New", seed=2, score=20, latency=30, girth=2)

    found = {each["metric"]: each for each in api.get(starter).json()["items"]}
    assert [
        (name, each["better"], each["assumed"]) for name, each in found.items() if not each["left_out"]
    ] == [
        ("score", "higher", False),
        ("latency", "lower", False),
        ("girth", "higher", True),
    ]
    api.post(starter)
    assert api.get(f"/projects/{project}/verdict").json()["verdict"]["winner"] == "New"

    chosen = {"metric": "score", "better": "lower", "low": 0, "high": 50}
    (only,) = api.post(starter, json={"metrics": [chosen]}).json()["tree"]["root"]["children"]
    assert only["scale"] == {"worst": 50, "best": 0, "clamp": False}
    for metrics, cause in (
        ([chosen | {"metric": "scor"}], 'Did you mean "score"?'),
        ([chosen | {"low": 50}], "from a lower number to a higher one"),
        ([chosen, chosen], "chosen twice"),
        ([{"metric": "score"}], "metrics[0].better is missing"),
    ):
        assert cause in api.post(starter, json={"metrics": metrics}).json()["detail"]


def test_weights_from_answers_are_found_and_then_saved(api, db, caller, project):
    tree = f"/trees/{add_tree(db, caller, project, speed=1, care=1).id}"
    answers = [{"first": "Care", "second": "Speed", "times": 4}]
    found = api.post(f"{tree}/weights/pairwise", json={"answers": answers}).json()
    assert found["weights"] == pytest.approx({"Speed": 0.2, "Care": 0.8})
    assert "fewer than two" in api.post(f"{tree}/weights/pairwise", json={"node": "Care", "answers": []}).text

    saved = api.patch(f"{tree}/weights", json={"weights": found["weights"], "edited_version": 1})
    assert weights(saved) == pytest.approx([0.2, 0.8])
    assert api.patch(f"{tree}/weights", json={"weights": {"Care": 9}, "edited_version": 1}).status_code == 409


def test_a_weighted_sum_keeps_its_total_and_its_signs(api, project):
    text = YAML.replace("children:", "aggregate: weighted_sum\n  children:").replace(
        "weight: 3", "weight: -3"
    )
    tree = api.post(f"/projects/{project}/trees", content=text).json()["id"]
    answers = [{"first": "Speed", "second": "Fürsorge", "times": 3}]
    found = api.post(f"/trees/{tree}/weights/pairwise", json={"answers": answers}).json()
    assert found["weights"] == pytest.approx({"Speed": 3, "Fürsorge": -1})


def test_weights_are_learnt_from_given_or_measured_outcomes(api, db, caller, project):
    random, outcomes = np.random.default_rng(2), {}
    for build, (speed, care) in enumerate(random.uniform(size=(12, 2))):
        outcomes[f"B{build}"] = 80 * speed + 20 * care + random.normal()
        add_run(db, caller, project, f"B{build}", speed=speed, care=care, refunds=-outcomes[f"B{build}"])
    add_run(db, caller, project, "Unscored", speed=0.5, refunds=1000)
    learn = f"/trees/{add_tree(db, caller, project, speed=0.5, care=0.5).id}/weights/learnt"

    for body in ({"outcomes": outcomes, "better": "higher"}, {"metric": "refunds", "better": "lower"}):
        learnt = api.post(learn, json=body).json()
        assert learnt["weights"] == pytest.approx({"Speed": 0.8, "Care": 0.2}, abs=0.03)
        assert (learnt["finding"], learnt["variants"]) == ("better", 12)
    for body, said in (
        ({"outcomes": {"B0": 1, "B1": 2}}, "Too little history"),
        ({"outcomes": {}}, "Too little history"),
        ({"outcomes": {"B99": 1}}, "not among the variants"),
        ({"outcomes": {"B0": "NaN"}}, "finite"),
        ({"metric": "speed"}, "predict itself"),
        ({"metric": "refund"}, "Did you mean"),
        ({}, "Give either"),
    ):
        assert said in api.post(learn, json=body | {"better": "higher"}).text


def test_a_library_tree_is_mapped_to_the_projects_metrics(api, db, caller, project):
    add_variant(db, caller, project, "Slow", ep_rew_mean=-300, bumps=40)
    add_variant(db, caller, project, "Quick", ep_rew_mean=-200, bumps=30)
    address = f"/projects/{project}/trees/library/cooperative-marl"
    metrics = api.get(address).json()["metrics"]
    assert (metrics["Final return"], metrics["Conflicts"]) == ("ep_rew_mean", None)

    made = api.post(address, json={"metrics": metrics | {"Conflicts": "bumps"}, "fit": list(metrics)})
    (conflicts,) = made.json()["tree"]["root"]["children"][-1]["children"]
    assert conflicts["scale"] == {"worst": 45, "best": 0, "clamp": False}
    assert api.get(f"/projects/{project}/verdict").json()["verdict"]["winner"] == "Quick"


def test_users_add_their_own_trees_to_the_library(api, project):
    def keys():
        return [entry["key"] for entry in api.get("/library/trees").json()["items"]]

    key, again = (api.post("/library/trees", content=YAML).json()["key"] for _ in range(2))
    assert keys()[0] == key == again
    assert weights(api.post(f"/projects/{project}/trees/library/{key}", json={})) == [1, 3]
    api.delete(f"/library/trees/{key}")
    assert key not in keys()
    api.post(f"/library/trees/{key}/restore")
    assert key in keys()
    assert api.delete("/library/trees/symbiosis").status_code == 422
    assert {api.get(f"/library/trees/{key}").status_code for key in ("nothing", "99", "9" * 30)} == {404}
