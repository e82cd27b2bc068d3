"""Drafts and weights in a project that has more builds than one window."""

import pytest

from agentgauge.features.samples import windows
from agentgauge.features.trees import drafts, weights
from agentgauge.scoring.trees.files import reweigh, to_document
from tests.support.long_projects import Build, add_long_project, nights, shrink, tree_of


@pytest.fixture
def stored(db, caller, project, monkeypatch):
    """Twelve builds, of which the second is the best, and the last is the best of the newest."""
    shrink(monkeypatch)
    return add_long_project(db, caller, project, nights(12) | {"night 2": Build(0.9), "night 12": Build(0.7)})


def test_a_preview_names_no_winner_that_the_verdict_would_not(db, caller, project, stored, api):
    def preview(tree):
        return drafts.preview(
            db, caller, project_id=project, tree=tree, node=tree.root, saved=stored.tree
        ).verdict

    saved = api.get(f"/projects/{project}/verdict").json()["verdict"]
    assert (preview(stored.tree).headline, saved["winner"]) == (saved["headline"], "night 2")
    assert preview(reweigh(stored.tree, {"A": 3})).winner == "night 2"
    rescaled = tree_of(a={"scale": {"worst": 0, "best": 2}})
    assert (preview(rescaled).winner, preview(rescaled).withheld) == (None, "older_builds")
    assert (
        api.post(f"/projects/{project}/trees/preview", json=to_document(rescaled)).json()["winner"]
        == "night 2"
    )


def test_weights_are_learnt_from_every_build_with_an_outcome(db, caller, stored, monkeypatch):
    outcomes = {name: 0.9 if name == "night 2" else 0.7 if name == "night 12" else 0.5 for name in nights(12)}
    summed_up = weights.from_outcomes(db, caller, tree_id=stored.id, node=None, outcomes=outcomes)
    monkeypatch.setattr(windows, "FEWEST_BUILDS", 50)
    whole = weights.from_outcomes(db, caller, tree_id=stored.id, node=None, outcomes=outcomes)
    assert summed_up.variants == whole.variants == 12
    assert summed_up.weights == pytest.approx(whole.weights)
