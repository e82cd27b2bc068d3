"""The views of a verdict, live and saved."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request, Response
from pydantic import Field, field_validator

from agentgauge.access.roles import Caller
from agentgauge.charts import ranking, reasons, tree
from agentgauge.charts.base import Colours, apart, colours
from agentgauge.charts.frozen import Picture
from agentgauge.charts.tree import Address, Branch
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.history.history import selection_for
from agentgauge.features.ratings.blindness import reads_ratings
from agentgauge.features.runs import variants
from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.saved_verdicts import SavedVerdict
from agentgauge.features.verdicts.verdicts import VerdictAnswer, VerdictQuestion
from agentgauge.formats.spreadsheet import Worksheet
from agentgauge.scoring.results import VariantScore, Verdict
from agentgauge.scoring.scores.readings import UnitValue, finite
from agentgauge.scoring.summaries.panorama import Standing
from agentgauge.store.database import Database
from agentgauge.web.downloads import csv_download, xlsx_download
from agentgauge.web.templating import url
from agentgauge.web.views import (
    LazyCharts,
    NodeName,
    Refers,
    TreeId,
    VariantName,
    VariantNames,
    View,
    ViewParameters,
    ViewResult,
    shared,
)
from agentgauge.wording import quoted

_MOST_WORST_UNITS = 10

TableFormat = Literal["csv", "xlsx"]


class VerdictQuery(ViewParameters):
    """The parameters of a verdict that the API's schema lists."""

    tree: TreeId = Field(None, description="A tree's id. By default, the one that the project opens on.")
    version: int | None = Field(None, description="The tree's version. By default, its newest.")
    node: NodeName = Field(None, description="Judge only the sub-tree under this node.")
    leaf: Annotated[tuple[str, ...], Refers("nodes")] = Field(
        (), description="Judge only these leaves, with their paths."
    )
    variant: VariantNames = Field((), description="Compare only these variants.")
    running: bool = Field(False, description="Count runs that are still running.")
    all_variants: bool = Field(
        False,
        description="Rank all, even where a baseline is pinned, and list all of a long project's if they fit.",
    )
    before: VariantName = Field(None, description="Compare only the window of builds just before this one.")
    first: VariantName = Field(None, description="Explain this variant's gap to `second`.")
    second: VariantName = None


class VerdictParameters(VerdictQuery):
    """What a verdict is asked about.

    `weight.NAME=0.5` tries another weight for a node. `drawn` is the variant whose scores the tree shows.
    """

    path = "/verdict"

    weight: Annotated[dict[str, float], Refers("nodes")] = Field(default_factory=dict)
    drawn: VariantName = None

    @field_validator("weight", mode="before")
    @classmethod
    def _check_weights(cls, weights: dict[str, Any]) -> dict[str, Any]:
        for name, text in weights.items():
            try:
                is_number = math.isfinite(float(text))
            except ValueError:
                is_number = False
            if not is_number:
                cause = f"The weight of {quoted(name)} must be a number, not {quoted(text)}."
                raise BadInput(cause, field=f"weight.{name}")
        return weights

    @property
    def question(self) -> VerdictQuestion:
        alike = self.model_dump(exclude={"leaf", "variant", "weight"})
        return VerdictQuestion(leaves=self.leaf, variants=self.variant, weights=self.weight, **alike)


class SavedVerdictParameters(ViewParameters):
    path = "/verdicts/{verdict_id:int}"

    verdict_id: Annotated[int, Refers("saved_verdicts")]
    # A saved verdict keeps the names that its variants had.
    drawn: str | None = None


async def _asked(request: Request, _for_the_schema: Annotated[VerdictQuery, Query()]) -> VerdictParameters:
    return VerdictParameters.of_request(request)


AskedVerdict = Annotated[VerdictParameters, Depends(_asked)]


@dataclass(frozen=True)
class VerdictParts:
    """What is shown of an answer. `palette` has its variants' own colours, and `chosen` is asked for on the tree."""

    answer: VerdictAnswer
    project_id: int
    palette: Colours
    node_address: Address
    chosen: str | None

    @property
    def verdict(self) -> Verdict:
        return self.answer.verdict

    @property
    def uses_ratings(self) -> bool:
        return reads_ratings(node.metric for node in self.verdict.nodes if node.metric)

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
    def branches(self) -> Branch | None:
        return tree.branches(self.verdict, self.drawn) if self.drawn and self.verdict.nodes[1:] else None

    @property
    def worst_units(self) -> list[UnitValue]:
        """The lowest runs behind a leaf.

        Those that diverged or crashed come first, and those of scenarios that do not count last.
        """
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

    @cached_property
    def charts(self) -> LazyCharts:
        """The charts that this verdict has something for."""
        verdict, gap, units, drawn = self.verdict, self.answer.gap, self.answer.units, self.drawn
        draw: dict[str, Callable[[], Picture]] = {}
        if verdict.outcome != "no_score":
            banded = any(variant.interval for variant in verdict.variants)
            bands = "Each band is a 95% interval: the true score is very likely within it." if banded else ""
            draw["ranking-chart"] = lambda: Picture(ranking.ranking(verdict, self.colours), bands)
        if gap and verdict.nodes[1:]:
            draw["waterfall"] = lambda: Picture(
                reasons.waterfall(gap, self.colours),
                "Each bar has the colour of the variant that it favours.",
            )
        if drawn and verdict.nodes[1:]:
            draw["icicle"] = lambda: Picture(
                tree.icicle(tree.branches(verdict, drawn), drawn.name, self.node_address),
                "Each node is as tall as its share of the weight.",
            )
            scores = (at.score for variant in verdict.variants for at in variant.nodes.values())
            if verdict.variants[1:] and any(score is not None for score in scores):
                draw["heatmap"] = lambda: Picture(
                    tree.heatmap(verdict, self.node_address), "Orange is low and blue is high."
                )
        if (firmness := verdict.firmness) and firmness.weights:
            draw["tornado"] = lambda: Picture(
                reasons.tornado(firmness, verdict.variants[0].name, self.colours),
                "The most fragile weight is at the top.",
            )
        if units:
            draw["units"] = lambda: Picture(
                ranking.units_behind(verdict, units, self.colours, self.unit_address),
                hint="Click a dot to open that run." if verdict.nodes[0].kind in (None, "run") else "",
            )
        return LazyCharts(draw)


@dataclass(frozen=True, kw_only=True)
class VerdictResult(ViewResult[Any]):
    """A verdict, which can be pinned whole. `saved` is None for a live one."""

    title: str
    parts: VerdictParts
    saved: SavedVerdict | None = None

    @property
    def answer(self) -> VerdictAnswer:
        return self.parts.answer


@shared
def live_verdict(db: Database, caller: Caller, project_id: int, asked: VerdictParameters) -> VerdictResult:
    answer = verdicts.ask(db, caller, project_id=project_id, question=asked.question, wait=False)
    ranked = {variant.name for variant in answer.verdict.variants if variant.score is not None}
    pair = {
        key: name if name in ranked else None
        for key, name in dict(asked).items()
        if key in ("first", "second")
    }
    shown = asked.but(tree=answer.tree_id, drawn=None, **pair)

    def node_address(node: str) -> str:
        return shown.but(node=node, leaf=()).address(project_id)

    palette = _palette(db, caller, project_id, answer)
    parts = VerdictParts(answer, project_id, palette, node_address, asked.drawn)
    # A chosen pair, or the drawn variant, is compared with the same others whichever baseline comes later.
    compared = tuple(each.name for each in answer.verdict.variants) if answer.baseline else shown.variant
    held = shown.but(variant=compared, all_variants=not compared)
    narrowed = dict.fromkeys(["", *parts.charts], held) if shown.first or shown.second else {}
    return VerdictResult(
        parameters=shown,
        sentence=answer.verdict.headline,
        charts=parts.charts,
        narrowed=narrowed | {"icicle": held.but(drawn=parts.drawn and parts.drawn.name)},
        uses_ratings=parts.uses_ratings,
        title=asked.node or answer.verdict.tree,
        parts=parts,
    )


@shared
def saved_verdict(
    db: Database, caller: Caller, project_id: int, asked: SavedVerdictParameters
) -> VerdictResult:
    saved = saved_verdicts.get(db, caller, verdict_id=asked.verdict_id)
    if saved.project_id != project_id:
        raise NotFound(f"This project has no saved verdict {saved.id}.")
    palette = _palette(db, caller, project_id, saved.answer)
    parts = VerdictParts(saved.answer, project_id, palette, lambda _: None, asked.drawn)
    return VerdictResult(
        parameters=asked,
        sentence=saved.headline,
        charts=parts.charts,
        uses_ratings=parts.uses_ratings,
        title=saved.title,
        parts=parts,
        saved=saved,
    )


def _palette(db: Database, caller: Caller, project_id: int, answer: VerdictAnswer) -> Colours:
    """Give the answer's variants their own colours. One that was renamed since it was saved still needs one."""
    shown = [variant.name for variant in answer.verdict.variants]
    every = colours(dict.fromkeys([*variants.names(db, caller, project_id=project_id), *shown]))
    return {name: every[name] for name in shown}


def _unshown_rows(verdict: Verdict, standing: Standing) -> Iterator[tuple[Any, ...]]:
    """List the bare scores of the builds that the verdict does not show, as rows of its table."""
    shown = {variant.name for variant in verdict.variants}
    for node in verdict.nodes:
        for name, score in zip(standing.panorama.variants, standing.scores[node.name].tolist(), strict=True):
            if name not in shown:
                yield node.name, name, finite(score), None, None, None, node.unit, None, None


def verdict_download(
    answer: VerdictAnswer, table_format: TableFormat, standing: Standing | None = None
) -> Response:
    """Write every variant at every node as a table. A workbook also has the ranking, the reasons and the sentence.

    `standing` has the builds that the answer does not show. The name of a file that lacks them says so.
    """
    verdict, gap, coverage = answer.verdict, answer.gap, answer.coverage
    rows, name = [*tree.table_rows(verdict)], verdict.tree
    if standing is not None:
        rows += _unshown_rows(verdict, standing)
    elif coverage is not None:
        name += f" ({coverage.shown} of {coverage.builds} builds)"
    if table_format == "csv":
        return csv_download(tree.TABLE_COLUMNS, rows, name)
    ranked = ranking.ranking(verdict, {})
    sheets = [Worksheet("Ranking", ranked.columns, ranked.rows), Worksheet("Nodes", tree.TABLE_COLUMNS, rows)]
    if gap is not None:
        why = reasons.waterfall(gap, {})
        sheets.append(Worksheet("Why", why.columns, why.rows))
    sheets.append(
        Worksheet(
            "In words",
            ["Verdict"],
            [[text] for text in (verdict.headline, verdict.design, *verdict.warnings) if text],
        )
    )
    return xlsx_download(sheets, name)


VERDICT = View("verdict", VerdictParameters, live_verdict)
SAVED_VERDICT = View("saved_verdict", SavedVerdictParameters, saved_verdict)
