"""`agentgauge token create`."""

from contextlib import closing
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.services import credentials
from agentgauge.store.migrate import open_database

app = typer.Typer()
tokens = typer.Typer(no_args_is_help=True)
app.add_typer(tokens, name="token", help="Make API tokens.")


@tokens.command()
def create(
    name: Annotated[str, typer.Argument(help="What the token is for, such as nightly-build.")],
) -> None:
    """Print a new API token of the administrator, creating the database if need be."""
    with closing(open_database(settings.from_environment().database_url)) as db:
        typer.echo(credentials.create_token(db, credentials.administrator(db), name=name).token)
