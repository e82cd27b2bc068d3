import json

import pytest

from agentgauge.access import credentials
from agentgauge.errors import TooLarge
from agentgauge.features.trees import trees
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import load_tree, parse_tree
from tests.support.people import add_member
from tests.support.projects import add_rivals


def wide(leaves, **keys):
    # All but one leaf wait for a direction, which makes the tree quick to score.
    waiting = [{"name": f"w{n}", "metric": "care", "weight": 0, "undecided": True} for n in range(leaves - 1)]
    return {"root": {"name": "All", "children": [{"name": "Speed", "metric": "speed", **keys}, *waiting]}}


@pytest.fixture
def viewer(db, caller, project, connect):
    add_rivals(db, caller, project)
    token = credentials.create_token(db, add_member(db, caller, project, "viewer"), name="tests").token
    with connect(Authorization=f"Bearer {token}") as client:
        yield client


def test_a_viewer_tries_trees_only_a_little_larger_than_the_projects(db, caller, project, viewer, api):
    def answers(tree):
        draft = {"draft": json.dumps(tree), "version": 0, "place": 0, "do": "look"}
        return [
            viewer.post(f"/api/v1/projects/{project}/trees/preview", json=tree),
            viewer.post(f"/projects/{project}/trees/blank", data=draft),
        ]

    for refused in answers(wide(400)):
        assert refused.status_code == 413 and "nodes, which is the limit" in refused.text
    assert viewer.post(f"/api/v1/projects/{project}/gate", json={"tree": wide(400)}).status_code == 413
    assert [each.status_code for each in answers(wide(2, description="long " * 30_000))] == [413, 413]
    assert api.post(f"/projects/{project}/trees/preview", json=wide(400)).status_code == 200
    trees.create(db, caller, project_id=project, tree=parse_tree(wide(100)))
    assert [each.status_code for each in answers(wide(400))] == [200, 200]
    assert [each.status_code for each in answers(wide(401))] == [413, 413]


@pytest.mark.parametrize(
    "root",
    [
        {"aggregate": "formula", "formula": "a" + "+1" * 150, "children": [{"name": "a", "metric": "a"}]},
        {"metric": "a", "agents": [f"guard-{n}*" for n in range(301)]},
        {"metric": "a", "scale": {"points": [[n, n] for n in range(101)]}},
        {"metric": "a", "scale": {"categories": {f"text {n}": 1 for n in range(301)}}},
    ],
)
def test_long_formulas_scales_and_lists_count_towards_a_trees_size(root):
    text = json.dumps({"root": {"name": "All", **root}})
    with pytest.raises(TooLarge, match="more than 300 characters and values"):
        load_tree(text, "tree.json", Limits(tree_nodes=3))
    assert load_tree(text, "tree.json", Limits(tree_nodes=4)) == parse_tree(json.loads(text), trees.ANY_SIZE)
