"""What the pages draw of a verdict, whether it is live or saved."""

from dataclasses import dataclass
from functools import cached_property

from agentgauge.charts import ranking, reasons, tree
from agentgauge.charts.base import Chart, Colours, apart
from agentgauge.charts.tree import Address, Branch
from agentgauge.features.history.history import selection_for
from agentgauge.features.verdicts.verdicts import Answer
from agentgauge.scoring.results import VariantScore, Verdict
from agentgauge.scoring.scores.readings import UnitValue
from agentgauge.web.templating import url

_MOST_WORST_UNITS = 10


@dataclass(frozen=True)
class VerdictView:
    """A part is None where the verdict has nothing for it. `chosen` is the variant asked for on the tree."""

    answer: Answer
    project_id: int
    palette: Colours
    node_address: Address
    chosen: str | None = None

    @property
    def verdict(self) -> Verdict:
        return self.answer.verdict

    @cached_property
    def colours(self) -> Colours:
        pair = (self.answer.gap.first, self.answer.gap.second) if self.answer.gap else ()
        return apart(self.palette, (*pair, *(variant.name for variant in self.verdict.variants)))

    @cached_property
    def drawn(self) -> VariantScore | None:
        """The variant on the tree: the one chosen, else the build held against the baseline, else the leader."""
        variants = self.verdict.variants
        return min(
            variants, key=lambda v: (v.name != self.chosen, v.name == self.answer.baseline), default=None
        )

    @cached_property
    def shared_leaves(self) -> tuple[VariantScore, list[str]] | None:
        """The incomplete variant that lacks least, and the leaves on which it can be compared all the same."""
        variants = self.verdict.variants
        incomplete = [
            variant
            for variant in variants
            if variant.status == "PARTIALLY_BOUND" and not variant.lacks_scenarios
        ]
        if not incomplete or not variants[1:]:
            return None
        closest = min(incomplete, key=lambda variant: len(variant.missing))
        leaves = [node.name for node in self.verdict.nodes if node.metric]
        shared = [
            name for name in leaves if all(v.nodes[name].score is not None for v in (closest, variants[0]))
        ]
        return (closest, shared) if 0 < len(shared) < len(leaves) else None

    @cached_property
    def ranking(self) -> Chart | None:
        return None if self.verdict.outcome == "no_score" else ranking.ranking(self.verdict, self.colours)

    @cached_property
    def branches(self) -> Branch | None:
        return tree.branches(self.verdict, self.drawn) if self.drawn and self.verdict.nodes[1:] else None

    @cached_property
    def icicle(self) -> Chart | None:
        if self.branches is None or self.drawn is None:
            return None
        return tree.icicle(self.branches, self.drawn.name, self.node_address)

    @cached_property
    def heatmap(self) -> Chart | None:
        variants = self.verdict.variants
        any_score = any(at.score is not None for variant in variants for at in variant.nodes.values())
        return tree.heatmap(self.verdict, self.node_address) if variants[1:] and any_score else None

    @cached_property
    def waterfall(self) -> Chart | None:
        gap = self.answer.gap
        return reasons.waterfall(gap, self.colours) if gap and self.verdict.nodes[1:] else None

    @cached_property
    def tornado(self) -> Chart | None:
        firmness = self.verdict.firmness
        if firmness is None or not firmness.weights:
            return None
        return reasons.tornado(firmness, self.verdict.variants[0].name, self.colours)

    @cached_property
    def units(self) -> Chart | None:
        if not self.answer.units:
            return None
        return ranking.units_behind(self.verdict, self.answer.units, self.colours, self.unit_address)

    @property
    def worst_units(self) -> list[UnitValue]:
        """Those that diverged or crashed come first, and those of scenarios that do not count last."""
        ordered = sorted(
            self.answer.units, key=lambda v: (v.left_out == "scenario", v.score is not None, v.score)
        )
        return ordered[:_MOST_WORST_UNITS]

    def unit_address(self, value: UnitValue) -> str | None:
        """The page that shows one run's side of the leaf: its curve, or its journal."""
        metric, unit, home = self.verdict.nodes[0].metric, value.unit, f"/projects/{self.project_id}"
        if unit.kind != "run" or metric is None:
            return None
        if metric.startswith("journal."):
            return url(f"{home}/journals/{unit.key}", kind=selection_for(metric).kind or None)
        return url(f"{home}/metrics", metric=metric, variant=unit.variant, run=unit.key)
