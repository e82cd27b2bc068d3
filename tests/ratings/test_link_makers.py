"""A link holds only while whoever made it could make it again."""

import pytest

from agentgauge.errors import Conflict, Forbidden
from agentgauge.features.people import accounts, joining, members
from agentgauge.features.ratings import forms, invitations, links
from agentgauge.features.ratings.joining import NameTaken
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Window
from tests.support.people import add_member
from tests.support.ratings import Studio, guest, replies

FIRST = RatingSubject(1)
LOSSES = {
    "removed": lambda studio, user: studio.call(members.remove, member_id=user.user_id),
    "demoted": lambda studio, user: studio.call(members.put, name=user.name, role="rater"),
    "disabled": lambda studio, user: accounts.change(
        studio.db, studio.caller, account_id=user.user_id, disabled=True
    ),
}


@pytest.fixture
def editor(db, caller, project):
    return Studio(db, add_member(db, caller, project, "editor"), project)


def submit(db, rater):
    return forms.save(db, rater, subject=FIRST, replies=replies([2] * 5))


def check_stopped(db, rater, words="no longer edits"):
    with pytest.raises(Forbidden, match=words):
        forms.evidence_lines(db, rater, subject=FIRST, query={})
    with pytest.raises(Forbidden, match=words):
        submit(db, rater)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_link_whose_address_an_editor_saw_stops_with_their_role(studio, editor, db, loss):
    studio.playtest("A")
    shared, owners = editor.invite("A"), studio.invite("A")
    joined, personal = editor.join(shared, "Ed"), guest(editor.invite("A", rater="Ana").secret)
    untouched = studio.join(owners, "Cy")
    studio.join(owners, "Ben")
    ben = studio.call(invitations.list_invitations, window=Window()).items[1].joined[1]
    renewed = guest(invitations.renew(db, editor.caller, invitation_id=ben.invitation_id).secret)
    submit(db, joined)

    LOSSES[loss](studio, editor.caller)
    for own in (joined, personal, renewed):
        check_stopped(db, own)
    with pytest.raises(Forbidden, match="no longer edits"):
        studio.join(shared, "Di")
    for name, own in (("Ana", personal), ("Ben", renewed)):
        with pytest.raises(NameTaken):
            studio.join(owners, name, own_links=[own.link])
    assert (studio.e(), studio.call(invitations.count_stopped)) == ({"A": 7.8}, 2)
    assert forms.evidence_lines(db, untouched, subject=FIRST, query={}).items


def test_an_owner_takes_a_link_over_for_its_judges_and_not_for_its_maker(studio, editor, db, caller):
    shared = editor.invite("A")
    ana, ben, ed = (editor.join(shared, name) for name in ("Ana", "Ben", "Ed"))
    personal = editor.invite("A", rater="Cy").invitation
    submit(db, ana)
    LOSSES["removed"](studio, editor.caller)
    taken = invitations.renew(db, caller, invitation_id=shared.invitation.id)
    assert (taken.invitation.state, taken.invitation.maker) == ("open", caller.name)
    assert studio.join(taken, "Ana", own_links=[ana.link]) == ana
    invitations.admit(db, caller, invitation_id=taken.invitation.joined[1].invitation_id)
    assert [links.welcome(db, own).forms[0].submitted for own in (ana, ben)] == [True, False]
    check_stopped(db, ed)
    with pytest.raises(Conflict, match="knows its address"):
        invitations.admit(db, caller, invitation_id=personal.id)


@pytest.mark.parametrize("loss", ["removed", "disabled"])
def test_a_members_own_link_ends_when_they_leave_whoever_made_it(studio, editor, db, loss):
    own = studio.join(studio.invite("A"), "editor", user=editor.caller)
    LOSSES[loss](studio, editor.caller)
    check_stopped(db, own, "revoked")


def test_a_former_owners_invitations_to_join_are_not_listed_as_open(studio, db, caller):
    owner = Studio(db, add_member(db, caller, studio.project, "owner"), studio.project)
    owner.call(joining.invite, role="owner", label="Theirs")
    studio.call(joining.invite, role="viewer", label="Ours")
    LOSSES["demoted"](studio, owner.caller)
    assert [link.label for link in studio.call(joining.list_open, window=Window()).items] == ["Ours"]
