"""A project's menu."""

from dataclasses import dataclass

from starlette.requests import Request

from agentgauge.services.contents import parts_in_use


@dataclass(frozen=True, slots=True)
class Entry:
    """`path` follows the project's own address. A page marks its entry by setting `section` to it."""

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


def menu(request: Request, project_id: int) -> tuple[list[Entry], list[Entry]]:
    """The parts that the project uses, then the rest."""
    used = parts_in_use(request.app.state.db, request.state.caller, project_id=project_id) | _ALWAYS
    return [entry for entry in ENTRIES if entry.path in used], [
        entry for entry in ENTRIES if entry.path not in used
    ]
