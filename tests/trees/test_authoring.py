from dataclasses import replace

import pytest

from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.journals import journals
from agentgauge.features.runs import runs
from agentgauge.features.trees import drafts, library, starter, versions, weights
from agentgauge.records.limits import Limits
from agentgauge.scoring.library import KEYS
from agentgauge.scoring.trees.scales import Linear
from agentgauge.store.paging import Window
from tests.scoring.made import tree
from tests.support.people import add_account, add_member
from tests.support.projects import add_rivals, add_variant
from tests.support.ratings import Studio


def keys(db, caller, deleted=False):
    return [entry.key for entry in library.list_entries(db, caller, window=Window(), deleted=deleted).items]


def test_only_its_author_or_an_administrator_takes_a_tree_out_of_the_library(db, caller):
    author, other = add_account(db, "author"), add_account(db, "other")
    key = library.add(db, author, tree=tree("a")).key
    assert [library.get(db, who, key=key).removable for who in (author, other, caller)] == [True, False, True]
    with pytest.raises(Forbidden, match="Only author"):
        library.delete(db, other, key=key)

    library.delete(db, author, key=key)
    assert (keys(db, author, deleted=True), keys(db, other, deleted=True)) == ([key], [])
    with pytest.raises(NotFound):
        library.get(db, other, key=key)
    library.restore(db, caller, key=key)
    assert key in keys(db, other)


def test_a_token_for_one_project_reaches_only_the_built_in_trees(db, caller, project):
    library.add(db, caller, tree=tree("a"))
    limited = replace(caller, only_project=project)
    assert keys(db, limited) == list(KEYS)
    with pytest.raises(Forbidden):
        library.add(db, limited, tree=tree("b"))


def test_a_viewer_may_try_a_tree_but_store_none_and_an_outsider_sees_nothing(db, caller, project):
    stored = add_rivals(db, caller, project)
    viewer, outsider = add_member(db, caller, project, "viewer"), add_account(db, "outsider")
    assert drafts.verdict(db, viewer, project_id=project, tree=stored.tree).winner == "Hare"
    for who, refusal in ((viewer, Forbidden), (outsider, NotFound)):
        for service, arguments in (
            (starter.start, {"project_id": project, "choices": []}),
            (
                library.use,
                {"project_id": project, "key": "symbiosis", "metrics": {"?": "?"}, "limits": Limits()},
            ),
            (weights.save, {"tree_id": stored.id, "weights": {"?": 1}}),
            (versions.go_back, {"tree_id": stored.id, "version": 1}),
        ):
            with pytest.raises(refusal):
                service(db, who, **arguments)
    with pytest.raises(NotFound):
        starter.suggestions(db, outsider, project_id=project, window=Window())


@pytest.fixture
def studio(db, caller, project):
    """Two builds with three measurements and a journal each."""
    studio = Studio(db, caller, project)
    for name, faults in (("Old", 4), ("New", 1)):
        add_variant(db, caller, project, name, crashes=faults, bugs=faults + 1 / faults, lag=faults**2)
        run = studio.call(runs.start, variant=name)
        events = [{"time": 0, "agent": "Cook", "kind": "wave"}, {"time": 60, "agent": "Cook", "kind": "wave"}]
        journals.record(
            db, caller, run_id=run, events=events + [{"time": 9, "agent": "Guard", "kind": "stuck"}] * faults
        )
        runs.change(db, caller, run_id=run, state="finished")
    return studio


def rate_both(studio):
    studio.rate("Old", [1, 2, 2, 2, 2])
    studio.rate("New", [3, 3, 2, 3, 3])


def test_each_kind_of_evidence_has_an_equal_say(studio):
    rate_both(studio)
    first = studio.call(starter.start).tree
    rated, stuck, measured = first.root.children
    assert [(node.weight, len(node.leaves())) for node in first.root.children] == [(1, 1), (1, 1), (1, 3)]
    assert (measured.name, stuck.name, stuck.over_agents) == ("Measurements", "Stuck", "sum")
    assert rated.scale == Linear(3.9, 11.7, clamp=False)


def test_ratings_that_come_later_are_offered_and_an_unrated_build_is_still_scored(
    studio, db, caller, project
):
    early = tree("crashes", "bugs")
    assert studio.call(starter.unweighed, tree=early) == ["journal"]
    rate_both(studio)
    assert studio.call(starter.unweighed, tree=early) == ["rating", "journal"]
    later = studio.call(starter.with_source, tree=early, source="rating")
    assert [(node.metric, node.weight) for node in later.root.children][-1] == ("rating.game.E", 2)
    assert studio.call(starter.with_source, tree=later, source="rating") == later
    assert studio.call(starter.unweighed, tree=later) == ["journal"]

    add_variant(db, caller, project, "Unrated", crashes=2, bugs=2)
    assert None not in [variant.score for variant in studio.call(drafts.verdict, tree=later).variants]
