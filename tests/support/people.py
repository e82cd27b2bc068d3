"""Accounts for tests."""

from functools import cache

from agentgauge.access.roles import Caller
from agentgauge.features.people import accounts, members, passwords

PASSWORD = "seven green ladders"


@cache
def _password_hash():
    return passwords.hashed(PASSWORD)


def add_account(db, name):
    with db.write() as session:
        return Caller(accounts.create(session, name=name, password_hash=_password_hash()).id, name)


def add_member(db, owner, project, role):
    """A new member whose name is their role."""
    caller = add_account(db, role)
    members.put(db, owner, project_id=project, name=role, role=role)
    return caller
