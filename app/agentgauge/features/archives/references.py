"""The references that no foreign key declares: ids inside JSON and keys.

A feature that stores such a reference adds a function here, and a line to `FIXES`.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import ColumnElement, Table, select
from sqlalchemy.schema import sort_tables

from agentgauge.access.credentials import new_secret
from agentgauge.access.roles import Caller
from agentgauge.features.dashboards.subjects import renumbered
from agentgauge.store.match_packing import numbers_of, unpack
from agentgauge.store.rows import Values
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now

_NOBODY = 0


# Access to a server stays with that server, and caches are made again.
LEFT_BEHIND = frozenset(
    {
        "credentials",
        "join_links",
        "sketches",
        "journal_caches",
        "stamps",
        "summaries",
        "gate_results",
        "match_feeds",
    }
)


@dataclass
class ArchiveImport:
    """An import under way. `ids` takes each table's old ids to its new, and `files` does so for artifacts.

    `names` are those of the archive's users, by their old ids.
    """

    caller: Caller
    old_project_id: int
    project_id: int
    names: dict[int, str]
    ids: defaultdict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    files: dict[str, str] = field(default_factory=dict)

    def new(self, table: str, old: int | str) -> int:
        """The new id of a row or, where the archive lacks the row, one that cannot match a stranger's."""
        return self.ids[table].get(int(old), _NOBODY)


def _job(row: Values, move: ArchiveImport) -> bool:
    """Renumber a job's sweep.

    A sweep that was running goes on, as the importer's. An unfinished import does not, as its files stay behind.
    """
    row["user_id"], row["subject_id"] = None, move.new("sweeps", row["subject_id"])
    if row["state"] == "running":
        row["state"] = "cancelled" if row["cancel_requested"] else "queued"
    return bool(row["kind"] == "sweep" and row["subject_id"])


def _import(row: Values, _move: ArchiveImport) -> bool:
    row["folder"] = None
    return bool(row["stage"] != "draft")


def _artifact(row: Values, move: ArchiveImport) -> bool:
    row["file"] = move.files.setdefault(row["file"], secrets.token_hex(16))
    return True


def _saved_verdict(row: Values, move: ArchiveImport) -> bool:
    document = msgspec.json.decode(row["document"])
    answer = document["answer"]
    answer["tree_id"] = move.new("trees", answer["tree_id"])
    for unit in (*document["runs"], *(value["unit"] for value in answer["units"])):
        if unit["kind"] == "run":
            unit["key"] = str(move.new("runs", unit["key"]))
    row["document"] = msgspec.json.encode(document)
    return True


def _rater(row: Values, move: ArchiveImport) -> bool:
    kind, _, old = row["key"].partition(":")
    if kind == "user":
        row["key"], row["name"] = f"former:{new_secret()}", move.names.get(int(old), row["name"])
    return True


def _rating(row: Values, move: ArchiveImport) -> bool:
    """Renumber the runs that a rating cites.

    An answer cites journal lines as `<run id>:<line>`. A draft is its rater's alone, and stays behind.
    """
    row["draft"] = None
    for answer in (row["answers"] or {}).values():
        if "lines" in answer:
            cited = (line.split(":") for line in answer["lines"])
            answer["lines"] = [f"{move.new('runs', run)}:{line}" for run, line in cited]
    return row["answers"] is not None


def _rating_sheet(row: Values, move: ArchiveImport) -> bool:
    row["made_variant_ids"] = [move.new("variants", old) for old in row["made_variant_ids"]]
    return row["imported_at"] is not None


def _invitation(row: Values, _move: ArchiveImport) -> bool:
    """Revoke an invitation.

    It is kept for its record of who rated what. Those who joined by a shared link end with it.
    """
    if row["parent_id"] is None:
        row["revoked_at"] = row["revoked_at"] or now()
    return True


def _match_chunk(row: Values, _move: ArchiveImport) -> bool:
    """Refuse a chunk whose matches are damaged, or are not those that its row tells of."""
    numbers = numbers_of(unpack(row["data"]))
    if not 0 < row["first"] == numbers.min() <= numbers.max() == row["last"] < 2**31:
        raise ValueError("A chunk of matches has other numbers than its row.")
    return True


def _pin(row: Values, move: ArchiveImport) -> bool:
    row["parameters"] = row["parameters"] and renumbered(row["parameters"], move.new)
    return True


# Each changes a row in place, before its foreign keys are followed, and says whether to keep it.
FIXES: dict[str, Callable[[Values, ArchiveImport], bool]] = {
    "jobs": _job,
    "imports": _import,
    "artifacts": _artifact,
    "saved_verdicts": _saved_verdict,
    "raters": _rater,
    "ratings": _rating,
    "rating_sheets": _rating_sheet,
    "invitations": _invitation,
    "pins": _pin,
    "match_chunks": _match_chunk,
}
# The tables whose new ids a fix needs, beyond those that foreign keys put first.
NEEDS = {
    "jobs": ("sweeps",),
    "saved_verdicts": ("runs",),
    "rating_sheets": ("variants",),
    "pins": ("variants", "runs", "rubrics", "sweeps", "trees", "saved_verdicts"),
}


def carried(project_id: int) -> dict[Table, ColumnElement[bool]]:
    """Return each table with a project's rows, owners first, and the condition that picks those rows.

    This follows from the tables' foreign keys, so an archive carries a new table by itself.
    """
    tables = metadata().tables
    owned: dict[Table, ColumnElement[bool]] = {tables["projects"]: tables["projects"].c.id == project_id}
    for table in sort_tables(tables.values()):
        if table.name in LEFT_BEHIND or table in owned:
            continue
        links = [key for key in table.foreign_keys if key.column.table in owned and not key.parent.nullable]
        if "project_id" in table.c:
            owned[table] = table.c.project_id == project_id
        elif links:
            owner = min(links, key=lambda key: key.parent.name)
            owned[table] = owner.parent.in_(select(owner.column).where(owned[owner.column.table]))
    return owned
