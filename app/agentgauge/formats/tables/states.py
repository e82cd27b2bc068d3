"""What a `State` or `Status` column says of its run."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from agentgauge.formats.cells import BOOLEANS, parse_number
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.rows import RowBlock
from agentgauge.records.runs import RunState, plain_name

_OWNERS = ("", "run ", "job ", "trial ", "exit ", "final ", "end ", "slurm ", "training ")
STATE_NAMES = tuple(f"{owner}{noun}" for owner in _OWNERS for noun in ("state", "status"))

# Only a program breaks down so. Slurm cuts a long state short, as in `OUT_OF_ME+`.
_BREAKDOWNS = re.compile(
    "crash(ed)?|error(ed)?|exception|traceback|segfault|diverge(d|nce)|interrupted|preempted|evicted|revoked"
    "|aborted|cancell?ed|oom(killed)?|outofme(mory)?|(node|boot)fail(ure)?"
)
# An attempt in a game may also fail or run out of time, and a character be killed.
_SETBACKS = "failed fail failure killed pruned timeout timedout timelimit deadline"
_WORDS: dict[RunState, str] = {
    "finished": "finished completed complete done ok success succeeded successful terminated converged solved",
    "running": "running inprogress started pending queued scheduled waiting requeued suspended completing",
    "crashed": _SETBACKS,
}
_STATES = {word: state for state, words in _WORDS.items() for word in words.split()}
_OF_PROGRAMS = frozenset({"finished", "completed", "converged"})
_DENIALS = frozenset({"no", "not", "non", "without"})
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=1024)
def state_of(cell: str, *, outcomes: bool = False) -> RunState | None:
    """The state that a cell such as `FINISHED`, `timed out` or `failed (exit 9)` names, if any.

    In a column of `outcomes`, a run that failed at its task has finished all the same.
    """
    if is_breakdown(cell):
        return "crashed"
    state = _STATES.get(_word(cell))
    return "finished" if outcomes and state == "crashed" else state


def is_breakdown(cell: str) -> bool:
    """Whether a cell such as `NODE_FAIL` or `RuntimeError: CUDA` says that the program itself failed."""
    words = _words(cell)
    if _STATES.get(_word(cell)) in ("finished", "running") or not _DENIALS.isdisjoint(words[:2]):
        return False
    phrases = ("".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
    return any(map(_BREAKDOWNS.fullmatch, phrases))


def are_states(cells: Collection[str]) -> bool:
    """Whether a column's distinct cells say how runs ended, unlike `passed` and `failed`, or `idle` and `running`."""
    states = {state_of(cell) for cell in cells}
    if None in states:
        of_programs = any(map(is_breakdown, cells)) or not _OF_PROGRAMS.isdisjoint(map(_word, cells))
        return "crashed" in states and of_programs
    return bool(states)


def repeats_a_result(blocks: Iterable[RowBlock], layout: TableLayout, column: int) -> bool:
    """Whether some metric is 0 wherever the column says `failed` or the like, and 1 wherever it says `success`."""
    seen: dict[str, set[float | None]] = {}
    refuted: set[str] = set()
    for block in blocks:
        results = {cell: _result(cell) for cell in block.columns[column].distinct}
        for names, cells in _metrics(block, layout, refuted):
            for name, state, cell in set(zip(names, block.columns[column], cells, strict=False)):
                if name in refuted or results[state] is None:
                    continue
                if BOOLEANS.get(cell.lower(), parse_number(cell)) != results[state]:
                    refuted.add(name)
                seen.setdefault(name, set()).add(results[state])
        if not layout.all("value") and len(refuted) == len(layout.all("metric")):
            return False
    return any(len(found) == 2 and name not in refuted for name, found in seen.items())


def _metrics(
    block: RowBlock, layout: TableLayout, without: Collection[str]
) -> Iterable[tuple[Iterable[str], Sequence[str]]]:
    """Each column of measurements, after the name of the metric in each of its rows."""
    for index in layout.all("metric"):
        if layout.header[index] not in without:
            yield repeat(layout.header[index]), block.columns[index]
    for name, value in zip(layout.all("name"), layout.all("value"), strict=False):
        yield block.columns[name], block.columns[value]


def _result(cell: str) -> float | None:
    """The 0 or 1 that a state would be as a result."""
    return None if is_breakdown(cell) else {"crashed": 0.0, "finished": 1.0}.get(state_of(cell) or "")


def _words(cell: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(cell[:200])]


def _word(cell: str) -> str:
    whole = plain_name(cell)
    return whole if whole in _STATES else next(iter(re.findall(r"[a-z]+", cell.lower())), "")
