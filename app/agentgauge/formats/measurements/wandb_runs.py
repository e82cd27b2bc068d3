"""The table of runs in Weights & Biases: a row for each, with facts about it, its config and its summary."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, takewhile
from typing import Any

from agentgauge.errors import naming_options
from agentgauge.formats.base import Format, InputFile, Role, find_column, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.measurements.settings import flattened, scenario_key, varied
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.header import TASK_NAMES, USUAL_NAMES
from agentgauge.formats.tables.layout import TableLayout, is_index, overruled
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import RowBlock, Table, first_columns, required_table, table_of
from agentgauge.records.runs import Run, is_seed
from agentgauge.wording import listing, quoted

_DISTINCTIVE = frozenset({"State", "Notes", "User", "Tags", "Created", "Runtime", "Sweep"})
_FACTS = _DISTINCTIVE | {
    *("Name", "ID", "Group", "Job Type", "Hostname", "Description", "Commit", "GitHub", "Agent"),
    *("Updated", "End Time", "GPU Count", "GPU Type"),
}
# What the script that W&B offers for exporting a project writes.
_SCRIPTED = frozenset({"summary", "config", "name"})
# W&B adds these to each run's summary, and to each row of its history.
_ADDED = frozenset({"_step", "_runtime", "_timestamp"})
_LAST_STEPS = ("epoch", "global_step", "trainer/global_step", "train/global_step", "train/epoch")
_RUN = "run's name"


@dataclass(frozen=True)
class _Runs:
    """The cells of each column. `config` are the columns that are known to be settings."""

    header: Sequence[str]
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    config: Sequence[int]

    def distinct(self, *columns: int) -> int:
        return len(set(zip(*(self.columns[column] for column in columns), strict=True)))


def recognises(file: InputFile) -> bool:
    names = [name for name in _as_written(first_columns(file)) if not is_index(name)]
    facts = _DISTINCTIVE.intersection(names)
    has_facts = len(facts) > 2 and facts >= {"Created", "Runtime"}
    is_export = "Name" in names and file.location.name.startswith("wandb_export")
    return set(names) == _SCRIPTED or has_facts or is_export or _has_a_run_a_row(file, names)


def _has_a_run_a_row(file: InputFile, names: Sequence[str]) -> bool:
    """Whether each row names another run, so that a step beside it is only where that run ended.

    A history repeats its run's name, and a list of checkpoints has the step in each name.
    """
    lower = {name.lower() for name in names}
    marked = not _ADDED.isdisjoint(lower) or lower >= {"step", "runtime"}
    if find_column(names, "name", "run name", "id") is None or "step" in file.options.roles.values():
        return False
    if not (marked or find_column(names, *_LAST_STEPS) is not None) or not (table := table_of(file)):
        return False
    keys = _found(table, "name", "run name", *(("id", "seed") if marked else ()))
    if not marked:
        placed = _found(table, *USUAL_NAMES["run"], *USUAL_NAMES["agent"], *TASK_NAMES)
        if placed or not keys or _lists_checkpoints(table, keys[0]):
            return False
    seen: set[tuple[str, ...]] = set()
    for _, cells in table.rows():
        if (run := tuple(cells[at] for at in keys)) in seen:
            return False
        seen |= {run} if any(run) else set()
    return len(seen) > 1


def _lists_checkpoints(table: Table, name: int) -> bool:
    steps = _found(table, "step", *_LAST_STEPS)
    return any(all(cells[step] in cells[name] for cells in table.sample) for step in steps)


def _found(table: Table, *names: str) -> list[int]:
    return [at for name in names if (at := table.find(name)) is not None]


def read(file: InputFile) -> Iterator[Run]:
    runs = _runs(file)
    roles = [_role(runs, column) for column in range(len(runs.header))]
    if scenario := scenario_key(
        name for name, role in zip(runs.header, roles, strict=True) if role != "ignore"
    ):
        column = runs.header.index(scenario)
        if not any(map(is_number, runs.columns[column])):
            roles[column] = "scenario"
    variants = _variant_columns(file, runs, roles)
    for column in variants:
        roles[column] = "variant"
    header = (*runs.header, _RUN)
    roles = overruled(file, header, [*roles, "run"])
    blank = any("" in runs.columns[column] for column in variants)
    settings = [column for column in variants if roles[column] == "variant" and column in runs.config]
    by_parameters = blank or any(is_number(runs.columns[column][0]) for column in settings)
    block = RowBlock(runs.lines, [*runs.columns, _numbered(runs.columns[runs.header.index("Name")])])
    table = Table(
        header, [], lambda: iter([block] if block else []), separator=required_table(file).separator
    )
    found = read_measurements(file, table, TableLayout(header, roles, by_parameters=by_parameters))
    # What all the runs of one export share may be what tells them from another's.
    if len(file.peers) > 1 and settings and find_column(runs.header, *USUAL_NAMES["variant"]) is None:
        return (replace(run, variant=f"{file.label}, {run.variant}") for run in found)
    return found


def _as_written(header: Sequence[str]) -> list[str]:
    """A header that was put in capitals, with W&B's own columns as it spells them."""
    spelling = {name.upper(): name for name in _FACTS} if "NAME" in header else {}
    return [spelling.get(name, name) for name in header]


def _respelt(header: Sequence[str]) -> list[str]:
    """A header that someone's script wrote, with the run's name, id and state as W&B's own table has them."""
    spelt = _as_written(header)
    for own, *others in (("Name", "run name", "id"), ("ID",), ("State",), ("Group",)):
        if (column := find_column(spelt, own, *others)) is not None:
            spelt[column] = own
    return spelt


def _role(runs: _Runs, column: int) -> Role:
    name = runs.header[column]
    if name == "State":
        return "state"
    if (name in _FACTS and name != "Runtime") or is_index(name) or name.startswith(("_wandb", "_timestamp")):
        return "ignore"
    # A number that differs in every run may be a result after all, if someone has moved the columns.
    may_be_result = runs.distinct(column) == len(runs.lines) > 1 and all(map(is_number, runs.columns[column]))
    return "parameter" if is_seed(name) or (column in runs.config and not may_be_result) else "metric"


def _variant_columns(file: InputFile, runs: _Runs, roles: Sequence[Role]) -> list[int]:
    """The first of these that gives some variant several runs: a usual column, the group, the name, the config.

    Where there are several exports and nothing varies in this one, none is: the file is the variant.
    """
    name, size = runs.header.index("Name"), len(runs.lines)
    if (usual := find_column(runs.header, *USUAL_NAMES["variant"])) is not None and all(runs.columns[usual]):
        return [usual]
    for column in (find_column(runs.header, "Group"), name):
        if (
            column is not None
            and not {"", "-"} & set(runs.columns[column])
            and 1 < runs.distinct(column) < size
        ):
            return [column]
    scenarios = [column for column, role in enumerate(roles) if role == "scenario"]
    settings = {runs.header[at]: at for at in runs.config if roles[at] in ("parameter", "metric")}
    rows = [
        (
            tuple(runs.columns[at][row] for at in scenarios),
            {key: runs.columns[at][row] for key, at in settings.items() if runs.columns[at][row]},
        )
        for row in range(size)
    ]
    dividing = sorted(settings[key] for key in varied(rows))
    if not dividing and len(file.peers) > 1:
        return []
    repeated = bool(dividing) and runs.distinct(*dividing) < size
    chosen = "variant" in file.options.roles.values() or file.options.variant or file.options.variant_from
    if size > 1 and not chosen:
        names = listing(quoted(runs.header[column]) for column in dividing)
        made = f"the variants are the settings of {names}" if repeated else "each run's name is a variant"
        file.warn(
            "guessed_variants",
            f"{made}.",
            hint=naming_options("To group the runs otherwise, name the columns with", "--variant-by"),
        )
    return dividing if repeated else [name]


def _numbered(names: Sequence[str]) -> list[str]:
    """Number repeated names. Runs may share a name, and are still different runs."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


@once_per_file
def _runs(file: InputFile) -> _Runs:
    table = required_table(file)
    scripted = {name for name in table.header if not is_index(name)} == _SCRIPTED
    header = table.header if scripted else _respelt(table.header)
    layout = TableLayout(header, ["run" if name == "State" else "metric" for name in header])
    rows = list(replace(table, blocks=lambda: without_footer(file, table, layout)).rows())
    lines = [line for line, _ in rows]
    if not scripted:
        columns = [[cells[column] for _, cells in rows] for column in range(len(table.header))]
        if "Name" not in header:
            header, columns = [*header, "Name"], [*columns, [""] * len(lines)]
        names = zip(lines, columns[header.index("Name")], strict=True)
        columns[header.index("Name")] = [name or f"line {line}" for line, name in names]
        return _Runs(header, lines, columns, _config(header))
    configs, summaries = (
        [_dictionary(file, cells[table.header.index(part)], line, part) for line, cells in rows]
        for part in ("config", "summary")
    )
    settings, results = (list(dict.fromkeys(chain.from_iterable(part))) for part in (configs, summaries))
    columns = [
        [cells[table.header.index("name")] for _, cells in rows],
        *([config.get(key, "") for config in configs] for key in settings),
        *([summary.get(key, "") for summary in summaries] for key in results),
    ]
    return _Runs(["Name", *settings, *results], lines, columns, range(1, 1 + len(settings)))


def _config(header: Sequence[str]) -> list[int]:
    # The config comes before the summary, and each is in alphabetical order. Nothing else marks the border.
    rest = [column for column, name in enumerate(header) if name not in _FACTS and not is_index(name)]
    rest = list(takewhile(lambda column: header[column].lower() not in _ADDED, rest))
    breaks = [before for before, after in pairwise(rest) if header[after] < header[before]]
    seeds = [column for column in rest if is_seed(header[column]) and column <= min(breaks, default=column)]
    last = breaks[0] if len(breaks) == 1 and seeds else max(seeds, default=-1)
    return [column for column in rest if column <= last]


def _dictionary(file: InputFile, cell: str, line: int, column: str) -> dict[str, str]:
    try:
        found = _literal(ast.parse(cell or "{}", mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        found = None
    if not isinstance(found, dict):
        raise file.refusal(f"{quoted(cell)} is not a dictionary as Python prints it.", line, column)
    return flattened(found)


def _literal(node: ast.expr) -> Any:
    """As `ast.literal_eval`, but what is no literal, such as `nan`, stays as its text."""
    if isinstance(node, ast.Dict):
        return {
            _literal(key): _literal(value) for key, value in zip(node.keys, node.values, strict=True) if key
        }
    return node.value if isinstance(node, ast.Constant) else ast.unparse(node)


FORMAT = Format("wandb-runs", "a W&B runs export", recognises, read, columns=lambda file: _runs(file).header)
