from agentgauge.features.trees import trees
from agentgauge.scoring.trees.files import load_tree
from tests.support.nightlies import TREE, add_nightlies
from tests.support.pinboard import Pinboard
from tests.support.projects import add_tree


def test_pins_keep_their_tree_node_and_scenario(api, db, caller, project):
    add_nightlies(db, caller, project)
    tree = trees.of_project(db, caller, project_id=project)
    board = Pinboard(api, project)
    board.pin("/history", "line")
    board.pin("/history?node=Stalls&scenario=fog", "line")
    board.pin("/history?node=Stalls&scenario=fog", "grid")
    before = board.shown("rows")
    assert board.panels()[0]["details"][0].endswith("9f2c1ab · New radar")

    add_tree(db, caller, project, cargo=1)
    renamed = TREE.replace("name: Stalls", "name: Delays")
    trees.save(db, caller, tree_id=tree.id, tree=load_tree(renamed, "tree.yaml"))
    assert board.shown("rows") == before
    assert "Delays" in board.shown()[1]

    narrowed = renamed.replace("over_agents: sum", "over_agents: sum, scenario: bay")
    trees.save(db, caller, tree_id=tree.id, tree=load_tree(narrowed, "tree.yaml"))
    assert board.shown()[1] is None

    without = "\n".join(line for line in TREE.splitlines() if "Stalls" not in line)
    trees.save(db, caller, tree_id=tree.id, tree=load_tree(without, "tree.yaml"))
    assert [title is None for title in board.shown()] == [False, True, True]
