from dataclasses import replace
from datetime import timedelta

import pytest

from agentgauge.access import activity, credentials
from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput, Forbidden, NotFound, NotSignedIn, TooSoon
from agentgauge.features.people import accounts, joining, members, passwords
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs, variants
from agentgauge.store.paging import Window
from tests.support.people import PASSWORD, add_account, add_member


def test_another_teams_project_and_even_its_name_are_invisible(db, caller, project):
    outsider = add_account(db, "outsider")
    with pytest.raises(NotFound) as real:
        projects.get(db, outsider, project_id=project)
    assert real.value.message == f"There is no project {project}."
    theirs = projects.create(db, outsider, name="Harbour")
    assert [item.id for item in projects.list_projects(db, outsider, window=Window()).items] == [theirs.id]
    assert projects.by_name(db, caller, name="Harbour").id == project


def test_a_token_does_no_more_than_its_user_may_now(db, caller, project):
    editor = add_member(db, caller, project, "editor")
    secret = credentials.create_token(db, editor, name="nightly", project_id=project).token
    by_token = credentials.identify(db, secret=secret, kind="token")
    runs.start(db, by_token, project_id=project, variant="A")
    assert projects.create(db, by_token, name="Harbour", exist_ok=True).id == project
    with pytest.raises(Forbidden):
        projects.create(db, by_token, name="Another", exist_ok=True)
    members.put(db, caller, project_id=project, name="editor", role="viewer")
    with pytest.raises(Forbidden, match="viewer"):
        runs.start(db, by_token, project_id=project, variant="A")
    members.remove(db, caller, project_id=project, member_id=editor.user_id)
    with pytest.raises(NotFound):
        projects.get(db, by_token, project_id=project)


def test_a_project_keeps_an_owner(db, caller, project):
    with pytest.raises(BadInput, match="only owner"):
        members.put(db, caller, project_id=project, name="admin", role="viewer")
    with pytest.raises(BadInput, match="only owner"):
        members.remove(db, caller, project_id=project, member_id=caller.user_id)
    add_member(db, caller, project, "owner")
    members.remove(db, caller, project_id=project, member_id=caller.user_id)
    assert [
        member.name for member in members.list_members(db, caller, project_id=project, window=Window()).items
    ] == ["owner"]


def test_an_invitation_ends_when_it_expires_is_withdrawn_or_its_maker_is_no_owner(
    db, caller, project, monkeypatch
):
    owner = add_member(db, caller, project, "owner")
    withdrawn, orphaned = (
        joining.invite(db, maker, project_id=project, role="owner") for maker in (caller, owner)
    )
    assert joining.offer(db, Caller(None, "guest", orphaned.secret)).invited_by == "owner"
    joining.revoke(db, caller, link_id=withdrawn.id)
    members.put(db, caller, project_id=project, name="owner", role="editor")
    monkeypatch.setattr(joining, "LIFE", timedelta(seconds=-1))
    for link in (withdrawn, orphaned, joining.invite(db, caller, project_id=project, role="owner")):
        with pytest.raises(NotFound):
            joining.join_as_new(db, Caller(None, "guest", link.secret), name="Late", password=PASSWORD)


def test_a_disabled_account_gets_in_by_no_means(db, caller, project):
    editor = add_member(db, caller, project, "editor")
    token = credentials.create_token(db, editor, name="old").token
    with pytest.raises(Forbidden):
        accounts.change(db, editor, account_id=caller.user_id, disabled=True)
    with pytest.raises(BadInput):
        accounts.change(db, caller, account_id=caller.user_id, disabled=True)
    accounts.change(db, caller, account_id=editor.user_id, disabled=True)
    with pytest.raises(NotSignedIn):
        credentials.identify(db, secret=token, kind="token")
    with pytest.raises(NotSignedIn):
        accounts.sign_in(db, name="editor", password=PASSWORD, address="here")


def test_a_guesser_at_one_address_does_not_lock_the_owner_out_and_is_let_back_later(db, monkeypatch):
    add_account(db, "designer")
    monkeypatch.setattr(passwords, "MOST_FOR_NAME_AT_ADDRESS", 1)
    for refusal in (NotSignedIn, TooSoon):
        with pytest.raises(refusal):
            accounts.sign_in(db, name="designer", password="guess", address="there")
    assert accounts.sign_in(db, name="designer", password=PASSWORD, address="here")
    monkeypatch.setattr(passwords, "WINDOW", timedelta(0))
    assert accounts.sign_in(db, name="designer", password=PASSWORD, address="there")


def test_changes_are_listed_with_who_made_them(db, caller, project):
    editor = add_member(db, caller, project, "editor")
    variant = variants.put(db, editor, project_id=project, name="b1")
    variants.change(
        db, editor, variant_id=variant.id, change=variants.VariantUpdate(note="Faster", commit="")
    )
    entries = activity.list_activity(
        db, replace(editor, read_only=True), project_id=project, window=Window()
    ).items
    assert [f"{entry.author} {entry.deed}" for entry in entries] == [
        'editor changed the variant "b1": its note',
        "admin gave editor the role editor",
        "admin created the project",
    ]
