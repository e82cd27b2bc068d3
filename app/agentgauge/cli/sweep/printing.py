"""Prints a sweep's results: the answer first, and then the numbers behind it."""

from collections.abc import Sequence

import numpy as np
import rich.table

from agentgauge.anytime.analyses import advice, answers, tables
from agentgauge.anytime.analyses.surface import Surface, by_size
from agentgauge.charts.base import spaced
from agentgauge.cli.output import PlainConsole
from agentgauge.wording import number

_GRID_LINES = 8
# Wide enough that no column is cut; a terminal wraps what is left over.
_TABLE_WIDTH = 250


def print_result(surfaces: Sequence[Surface], analysis: str | None) -> None:
    if analysis is not None:
        PlainConsole().print(advice.opening(surfaces), style="bold")
        _print_table(tables.table(analysis, surfaces))
    elif surfaces[0].panel.plan.target_score is not None:
        _print_advice(surfaces)
    else:
        _print_heatmaps(surfaces)


def _print_advice(surfaces: Sequence[Surface]) -> None:
    console = PlainConsole()
    for index, alike in enumerate(by_size(surfaces)):
        if index:
            console.print()
        console.print(advice.sentence(alike), style="bold")
        if rows := advice.rows(alike):
            console.print()
            _print_table(tables.AnalysisTable(advice.COLUMNS, rows))
        if rows and alike[0].panel.mode == "policy":
            console.print()
            console.print(answers.headline(alike))


def _print_heatmaps(surfaces: Sequence[Surface]) -> None:
    console, headline, policy = PlainConsole(), answers.headline(surfaces), surfaces[0].panel.plan.policy
    console.print(headline, style="bold")
    for surface in (each for each in surfaces if not policy or each.panel.mode == "policy"):
        if surface.complete and (finding := answers.finding(surface)) != headline:
            console.print()
            console.print(finding)
        if surface.score.size > 1:
            console.print(_grid(surface))
    if policy:
        console.print()
        _print_table(tables.table("comparison", surfaces))


def _print_table(table: tables.AnalysisTable) -> None:
    listed, console = rich.table.Table(*table.columns, box=None), PlainConsole()
    for row in table.rows:
        listed.add_row(*(number(each, 4) if isinstance(each, float | None) else str(each) for each in row))
    console.width = _TABLE_WIDTH
    console.print(listed if table.rows else "The table has no rows.")


def _grid(surface: Surface) -> rich.table.Table:
    """Tabulate evenly spaced rows and columns of the heatmap, as many as fit a terminal."""
    panel = surface.panel
    rows, columns = (spaced(length, _GRID_LINES) for length in surface.score.shape)
    grid = rich.table.Table("sensor \\ radio", box=None)
    for column in columns:
        grid.add_column(str(panel.communication[column]), justify="right")
    for row in rows:
        scores = ("–" if np.isnan(score) else f"{score:z.3f}" for score in surface.score[row, columns])
        grid.add_row(str(panel.observation[row]), *scores)
    return grid
