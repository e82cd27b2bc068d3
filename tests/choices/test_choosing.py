"""Answers become matches, and follow their rater, their variants and their invitation."""

from datetime import timedelta

import pytest

from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound
from agentgauge.features.choices import choosing
from agentgauge.features.matches import leagues, listing, matches
from agentgauge.features.purging import purges
from agentgauge.features.ratings import invitations, mergers, raters
from agentgauge.features.ratings.joining import NameTaken
from agentgauge.features.ratings.links import LinkEnded
from agentgauge.rating.library import GAME
from agentgauge.store.paging import Window
from agentgauge.store.tables.base import now
from tests.support.choices import SKILLS, choose_well, invite, next_pair, play
from tests.support.ratings import guest

FUN = "choices:Fun"


def counts(studio):
    """The league's choices by rater, read afresh, which the remembered fit must agree with."""
    if not studio.call(leagues.list_leagues):
        return {}
    found = studio.call(leagues.load, league=FUN).raters
    assert studio.call(leagues.fitted, league=FUN).matches.raters.codes.tolist() == found.codes.tolist()
    return {name: int((found.codes == code).sum()) for code, name in enumerate(found.names)}


def rater_ids(studio):
    return {rater.name: rater.id for rater in studio.call(raters.list_raters, window=Window()).items}


def test_choices_are_matches_with_sides_and_a_rater_and_rank_the_variants(studio, db):
    link = invite(studio)
    for name in ("Ana", "Ben"):
        assert len(choose_well(db, studio.join(link, name))) == 3
    stored = studio.call(listing.list_matches, league=FUN, window=Window()).items
    assert {match.order for match in stored} == {"sides"}
    for match in stored:
        winner, loser = sorted(match.sides, key=lambda side: -side.result)
        assert SKILLS[winner.players[0]] > SKILLS[loser.players[0]]
    league = studio.call(leagues.fitted, league=FUN)
    assert [league.names[player] for player in league.pools[0]] == list(SKILLS)
    assert counts(studio) == {"Ana": 3, "Ben": 3}
    (listed,) = studio.call(invitations.list_invitations, window=Window()).items
    assert ([joined.submitted for joined in listed.joined], listed.ranked) == ([3, 3], (FUN,))
    with pytest.raises(NameTaken):
        studio.join(link, "Ana")


def test_only_the_pair_on_offer_is_answered_once_and_the_last_answer_can_be_taken_back(studio, db):
    link = invite(studio)
    ana, ben = studio.join(link, "Ana"), studio.join(link, "Ben")
    first = next_pair(db, ana)
    assert next_pair(db, ana) == first
    with pytest.raises(Conflict, match="not on offer"):
        choosing.answer(db, ben, key=first.key, given="a")
    for _ in range(2):
        choosing.answer(db, ana, key=first.key, given="a")
    with pytest.raises(Conflict, match="answered that pair already"):
        choosing.answer(db, ana, key=first.key, given="b")
    second = next_pair(db, ana)
    assert counts(studio) == {"Ana": 1}
    for _ in range(2):
        choosing.take_back(db, ana, key=first.key)
    assert (counts(studio), next_pair(db, ana)) == ({}, first)
    with pytest.raises(Conflict, match="not on offer"):
        choosing.answer(db, ana, key=second.key, given="a")
    choosing.answer(db, ana, key=first.key, given="same")
    assert next_pair(db, ana) == second
    choosing.answer(db, ana, key=second.key, given="skip")
    assert studio.call(leagues.load, league=FUN).results.tolist() == [0.5, 0.5]
    with pytest.raises(Conflict, match="Only your last"):
        choosing.take_back(db, ana, key=first.key)
    with pytest.raises(Forbidden, match="join first"):
        choosing.offer(db, guest(link.secret))
    with pytest.raises(NotFound, match="no pairs"):
        choosing.offer(db, guest(studio.invite("Osprey", rater="Cy").secret))


def test_each_criterion_gets_a_run_of_pairs_and_a_league(studio, db):
    listed = GAME.criteria[0]
    link = invite(studio, criteria=["Fun", " fun ", listed.key], pairs=4, rater="Ana")
    pairs = choose_well(db, guest(link.secret))
    assert [pair.is_new_criterion for pair in pairs] == [False, False, True, False]
    assert {(pair.criterion, pair.question) for pair in pairs} == {
        ("Fun", ""),
        (listed.title, listed.question),
    }
    assert {each.criterion: each.matches for each in studio.call(leagues.list_leagues)} == {
        "Fun": 2,
        listed.title: 2,
    }


def test_the_league_is_early_while_the_link_is_open_and_in_use(studio, db, caller, monkeypatch):
    link = invite(studio)
    ana = studio.join(link, "Ana")
    choose_well(db, ana)
    assert studio.call(leagues.is_early, league=FUN)
    invitations.set_revoked(db, caller, invitation_id=link.invitation.id, revoked=True)
    assert (studio.call(leagues.is_early, league=FUN), counts(studio)) == (False, {"Ana": 3})
    with pytest.raises(LinkEnded):
        choosing.look(db, ana)
    invitations.set_revoked(db, caller, invitation_id=link.invitation.id, revoked=False)
    assert studio.call(leagues.is_early, league=FUN)
    monkeypatch.setattr("agentgauge.features.matches.feeds.now", lambda: now() + timedelta(days=8))
    assert not studio.call(leagues.is_early, league=FUN)


def test_choices_follow_a_rater_who_is_merged_deleted_restored_or_purged(
    studio, db, caller, settings, project
):
    link = invite(studio)
    for name in ("Ana", "Ben", "Cy"):
        choose_well(db, studio.join(link, name))
    ids = rater_ids(studio)
    studio.call(matches.leave_out, numbers=[4])
    mergers.merge(db, caller, rater_id=ids["Ben"], into_id=ids["Ana"])
    assert counts(studio) == {"Ana": 5, "Cy": 3}
    raters.delete(db, caller, rater_id=ids["Ana"])
    assert counts(studio) == {"Cy": 3}
    raters.restore(db, caller, rater_id=ids["Ana"])
    mergers.separate(db, caller, rater_id=ids["Ben"])
    assert counts(studio) == {"Ana": 3, "Ben": 2, "Cy": 3}
    raters.delete(db, caller, rater_id=ids["Ana"], for_good=True)
    raters.delete(db, caller, rater_id=ids["Ben"])
    purges.purge_project(db, caller, settings, project_id=project)
    assert [
        match.rater for match in studio.call(listing.list_matches, league=FUN, window=Window()).items
    ] == ["Cy"] * 3
    assert [rater.choices for rater in studio.call(raters.list_raters, window=Window()).items] == [3]


def test_a_variant_that_is_left_out_is_not_offered_even_if_it_was_waiting(studio, db, api):
    ana = guest(invite(studio, rater="Ana").secret)
    waiting = next_pair(db, ana)
    served = waiting.a.journal.events[0].name
    gone = next(name for name, skill in SKILLS.items() if str(skill) in served)
    api.patch(f"/variants/{studio.variant(gone)}", json={"left_out": True}).raise_for_status()
    with pytest.raises(Conflict, match="not on offer"):
        choosing.answer(db, ana, key=waiting.key, given="a")
    choose_well(db, ana)
    assert set(studio.call(leagues.load, league=FUN).players.names) == SKILLS.keys() - {gone}


def test_an_archive_carries_the_choices_and_whose_they_are(studio, db, caller, api, project):
    link = invite(studio)
    for name in ("Ana", "Ben"):
        choose_well(db, studio.join(link, name))
    archive = api.get(f"/projects/{project}/archive").content
    api.post("/archives", files={"file": ("a.agentgauge", archive)}).raise_for_status()
    studio.project = max(each["id"] for each in api.get("/projects").json()["items"])
    assert not studio.call(leagues.is_early, league=FUN)
    raters.delete(db, caller, rater_id=rater_ids(studio)["Ana"])
    assert counts(studio) == {"Ben": 3}
    studio.project = project
    assert counts(studio) == {"Ana": 3, "Ben": 3}


def test_an_invitation_that_could_not_be_answered_is_refused_with_the_reason(studio):
    studio.variant("Bare")
    play(studio, "Osprey", video_url="https://videos.invalid/osprey.mp4")
    for terms, reason in (
        ({"variants": ["Osprey", "Osprey"]}, "2 to 26 variants"),
        ({"variants": ["Osprey", "Ospray"]}, "no variant"),
        ({"variants": ["Osprey", "Bare"]}, '"Bare" has no run with a journal'),
        ({"shows": "videos"}, '"Osprey".* address is free of variants\' names'),
        ({"criteria": [" "]}, "1 to 10 criteria"),
        ({"criteria": ["Fun", "Pace"], "pairs": 1}, "2 to 200 pairs"),
    ):
        with pytest.raises(BadInput, match=reason):
            invite(studio, **terms)
    assert studio.call(invitations.list_invitations, window=Window()).total == 0
