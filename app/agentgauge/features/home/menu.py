"""A project's menu."""

from dataclasses import dataclass

from agentgauge.access.roles import Caller
from agentgauge.features.samples.contents import parts_in_use
from agentgauge.store.database import Database


@dataclass(frozen=True, slots=True)
class MenuEntry:
    """One entry of a project's menu.

    `path` follows the project's own address. A page marks its entry by setting `section` to it.
    """

    path: str
    title: str


ENTRIES = (
    MenuEntry("", "Overview"),
    MenuEntry("verdict", "Verdict"),
    MenuEntry("matches", "Matches"),
    MenuEntry("dashboards", "Dashboards"),
    MenuEntry("history", "History"),
    MenuEntry("metrics", "Metrics"),
    MenuEntry("ratings", "Ratings"),
    MenuEntry("journals", "Journals"),
    MenuEntry("sweeps", "Sweeps"),
    MenuEntry("trees", "Trees"),
    MenuEntry("runs", "Runs"),
    MenuEntry("imports", "Add data"),
    MenuEntry("team", "Team"),
)


_ALWAYS = {"", "verdict", "imports"}


def menu(db: Database, caller: Caller, project_id: int) -> tuple[list[MenuEntry], list[MenuEntry]]:
    """List the parts that the project uses, and then the rest."""
    paths = parts_in_use(db, caller, project_id=project_id) | _ALWAYS
    used = [entry for entry in ENTRIES if entry.path in paths]
    return used, [entry for entry in ENTRIES if entry not in used]
