"""What a tab of a sweep's page is, what it is given, and what it shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from agentgauge.anytime.analyses import answers
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.analyses.tables import AnalysisTable
from agentgauge.anytime.plan import Plan
from agentgauge.charts.base import Chart
from agentgauge.charts.sweeps.grids import CellAddress


@dataclass(frozen=True, slots=True)
class TabInput:
    """The heatmaps that a tab draws on: those `chosen`, of `everything` in the sweep."""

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
        """The complete heatmaps in which seeing can be weighed against talking."""
        return [each for each in self.complete if each.two_way]


@dataclass(frozen=True, slots=True)
class TabContents:
    """What one tab shows. It is false while empty.

    `overviews` take the page's whole width, and `charts` stand side by side. Pins store the keys of both, so a key
    says what its chart is about, and never changes.
    """

    findings: Sequence[str] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)
    overviews: Mapping[str, Chart] = field(default_factory=dict)
    table: AnalysisTable | None = None

    def __bool__(self) -> bool:
        return bool(self.findings or self.charts or self.overviews or self.table)


@dataclass(frozen=True, slots=True)
class SweepTab:
    """One tab of a sweep's page, which is also a section of its report.

    `analysis` names the table behind it, `fits` tells whether a plan can have it, and `answer` opens its page.

    `paired` tabs have two charts for each mode, those `in_bits` show ranges as entropy, and `finer` ones
    stand in a menu.
    """

    key: str
    title: str
    analysis: str
    show: Callable[[TabInput], TabContents]
    method: str
    fits: Callable[[Plan], bool] = lambda _: True
    answer: Callable[[TabInput], str] = lambda asked: answers.headline(asked.everything)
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
