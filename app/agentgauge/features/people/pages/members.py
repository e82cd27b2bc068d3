"""A project's Team page: members, invitations, and who changed what."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import activity, roles
from agentgauge.access.roles import ROLES, Caller, Role
from agentgauge.errors import BadInput
from agentgauge.features.people import joining, members
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.ratings import invitations
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, base_url
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import count, listing

router = APIRouter(prefix="/projects/{project_id}/team")

_EVERYBODY = Window(limit=1000)
_CHANGES_A_PAGE = 30


@router.get("")
def team_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return _page(request, project, caller, db, offset=window.offset)


@router.post("/members")
def put_member(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _page(form.request, project, caller, db))
    member = members.put(db, caller, project_id=project.id, name=form.text("name"), role=_role(form))
    notice = f"{member.name} now has the role {member.role}.{_stopped_links(project, caller, db)}"
    return redirect(f"/projects/{project.id}/team", notice)


@router.post("/members/{member_id}/remove")
def remove_member(
    project: CurrentProject, member_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _page(form.request, project, caller, db))
    members.remove(db, caller, project_id=project.id, member_id=member_id)
    notice = "The member is removed. Adding them by name brings them back."
    if member_id == caller.user_id:
        return redirect("/", notice)
    return redirect(f"/projects/{project.id}/team", notice + _stopped_links(project, caller, db))


@router.post("/join-links")
def invite_member(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _page(form.request, project, caller, db))
    link = joining.invite(db, caller, project_id=project.id, role=_role(form), label=form.text("label"))
    return _page(form.request, project, caller, db, new_link=f"{base_url(form.request)}/join/{link.secret}")


@router.post("/join-links/{join_link_id}/revoke")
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


def _page(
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
