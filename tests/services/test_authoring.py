from dataclasses import replace

import pytest

from agentgauge.errors import Forbidden, NotFound
from agentgauge.records.limits import Limits
from agentgauge.scoring.library import KEYS
from agentgauge.services.authoring import drafts, library, starter, weights
from agentgauge.services.paging import Window
from tests.scoring.made import tree
from tests.support.people import add_account, add_member
from tests.support.projects import add_rivals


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
            (drafts.go_back, {"tree_id": stored.id, "version": 1}),
        ):
            with pytest.raises(refusal):
                service(db, who, **arguments)
    with pytest.raises(NotFound):
        starter.suggestions(db, outsider, project_id=project, window=Window())
