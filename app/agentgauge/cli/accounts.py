"""`agentgauge token` and `agentgauge user`: tokens and accounts, for whoever can open the database."""

from contextlib import closing
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.cli.output import say
from agentgauge.features.people import accounts
from agentgauge.features.projects import projects
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window

app = typer.Typer()
tokens = typer.Typer(no_args_is_help=True)
app.add_typer(tokens, name="token", help="Make API tokens.")


@tokens.command()
def create(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="What the token is for, such as nightly-build.")
    ],
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Limit it to the project of this name.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Limit it to reading.")] = False,
) -> None:
    """Print a new API token of the administrator, creating the database if need be."""
    with closing(open_database(settings.from_environment().database_url, create=project is None)) as db:
        caller, project_id = credentials.administrator(db), None
        if project is not None:
            project_id = projects.by_name(db, caller, name=project).id
        say(credentials.create_token(db, caller, name=name, project_id=project_id, read_only=read_only).token)


users = typer.Typer(no_args_is_help=True)
app.add_typer(users, name="user", help="List accounts, and reset a password.")


@users.command("list")
def list_users() -> None:
    """Print each account's name."""
    with closing(open_database(settings.from_environment().database_url, create=False)) as db:
        for account in accounts.list_accounts(db, credentials.administrator(db), window=Window(10**9)).items:
            standing = "disabled" if account.disabled else "administrator" if account.is_admin else ""
            say(*filter(None, (account.name, standing)))


@users.command()
def reset_password(name: Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]) -> None:
    """Print a new random password for an account, and sign it out everywhere."""
    with closing(open_database(settings.from_environment().database_url, create=False)) as db:
        say(accounts.reset_password(db, credentials.administrator(db), name=name))
