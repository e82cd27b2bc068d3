"""`agentgauge send`: deliver the runs that the collector could not."""

from pathlib import Path
from typing import Annotated

import typer

from agentgauge.cli.output import print_warnings, say
from agentgauge.client.sending import send_spool

app = typer.Typer()


@app.command()
def send(
    folder: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            file_okay=False,
            help="The spool. Else AGENTGAUGE_SPOOL, else your own.",
            metavar="FOLDER",
        ),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", help="The server. Else AGENTGAUGE_URL.", metavar="URL")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option("--token", help="The server's token. Else AGENTGAUGE_TOKEN.", metavar="TOKEN"),
    ] = None,
    redirect: Annotated[
        bool, typer.Option("--redirect", help="Also send the runs that were meant for another address.")
    ] = False,
) -> None:
    """Deliver the runs that were logged while the server was away."""
    send_spool(folder, url, token, redirect=redirect, say=say, warn=lambda warning: print_warnings([warning]))
