"""`agentgauge token create`: make an API token."""

from contextlib import closing
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.cli.output import say
from agentgauge.features.projects import projects
from agentgauge.store.migrate import open_database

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
