"""A project's menu."""

from dataclasses import dataclass

from starlette.requests import Request


@dataclass(frozen=True, slots=True)
class Entry:
    """`path` follows the project's own address. A page marks its entry by setting `section` to it."""

    path: str
    title: str


ENTRIES = (
    Entry("", "Overview"),
    Entry("verdict", "Verdict"),
    Entry("history", "History"),
    Entry("metrics", "Metrics"),
    Entry("ratings", "Ratings"),
    Entry("journals", "Journals"),
    Entry("sweeps", "Sweeps"),
    Entry("trees", "Trees"),
    Entry("runs", "Runs"),
    Entry("imports", "Add data"),
)


def menu(request: Request, project_id: int) -> tuple[list[Entry], list[Entry]]:
    """The parts that the project uses, then the rest."""
    return list(ENTRIES), []
