"""`python -m agentgauge` with only the light client, whose one command is `send`. It exits as the product's does."""

import argparse
import sys
from pathlib import Path

from agentgauge import __version__
from agentgauge.client.sending import send_spool
from agentgauge.errors import Refusal
from agentgauge.wording import quoted, visible


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m agentgauge",
        description="Deliver the runs that were logged while the server was away.",
    )
    parser.add_argument("--version", action="version", version=f"agentgauge-client {__version__}")
    parser.add_argument("command", type=_command, metavar="send", help="The client's only command.")
    parser.add_argument(
        "folder",
        nargs="?",
        type=_folder,
        metavar="FOLDER",
        help="The spool. Else AGENTGAUGE_SPOOL, else your own.",
    )
    parser.add_argument("--url", help="The server. Else AGENTGAUGE_URL.")
    parser.add_argument("--token", help="The server's token. Else AGENTGAUGE_TOKEN.")
    parser.add_argument(
        "--redirect", action="store_true", help="Also send the runs that were meant for another address."
    )
    given = parser.parse_intermixed_args()
    try:
        send_spool(given.folder, given.url, given.token, redirect=given.redirect, say=_say, warn=_warn)
    except Refusal as refusal:
        parser.exit(2, f"Error: {visible(refusal.message)}\n")


def _command(name: str) -> str:
    if name != "send":
        raise argparse.ArgumentTypeError(
            f"only AgentGauge's client is installed, which has no command {quoted(visible(name))}. "
            "For all commands, run `pip install .` in AgentGauge's clone, with Python 3.11 or newer."
        )
    return name


def _folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{visible(name)} is not a folder.")
    return Path(name)


def _say(line: str) -> None:
    print(visible(line))


def _warn(line: str) -> None:
    print(f"Warning: {visible(line)}", file=sys.stderr)


main()
