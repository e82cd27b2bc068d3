"""A stocked server, with every kind of caller, at which the routes are tried."""

from contextlib import closing, contextmanager
from dataclasses import dataclass

import httpx

from agentgauge.access import credentials
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.people import accounts, members
from tests.access.keeping import Keeper
from tests.access.stock import stock
from tests.support.people import PASSWORD, add_account, add_member


@dataclass
class World:
    """A server with two stocked projects. The owner owns both, and the outsider `theirs` alone."""

    client: httpx.Client
    headers: dict
    ours: dict
    theirs: dict
    keeper: Keeper

    def send(self, line, who, changed=(), headers=()):
        """The line's request about our project, with some of its keys `changed`."""
        self.client.cookies.clear()
        request = line.request(self.ours | dict(changed))
        return self.client.request(**request, headers=self.headers[who] | dict(headers))


def our(thing):
    return f"Our {thing}"


@contextmanager
def new_world(connect, db, settings, named=our):
    """Stock an empty server. `named` gives each thing in our project its name."""
    caller = credentials.administrator(db)
    owner, outsider = add_account(db, named("account")), add_account(db, "outsider")
    with connect("/api/v1", **_bearer(db, owner)) as api:
        theirs, ours = stock(api, lambda thing: f"Their {thing}"), stock(api, named)
    members.put(db, owner, project_id=theirs["project_id"], name="outsider", role="owner")
    people = {role: add_member(db, owner, ours["project_id"], role) for role in ("viewer", "rater", "editor")}
    accounts.change_password(db, caller, current="", new=PASSWORD, address="")
    ours |= {"member_id": people["viewer"].user_id, "sign_in_secret": credentials.create_link(db, outsider)}
    for made, author in ((ours, people["rater"]), (theirs, owner)):
        about = {"project_id": made["project_id"], "topic": CommentTopic(made["dashboard_id"])}
        text = named("comment") if made is ours else "Their comment"
        made["comment_id"] = comments.add(db, author, text=text, **about).id

    cookie = f"agentgauge_session_{api.base_url.port}"
    headers = {
        "stranger": {},
        "reading token": _bearer(db, owner, read_only=True),
        "own token": _bearer(db, owner, project_id=ours["project_id"]),
        "other token": _bearer(db, owner, project_id=theirs["project_id"]),
    }
    for who, person in (people | {"owner": owner, "outsider": outsider, "admin": caller}).items():
        session = credentials.sign_in_by_link(db, secret=credentials.create_link(db, person))
        headers[who] = {"Cookie": f"{cookie}={session}"}
    headers["rating link"] = {"Authorization": f"Bearer {ours['rating_secret']}"}
    headers["dashboard link"] = {"Cookie": f"{cookie}={ours['dashboard_secret']}"}
    headers["join link"] = {"Authorization": f"Bearer {ours['join_secret']}"}

    with connect() as stranger, closing(Keeper(db, settings.data_folder)) as keeper:
        stranger.follow_redirects = False
        yield World(stranger, headers, ours, theirs, keeper)


def _bearer(db, owner, **limits):
    return {"Authorization": f"Bearer {credentials.create_token(db, owner, name='walk', **limits).token}"}
