"""`agentgauge user`: accounts, for whoever can open the database."""

from contextlib import closing
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.cli.output import say
from agentgauge.features.people import accounts
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window

app = typer.Typer()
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
