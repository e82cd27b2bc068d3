"""A small sweep of the anytime test, and a tree that compares its three modes."""

from agentgauge.anytime.planning import SweepRequest
from agentgauge.anytime.world import MODE_TITLES
from agentgauge.demo.stage import Stage
from agentgauge.features.sweeps import cells, lifecycle
from agentgauge.features.trees import trees
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import parse_tree

NAME = "Anytime test"
DESCRIPTION = (
    "Should a group see further or talk further? A smaller version of the experiment of Chmait, Dowe, Green and "
    "Li, computed on this machine. The variants are three ways to talk, for agents that see 2 cells and talk 8."
)

RADII = (1, 2, 4, 6, 8, 12, 16, 20, 24)
TREE = {
    "name": "Ways to talk",
    "root": {
        "name": "Group intelligence",
        "children": [
            {
                "name": "Anytime score",
                "metric": "anytime.score",
                "scale": {"worst": 0, "best": 1},
                "description": "The mean reward per agent and iteration. Moving at random scores 0.",
            }
        ],
    },
}


def build(stage: Stage) -> None:
    """Queue the sweep and add its tree. The server does not wait for the sweep."""
    db, caller, limits = stage.db, stage.caller, Limits()
    wish = SweepRequest(observation=RADII, communication=RADII, repeats=200)
    sweep = lifecycle.start(
        db, caller, project_id=stage.project_id, wish=wish, limits=limits, name="Three ways to talk"
    )
    for mode in sweep.plan.modes:
        square = cells.CellAddress(mode, observation=2, communication=8)
        cells.attach(db, caller, sweep_id=sweep.id, square=square, variant=MODE_TITLES[mode].capitalize())
    trees.create(db, caller, project_id=stage.project_id, tree=parse_tree(TREE, limits))
