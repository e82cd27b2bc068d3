from random import Random

from agentgauge.demo import league
from agentgauge.demo.league.skirmish import Strategy, play
from agentgauge.demo.stage import Stage


def test_a_side_that_never_marches_cannot_win_and_a_seed_repeats_itself():
    idle, land = Strategy(towers=0, workers=4, army=10_000), league.MAPS["Arena"]
    assert play(idle, idle, land, Random(1)) == 0.5
    assert {play(idle, league.STRATEGIES["Boom"], land, Random(seed)) for seed in range(10)} == {0}
    assert list(league.games()) == list(league.games())


def test_the_demo_has_the_cycle_that_it_describes_beyond_noise(db, caller, settings, project, api):
    league.build(Stage(db, caller, settings, project, url=""))
    cycles = api.get(f"/projects/{project}/cycles").json()["firmest"]
    assert {"Rush", "Turtle", "Boom"} in [set(cycle["players"]) for cycle in cycles if cycle["clear"]]
    assert api.get(f"/projects/{project}/ranking").json()["withheld"] == "beaten"
