"""The rows of Mesa's `batch_run`, saved as a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from agentgauge.errors import naming_options
from agentgauge.formats.base import Format, InputFile, Role, once_per_file
from agentgauge.formats.tables.grouping import distinct_rows
from agentgauge.formats.tables.layout import Settings, grid_layout, is_index, varying
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import Table, has_columns, required_table
from agentgauge.records.runs import Run, is_seed
from agentgauge.wording import listing, quoted

_OWN: dict[str, Role] = {"RunId": "run", "iteration": "ignore", "Step": "step", "AgentID": "agent"}


@dataclass(frozen=True)
class _Batch:
    """The columns of a batch that describe the model.

    `model` are the columns that are not an agent's; `settings` the values of the parameters among them.
    """

    model: list[int]
    settings: dict[int, set[str]]


def recognises(file: InputFile) -> bool:
    # A table of one's own may also have these three columns; one that names its variants is such.
    if not has_columns(file, "RunId", "iteration", "Step"):
        return False
    table = required_table(file)
    return "RunId" in table.header or table.find("variant") is None


def read(file: InputFile) -> Iterator[Run]:
    table, batch = required_table(file), _batch(file)
    own = {table.find(name): role for name, role in _OWN.items()}
    roles: list[Role] = [
        own.get(index)
        or ("ignore" if is_index(name) else "parameter" if index in batch.settings else "metric")
        for index, name in enumerate(table.header)
    ]
    shared = frozenset() if table.find("AgentID") is None else frozenset(batch.model)
    return read_measurements(
        file, table, grid_layout(file, table.header, roles, varying(file, _settings), shared)
    )


def _settings(file: InputFile) -> Settings:
    return {required_table(file).header[index]: values for index, values in _batch(file).settings.items()}


@once_per_file
def _batch(file: InputFile) -> _Batch:
    """Find the model's columns and its parameters.

    Nothing marks where parameters end: take the shortest stretch that tells the runs apart.
    """
    table = required_table(file)
    own = [table.find(name) for name in _OWN]
    run, iteration, step, agent = (len(table.header) if index is None else index for index in own)
    model = [
        index for index in range(step + 1, agent) if index not in own and not is_index(table.header[index])
    ]
    runs, changing = _first_rows(table, [run, iteration, *model])
    told: list[tuple[str, ...]] = [(row[iteration],) for row in runs]
    stretch: list[int] = []
    for index in model:
        if len(set(told)) == len(runs) or index in changing:
            break
        stretch.append(index)
        told = [(*key, row[index]) for key, row in zip(told, runs, strict=True)]
    if len(set(told)) < len(runs) and "variant" not in file.options.roles.values():
        file.warn(
            "guessed_variants",
            'the columns after "Step" do not tell the runs apart, as Mesa\'s parameters do.',
            hint=naming_options("Check the variants, and name the parameters with", "--variant-by"),
        )
    if not stretch and len(runs) > 1 and len(set(told)) == len(runs):
        fixed = list(takewhile(lambda index: index not in changing, model))
        counts_runs = any(row[iteration] != row[run] for row in runs)
        stretch = _settings_beside_a_count(file, table, runs, fixed, counts_runs=counts_runs)
    seeds = [index for index in model if is_seed(table.header[index]) and index not in changing]
    return _Batch(model, {index: {row[index] for row in runs} for index in (*stretch, *seeds)})


def _settings_beside_a_count(
    file: InputFile, table: Table, runs: list[dict[int, str]], fixed: list[int], *, counts_runs: bool
) -> list[int]:
    """The parameters, where each run has an `iteration` of its own.

    That is so where nothing varies, and then it equals `RunId`. But early versions of Mesa count every run
    there, whatever its settings. Their parameters are the first columns that form a whole, repeated grid.
    """
    fixed = [index for index in fixed if not is_seed(table.header[index])]
    varied = [index for index in fixed if len({row[index] for row in runs}) > 1]
    grid: list[int] = []
    cells = 1
    for index in varied:
        cells *= len({row[index] for row in runs})
        sizes = Counter(tuple(row[column] for column in (*grid, index)) for row in runs)
        if len(sizes) != cells or len(set(sizes.values())) > 1 or cells == len(runs):
            break
        grid.append(index)
    if (grid or (varied and counts_runs)) and "variant" not in file.options.roles.values():
        names = listing(quoted(table.header[index]) for index in grid or varied[:1])
        taken = (
            "The variants were made from" if grid and counts_runs else "All runs are one variant, whatever"
        )
        file.warn(
            "guessed_variants",
            f'each run has its own "iteration", so nothing shows which columns are parameters. {taken} '
            f"{names}.",
            hint=naming_options("If that is wrong, name the parameters with", "--variant-by"),
        )
    return [index for index in fixed if index <= grid[-1]] if grid and counts_runs else []


def _first_rows(table: Table, columns: list[int]) -> tuple[list[dict[int, str]], set[int]]:
    """These columns in each run's first row; and those of them that change within a run."""
    run = table.find("RunId") or 0
    runs: dict[str, dict[int, str]] = {}
    changing: set[int] = set()
    for block in table.blocks():
        firsts, groups = distinct_rows([block.columns[run]], len(block))
        known = [
            runs.setdefault(block.columns[run][row], {index: block.columns[index][row] for index in columns})
            for row in firsts.tolist()
        ]
        for index in set(columns) - changing:
            expected = np.array([row[index] for row in known], dtype=object)[groups]
            if expected.tolist() != list(block.columns[index]):
                changing.add(index)
    return list(runs.values()), changing


FORMAT = Format("mesa", "a Mesa batch run", recognises, read)
