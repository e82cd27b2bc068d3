"""Processes that the system stops at a cap on their memory and on their processor time."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager

from tests.support.programs import server_process

# Each thread of these libraries sets address space aside, so a large machine would pass the cap by itself.
FEW_THREADS = {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_BYTES, _SECONDS = 1_100_000_000, 60


def _cap(process):
    resource.prlimit(process.pid, resource.RLIMIT_AS, (_BYTES, _BYTES))
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
    resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))


@contextmanager
def capped_python(code, folder):
    """Run Python with pipes for its input and its output."""
    with subprocess.Popen(
        [sys.executable, "-u", "-c", code],
        cwd=folder,
        env={**os.environ, **FEW_THREADS},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            _cap(process)
            yield process
        finally:
            process.kill()


@contextmanager
def capped_server(database_url, folder):
    with server_process(database_url, folder, **FEW_THREADS) as server:
        _cap(server.process)
        yield server
