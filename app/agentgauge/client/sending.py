"""Delivers, on the user's command, the runs that programs left in a spool."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from agentgauge.client.connection import Connection, Unreachable
from agentgauge.client.delivery import Delivery
from agentgauge.client.spool import Spool, described, spool_folder
from agentgauge.errors import BadInput, NotSignedIn, Refusal
from agentgauge.wording import listing


def send_spool(
    folder: Path | None,
    url: str | None,
    token: str | None,
    *,
    redirect: bool,
    say: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Deliver the runs that were meant for this server, or all of them with `redirect`."""
    spools = list(Spool.abandoned(spool_folder(folder)))
    with Connection(url, token) as server:
        chosen = [spool for spool in spools if redirect or spool.is_for(server.url)]
        refused = [spool for spool in chosen if not _deliver(spool, server, warn)]
    say(f"Delivered {described(spool for spool in chosen if spool not in refused)} to {server.url}.")
    if others := [spool for spool in spools if spool not in chosen]:
        addresses = listing(dict.fromkeys(spool.url for spool in others))
        warn(f"Left {described(others)} meant for {addresses}. Use --url, or --redirect.")
    if refused:
        raise BadInput(f"The server refused {described(refused)}.")


def _deliver(spool: Spool, server: Connection, warn: Callable[[str], None]) -> bool:
    delivery = Delivery(spool, warn)
    try:
        for _ in delivery.send(server):
            pass
    except (Unreachable, NotSignedIn):
        raise
    except Refusal as refusal:
        warn(f"{spool.folder}: {refusal.message}")
    return delivery.done
