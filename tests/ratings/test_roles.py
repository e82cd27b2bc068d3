from dataclasses import replace

import pytest

from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.projects import projects
from agentgauge.features.ratings import answers, forms, invitations, results, rubrics
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Window
from tests.support.people import add_account, add_member
from tests.support.ratings import Studio, replies


def member(studio, role):
    return replace(studio, caller=add_member(studio.db, studio.caller, studio.project, role))


def rate(studio, variant, **subject):
    studio.call(
        forms.save_by_name, variant=variant, subject=RatingSubject(0, **subject), replies=replies([3] * 5)
    )


def test_a_member_who_rates_is_blind_to_each_variant_until_submitting(studio):
    studio.rate("A", [1] * 5)
    studio.rate("B", [1] * 5)
    studio.invite("A", "B", hide_names=True)
    rater = member(studio, "rater")
    assert (rater.e(), rater.call(results.across_projects, key="game")) == ({}, [])
    rate(rater, "B", character="Guard")
    rate(rater, "A")
    for seeing in (rater, replace(rater, caller=replace(rater.caller, read_only=True))):
        assert seeing.e() == {"A": 7.8}
        assert list(seeing.call(results.get, key="game").withheld) == ["B"]
        assert {r.variant for r in seeing.call(answers.list_ratings, key="game", window=Window()).items} == {
            "A"
        }
        assert seeing.call(invitations.list_invitations, window=Window()).items[0].aliases == ()
    assert member(studio, "viewer").e() == {"A": 7.8, "B": 7.8}


def test_a_rater_changes_nothing_but_their_own_rating(studio):
    studio.variant("A")
    rater, viewer = member(studio, "rater"), member(studio, "viewer")
    assert rater.call(forms.begin, variant="A", key="game", game_type="role") == studio.variant("A")
    for forbidden in (
        lambda: rate(viewer, "A"),
        lambda: rate(rater, "New"),
        lambda: rate(rater, "A", rater="Ana"),
        lambda: rater.call(forms.begin, variant="A", key="game", game_type="rts"),
        lambda: rater.call(rubrics.set_weights, key="game", game_type="rts"),
        lambda: rater.call(invitations.create, terms=invitations.InvitationTerms(["A"])),
    ):
        with pytest.raises(Forbidden):
            forbidden()


def test_projects_are_compared_only_with_those_that_the_caller_may_see(studio, db):
    studio.rate("A", [1] * 5)
    outsider = add_account(db, "Olga")
    own = Studio(db, outsider, projects.create(db, outsider, name="Castle").id)
    own.rate("A", [3] * 5)
    assert [score.project for score in own.call(results.across_projects, key="game")] == ["Castle"]
    with pytest.raises(NotFound):
        replace(studio, caller=outsider).e()
