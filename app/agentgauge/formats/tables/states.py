"""What a `State` or `Status` column says of its run."""

import re
from collections.abc import Collection

from agentgauge.records.runs import RunState, plain_name

STATE_NAMES = ("state", "status", "run state", "run status")

_WORDS: dict[RunState, str] = {
    "finished": "finished completed complete done ok success succeeded successful terminated",
    "running": "running inprogress started pending queued scheduled waiting",
    "crashed": "crashed crash failed fail failure killed error errored exception aborted cancelled canceled "
    "interrupted preempted pruned diverged timeout timedout oom outofmemory",
}
_STATES = {word: state for state, words in _WORDS.items() for word in words.split()}
# Only programs end so. An attempt in a game may also fail, and a character be killed.
_OF_PROGRAMS = frozenset({"finished", "completed", "crashed"})


def state_of(cell: str) -> RunState | None:
    """The state that a cell such as `FINISHED`, `timed out` or `failed (exit 9)` names, if any."""
    return _STATES.get(_word(cell))


def are_states(cells: Collection[str]) -> bool:
    """Whether a column's distinct cells say how runs ended, unlike `passed` and `failed`, or `idle` and `running`."""
    states = {state_of(cell) for cell in cells}
    if None in states:
        return "crashed" in states and not _OF_PROGRAMS.isdisjoint(map(_word, cells))
    return bool(states)


def _word(cell: str) -> str:
    whole = plain_name(cell)
    return whole if whole in _STATES else next(iter(re.findall(r"[a-z]+", cell.lower())), "")
