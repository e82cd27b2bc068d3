import pytest

from agentgauge.demo import guards
from agentgauge.demo.stage import Stage
from agentgauge.features.history import gates, history
from agentgauge.scoring.gates.options import GateOptions


@pytest.mark.slow
def test_history_finds_the_planted_fault_and_does_not_blame_the_harder_level(db, caller, settings, project):
    guards.build(Stage(db, caller, settings, project, ""))
    found = history.get(db, caller, project_id=project).history
    (drop,) = found.drops
    assert (drop.variant, drop.worst.leaf) == (guards.build_name(guards.FAULTY_FROM), "Getting stuck")

    newest = {level: row[-1].score for level, row in found.grid.items()}
    assert min(newest, key=newest.get) == "Catacombs"
    with_new_level = GateOptions("previous", guards.build_name(guards.NEW_LEVEL_FROM))
    assert gates.run(db, caller, project_id=project, options=with_new_level).passed
    assert not gates.run(db, caller, project_id=project, options=GateOptions()).passed
