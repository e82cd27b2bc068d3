"""Starting our server and its peers, each in a process of its own and on SQLite."""

import compileall
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

import agentgauge
from benchmarks.peer import FASTTRACKML, MLFLOW

_START_SECONDS = 180


@dataclass(frozen=True)
class Server:
    """`seconds_to_start` ends at its first answer."""

    url: str
    token: str
    process: psutil.Process
    seconds_to_start: float

    def client(self, base: str = "") -> httpx.Client:
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        return httpx.Client(base_url=self.url + base, headers=headers, timeout=600, trust_env=False)

    def megabytes(self) -> float:
        """Resident memory, with that of its workers."""
        return sum(process.memory_info().rss for process in _family(self.process)) / 1e6


@contextmanager
def our_server(folder: Path, **settings: object) -> Iterator[Server]:
    """On `folder`/agentgauge.db, which is made if need be. Settings are named as in `Settings`."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AGENTGAUGE_")}
    environment |= {f"AGENTGAUGE_{name.upper()}": str(value) for name, value in settings.items()}
    # pip compiles what it installs, as it has MLflow. A checkout has no bytecode until it is asked for.
    compileall.compile_dir(Path(agentgauge.__file__).parent, quiet=1)
    program = [sys.executable, "-m", "agentgauge"]
    folder.mkdir(parents=True, exist_ok=True)
    token = subprocess.check_output(
        [*program, "token", "create", "benchmark"], cwd=folder, env=environment, text=True
    )
    with _running([*program, "serve"], folder, environment, "/healthz") as (url, process, seconds):
        yield Server(url, token.strip(), process, seconds)


@contextmanager
def mlflow_server(folder: Path) -> Iterator[Server]:
    """At its leanest: one worker, and no job workers."""
    program = MLFLOW.program()
    environment = os.environ | {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PATH": os.pathsep.join([str(program.parent), os.environ.get("PATH", "")]),
    }
    command = [str(program), "server", "--backend-store-uri", "sqlite:///mlflow.db", "--workers", "1"]
    folder.mkdir(parents=True, exist_ok=True)
    with _running(command, folder, environment, "/health") as (url, process, seconds):
        yield Server(url, "", process, seconds)


@contextmanager
def fasttrackml_server(folder: Path, *, synced: bool = False) -> Iterator[Server]:
    """As it comes, but with no line of log for each request, as ours has none.

    Only if `synced` does it put each commit on disk before it answers.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FML_")}
    command = [str(FASTTRACKML.program()), "server", "--log-level", "warn"]
    if synced:
        command += ["--database-uri", "sqlite://fasttrackml.db?_synchronous=FULL"]
    folder.mkdir(parents=True, exist_ok=True)
    with _running(
        command, folder, environment, "/health", lambda port: ["--listen-address", f"127.0.0.1:{port}"]
    ) as (url, process, seconds):
        yield Server(url, "", process, seconds)


@contextmanager
def _running(
    command: list[str],
    folder: Path,
    environment: Mapping[str, str],
    health: str,
    listening: Callable[[int], list[str]] = lambda port: ["--host", "127.0.0.1", "--port", str(port)],
) -> Iterator[tuple[str, psutil.Process, float]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log_path = f"http://127.0.0.1:{port}", folder / "server.log"
    with log_path.open("w") as log, httpx.Client(trust_env=False, timeout=_START_SECONDS) as client:
        began = time.perf_counter()
        arguments = [*command, *listening(port)]
        process = psutil.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            while not _answers(client, url + health):
                if process.poll() is not None or time.perf_counter() - began > _START_SECONDS:
                    sys.exit(f"{' '.join(command)} did not start:\n{log_path.read_text()[-2000:]}")
                time.sleep(0.02)
            yield url, process, time.perf_counter() - began
        finally:
            _stop(process)


def _answers(client: httpx.Client, address: str) -> bool:
    try:
        return client.get(address).is_success
    except httpx.TransportError:
        return False


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)] if process.is_running() else []


def _stop(process: psutil.Process) -> None:
    family = _family(process)
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.terminate()
    for member in psutil.wait_procs(family, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
