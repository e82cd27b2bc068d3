"""The programs that we are timed against, each in an environment of its own.

They cannot share ours or each other's: the tests' `mlflow-skinny` has MLflow's import name and no server, and
FastTrackML asks for an older MLflow.
"""

import os
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

_HOMES = Path(__file__).parents[1] / ".venv" / "peers"


@dataclass(frozen=True)
class Peer:
    """`install` is what pip is given, and `variable` may name a `command` that is installed already."""

    name: str
    install: tuple[str, ...]
    command: str
    variable: str

    def program(self) -> Path:
        """The one that its variable names, or else our own, which is installed the first time."""
        if named := os.environ.get(self.variable):
            found = shutil.which(named) or sys.exit(f"{self.variable} is {named}, which is not a program.")
            return Path(found).absolute()
        home, wanted = _HOMES / self.name.lower(), " ".join(self.install)
        programs, mark = home / ("Scripts" if os.name == "nt" else "bin"), home / "installed"
        if not mark.exists() or mark.read_text() != wanted:
            print(f"Installing {self.name} into {home}", file=sys.stderr)
            venv.create(home, clear=True, with_pip=True)
            pip = [str(programs / "python"), "-m", "pip", "install", "--quiet"]
            subprocess.run([*pip, *self.install], stdout=sys.stderr, check=True)
            mark.write_text(wanted)
        return programs / self.command


MLFLOW = Peer("MLflow", ("mlflow==3.18.*",), "mlflow", "MLFLOW")
# Its server is one file, and needs none of what its Python client does.
FASTTRACKML = Peer("FastTrackML", ("--no-deps", "fasttrackml==0.6.*"), "fml", "FML")
POLARS = Peer("Polars", ("polars==2.2.*",), "python", "POLARS_PYTHON")
