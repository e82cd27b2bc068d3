"""The CSV file of a chart in Weights & Biases: the x axis, and then a column `<run> - <metric>` for each line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from agentgauge.formats.base import Bundle, Format, InputFile, Role
from agentgauge.formats.tables.layout import TableLayout, is_index, overruled
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import RowBlock, Table, first_columns, required_table
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import Run
from agentgauge.wording import listing, quoted

_BETWEEN = " - "
_BAND = ("__MIN", "__MAX")


def recognises(file: InputFile) -> bool:
    names = first_columns(file)
    lines = [name for name in names if _BETWEEN in name]
    is_export = file.location.name.startswith("wandb_export") and len(lines) == len(names) - 1 > 0
    has_axis = any(_BETWEEN not in name and not is_index(name) for name in names)
    return has_axis and (is_export or any(name.upper().endswith(_BAND) for name in lines))


def read(file: InputFile) -> Iterator[Run]:
    table = required_table(file)
    axis, lines, header = _axis(table), _lines(table), _columns(file)
    _warn_of_means(file, table, lines)

    def blocks() -> Iterator[RowBlock]:
        for block in table.blocks():
            for (name, namesakes), columns in lines.items():
                run = f"{name} ({namesakes})" if namesakes > 1 else name
                values = [
                    block.columns[columns[m]] if m in columns else [""] * len(block) for m in header[3:]
                ]
                yield RowBlock(
                    block.lines, [[name] * len(block), [run] * len(block), block.columns[axis], *values]
                )

    roles: list[Role] = ["variant", "run", "step"]
    roles += ["metric"] * len(header[3:])
    stacked = Table(header, [], blocks, separator=table.separator)
    return read_measurements(file, stacked, TableLayout(header, overruled(file, header, roles)))


def bundles(own: Sequence[InputFile], _: Sequence[InputFile]) -> Iterator[Bundle]:
    """Bundle the charts of one folder.

    Charts of different metrics show the same runs. Where a metric comes twice, a name may mean two runs.
    """
    for files in grouped(own, lambda file: file.location.parent).values():
        curves = [
            (run, m)
            for file in files
            for run, columns in _lines(required_table(file)).items()
            for m in columns
        ]
        if len(files) > 1 and len(set(curves)) == len(curves) and files[0].options.variant_from != "file":
            yield Bundle(files, partial(_read_together, files))


def _read_together(files: Sequence[InputFile]) -> Iterator[Run]:
    return (replace(run, origin=files[0].name) for file in files for run in read(file))


def _axis(table: Table) -> int:
    return next(
        index for index, name in enumerate(table.header) if _BETWEEN not in name and not is_index(name)
    )


def _lines(table: Table) -> dict[tuple[str, int], dict[str, int]]:
    """Each run's column for each metric. Runs may share a name, so they are also counted among their namesakes."""
    lines: defaultdict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    seen: Counter[str] = Counter()
    for index, column in enumerate(table.header):
        name, _, metric = column.rpartition(_BETWEEN)
        if name and metric.lower() != "_step" and not metric.upper().endswith(_BAND):
            seen[column] += 1
            lines[name.removeprefix("Group: "), seen[column]][metric] = index
    return lines


def _columns(file: InputFile) -> tuple[str, ...]:
    table = required_table(file)
    metrics = dict.fromkeys(metric for columns in _lines(table).values() for metric in columns)
    return ("variant", "run", table.header[_axis(table)], *metrics)


def _warn_of_means(file: InputFile, table: Table, lines: dict[tuple[str, int], dict[str, int]]) -> None:
    # The line of a group has a band around it, and a heading such as `Group: ppo`.
    means = [
        name
        for (name, _), columns in lines.items()
        for column in list(columns.values())[:1]
        if ": " in table.header[column]
        and (low := table.find(table.header[column] + _BAND[0])) is not None
        and any(cells[low] != cells[column] for cells in table.sample)
    ]
    if means:
        file.warn(
            "averaged",
            f"each of {listing(map(quoted, means), most=3)} is a mean over runs, and counts as one run.",
            hint="To see how much the runs differ, export the chart without grouping.",
        )


FORMAT = Format("wandb-chart", "a W&B chart export", recognises, read, columns=_columns, bundles=bundles)
