"""The full MLflow, kept apart: the tests' `mlflow-skinny` has the same import name, and no server."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

REQUIREMENT = "mlflow==3.18.*"

_HOME = Path(__file__).parents[1] / ".venv" / "peer"


def mlflow_program() -> Path:
    """The one that `MLFLOW` names, or else our own, which is installed the first time."""
    if named := os.environ.get("MLFLOW"):
        return Path(shutil.which(named) or sys.exit(f"MLFLOW is {named}, which is not a program.")).absolute()
    programs, mark = _HOME / ("Scripts" if os.name == "nt" else "bin"), _HOME / "installed"
    if not mark.exists() or mark.read_text() != REQUIREMENT:
        print(f"Installing {REQUIREMENT} into {_HOME}", file=sys.stderr)
        venv.create(_HOME, clear=True, with_pip=True)
        install = [str(programs / "python"), "-m", "pip", "install", "--quiet", REQUIREMENT]
        subprocess.run(install, stdout=sys.stderr, check=True)
        mark.write_text(REQUIREMENT)
    return programs / "mlflow"
