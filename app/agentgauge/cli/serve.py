"""`agentgauge serve`: run the server."""

import gc
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.cli.output import say
from agentgauge.errors import BadInput, DiskFull

app = typer.Typer()

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_NO_LINK = (
    "The disk is full, so there is no sign-in link. Tokens, and browsers that are signed in, can still read."
)


@app.command()
def serve(
    demo: Annotated[
        bool, typer.Option("--demo", help="Add the demo's projects, if they are not there.")
    ] = False,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in. Else 127.0.0.1.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
) -> None:
    """Serve the dashboard and the API, and print a one-time link that signs you in.

    The data is kept in the current folder, unless AGENTGAUGE_DATABASE_URL names a database.
    """
    config = settings.from_environment()
    config = config.model_copy(update={"host": host or config.host})
    with _listen(config.host, port) as listener:
        with _starting():
            import uvicorn

            from agentgauge import upkeep
            from agentgauge.access import credentials
            from agentgauge.demo.stage import start_demo
            from agentgauge.server import create_app
            from agentgauge.web.connections import options_for

            application = create_app(config)
        db = application.state.db
        local_url = _local_url(config.host, listener.getsockname()[1])
        secret = upkeep.prepare(db, config)
        if demo and secret:
            with suppress(DiskFull):
                start_demo(db, credentials.administrator(db), config, url=local_url)
        # The output may go to a file on a full disk.
        with suppress(OSError):
            say(f"AgentGauge is at {local_url}. Press Ctrl+C to stop it.", err=True)
            say(f"Its database is {db}.", err=True)
            link = f"{(config.public_url or local_url).rstrip('/')}/sign-in/{secret}"
            say(f"Sign in with this link, which works once: {link}" if secret else _NO_LINK)
        uvicorn.Server(options_for(application)).run([listener])


@contextmanager
def _starting() -> Iterator[None]:
    """Pause the garbage collector while the server starts.

    What is made at the start lives for good, so the garbage collector need not walk it, now or later.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        # A large request makes tens of thousands of objects, and Python would look them over every 700.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _listen(host: str, port: int) -> socket.socket:
    """Open the server's socket. This comes first, so that a taken port is found early and the link works at once."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it, each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _local_url(host: str, port: int) -> str:
    host = _EVERY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
