"""Stable-Baselines3's monitor file: a row for each episode, with its reward, length and time."""

from collections.abc import Iterator
from dataclasses import replace

from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.cells import parse_number
from agentgauge.formats.tables.layout import Layout, is_index, overruled, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import Block, Table, has_columns, required_table
from agentgauge.records.runs import Run
from agentgauge.wording import quoted

_NAMES = {"r": "episode_reward", "l": "episode_length"}
_STEP = "running total of l"


def recognises(file: InputFile) -> bool:
    if not has_columns(file, "r", "l", "t"):
        return False
    return set(usual_roles(required_table(file), {})) <= {"metric", "ignore"}


def read(file: InputFile) -> Iterator[Run]:
    table = required_table(file)
    own: dict[int, Role] = {table.find("t") or 0: "time", len(table.header): "step"}
    header = (*table.header, _STEP)
    suggested = [
        own.get(index) or ("ignore" if is_index(name) else "metric") for index, name in enumerate(header)
    ]
    renamed = {table.find(short) or 0: (name, None) for short, name in _NAMES.items()}
    stepped = replace(table, header=header, blocks=lambda: _with_steps(file, table))
    layout = Layout(header, overruled(file, header, suggested), renamed, episodes=True)
    return read_measurements(file, stepped, layout)


def _with_steps(file: InputFile, table: Table) -> Iterator[Block]:
    column = table.find("l") or 0
    total = 0
    for block in table.blocks():
        steps = []
        for line, cell in zip(block.lines, block.columns[column], strict=True):
            total += (
                int(cell)
                if cell.isascii() and cell.isdigit() and len(cell) < 16
                else _length(file, cell, line)
            )
            steps.append(str(total))
        yield Block(block.lines, [*block.columns, steps])


def _length(file: InputFile, cell: str, line: int) -> int:
    """A length is whole, so 1,000 and 1.000 both mean a thousand."""
    lengths = [parse_number(cell, mark) for mark in (".", ",")]
    whole = [int(length) for length in lengths if length is not None and length.is_integer() and length >= 0]
    if not whole:
        raise file.refusal(
            f"{quoted(cell)} is not an episode's length, which later steps depend on.", line, "l"
        )
    return max(whole)


FORMAT = Format("monitor", "a Stable-Baselines3 monitor file", recognises, read)
