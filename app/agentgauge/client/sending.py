"""Delivers, on the user's command, the runs that programs left in a spool."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from agentgauge.client.connection import Connection, Unreachable
from agentgauge.client.delivery import Delivery
from agentgauge.client.spool import Spool, spool_folder
from agentgauge.errors import BadInput, NotSignedIn, Refusal
from agentgauge.wording import count, listing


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
        delivered = sum(_deliver(spool, server, warn) for spool in chosen)
    say(f"Delivered {count(delivered, 'run')} to {server.url}.")
    if others := [spool.url for spool in spools if spool not in chosen]:
        addresses = listing(dict.fromkeys(others))
        warn(f"Left {count(len(others), 'run')} meant for {addresses}. Use --url, or --redirect.")
    if delivered < len(chosen):
        raise BadInput(f"The server refused {count(len(chosen) - delivered, 'run')}.")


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
