"""A project's menu."""

from dataclasses import dataclass

from agentgauge.access.roles import Caller
from agentgauge.features.samples.contents import parts_in_use
from agentgauge.store.database import Database


@dataclass(frozen=True, slots=True)
class Entry:
    """One entry of a project's menu.

    `path` follows the project's own address. A page marks its entry by setting `section` to it.
    """

    path: str
    title: str


ENTRIES = (
    Entry("", "Overview"),
    Entry("verdict", "Verdict"),
    Entry("dashboards", "Dashboards"),
    Entry("history", "History"),
    Entry("metrics", "Metrics"),
    Entry("ratings", "Ratings"),
    Entry("journals", "Journals"),
    Entry("sweeps", "Sweeps"),
    Entry("trees", "Trees"),
    Entry("runs", "Runs"),
    Entry("imports", "Add data"),
    Entry("team", "Team"),
)


_ALWAYS = {"", "verdict", "imports"}


def menu(db: Database, caller: Caller, project_id: int) -> tuple[list[Entry], list[Entry]]:
    """List the parts that the project uses, and then the rest."""
    used = parts_in_use(db, caller, project_id=project_id) | _ALWAYS
    return [entry for entry in ENTRIES if entry.path in used], [
        entry for entry in ENTRIES if entry.path not in used
    ]
