"""A sweep's costs and settings stay with it wherever its scores are read."""

import json
import re

import pytest

from agentgauge.anytime.analyses import answers
from agentgauge.anytime.analyses.surface import surfaces_of
from tests.support.programs import eventually
from tests.support.sweeps import SMALL, plan_of, played

COSTS = {"observation_cost": 7, "communication_cost": 0.5}
TREE = {
    "name": "Groups",
    "root": {"name": "Score", "metric": "anytime.score", "scale": {"worst": 0, "best": 1}},
}


def finished(api, project, **changes):
    made = api.post(f"/projects/{project}/sweeps", json={**SMALL, "modes": ["direct"], **changes}).json()
    eventually(lambda: api.get(f"/sweeps/{made['id']}").json()["state"] == "finished")
    return f"/sweeps/{made['id']}"


def test_costs_without_a_target_count_for_one_that_the_api_asks_later(api, project):
    sweep = finished(api, project, **COSTS)
    assert "cheapest" not in api.get(f"{sweep}/analyses").json()
    for asked, sensor in (({}, 7), ({"observation_cost": 2}, 2)):
        (row,) = api.get(f"{sweep}/analyses", params={"target_score": 0.3, **asked}).json()["cheapest"]
        assert row["cost"] == sensor * row["observation"] + 0.5 * row["communication"]


def test_costs_asked_without_a_target_count_for_the_sweeps_own(api, project):
    sweep = finished(api, project, target_score=0.3)
    (row,) = api.get(f"{sweep}/analyses", params=COSTS).json()["cheapest"]
    assert row["cost"] == 7 * row["observation"] + 0.5 * row["communication"]


def test_the_cheapest_ranges_tab_opens_on_the_costs_that_the_form_gave(site, project):
    form = {**SMALL, "modes": ["direct"], "seed": 0, "leader": "oracle", **COSTS}
    home = site.post(f"/projects/{project}/sweeps", data=form).url.path
    eventually(lambda: "Add repeats" in site.get(home).text)
    assert "--sensor-cost 7 --radio-cost 0.5" in site.get(home).text
    page = site.get(home, params={"view": "cheapest"}).text
    said = re.search(r"sensor range (\d) and radio range (\d), at a cost of ([\d.]+):", page)
    sensor, radio, cost = map(float, said.groups())
    assert cost == 7 * sensor + 0.5 * radio


def test_the_command_keeps_and_checks_costs_without_a_target(cli):
    options = [f"--{name}={value}" for name, value in SMALL.items()]
    document = json.loads(cli("sweep", *options, "--sensor-cost=7", "--json").out)
    assert document["plan"]["budget"]["observation_cost"] == 7
    assert "--target-score" in document["warnings"][0]
    refused = cli("sweep", *options, "--sensor-cost=-7")
    assert (refused.code, "The sensor cost must be" in refused.err) == (2, True)


def attach(api, sweep, variant, observation):
    cell = {"mode": "direct", "observation": observation, "communication": 1}
    assert api.post(f"{sweep}/attachments", json={"variant": variant, **cell}).is_success


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"side": 30}, "side 30, 5 agents, 30 iterations"),
        ({"agents": 1}, "side 12, 1 agent, 30 iterations"),
        ({"iterations": 4}, "side 12, 5 agents, 4 iterations"),
    ],
)
def test_cells_of_other_settings_are_not_ranked_together(api, project, other, words):
    api.post(f"/projects/{project}/trees", json=TREE).raise_for_status()
    attach(api, finished(api, project), "Ants", 3)
    attach(api, finished(api, project, **other), "Bees", 1)
    verdict = api.get(f"/projects/{project}/verdict").json()["verdict"]
    assert (verdict["winner"], verdict["differences"]) == (None, [])
    assert words in " ".join([verdict["headline"], *verdict["warnings"]])

    attach(api, finished(api, project, seed=5), "Bees", 1)
    assert api.get(f"/projects/{project}/verdict").json()["verdict"]["winner"] == "Ants"


def test_a_sweeps_sentence_does_not_pick_its_best_score_from_among_several_sides():
    plan = plan_of(side="8,30", modes=["isolated"], observation=2)
    large, small = surfaces = surfaces_of(plan, played(plan))[::-1]
    assert small.score.max() > large.score.max()
    assert "(side 30)" in answers.headline(surfaces)
