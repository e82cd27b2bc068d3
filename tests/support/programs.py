"""Real programs for tests: finding them, and running the server in a thread or as a process."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
import uvicorn

from agentgauge.web.connections import options_for


def required(*names):
    """The path of the first of these programs that is installed. Without any, skip; in CI, fail."""
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def reserved_port():
    """A port that refuses connections, and that only a server of the test's own can take over."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def eventually(look, seconds=120):
    """The first true value that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.05)
    return seen


@contextmanager
def serving(app):
    """Serve an app from a thread, and yield its URL."""
    server = uvicorn.Server(options_for(app, seconds_to_finish=2))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@dataclass
class ServerProcess:
    process: subprocess.Popen
    url: str
    sign_in_link: str


@contextmanager
def server_process(database_url, folder, *arguments, port=0, **environment):
    """Run `agentgauge serve` in `folder`. The keywords are further environment variables."""
    command = [sys.executable, "-m", "agentgauge", "serve", "--port", str(port), *arguments]
    variables = {**os.environ, "AGENTGAUGE_DATABASE_URL": database_url, **environment}
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().split()[-1]
            yield ServerProcess(process, link.partition("/sign-in/")[0], link)
        finally:
            process.kill()
