"""What a view of a sweep is, what it is given, and what it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentgauge.anytime.analyses import answers
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.analyses.tables import Table
from agentgauge.anytime.plan import Plan
from agentgauge.charts.base import Chart
from agentgauge.charts.sweeps.grids import CellAddress


@dataclass(frozen=True, slots=True)
class Asked:
    """`chosen` are the heatmaps to show, of `everything` in the sweep."""

    chosen: Sequence[Surface]
    everything: Sequence[Surface]
    address: CellAddress | None = None

    @property
    def plan(self) -> Plan:
        return self.everything[0].panel.plan

    @property
    def complete(self) -> list[Surface]:
        return [surface for surface in self.chosen if surface.complete]

    @property
    def two_way(self) -> list[Surface]:
        """Those in which seeing can be weighed against talking."""
        return [each for each in self.complete if each.two_way]


@dataclass(frozen=True, slots=True)
class Shown:
    """`overviews` take the page's whole width, and `charts` stand side by side. It is false while empty."""

    findings: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    overviews: Sequence[Chart] = ()
    table: Table | None = None

    def __bool__(self) -> bool:
        return bool(self.findings or self.charts or self.overviews or self.table)


@dataclass(frozen=True, slots=True)
class View:
    """`analysis` names the table behind it, `fits` tells whether a plan can have it, and `answer` opens its page.

    `paired` views have two charts for each mode, those `in_bits` show ranges as entropy, and `finer` ones
    stand in a menu.
    """

    key: str
    title: str
    analysis: str
    show: Callable[[Asked], Shown]
    method: str
    fits: Callable[[Plan], bool] = lambda _: True
    answer: Callable[[Asked], str] = lambda asked: answers.headline(asked.everything)
    paired: bool = False
    in_bits: bool = False
    finer: bool = False


def varies_sensor(plan: Plan) -> bool:
    return len(plan.observation) > 1 and any(panel.sees for panel in plan.panels)


def varies_radio(plan: Plan) -> bool:
    return len(plan.communication) > 1 and any(panel.talks for panel in plan.panels)


def varies_either(plan: Plan) -> bool:
    return varies_sensor(plan) or varies_radio(plan)


def varies_both(plan: Plan) -> bool:
    return varies_sensor(plan) and varies_radio(plan)
