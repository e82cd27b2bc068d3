"""Builds the repository's distributions, and installs them in environments of a test's own."""

import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import required

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "client"


def oldest_python():
    """Find the light client's oldest Python. One that does not run, as pyenv's shim may not, counts as missing."""
    found = required(os.environ.get("OLDEST_PYTHON", "python3.8"))
    runs = subprocess.run([found, "--version"], capture_output=True).returncode == 0
    return found if runs else required("a python3.8 that runs")


def built(kind, source, folder):
    """Build a `wheel` or an `sdist` into the folder, and return its path."""
    command = [sys.executable, "-m", "hatchling", "build", "-t", kind, "-d", folder]
    subprocess.run(command, cwd=source, check=True)
    (found,) = folder.glob("*.whl" if kind == "wheel" else "*.tar.gz")
    return found


def unpacked(sdist):
    with tarfile.open(sdist) as opened:
        opened.extractall(sdist.parent, filter="data")
    return sdist.with_name(sdist.name.removesuffix(".tar.gz"))


@dataclass
class Environment:
    python: Path

    @classmethod
    def empty(cls, folder, python):
        _uv("venv", "--python", python, folder)
        return cls(folder / "bin" / "python")

    def pip(self, *arguments):
        return _uv("pip", *arguments, "--python", self.python)

    def run(self, *arguments, **variables):
        """Run its Python, away from the checkout."""
        own = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(
            [self.python, *arguments],
            env=own | variables,
            cwd=self.python.parents[1],
            capture_output=True,
            text=True,
        )


def _uv(*arguments):
    return subprocess.check_output(
        [sys.executable, "-m", "uv", "--no-python-downloads", *arguments], text=True
    )
