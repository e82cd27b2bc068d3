"""`agentgauge send`: deliver the runs that the collector could not."""

from pathlib import Path
from typing import Annotated

import typer

from agentgauge.cli.output import print_warnings, say
from agentgauge.client.connection import Connection, Unreachable
from agentgauge.client.delivery import Delivery
from agentgauge.client.spool import Spool, spool_folder
from agentgauge.errors import BadInput, NotSignedIn, Refusal
from agentgauge.wording import count, listing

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
    spools = list(Spool.abandoned(spool_folder(folder)))
    with Connection(url, token) as server:
        chosen = [spool for spool in spools if redirect or spool.is_for(server.url)]
        delivered = sum(_deliver(spool, server) for spool in chosen)
    say(f"Delivered {count(delivered, 'run')} to {server.url}.")
    if others := [spool.url for spool in spools if spool not in chosen]:
        addresses = listing(dict.fromkeys(others))
        print_warnings([f"Left {count(len(others), 'run')} meant for {addresses}. Use --url, or --redirect."])
    if delivered < len(chosen):
        raise BadInput(f"The server refused {count(len(chosen) - delivered, 'run')}.")


def _deliver(spool: Spool, server: Connection) -> bool:
    delivery = Delivery(spool, lambda warning: print_warnings([warning]))
    try:
        for _ in delivery.send(server):
            pass
    except (Unreachable, NotSignedIn):
        raise
    except Refusal as refusal:
        print_warnings([f"{spool.folder}: {refusal.message}"])
    return delivery.done
