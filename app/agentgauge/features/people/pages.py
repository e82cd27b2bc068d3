"""Serves the pages for signing in, accounts, tokens, a project's team, and the API's reference."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import activity, credentials, roles, sent_forms
from agentgauge.access.credentials import NewToken
from agentgauge.access.roles import ROLES, Caller, Role
from agentgauge.errors import BadInput
from agentgauge.features.people import accounts, joining, members
from agentgauge.features.projects import projects
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.ratings import invitations
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn, base_url, client_address
from agentgauge.web.forms import Form, Submitted, is_own_path, redirect
from agentgauge.web.templating import render, url
from agentgauge.web.unsent import UnsentForm
from agentgauge.wording import count, listing

router = APIRouter()

_EVERYBODY = Window(limit=1000)
_CHANGES_A_PAGE = 30


@router.get("/sign-in")
def sign_in_page(request: Request, back: str = "/") -> Response:
    return render(request, "people/sign_in.html", problem=None, back=back)


@router.get("/sign-in/{secret}")
def sign_in_by_link(secret: str, request: Request, db: Db) -> Response:
    return _signed_in(request, credentials.sign_in_by_link(db, secret=secret), "/")


@router.post("/sign-in")
def sign_in(form: Submitted, db: Db) -> Response:
    back = _own(form.text("back"))
    unsent = UnsentForm.unpacked(form.text("unsent")) if "unsent" in form else None
    form.shown_by(lambda: render(form.request, "people/sign_in.html", problem=None, back=back, unsent=unsent))
    if "token" in form:
        secret = credentials.sign_in_by_token(db, secret=form.text("token"))
    else:
        address = client_address(form.request)
        secret = accounts.sign_in(
            db, name=form.text("name"), password=form.secret("password"), address=address
        )
    if unsent:
        # A page in reply to the password would let the browser's history send the password again.
        caller = credentials.identify(db, secret=secret, kind="session")
        back = url("/unsent", kept=sent_forms.keep(db, caller, unsent.packed.encode()), back=back)
    return _signed_in(form.request, secret, back)


@router.get("/unsent")
def unsent_page(request: Request, caller: SignedIn, db: Db, kept: str = "", back: str = "/") -> Response:
    packed = sent_forms.kept(db, caller, secret=kept)
    unsent = None if packed is None else UnsentForm.unpacked(packed.decode())
    return render(request, "people/unsent.html", unsent=unsent, back=_own(back))


@router.post("/unsent")
def show_unsent(form: Submitted) -> Response:
    """Show a form that the browser kept by itself while its sender signed in by a link."""
    unsent = UnsentForm.unpacked(form.text("unsent"))
    return render(form.request, "people/unsent.html", unsent=unsent, back=_own(form.text("back")))


@router.post("/sign-out")
def sign_out(request: Request, caller: SignedIn, db: Db) -> Response:
    credentials.end_session(db, caller, secret=cookies.session_secret(request) or "")
    response = redirect("/sign-in", "You are signed out.")
    cookies.clear_session(request, response)
    return response


@router.get("/join/{secret}")
def join_page(request: Request, guest: Guest, db: Db, known: bool = False) -> Response:
    return render(request, "people/join.html", offer=joining.offer(db, guest), known=known)


@router.post("/join/{secret}")
def join(form: Submitted, guest: Guest, db: Db, known: bool = False) -> Response:
    form.shown_by(lambda: join_page(form.request, guest, db, known))
    name, password = form.text("name"), form.secret("password")
    if known:
        joined = joining.join_as_known(
            db, guest, name=name, password=password, address=client_address(form.request)
        )
    else:
        joined = joining.join_as_new(db, guest, name=name, password=password)
    return _signed_in(form.request, joined.session, f"/projects/{joined.project_id}")


def _own(address: str) -> str:
    return address if is_own_path(address) else "/"


def _signed_in(request: Request, secret: str, destination: str) -> Response:
    response = redirect(destination)
    cookies.set_session(request, response, secret)
    return response


@router.get("/account")
def account_page(request: Request, caller: SignedIn, db: Db) -> Response:
    return render(request, "people/own.html", account=accounts.own(db, caller))


@router.post("/account")
def rename_account(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: account_page(form.request, caller, db))
    return redirect(
        "/account", f"You now sign in as {accounts.rename(db, caller, name=form.text('name')).name}."
    )


@router.post("/account/password")
def change_password(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: account_page(form.request, caller, db))
    secret = accounts.change_password(
        db,
        caller,
        current=form.secret("current"),
        new=form.secret("new"),
        address=client_address(form.request),
    )
    response = redirect("/account", "Your password is saved, and your other browsers are signed out.")
    cookies.set_session(form.request, response, secret)
    return response


@router.get("/accounts")
def accounts_page(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    return render(request, "people/all.html", accounts=accounts.list_accounts(db, caller, window=window))


@router.post("/accounts/{account_id}")
def change_account(
    account_id: int, caller: SignedIn, db: Db, is_admin: bool | None = None, disabled: bool | None = None
) -> Response:
    account = accounts.change(db, caller, account_id=account_id, is_admin=is_admin, disabled=disabled)
    return redirect("/accounts", f"The account of {account.name} is changed.")


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "people/api_reference.html")


@router.get("/tokens")
def tokens_page(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    return _tokens_page(request, window, caller, db)


@router.post("/tokens")
def create_token(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _tokens_page(form.request, Window(), caller, db))
    made = credentials.create_token(
        db,
        caller,
        name=form.text("name"),
        project_id=form.integer("project", "The project") if form.text("project") else None,
        read_only=form.text("access") == "read",
    )
    return _tokens_page(form.request, Window(), caller, db, made)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(token_id: int, caller: SignedIn, db: Db) -> Response:
    credentials.revoke_token(db, caller, token_id=token_id)
    return redirect("/tokens", "The token is revoked.")


def _tokens_page(
    request: Request, window: Window, caller: Caller, db: Database, made: NewToken | None = None
) -> Response:
    tokens = credentials.list_tokens(db, caller, window=window)
    own = projects.list_projects(db, caller, window=Window(limit=1000)).items
    return render(
        request, "people/tokens.html", projects=own, tokens=tokens, made=made, address=base_url(request)
    )


@router.get("/projects/{project_id}/team")
def team_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return _team_page(request, project, caller, db, offset=window.offset)


@router.post("/projects/{project_id}/team/members")
def put_member(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _team_page(form.request, project, caller, db))
    member = members.put(db, caller, project_id=project.id, name=form.text("name"), role=_role(form))
    notice = f"{member.name} now has the role {member.role}.{_stopped_links(project, caller, db)}"
    return redirect(f"/projects/{project.id}/team", notice)


@router.post("/projects/{project_id}/team/members/{member_id}/remove")
def remove_member(
    project: CurrentProject, member_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _team_page(form.request, project, caller, db))
    members.remove(db, caller, project_id=project.id, member_id=member_id)
    notice = "The member is removed. Adding them by name brings them back."
    if member_id == caller.user_id:
        return redirect("/", notice)
    return redirect(f"/projects/{project.id}/team", notice + _stopped_links(project, caller, db))


@router.post("/projects/{project_id}/team/join-links")
def invite_member(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _team_page(form.request, project, caller, db))
    link = joining.invite(db, caller, project_id=project.id, role=_role(form), label=form.text("label"))
    return _team_page(
        form.request, project, caller, db, new_link=f"{base_url(form.request)}/join/{link.secret}"
    )


@router.post("/projects/{project_id}/team/join-links/{join_link_id}/revoke")
def revoke_join_link(project: CurrentProject, join_link_id: int, caller: SignedIn, db: Db) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="join link", row_id=join_link_id)
    joining.revoke(db, caller, link_id=join_link_id)
    return redirect(f"/projects/{project.id}/team", "The invitation is withdrawn.")


def _stopped_links(project: Project, caller: Caller, db: Database) -> str:
    stopped = invitations.count_stopped(db, caller, project_id=project.id)
    if not stopped:
        return ""
    return (
        f" Raters can no longer use {count(stopped, 'link')} made by former editors. "
        "To let them go on, see Ratings → Invitations."
    )


def _role(form: Form) -> Role:
    for role in ROLES:
        if role == form.text("role"):
            return role
    raise BadInput(f"The role must be {listing(ROLES, last='or')}.", field="role")


def _team_page(
    request: Request,
    project: Project,
    caller: Caller,
    db: Database,
    offset: int = 0,
    new_link: str | None = None,
) -> Response:
    owns = project.allows("own")
    return render(
        request,
        "people/team.html",
        project=project,
        members=members.list_members(db, caller, project_id=project.id, window=_EVERYBODY).items,
        links=joining.list_open(db, caller, project_id=project.id, window=_EVERYBODY).items if owns else [],
        changes=activity.list_activity(
            db, caller, project_id=project.id, window=Window(_CHANGES_A_PAGE, offset)
        ),
        new_link=new_link,
    )
