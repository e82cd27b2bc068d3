"""The Metrics page: one metric's curves, and a heatmap over two parameters."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from agentgauge.charts import metrics as charts
from agentgauge.charts.base import Colours, colours
from agentgauge.errors import BadInput, NotFound
from agentgauge.pages.current import CurrentProject
from agentgauge.records.samples import Unit
from agentgauge.scoring.series.reducers import OVER_STEPS
from agentgauge.services import samples, trees, variants
from agentgauge.services.access import Caller
from agentgauge.services.metrics import heatmaps, selection, views
from agentgauge.services.metrics.heatmaps import Subject
from agentgauge.services.metrics.selection import Selection
from agentgauge.services.metrics.views import By, View
from agentgauge.services.paging import Window
from agentgauge.store.database import Database
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.downloads import csv_download
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/metrics")

# As many as can be told apart in one chart.
_AT_ONCE: dict[By, int] = {"variant": 10, "run": 40, "agent": 10}
_ROWS_AT_ONCE = 25
_MOST_RUNS_OFFERED = 500


@router.get("")
def metric_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    config: Config,
    metric: str = "",
    variant: Annotated[tuple[str, ...], Query()] = (),
    scenario: str = "",
    run: int | None = None,
    by: By | None = None,
    agent: str = "",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    csv: bool = False,
) -> Response:
    known = list(dict.fromkeys(each.name for each in samples.list_metrics(db, caller, project_id=project.id)))
    live = selection.heard_lately(db, caller, project_id=project.id, seconds=config.silent_after_seconds)
    if not known and not metric:
        return render(request, "metrics/empty.html", project=project)
    metric = metric or _first_metric(db, caller, project.id, run, known)
    chosen = Selection(metric, tuple(filter(None, variant)), run, scenario or None)
    names = variants.names(db, caller, project_id=project.id)
    look = cache(lambda narrowed: views.look(db, caller, project_id=project.id, selection=narrowed))
    chosen, by, with_agents = _settled(look, chosen, by)
    query = {"metric": chosen.metric, "variant": chosen.variants, "scenario": chosen.scenario}
    picture = _picture(db, look(chosen), by, offset, agent, colours(names))
    if csv:
        return csv_download(picture["chart"].columns, picture["chart"].rows, picture["chart"].title)
    options = {
        "metric": _options(dict.fromkeys([*known, chosen.metric])),
        "variant": [("", "All variants"), *_options(names)],
        "scenario": [
            ("", "All scenarios"),
            *_options(selection.scenarios(db, caller, project_id=project.id)),
        ],
    }
    return render(
        request,
        "metrics/metric.html",
        project=project,
        live=live,
        chosen=chosen,
        query=query,
        options=options,
        with_agents=with_agents,
        by=by,
        agent=agent,
        view=look(chosen),
        colours=colours(names),
        **picture,
    )


def _first_metric(db: Database, caller: Caller, project_id: int, run_id: int | None, known: list[str]) -> str:
    """Of the run's metrics, or the project's, the first that its tree reads."""
    own = (run_id is not None and selection.metrics_of_run(db, caller, run_id=run_id)) or known
    stored = trees.of_project(db, caller, project_id=project_id)
    scored = (leaf.metric for leaf in (stored.tree.root.leaves() if stored else ()))
    return next((name for name in scored if name and name in own), own[0])


def _settled(
    look: Callable[[Selection], View], chosen: Selection, by: By | None
) -> tuple[Selection, By, list[Unit]]:
    """What can be shown of what was asked for, and the runs that could be shown by agent."""
    whole = replace(chosen, run_id=None)
    if not look(chosen).summary.standings:  # The metric was changed to one that this run lacks.
        chosen = whole
    by = by or ("variant" if chosen.run_id is None else "agent")
    with_agents = look(chosen).with_agents
    if by != "agent" or not with_agents:
        return chosen, "run" if by == "agent" else by, with_agents
    offered = dict.fromkeys([*look(whole).with_agents[-_MOST_RUNS_OFFERED:], with_agents[-1]])
    return replace(chosen, run_id=int(with_agents[-1].key)), by, list(offered)


def _options(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def _picture(db: Database, view: View, by: By, offset: int, agent: str, palette: Colours) -> dict[str, Any]:
    """The chart, the page of things that it shows, and the standings of their variants."""
    metric, found = view.summary.metric, view.summary.standings
    if not view.has_lines and by != "agent":
        rows = views.newest(found, Window(_ROWS_AT_ONCE, offset))
        chart = (
            charts.shares(metric, rows.items)
            if metric.type == "category"
            else charts.dots(metric, rows.items, palette)
        )
        return {"chart": chart, "page": rows, "standings": rows.items, "thinned": False, "problem": None}
    window, problem = Window(_AT_ONCE[by], offset), None
    try:
        page = views.curves(db, view, by=by, window=window, agent=agent or None)
    except NotFound as unknown_agent:
        page, problem = views.curves(db, view, by=by, window=window), unknown_agent.message
    if by == "variant":
        chart = charts.by_variant(metric, page.items, palette, stepped=view.stepped)
    elif by == "run":
        chart = charts.by_run(metric, page.items, palette, stepped=view.stepped)
    else:
        chart = charts.by_agent(metric, page.items, stepped=view.stepped)
    shown = {curve.variant for curve in page.items}
    return {
        "chart": chart,
        "page": page,
        "standings": [each for each in found if each.variant in shown],
        "thinned": any(curve.thinned for curve in page.items),
        "problem": problem,
    }


@router.get("/heatmap")
def heatmap_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    config: Config,
    show: str = "",
    over_steps: str = "last",
    x: str = "",
    y: str = "",
    tree: int | None = None,
) -> Response:
    """`show` is `metric:NAME` or `node:NAME`."""
    metrics = [
        each.name
        for each in samples.list_metrics(db, caller, project_id=project.id)
        if each.type != "category"
    ]
    stored = trees.of_project(db, caller, project_id=project.id, tree_id=tree)
    choices = {
        f"node:{node.name}": f"Score: {node.name}" for node in (stored.tree.root.walk() if stored else ())
    }
    choices |= {f"metric:{name}": name for name in metrics}
    axes = heatmaps.axes(db, caller, project_id=project.id)
    show = show or next(iter(choices), "")
    kind, _, name = show.partition(":")
    subject = Subject(name, over_steps) if kind == "metric" else Subject(node=name, tree_id=tree)
    heatmap = problem = None
    if len(axes) > 1 and choices:
        x = x or axes[0]
        y = y if y not in ("", x) else next(other for other in axes if other != x)
        try:
            heatmap = heatmaps.heatmap(db, caller, project_id=project.id, subject=subject, x=x, y=y)
        except BadInput as refusal:
            problem = refusal.message
    return render(
        request,
        "metrics/heatmap.html",
        project=project,
        live=selection.heard_lately(db, caller, project_id=project.id, seconds=config.silent_after_seconds),
        choices=choices,
        show=show,
        subject=subject,
        reducers=_options(OVER_STEPS),
        axes=_options(axes),
        x=x,
        y=y,
        heatmap=heatmap,
        problem=problem,
        chart=heatmap and charts.heatmap(heatmap.name, heatmap.unit, x, y, heatmap.cells),
    )
