"""Runs the examples of a page of the manual as they are printed, from top to bottom, against a real server.

- An `sh` block must succeed, and so must each request that curl makes in it.
- A `console` block has commands after `$`, and under each what it prints. `…` stands for what is left out. A command
  may fail only where `$ echo $?` follows it.
- The `python` blocks of a page share one interpreter.
- A block is saved instead where the paragraph before it says: as `NAME.EXT`.
- A block that cannot run on one machine follows `<!-- not run: REASON -->`.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import required

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PRINTED_URL = "http://127.0.0.1:8000"

_FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_ELSEWHERE = re.compile(rf"(?!{re.escape(PRINTED_URL)}\b)\b(?!sqlite)[a-z]+://\S+|--host\b")
_INTERPRETER = """
import json, logging, os, sys
warned, names = [], {"__name__": "__main__"}
logging.getLogger("agentgauge").addHandler(handler := logging.Handler(logging.WARNING))
handler.emit = lambda record: warned.append(record.getMessage())
for line in sys.stdin:
    code, folder, variables = json.loads(line)
    os.chdir(folder)
    os.environ.update(variables)
    exec(code, names)
    assert not warned, warned
    print("\\n\\0", flush=True)
"""


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    saved_as: str | None

    @property
    def is_run(self):
        return bool(self.saved_as) or self.language in ("sh", "console", "python")

    @property
    def starts_server(self):
        return self.language in ("sh", "console") and bool(
            re.search(r"^[^#\n]*agentgauge serve", self.text, re.MULTILINE)
        )


def blocks_of(page):
    """The page's fenced blocks, without those that are marked as not run."""
    text = page.read_text(encoding="utf-8")
    for found in _FENCE.finditer(text):
        before = text[: found.start()]
        paragraph = re.split(r"\n *\n|```", before.rstrip())[-1]
        if not re.search(r"<!-- not run: \S[^>]*-->$", paragraph):
            names = re.findall(r"\bas\s+`([\w/ -]+\.\w+)`", paragraph)
            place = f"{page.name}, line {len(before.splitlines()) + 1}"
            yield Block(place, found[1], textwrap.dedent(found[2]), names[-1] if names else None)


def is_shown(printed, shown):
    """Whether this is what the page shows, but for white space and what `…` stands for."""
    parts = (re.escape("".join(part.split())) for part in shown.split("…"))
    return bool(re.fullmatch(".*".join(parts), "".join(printed.split())))


class Reader(ExitStack):
    """Follows a page in a folder that holds what a clone's `examples` does, and in which a server runs."""

    def __init__(self, page, folder):
        super().__init__()
        self.waiting = [block for block in blocks_of(page) if block.is_run]
        self.folder = folder / "clone"
        self.url = self.sign_in_link = None
        self._scratch = folder
        self._server = self._shell = self._python = None

    def __enter__(self):
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        variables = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self._scratch), os.getenv("PYTHONPATH")])),
            "HOME": str(self._scratch),
            "NO_PROXY": "127.0.0.1",
            "MLFLOW_DISABLE_TELEMETRY": "true",
        }
        required("curl")
        self._shell = self._start([required("bash"), "-e", "-o", "pipefail"], self.folder, variables)
        self._tell_shell('curl() { command curl --silent --show-error $curl_options "$@"; }')
        if self.waiting and self.waiting[0].starts_server:
            self.run()
        else:
            self._serve("agentgauge serve")
        return self

    def run(self, words="", *, code=0, **blanks):
        """Run the next block that holds `words`, and return what it printed. `token="x"` fills in `<token>`."""
        holding = [block for block in self.waiting if words in block.text]
        assert holding, f"No block that is still to be run holds {words!r}"
        self.waiting.remove(block := holding[0])
        text = block.text
        is_code = block.language in ("sh", "console", "python")
        assert not (is_code and _ELSEWHERE.search(text)), (
            f"{block.place} names another host, so mark it as not run"
        )
        for name, value in blanks.items():
            text = text.replace(f"<{name}>", value)
        text = text.replace(PRINTED_URL, self.url or PRINTED_URL)
        try:
            if block.saved_as:
                return self._save(block.saved_as, text)
            if block.starts_server:
                return self._serve(
                    *(_COMMAND.search(text).groups() if block.language == "console" else [text])
                )
            if block.language == "python":
                return self._run_python(text)
            return self._run_console(text) if block.language == "console" else self._run_shell(text, code)
        except AssertionError as failure:
            raise AssertionError(f"{block.place}: {failure}") from None

    def _save(self, name, text):
        path = Path(self._surroundings()[0], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def _serve(self, command, shown=""):
        """Start a server in place of the one that runs, and at its port."""
        port = self.url.rpartition(":")[2] if self.url else 0
        if self._server:
            _stop(self._server)
        command = command.replace("agentgauge serve", f"agentgauge serve --port {port}")
        self._server = self._start([required("bash"), "-ec", command], *self._surroundings(), stderr=None)
        printed = self._server.stdout.readline()
        assert "/sign-in/" in printed and is_shown(printed, shown or "…"), f"{command}\nprinted\n{printed}"
        self.sign_in_link = printed.split()[-1]
        self.url = self.sign_in_link.partition("/sign-in/")[0]
        # What is sent to the default address must reach this server, and never a developer's own.
        (self._scratch / "sitecustomize.py").write_text(
            f"import agentgauge.client.connection as connection\nconnection.DEFAULT_URL = {self.url!r}\n"
        )
        for script in (self.folder / "examples").rglob("*.sh"):
            script.write_text(
                script.read_text(encoding="utf-8").replace(PRINTED_URL, self.url), encoding="utf-8"
            )
        return printed

    def _run_console(self, text):
        steps = _COMMAND.findall(text)
        assert steps and text.startswith("$ "), "A console block starts with $ and a command"
        printed = []
        for (command, shown), (following, status) in zip(steps, [*steps[1:], ("", "")], strict=True):
            if command != "echo $?":
                code = int(status) if following == "echo $?" else 0
                printed.append(self._run_shell(command, code, refusable=bool(shown.strip())))
                assert is_shown(printed[-1], shown.strip() or "…"), f"{command}\nprinted\n{printed[-1]}"
        return "".join(printed)

    def _run_shell(self, commands, code=0, *, refusable=False):
        """Run commands that must end with `code`, and return what they printed.

        A request may be `refusable` where the page shows the reply, since that is then checked.
        """
        self._tell_shell(f"curl_options={'' if refusable else '--fail-with-body'}")
        printed, status = self._tell_shell(commands, may_fail=code != 0)
        assert status == code, f"{commands}\nended with {status}, not {code}, and printed\n{printed}"
        return printed

    def _tell_shell(self, commands, *, may_fail=False):
        """Run commands, and return what they print and their status. A failure that is not expected ends the shell."""
        line = f"status=0; eval {shlex.quote(commands)} </dev/null{' || status=$?' * may_fail}"
        printed, status = _ask(self._shell, rf"{line}; printf '\n\0%s\n' $status")
        return printed, self._shell.wait() if status is None else int(status)

    def _run_python(self, code):
        surroundings = self._surroundings()
        self._python = self._python or self._start([sys.executable, "-c", _INTERPRETER], *surroundings)
        printed, ending = _ask(self._python, json.dumps([code, *surroundings]))
        assert ending is not None, printed
        return printed

    def _surroundings(self):
        """The shell's folder and what it exports."""
        listing = self._scratch / "variables"
        self._tell_shell(f"env -0 > {shlex.quote(str(listing))}")
        variables = dict(pair.split("=", 1) for pair in listing.read_text().split("\0") if pair)
        return variables["PWD"], variables

    def _start(self, command, folder, variables, stderr=subprocess.STDOUT):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        process = subprocess.Popen(
            command, cwd=folder, env=variables, text=True, start_new_session=True, **pipes
        )
        self.callback(_stop, self.enter_context(process))
        return process


def _ask(process, line):
    """Send a line, and return what the process prints before a NUL, and the rest of that line: None if it ended."""
    print(line, file=process.stdin, flush=True)
    printed = []
    for reply in process.stdout:
        if reply.startswith("\0"):
            return "".join(printed)[:-1], reply[1:]
        printed.append(reply)
    return "".join(printed), None


def _stop(process):
    """End a process and whatever it started."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
