"""Joining by a link, as a browser without JavaScript and a program do it."""

import pytest

from agentgauge.features.ratings import forms, invitations, raters
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Window
from tests.support.forms import Page, visit
from tests.support.people import add_member
from tests.support.rating_pages import levels
from tests.support.ratings import Studio, guest, replies


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)


def names(studio):
    return sorted(rater.name for rater in studio.call(raters.list_raters, window=Window()).items)


def submit(db, page):
    forms.save(db, guest(page.url.path.split("/")[2]), subject=RatingSubject(1), replies=replies([2] * 5))


@pytest.mark.parametrize("player", [False, True])
def test_start_can_be_pressed_again_when_its_reply_was_lost(studio, stranger, player):
    link = f"/links/{studio.invite('A', player=player).secret}"
    welcome = visit(stranger, link)
    before = dict(stranger.cookies)
    first = welcome.press("Start", name="Ana")
    stranger.cookies = before
    assert visit(stranger, link).press("Start", name="Ana").url == first.url
    stranger.cookies = {}
    assert welcome.press("Start", name="Ana").url == first.url
    assert len(names(studio)) == 1


def test_the_next_player_at_a_device_does_not_get_the_last_ones_form_by_the_back_button(studio, stranger, db):
    welcome = visit(stranger, f"/links/{studio.invite('A', player=True).secret}")
    submit(db, welcome.press("Start"))
    asked = welcome.press("Start")
    assert "Go on as Player 1" in asked.text
    asked.press("Start as a new player")
    visit(stranger, f"/links/{studio.invite('B', player=True).secret}").press("Go on as Player 2")
    assert names(studio) == ["Player 1", "Player 2"]


def test_a_judge_goes_on_after_a_revocation_by_their_browser_or_by_their_old_address(studio, stranger, db):
    old = studio.invite("A")
    form = visit(stranger, f"/links/{old.secret}").press("Start", name="Ana")
    invitations.set_revoked(db, studio.caller, invitation_id=old.invitation.id, revoked=True)
    link = f"/links/{studio.invite('A').secret}"
    assert "/forms/1" in visit(stranger, link).press("Go on as Ana").url.path

    stranger.cookies = {}
    taken = visit(stranger, link).press("Start", name="Ana")
    assert (taken.status, "Is that you?" in taken.text) == (409, True)
    assert taken.press("Go on", own_link=link).invalid == ["own_link"]
    assert "/forms/1" in taken.press("Go on", own_link=str(form.url)).url.path
    assert names(studio) == ["Ana"]


def test_the_lead_merges_a_judge_who_started_as_another_person(studio, stranger, site, project):
    link = studio.invite("A")
    studio.join(link, "Ana")
    visit(stranger, f"/links/{link.secret}").press("Start", name="Ana").press("Start as another person")
    page = visit(site, f"/projects/{project}/ratings/raters").press("Merge", rater_id=2, into_id=1)
    assert ("also as Ana (2)" in page.text, names(studio)) == (True, ["Ana"])
    page.press("Separate Ana (2)")
    assert names(studio) == ["Ana", "Ana (2)"]


def test_a_member_who_is_signed_in_is_their_own_rater_on_a_link(studio, site):
    studio.rate("A", [1] * 5)
    visit(site, f"/links/{studio.invite('A').secret}").press("Go on as admin")
    assert names(studio) == ["admin"]


def test_an_owner_is_told_of_the_links_that_stop_with_a_member_and_sees_their_letters(
    studio, site, db, project
):
    editor = add_member(db, studio.caller, project, "editor")
    Studio(db, editor, project).invite("Osprey", hide_names=True)
    removed = site.post(f"/projects/{project}/team/members/{editor.user_id}/remove")
    assert "can no longer use 1 link" in removed.text
    page = visit(site, f"/projects/{project}/ratings/invitations")
    assert "editor no longer edits this project" in page.text
    assert "Version AOsprey" in page.text
    assert "Version AOsprey" in page.press("Take over the link").text


def test_a_program_repeats_a_request_with_its_key_and_asks_to_be_let_in(studio, stranger, api, project):
    join = f"/api/v1/links/{studio.invite('A').secret}/raters"
    asked = {"name": "Ana", "key": "0123456789abcdef"}
    assert stranger.post(join, json=asked).json() == stranger.post(join, json=asked).json()
    assert stranger.post(join, json={"name": "Ana"}).status_code == 409
    own = f"/api/v1/links/{stranger.post(join, json={'name': 'Ana', 'claim': 'returning'}).json()['secret']}"
    assert stranger.get(f"{own}/forms/1").status_code == 403
    api.post(f"/invitations/{stranger.get(own).json()['request']}/admit")
    assert stranger.get(f"{own}/forms/1").json()["rater"] == "Ana"


def test_no_page_before_the_form_gives_a_hidden_name_away(studio, stranger):
    named = studio.invite("Harbour", rater="Harbour's author", hide_names=True)
    link = f"/links/{studio.invite('Harbour', hide_names=True).secret}"
    studio.join(studio.invite("Harbour"), "Ana")
    pages = [visit(stranger, f"/links/{named.secret}"), visit(stranger, link)]
    pages.append(pages[1].press("Start", name="Ana"))
    pages += [pages[2].press("Ask to be let in"), pages[1].press("Go on as [hidden]'s author")]
    assert "Rate Version A" in pages[-1].text
    assert [page.url for page in pages if "Harbour" in page.text] == []


@pytest.mark.parametrize("by_back_button", [False, True])
def test_a_second_ana_at_the_same_tablet_is_asked_whether_she_is_the_first(
    studio, stranger, db, by_back_button
):
    link = f"/links/{studio.invite('A').secret}"
    welcome = visit(stranger, link)
    first = welcome.press("Start", name="Ana")
    submit(db, first)
    asked = (welcome if by_back_button else visit(stranger, link)).press("Start", name="Ana")
    assert "Is that you?" in asked.text
    second = asked.press("Start as another person")
    assert "You are rating as Ana (2)" in second.text
    assert "You submitted" not in second.text

    submit(db, second)
    assert "Is that you?" in asked.press("Start as another person").text
    later = visit(stranger, f"/links/{studio.invite('A').secret}").press("Start", name="Ana")
    for name in ("Ana", "Ana (2)"):
        assert f"You are rating as {name}." in later.press(f"Go on as {name}").text
    assert names(studio) == ["Ana", "Ana (2)"]


def test_a_judge_who_waits_to_be_let_in_is_shown_their_request_again(studio, stranger):
    made = studio.invite("A")
    studio.join(made, "Ana", key="k" * 16)
    link = f"/links/{made.secret}"
    visit(stranger, link).press("Start", name="Ana").press("Ask to be let in")
    (request,) = studio.call(invitations.list_invitations, window=Window()).items[0].requests
    again = visit(stranger, link)
    typed = again.press("Start", name="Ana")
    assert all(f"Check request {request.invitation_id}" in page.text for page in (again, typed))
    assert "Ask to be let in" not in typed.text


def test_a_link_that_no_longer_opens_gives_advice_that_works(studio, stranger, db):
    made = studio.invite("A")
    link = f"/links/{made.secret}"
    form = visit(stranger, link).press("Start", name="Ana")
    (ana,) = studio.call(invitations.list_invitations, window=Window()).items[0].joined
    invitations.set_revoked(db, studio.caller, invitation_id=ana.invitation_id, revoked=True)
    own, taken = visit(stranger, form.url), visit(stranger, link).press("Start", name="Ana")
    assert (own.status, "only they can let you in again" in own.text) == (403, True)
    assert "Forbidden" not in own.text
    assert "holds no link of yours that still works" in taken.text
    invitations.renew(db, studio.caller, invitation_id=made.invitation.id)
    assert "may have replaced it" in visit(stranger, link).text


def test_a_form_that_is_sent_after_a_revocation_is_shown_and_can_be_sent_again(studio, stranger, db):
    made = studio.invite("A")
    form = visit(stranger, f"/links/{made.secret}").press("Start", name="Ana")
    invitations.set_revoked(db, studio.caller, invitation_id=made.invitation.id, revoked=True)
    typed = form.form_with("Submit")["fields"] | levels(1, 2, 2, 3, 3) | {"note.impact": "A long thought"}
    closed = Page(stranger, stranger.post(form.url, data=typed | {"submit": ""}))
    assert (closed.status, "Impact: 1" in closed.text, "A long thought" in closed.text) == (403, True, True)
    invitations.set_revoked(db, studio.caller, invitation_id=made.invitation.id, revoked=False)
    closed.press("Send it again")
    assert studio.e() == {"A": 8.5}
