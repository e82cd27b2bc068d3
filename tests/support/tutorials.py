"""Following a tutorial: its commands run as they are printed, in a folder that holds what a clone's examples do."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import required

ROOT = Path(__file__).parents[2]
PRINTED_URL = "http://127.0.0.1:8000"


class Tutorial:
    """The `sh` blocks of a page in docs/tutorials. What one block exports, the later ones see."""

    def __init__(self, name, folder):
        page = (ROOT / "docs/tutorials" / f"{name}.md").read_text(encoding="utf-8")
        self.waiting = re.findall(r"^ *```sh\n(.*?)^ *```", page, re.MULTILINE | re.DOTALL)
        self.folder = folder
        self.url = self.sign_in_link = None
        self._shell = required("bash")
        self._variables = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        shutil.copytree(ROOT / "examples", folder / "examples")

    @contextmanager
    def serving(self):
        """Run the block that starts the server, on a free port."""
        command = self._take("agentgauge serve").replace("agentgauge serve", "exec agentgauge serve --port 0")
        with subprocess.Popen(
            [self._shell, "-ec", command],
            cwd=self.folder,
            env=self._variables,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                self.sign_in_link = server.stdout.readline().split()[-1]
                self.url = self.sign_in_link.partition("/sign-in/")[0]
                yield
            finally:
                server.kill()

    def run(self, words, *, code=0, **blanks):
        """Run the next block that holds `words`, and return what it printed. `token="x"` fills in `<token>`."""
        command = self._take(words).replace(PRINTED_URL, self.url)
        for name, value in blanks.items():
            command = command.replace(f"<{name}>", value)
        exported = self.folder / ".exported"
        finished = subprocess.run(
            [self._shell, "-ec", f"trap 'env -0 > \"{exported}\"' EXIT\n{command}"],
            cwd=self.folder,
            env=self._variables,
            capture_output=True,
            text=True,
        )
        printed = finished.stdout + finished.stderr
        assert finished.returncode == code, f"{command}\n{printed}"
        self._variables = dict(pair.split("=", 1) for pair in exported.read_text().split("\0") if pair)
        return printed

    def _take(self, words):
        holding = [block for block in self.waiting if words in block]
        assert holding, f"No block that is still to be run holds {words!r}"
        self.waiting.remove(holding[0])
        return holding[0]
