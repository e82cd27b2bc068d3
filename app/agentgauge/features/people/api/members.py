"""A project's members, invitations to join it, and who changed what."""

from dataclasses import dataclass

from fastapi import APIRouter, Request

from agentgauge.access import activity
from agentgauge.access.activity import Entry
from agentgauge.access.roles import Role
from agentgauge.features.people import joining, members
from agentgauge.features.people.joining import JoinLink, Offer
from agentgauge.features.people.members import Member
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn, base_url, client_address

router = APIRouter(tags=["members"])


class Membership(Body):
    name: str
    role: Role


class Invitation(Body):
    role: Role
    label: str = ""


class Joining(Body):
    name: str
    password: str
    has_account: bool = False


@dataclass(frozen=True)
class Invited:
    """Holds a new invitation's `url`, which cannot be read again."""

    id: int
    url: str


@router.get("/projects/{project_id}/members")
def list_members(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Member]:
    return members.list_members(db, caller, project_id=project_id, window=window)


@router.post("/projects/{project_id}/members")
def put_member(project_id: int, body: Membership, caller: SignedIn, db: Db) -> Member:
    """Add the account of this name, or change its role."""
    return members.put(db, caller, project_id=project_id, **dict(body))


@router.delete("/projects/{project_id}/members/{member_id}", status_code=204)
def remove_member(project_id: int, member_id: int, caller: SignedIn, db: Db) -> None:
    members.remove(db, caller, project_id=project_id, member_id=member_id)


@router.post("/projects/{project_id}/join-links", status_code=201)
def invite_member(request: Request, project_id: int, body: Invitation, caller: SignedIn, db: Db) -> Invited:
    """Create a link that works once, for a week, and makes an account if its holder has none."""
    link = joining.invite(db, caller, project_id=project_id, **dict(body))
    return Invited(link.id, f"{base_url(request)}/join/{link.secret}")


@router.get("/projects/{project_id}/join-links")
def list_join_links(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[JoinLink]:
    return joining.list_open(db, caller, project_id=project_id, window=window)


@router.delete("/join-links/{join_link_id}", status_code=204)
def revoke_join_link(join_link_id: int, caller: SignedIn, db: Db) -> None:
    joining.revoke(db, caller, link_id=join_link_id)


@router.get("/join/{secret}")
def get_offer(guest: Guest, db: Db) -> Offer:
    """Read what an invitation offers. This needs no token."""
    return joining.offer(db, guest)


@router.post("/join/{secret}", status_code=204)
def join(request: Request, body: Joining, guest: Guest, db: Db) -> None:
    """Take up an invitation, with a new account unless `has_account`. This needs no token."""
    if body.has_account:
        joining.join_as_known(
            db, guest, name=body.name, password=body.password, address=client_address(request)
        )
    else:
        joining.join_as_new(db, guest, name=body.name, password=body.password)


@router.get("/projects/{project_id}/activity")
def list_activity(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Entry]:
    """List who changed what, newest first."""
    return activity.list_activity(db, caller, project_id=project_id, window=window)
