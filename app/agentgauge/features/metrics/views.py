"""The views of one metric: by variant, by run or by agent, and as a heatmap over two parameters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

from pydantic import Field

from agentgauge.access.roles import Caller
from agentgauge.charts import metrics as charts
from agentgauge.charts.base import Chart, Colours, apart, colours
from agentgauge.charts.frozen import Picture
from agentgauge.charts.metrics import heatmap as heatmap_chart
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.metrics import heatmaps, metrics, selection
from agentgauge.features.metrics.heatmaps import Heatmap, HeatmapSubject
from agentgauge.features.metrics.metrics import By, MetricRuns, Order
from agentgauge.features.metrics.selection import MetricSelection
from agentgauge.features.ratings.blindness import reads_ratings
from agentgauge.features.runs import variants
from agentgauge.features.samples import older
from agentgauge.features.samples.windows import BuildWindow
from agentgauge.features.trees import trees
from agentgauge.records.samples import Unit
from agentgauge.scoring.series.curves import Curve
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.verdicts.one_metric import MetricStanding
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window
from agentgauge.web.views import (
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
from agentgauge.wording import count, listing

# As many as can be told apart in one chart.
_LINES_AT_ONCE: dict[By, int] = {"variant": 10, "run": 40, "agent": 10}
_ROWS_AT_ONCE = 15
_MOST_RUNS_OFFERED = 500


class MetricParameters(ViewParameters):
    path = "/metrics"

    metric: str | None = None
    variant: VariantNames = ()
    scenario: str | None = None
    run: Annotated[int | None, Refers("runs")] = None
    by: By | None = None
    agent: str | None = None
    over_agents: str = "mean"
    order: Order = "newest"
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    before: VariantName = None


@dataclass(frozen=True, slots=True)
class MetricDrawing:
    """A chart of one `page` of lines or of variants, with the `standings` of the variants in it."""

    chart: Chart
    page: Page[Curve] | Page[MetricStanding]
    standings: list[MetricStanding]
    caption: str
    problem: str | None = None


@dataclass(frozen=True, kw_only=True)
class MetricResult(ViewResult[MetricParameters]):
    """One metric's chart, with the page's choices of metric, variant and run.

    `with_agents` are the runs that could be shown by agent, and `leaves` those of the tree that read the metric.
    `window` has the builds that are shown, unless variants or a run were named.
    """

    measured: MetricRuns
    drawing: MetricDrawing
    colours: Colours
    metric_names: list[str]
    variant_names: list[str]
    with_agents: list[Unit]
    leaves: list[Node]
    window: BuildWindow | None


@shared
def show_metric(
    db: Database, caller: Caller, project_id: int, asked: MetricParameters
) -> ViewResult[MetricParameters]:
    """Show a metric: by default the first that the tree reads. It is a `MetricResult` unless there is none."""
    known = list(dict.fromkeys(it.name for it in older.metrics_of(db, caller, project_id=project_id).sampled))
    if not known and not asked.metric:
        return ViewResult(parameters=asked)
    stored = trees.of_project(db, caller, project_id=project_id)
    leaves = stored.tree.root.leaves() if stored else []
    own = selection.metrics_of_run(db, caller, run_id=asked.run) if asked.run and not asked.metric else []
    name = asked.metric or _first_metric(own or known, leaves)

    load = cache(lambda narrowed: metrics.load(db, caller, project_id=project_id, selection=narrowed))
    window = None
    if not asked.variant:
        window = older.window_with(
            db, caller, project_id=project_id, metric=name, scenario=asked.scenario, before=asked.before
        )
    builds = None if window is None else window.names
    chosen = MetricSelection(name, asked.variant, asked.run, asked.scenario, asked.over_agents, builds)
    chosen, by, with_agents = _settled(load, chosen, asked.by)
    measured, names = load(chosen), variants.names(db, caller, project_id=project_id)
    if measured.has_lines or by == "agent":
        drawing = _lines(db, measured, by, asked, colours(names))
    else:
        drawing = _rows(measured, asked, colours(names))
    caption = " ".join([drawing.caption, *_remarks(measured, drawing.page, by, asked)])
    agent = asked.agent if by == "agent" and drawing.problem is None else None
    window, sentence = window if chosen.run_id is None else None, measured.summary.finding
    if window and not window.is_whole:
        sentence = f"Among {window.words}, {sentence}"
    return MetricResult(
        parameters=asked.but(metric=name, run=chosen.run_id, by=by, agent=agent),
        sentence=sentence,
        charts={"chart": Picture(drawing.chart, caption)} if drawing.page.total else {},
        uses_ratings=reads_ratings([name]),
        measured=measured,
        drawing=drawing,
        colours=apart(colours(names), (each.variant for each in drawing.standings)),
        metric_names=list(dict.fromkeys([*known, name])),
        variant_names=names,
        with_agents=with_agents,
        leaves=[leaf for leaf in leaves if leaf.metric == name],
        window=window,
    )


def _first_metric(names: list[str], leaves: list[Node]) -> str:
    return next((leaf.metric for leaf in leaves if leaf.metric and leaf.metric in names), names[0])


def _settled(
    load: Callable[[MetricSelection], MetricRuns], chosen: MetricSelection, by: By | None
) -> tuple[MetricSelection, By, list[Unit]]:
    """Find what can be shown of what was asked for, and the runs that could be shown by agent."""
    whole = replace(chosen, run_id=None)
    if not load(chosen).summary.standings:  # The metric was changed to one that this run lacks.
        chosen = whole
    by = by or ("variant" if chosen.run_id is None else "agent")
    with_agents = load(chosen).with_agents
    if by != "agent" or not with_agents:
        return chosen, "run" if by == "agent" else by, with_agents
    offered = dict.fromkeys([*load(whole).with_agents[-_MOST_RUNS_OFFERED:], with_agents[-1]])
    return replace(chosen, run_id=int(with_agents[-1].key)), by, list(offered)


def _rows(measured: MetricRuns, asked: MetricParameters, palette: Colours) -> MetricDrawing:
    metric = measured.summary.metric
    page = metrics.standings_page(measured, Window(_ROWS_AT_ONCE, asked.offset), asked.order)
    if metric.type == "category":
        chart, caption = charts.shares(metric, page.items), "Each agent's last value in each run."
    else:
        chart = charts.dots(metric, page.items, apart(palette, (each.variant for each in page.items)))
        caption = f"The mean with its 95% interval, and a small dot for each {measured.attempt}."
    return MetricDrawing(chart, page, page.items, caption)


def _lines(
    db: Database, measured: MetricRuns, by: By, asked: MetricParameters, palette: Colours
) -> MetricDrawing:
    metric, window, problem = measured.summary.metric, Window(_LINES_AT_ONCE[by], asked.offset), None
    try:
        page = metrics.curves(db, measured, by=by, window=window, agent=asked.agent, order=asked.order)
    except NotFound as unknown_agent:
        page, problem = metrics.curves(db, measured, by=by, window=window), unknown_agent.message
    if by == "agent":
        chart = charts.by_agent(metric, page.items, stepped=measured.stepped)
    else:
        draw = charts.by_variant if by == "variant" else charts.by_run
        chart = draw(metric, page.items, palette, stepped=measured.stepped)
    if any(curve.band for curve in page.items):
        caption = "The mean of each variant's runs, with its 95% interval."
        thinning = "The paler band reaches the runs' highest and lowest values, so no spike is hidden."
    else:
        caption, thinning = f"A line for each {by}.", "Long lines are thinned, keeping their highs and lows."
    if any(curve.thinned for curve in page.items):
        caption = f"{caption} {thinning}"
    standings = {each.variant: each for each in measured.summary.standings}
    drawn = dict.fromkeys(curve.variant for curve in page.items)
    return MetricDrawing(
        chart, page, [standings[name] for name in drawn if name in standings], caption, problem
    )


def _remarks(
    measured: MetricRuns, page: Page[Curve] | Page[MetricStanding], by: By, asked: MetricParameters
) -> Iterator[str]:
    """Say how a chart of runs or variants combines agents, and which of them it leaves out."""
    if by == "agent":
        return
    if measured.with_agents:
        yield f"A run's value is the {asked.over_agents} over its agents."
    if page.total > page.limit and not page.offset:
        which, noun = ("newest", "run") if measured.has_lines and by == "run" else (asked.order, "variant")
        yield f"These are the {len(page.items)} {which} of {count(page.total, noun)}."


class HeatmapParameters(ViewParameters):
    """What a heatmap shows: `show` is `metric:NAME` or `node:NAME`, and without it `node` names the node."""

    path = "/metrics/heatmap"

    show: str | None = None
    tree: TreeId = None
    node: NodeName = None
    over_steps: str = "last"
    over_agents: str = "mean"
    x: str | None = None
    y: str | None = None
    before: VariantName = None


@dataclass(frozen=True, kw_only=True)
class HeatmapResult(ViewResult[HeatmapParameters]):
    """A heatmap, or the `problem` that prevents one. `choices` title the values of `show`, and one is `chosen`."""

    choices: dict[str, str]
    chosen: str
    subject: HeatmapSubject
    axes: list[str]
    window: BuildWindow
    heatmap: Heatmap | None = None
    problem: str | None = None


@shared
def show_heatmap(db: Database, caller: Caller, project_id: int, asked: HeatmapParameters) -> HeatmapResult:
    """Show a heatmap: by default the tree's score, over the first two parameters that vary."""
    stored = trees.of_project(db, caller, project_id=project_id, tree_id=asked.tree)
    nodes = stored.tree.root.walk() if stored else ()
    choices = {f"node:{node.name}": f"Score: {node.name}" for node in nodes}
    known = older.metrics_of(db, caller, project_id=project_id).sampled
    choices |= {f"metric:{each.name}": each.name for each in known if each.type != "category"}
    chosen = asked.show or (f"node:{asked.node}" if asked.node else next(iter(choices), ""))
    kind, _, name = chosen.partition(":")
    if kind == "metric":
        subject = HeatmapSubject(name, asked.over_steps, over_agents=asked.over_agents)
        shown = asked.but(show=chosen, tree=None, node=None)
    else:
        subject = HeatmapSubject(node=name, tree_id=stored.id if stored else None)
        shown = asked.but(show=None, tree=subject.tree_id, node=name if asked.show else asked.node)
    is_node = kind != "metric" and (not name or f"node:{name}" in choices)
    read = stored.tree.under(name or None).metrics if stored and is_node else {name}
    window = heatmaps.window_for(db, caller, project_id=project_id, metrics=len(read), before=asked.before)
    axes = heatmaps.axes(db, caller, project_id=project_id, window=window)
    result = HeatmapResult(
        parameters=shown, choices=choices, chosen=chosen, subject=subject, axes=axes, window=window
    )
    if len(axes) < 2 or not choices:
        return result

    x = asked.x or axes[0]
    y = asked.y if asked.y and asked.y != x else next(other for other in axes if other != x)
    result = replace(result, parameters=shown.but(x=x, y=y))
    try:
        found = heatmaps.heatmap(
            db, caller, project_id=project_id, subject=subject, x=x, y=y, before=asked.before
        )
    except BadInput as refusal:
        return replace(result, problem=refusal.message)
    drawn = {"chart": _heatmap_picture(found)} if any(cell.value is not None for cell in found.cells) else {}
    return replace(
        result, sentence=found.finding, charts=drawn, uses_ratings=reads_ratings(read), heatmap=found
    )


def _heatmap_picture(found: Heatmap) -> Picture:
    pooled = f", whatever their {listing(found.pooled)}" if found.pooled else ""
    return Picture(
        heatmap_chart(found.name, found.unit, found.x, found.y, found.cells),
        f"A cell holds all the runs with those two values{pooled}. Running runs count; crashed ones do not.",
    )


METRIC = View("metric", MetricParameters, show_metric)
HEATMAP = View("heatmap", HeatmapParameters, show_heatmap)
