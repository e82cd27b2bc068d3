"""The references that no foreign key declares: ids inside JSON, keys and addresses.

A feature that stores such a reference adds a function here, and a line to `FIXES`.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Connection, select

from agentgauge.services.access import Caller, user_id
from agentgauge.services.secrets import digest, new_secret
from agentgauge.store.rows import Values
from agentgauge.store.tables.ratings import InvitationRow

_NOBODY = 0
_IMPORTER = -1


@dataclass
class Move:
    """An import under way. `ids` takes each table's old ids to its new, and `files` does so for artifacts."""

    target: Connection
    caller: Caller
    old_project_id: int
    project_id: int
    ids: defaultdict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    files: dict[str, str] = field(default_factory=dict)

    def new(self, table: str, old: int | str) -> int:
        """An id that matches nothing where the archive lacks the row, so that it cannot match a stranger's."""
        return self.ids[table].get(int(old), _NOBODY)


def _member(row: Values, move: Move) -> bool:
    return move.ids["users"].get(row["user_id"]) != move.caller.user_id


def _job(row: Values, move: Move) -> bool:
    """A sweep that was running goes on here. An unfinished import does not, as its files stay behind."""
    move.ids["users"][_IMPORTER] = user_id(move.caller)
    row["user_id"], row["subject_id"] = _IMPORTER, move.new("sweeps", row["subject_id"])
    if row["state"] == "running":
        row["state"] = "cancelled" if row["cancel_requested"] else "queued"
    return bool(row["kind"] == "sweep" and row["subject_id"])


def _import(row: Values, _move: Move) -> bool:
    row["folder"] = None
    return bool(row["stage"] != "draft")


def _artifact(row: Values, move: Move) -> bool:
    row["file"] = move.files.setdefault(row["file"], secrets.token_hex(16))
    return True


def _saved_verdict(row: Values, move: Move) -> bool:
    document = msgspec.json.decode(row["document"])
    answer = document["answer"]
    answer["tree_id"] = move.new("trees", answer["tree_id"])
    for unit in (*document["runs"], *(value["unit"] for value in answer["units"])):
        if unit["kind"] == "run":
            unit["key"] = str(move.new("runs", unit["key"]))
    row["document"] = msgspec.json.encode(document)
    return True


def _rater(row: Values, move: Move) -> bool:
    kind, _, old = row["key"].partition(":")
    if kind == "user":
        new = move.new("users", old)
        row["key"] = f"user:{new}" if new else f"former:{new_secret()}"
    return True


def _rating(row: Values, move: Move) -> bool:
    """An answer cites journal lines as `<run id>:<line>`."""
    for answer in (*(row["answers"] or {}).values(), *(row["draft"] or {}).values()):
        if "lines" in answer:
            cited = (line.split(":") for line in answer["lines"])
            answer["lines"] = [f"{move.new('runs', run)}:{line}" for run, line in cited]
    return True


def _rating_sheet(row: Values, move: Move) -> bool:
    row["made_variant_ids"] = [move.new("variants", old) for old in row["made_variant_ids"]]
    return True


def _invitation(row: Values, move: Move) -> bool:
    row["variant_ids"] = [move.new("variants", old) for old in row["variant_ids"]]
    _keep_link(row, move, InvitationRow)
    return True


def _keep_link(row: Values, move: Move, table: type[InvitationRow]) -> None:
    """A link goes on working after a move. On the server that it came from, it stays with the original."""
    if move.target.scalar(select(table.id).where(table.digest == row["digest"])):
        row["digest"] = digest(new_secret())


# Each changes a row in place, before its foreign keys are followed, and says whether to keep it.
FIXES: dict[str, Callable[[Values, Move], bool]] = {
    "members": _member,
    "jobs": _job,
    "imports": _import,
    "artifacts": _artifact,
    "saved_verdicts": _saved_verdict,
    "raters": _rater,
    "ratings": _rating,
    "rating_sheets": _rating_sheet,
    "invitations": _invitation,
}
# The tables whose new ids a fix needs, beyond those that foreign keys put first.
NEEDS = {
    "jobs": ("sweeps",),
    "saved_verdicts": ("runs",),
    "rating_sheets": ("variants",),
    "invitations": ("variants",),
}
