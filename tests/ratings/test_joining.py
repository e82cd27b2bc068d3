"""A person is one rater, and a name alone opens nobody's answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from agentgauge.errors import BadInput, Forbidden, NotFound
from agentgauge.features.projects import projects
from agentgauge.features.ratings import forms, invitations, links, raters
from agentgauge.features.ratings.joining import NameTaken
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Window
from tests.support.people import add_account, add_member
from tests.support.ratings import Studio, guest, replies

FIRST = RatingSubject(1)
KEY, OTHER_KEY = "k" * 16, "o" * 16


def draft(db, rater, level=2):
    forms.save(db, rater, subject=FIRST, replies=replies([level] * 5), draft=True)


def on_screen(db, rater):
    return {answer.level for answer in forms.open_form(db, rater, subject=FIRST).answers.values()}


def names(studio):
    return sorted(rater.name for rater in studio.call(raters.list_raters, window=Window()).items)


def newest(studio):
    return studio.call(invitations.list_invitations, window=Window()).items[0]


def revoke(studio, invitation_id):
    invitations.set_revoked(studio.db, studio.caller, invitation_id=invitation_id, revoked=True)


@pytest.mark.parametrize("player", [False, True])
def test_requests_with_one_key_make_one_rater_even_at_the_same_moment(studio, player):
    link = studio.invite("A", player=player)
    with ThreadPoolExecutor(4) as pool:
        joined = set(pool.map(lambda _: studio.join(link, "Ana", key=KEY), range(4)))
    assert (len(joined), len(names(studio))) == (1, 1)
    assert studio.join(link, "Ben", key=OTHER_KEY) not in joined
    with pytest.raises(BadInput, match="at least 16"):
        studio.join(link, "Cy", key="1")


@pytest.mark.parametrize("used", [0, 1])
def test_a_judge_may_use_either_reply_to_a_request_without_a_key_and_then_only_that(studio, db, used):
    link = studio.invite("A")
    twins = [studio.join(link, "Ana"), studio.join(link, "Ana")]
    draft(db, twins[used])
    assert (on_screen(db, twins[used]), names(studio)) == ({2}, ["Ana"])
    with pytest.raises(Forbidden, match="organiser confirms"):
        on_screen(db, twins[1 - used])
    with pytest.raises(NameTaken):
        studio.join(studio.invite("A"), "Ana", own_links=[twins[1 - used].link])


def test_an_own_link_shows_who_a_judge_is_after_its_invitation_is_revoked(studio, db):
    old = studio.invite("A")
    ana = studio.join(old, "Ana")
    draft(db, ana)
    revoke(studio, old.invitation.id)
    again = studio.join(studio.invite("A"), "ana", own_links=[ana.link])
    assert (on_screen(db, again), names(studio)) == ({2}, ["Ana"])


def test_a_link_that_was_revoked_or_renewed_for_one_judge_shows_nothing(studio, db, caller):
    link = studio.invite("A")
    held = {name: studio.join(link, name) for name in ("Ana", "Ben")}
    ana, ben = newest(studio).joined
    revoke(studio, ana.invitation_id)
    invitations.renew(db, caller, invitation_id=ben.invitation_id)
    for name, own in held.items():
        with pytest.raises(NameTaken):
            studio.join(studio.invite("A"), name, own_links=[own.link])


def test_a_judge_who_is_shut_out_does_not_get_back_in_by_another_link(studio):
    elsewhere = studio.join(studio.invite("B"), "Ana")
    link = studio.invite("A")
    studio.join(link, "Ana", own_links=[elsewhere.link])
    revoke(studio, newest(studio).joined[0].invitation_id)
    with pytest.raises(Forbidden, match="revoked this link for"):
        studio.join(link, "Ana", own_links=[elsewhere.link])


def test_a_judge_with_nothing_to_show_goes_on_once_an_editor_agrees(studio, db, caller):
    link = studio.invite("A")
    phone = studio.join(link, "Ana")
    draft(db, phone)
    laptop, impostor = (studio.join(link, "Ana", claim="returning") for _ in range(2))
    assert links.welcome(db, laptop).forms == ()
    hers, theirs = (request.invitation_id for request in newest(studio).requests)
    assert links.welcome(db, laptop).request == hers
    invitations.admit(db, caller, invitation_id=hers)
    with pytest.raises(Forbidden):
        on_screen(db, impostor)
    revoke(studio, theirs)
    assert on_screen(db, laptop) == on_screen(db, phone) == {2}

    (joined,) = newest(studio).joined
    assert newest(studio).requests == ()
    renewed = guest(invitations.renew(db, caller, invitation_id=joined.invitation_id).secret)
    assert on_screen(db, renewed) == {2}
    for device in (phone, laptop):
        with pytest.raises(NotFound):
            on_screen(db, device)


def test_two_people_of_one_name_on_different_links_are_two_raters(studio, db):
    first = studio.join(studio.invite("A"), "Sam")
    draft(db, first, 1)
    other = studio.invite("B")
    with pytest.raises(NameTaken):
        studio.join(other, "sam")
    second = studio.join(other, "Sam", claim="namesake")
    both = studio.invite("A")
    assert on_screen(db, studio.join(both, "Sam", own_links=[second.link])) == set()
    assert on_screen(db, studio.join(both, "Sam", own_links=[first.link])) == {1}
    assert names(studio) == ["Sam", "Sam (2)"]
    with db.read() as session:
        (warning,) = raters.namesake_warnings(session, studio.project, ["name:sam"])
        assert '"Sam (2)"' in warning
        assert raters.namesake_warnings(session, studio.project, ["name:sam", "name:sam (2)"]) == []


def test_a_name_that_an_editor_entered_is_the_same_rater_unless_the_link_would_open_its_answers(studio):
    studio.rate("A", [1] * 5, rater="Ana")
    studio.rate("A", [1] * 5, rater="Ben", draft=True)
    for variant, name in (("A", "Ana"), ("B", "Ben")):
        with pytest.raises(NameTaken):
            studio.join(studio.invite(variant), name)
    studio.join(studio.invite("B"), "Ana")
    assert names(studio) == ["Ana", "Ben"]


def test_a_member_is_the_same_rater_on_a_link_and_their_name_alone_opens_nothing(studio, db, caller):
    member = add_member(db, caller, studio.project, "rater")
    forms.save(db, member, subject=RatingSubject(studio.variant("A")), replies=replies([3] * 5), draft=True)
    link = studio.invite("A")
    for user in (None, add_account(db, "outsider")):
        with pytest.raises(NameTaken):
            studio.join(link, "Rater", user=user)
    assert on_screen(db, studio.join(link, "Rater", user=member)) == {3}
    assert names(studio) == ["rater"]


def test_a_player_is_the_same_player_on_a_new_link(studio):
    old = studio.invite("A", player=True)
    player = studio.join(old)
    revoke(studio, old.invitation.id)
    studio.join(studio.invite("A", player=True), own_links=[player.link])
    assert names(studio) == ["Player 1"]


def test_players_are_counted_within_their_project(studio, db, caller):
    studio.join(studio.invite("A", player=True))
    other = Studio(db, caller, projects.create(db, caller, name="Other").id)
    other.join(other.invite("A"), "Ana")
    for _ in range(2):
        other.join(other.invite("A", player=True))
    assert names(other) == ["Ana", "Player 1", "Player 2"]


@pytest.mark.parametrize(
    ("first", "second"), [("Ana", "Ana\u200e"), ("A\u200bna\ufe0f", "ana"), ("Işık", "IŞIK")]
)
def test_names_that_look_the_same_are_one_name(studio, first, second):
    link = studio.invite("A")
    studio.join(link, first, key=KEY)
    with pytest.raises(NameTaken):
        studio.join(link, second)
    studio.rate("A", [1] * 5, rater=second)
    studio.invite("A", rater=second)
    assert names(studio) == [first]


def test_a_name_must_show_something(studio):
    with pytest.raises(BadInput, match="nothing that can be seen"):
        studio.join(studio.invite("A"), "\u200b \u3164")


def test_stored_raters_whose_names_look_the_same_are_each_found_and_pointed_out(studio, db):
    twins = ["Ana\u200e", "Ana"]
    with db.write() as session:
        for name in twins:
            raters.ensure(session, studio.project, f"name:{name.lower()}", name)
    assert [studio.rate("A", [1] * 5, rater=name).rater for name in twins] == twins
    assert len(studio.call(raters.doubts)) == 1


def test_a_member_who_begins_signed_out_is_asked_and_so_counts_once(studio, db, caller):
    member, link = add_member(db, caller, studio.project, "rater"), studio.invite("A")
    with pytest.raises(NameTaken):
        studio.join(link, "Rater")
    phone = studio.join(link, "Rater", claim="returning")
    invitations.admit(db, caller, invitation_id=newest(studio).requests[0].invitation_id)
    draft(db, phone)
    assert (on_screen(db, studio.join(link, user=member, goes_on=True)), names(studio)) == ({2}, ["rater"])
