"""The example policies, and policies that a test writes into a folder."""

import sys
import textwrap
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "policies"
CALLER = f"{EXAMPLES / 'talking.py'}:Caller"


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Writes a module into the current folder, and forgets it after the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, source):
        header = "import numpy as np\nfrom agentgauge.anytime import Policy\n"
        (tmp_path / f"{name}.py").write_text(header + textwrap.dedent(source), encoding="utf-8")

    yield write
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)
