from datetime import UTC, datetime, timedelta

import pytest

from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound, NotSignedIn
from agentgauge.features.journals import journals
from agentgauge.features.projects import projects
from agentgauge.features.ratings import forms, invitations, joining, links, raters, results
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.rating.library import PLAYER
from agentgauge.store.paging import Window
from tests.support.ratings import guest, replies

FIRST = RatingSubject(1)


def submit(db, rater, levels, subject=FIRST, **draft):
    return forms.save(db, rater, subject=subject, replies=replies(levels), **draft)


def test_judges_see_each_other_only_on_a_form_that_they_have_submitted(studio, db):
    link = studio.invite("A", "B")
    ana, ben = studio.join(link, "Ana"), studio.join(link, "Ben")
    for subject in (FIRST, RatingSubject(1, "Cook"), RatingSubject(2)):
        submit(db, ana, [1] * 5, subject)
    assert submit(db, ben, [3] * 5, draft=True).others == ()
    (other,) = submit(db, ben, [3] * 5).others
    assert (other.rater, other.answers["impact"].level) == ("Ana", 1)
    assert [
        forms.open_form(db, ben, subject=s).others for s in (RatingSubject(1, "Cook"), RatingSubject(2))
    ] == [(), ()]
    (invitation,) = studio.call(invitations.list_invitations, window=Window()).items
    assert [(joined.name, joined.submitted) for joined in invitation.joined] == [("Ana", 2), ("Ben", 1)]


def test_a_name_is_one_rater_but_opens_nobody_elses_form(studio, db):
    link = studio.invite("A")
    ana = studio.join(link, "Ana")
    submit(db, ana, [1] * 5)
    again = studio.invite("A")
    for shared in (link, again):
        with pytest.raises(Conflict, match="already called"):
            studio.join(shared, " ana ")
    assert studio.join(link, "Ana", own_links=[ana.link]) == ana
    submit(db, studio.join(again, "Ana", own_links=[ana.link]), [2] * 5)
    submit(db, studio.join(studio.invite("B"), "ANA", own_links=[ana.link]), [3] * 5)
    assert [(r.name, r.variants) for r in studio.call(raters.list_raters, window=Window()).items] == [
        ("Ana", 2)
    ]
    assert studio.e() == {"A": 7.8, "B": 11.7}


def test_a_link_reaches_only_its_own_forms_and_their_evidence(studio, db):
    ours, theirs = studio.playtest("A"), studio.playtest("Secret")
    link = studio.invite("A")
    ana = studio.join(link, "Ana")
    assert forms.evidence_figures(db, ana, subject=FIRST).criteria["success"].suggestion.level == 3
    cited = forms.evidence_lines(db, ana, subject=FIRST, query={"lines": f"{ours}:1,{theirs}:1"})
    assert [line.run_id for line in cited.items] == [ours]
    with pytest.raises(NotFound):
        forms.open_form(db, ana, subject=RatingSubject(2))
    with pytest.raises(NotSignedIn):
        results.get(db, ana, project_id=studio.project, key="game")
    with pytest.raises(Forbidden, match="join first"):
        forms.open_form(db, guest(link.secret), subject=FIRST)
    with pytest.raises(Conflict, match="one rater's own"):
        joining.join(db, ana, joining.GuestDetails("Ben"))


def test_hidden_names_appear_nowhere_that_a_rater_can_see(studio, db):
    told = {"time": 10, "agent": "Cook", "text": "Welcome to NIGHTJAR", "build": "Nightjar", "pots": 2}
    journals.record(db, studio.caller, run_id=studio.playtest("Nightjar"), events=[told])
    link = studio.invite("Nightjar", "Osprey", hide_names=True)
    ana = studio.join(link, "Ana")
    seen = [links.welcome(db, ana)]
    for subject in (FIRST, RatingSubject(2)):
        seen += [
            submit(db, ana, [subject.variant] * 5, subject),
            forms.evidence_figures(db, ana, subject=subject),
        ]
        seen.append(forms.evidence_lines(db, ana, subject=subject, query={}))
    assert "Nobody gets in" in repr(seen)
    assert "Welcome to [hidden]" in repr(seen)
    assert "'pots': 2" in repr(seen)
    assert "Nightjar" not in repr(seen)
    assert "Osprey" not in repr(seen)
    assert link.invitation.aliases == ("Version A", "Version B")
    assert studio.e() == dict(zip(link.invitation.variants, (3.9, 7.8), strict=True))


def test_another_judges_note_gives_no_hidden_name_away(studio, db):
    link = studio.invite("Osprey", hide_names=True)
    noted = replies([2] * 5) | {"impact": forms.Reply(2, "Osprey is livelier")}
    forms.save(db, studio.join(link, "Ana"), subject=FIRST, replies=noted)
    (other,) = submit(db, studio.join(link, "Ben"), [1] * 5).others
    assert other.answers["impact"].note == "[hidden] is livelier"


def test_revoking_a_shared_link_stops_everyone_who_joined_and_keeps_their_ratings(studio, db, caller):
    link = studio.invite("A")
    ana = studio.join(link, "Ana")
    submit(db, ana, [2] * 5)
    invitations.set_revoked(db, caller, invitation_id=link.invitation.id, revoked=True)
    with pytest.raises(Forbidden, match="revoked"):
        submit(db, ana, [3] * 5)
    assert studio.e() == {"A": 7.8}
    invitations.set_revoked(db, caller, invitation_id=link.invitation.id, revoked=False)
    assert submit(db, ana, [3] * 5).score.e == 11.7


def test_a_link_ends_when_it_expires_is_replaced_or_loses_its_project(studio, db, caller, monkeypatch):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    link = studio.invite("A", expires_at=tomorrow)
    ana = studio.join(link, "Ana")
    renewed = invitations.renew(db, caller, invitation_id=link.invitation.id)
    with pytest.raises(NotFound):
        links.welcome(db, guest(link.secret))
    assert (links.welcome(db, guest(renewed.secret)).rater, links.welcome(db, ana).rater) == (None, "Ana")
    monkeypatch.setattr(links, "now", lambda: tomorrow)
    with pytest.raises(Forbidden, match="expired"):
        links.welcome(db, ana)
    projects.delete(db, caller, project_id=studio.project)
    with pytest.raises(NotFound):
        links.welcome(db, ana)


def test_an_invitation_that_could_not_work_is_refused(studio):
    with pytest.raises(BadInput, match="in the future"):
        studio.invite("Alpha", expires_at=datetime(2020, 1, 1, tzinfo=UTC))
    with pytest.raises(BadInput, match="Choose from 1 to 26"):
        studio.invite()
    with pytest.raises(BadInput, match='Did you mean "Alpha"'):
        studio.call(invitations.create, terms=invitations.InvitationTerms(["Alpah"]))


def test_players_see_no_evidence_and_no_others_and_dispute_nothing(studio, db, caller):
    studio.playtest("A")
    link = studio.invite("A", rubric="player", player=True)
    for levels in ([5, 1] * 3, [1, 5] * 3):
        player = studio.join(link)
        assert forms.save(db, player, subject=FIRST, replies=replies(levels, PLAYER)).others == ()
    with pytest.raises(Forbidden, match="no journals"):
        forms.evidence_lines(db, player, subject=FIRST, query={})
    summary = studio.summary("player")
    assert (summary.variants[0].score.place, summary.agreement.reading) == (0.5, "not measurable")
    assert summary.disputes == ()

    raters.delete(db, caller, rater_id=studio.call(raters.list_raters, window=Window()).items[0].id)
    assert studio.e("player") == {"A": 30}
    with pytest.raises(Forbidden):
        links.welcome(db, player)
