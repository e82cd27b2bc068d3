"""The Metrics page: one metric by variant, by run or by agent."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from agentgauge.charts import metrics as charts
from agentgauge.charts.base import Colours, apart, colours
from agentgauge.errors import NotFound
from agentgauge.features.metrics import metrics, selection
from agentgauge.features.metrics.metrics import By, Order, View
from agentgauge.features.metrics.selection import Selection
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.records.samples import Unit
from agentgauge.scoring.series.reducers import OVER_AGENTS
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.downloads import csv_download
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/metrics")

# As many as can be told apart in one chart.
_AT_ONCE: dict[By, int] = {"variant": 10, "run": 40, "agent": 10}
_ROWS_AT_ONCE = 15
_MOST_RUNS_OFFERED = 500


@router.get("")
def metric_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    metric: str = "",
    variant: Annotated[tuple[str, ...], Query()] = (),
    scenario: str = "",
    run: int | None = None,
    by: By | None = None,
    agent: str = "",
    over_agents: str = "mean",
    order: Order = "newest",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    csv: bool = False,
) -> Response:
    known = list(dict.fromkeys(each.name for each in samples.list_metrics(db, caller, project_id=project.id)))
    live = selection.heard_lately(db, caller, project_id=project.id)
    if not known and not metric:
        return render(request, "metrics/empty.html", project=project)
    stored = trees.of_project(db, caller, project_id=project.id)
    leaves = list(stored.tree.root.leaves()) if stored else []
    own = selection.metrics_of_run(db, caller, run_id=run) if run is not None and not metric else []
    metric = metric or _first_metric(own or known, leaves)
    chosen = Selection(metric, tuple(filter(None, variant)), run, scenario or None, over_agents)
    names = variants.names(db, caller, project_id=project.id)
    look = cache(lambda narrowed: metrics.look(db, caller, project_id=project.id, selection=narrowed))
    chosen, by, with_agents = _settled(look, chosen, by)
    query = {"metric": chosen.metric, "variant": chosen.variants, "scenario": chosen.scenario}
    query["over_agents"] = None if over_agents == "mean" else over_agents
    picture = _picture(db, look(chosen), by, offset, agent, order, colours(names))
    palette = apart(colours(names), (each.variant for each in picture["standings"]))
    if csv:
        return csv_download(picture["chart"].columns, picture["chart"].rows, picture["chart"].title)
    options = {
        "metric": _options(dict.fromkeys([*known, chosen.metric])),
        "variant": [("", "All variants"), *_options(names)],
        "scenario": [
            ("", "All scenarios"),
            *_options(selection.scenarios(db, caller, project_id=project.id)),
        ],
        "over_agents": _options(OVER_AGENTS),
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
        order=order,
        leaves=[leaf for leaf in leaves if leaf.metric == metric],
        unmatched=survey.notice(db, caller, project_id=project.id),
        view=look(chosen),
        colours=palette,
        **picture,
    )


def _first_metric(names: list[str], leaves: list[Node]) -> str:
    """The first of these that the tree reads, else the first."""
    return next((leaf.metric for leaf in leaves if leaf.metric and leaf.metric in names), names[0])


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


def _picture(
    db: Database, view: View, by: By, offset: int, agent: str, order: Order, palette: Colours
) -> dict[str, Any]:
    """The chart, the page of things that it shows, and the standings of their variants."""
    metric, found = view.summary.metric, view.summary.standings
    if not view.has_lines and by != "agent":
        rows = metrics.standings_page(view, Window(_ROWS_AT_ONCE, offset), order)
        chart = (
            charts.shares(metric, rows.items)
            if metric.type == "category"
            else charts.dots(metric, rows.items, apart(palette, (each.variant for each in rows.items)))
        )
        return {"chart": chart, "page": rows, "standings": rows.items, "thinned": False, "problem": None}
    window, problem = Window(_AT_ONCE[by], offset), None
    try:
        page = metrics.curves(db, view, by=by, window=window, agent=agent or None, order=order)
    except NotFound as unknown_agent:
        page, problem = metrics.curves(db, view, by=by, window=window), unknown_agent.message
    if by == "variant":
        chart = charts.by_variant(metric, page.items, palette, stepped=view.stepped)
    elif by == "run":
        chart = charts.by_run(metric, page.items, palette, stepped=view.stepped)
    else:
        chart = charts.by_agent(metric, page.items, stepped=view.stepped)
    standings = {each.variant: each for each in found}
    shown = dict.fromkeys(curve.variant for curve in page.items)
    return {
        "chart": chart,
        "page": page,
        "standings": [standings[name] for name in shown if name in standings],
        "thinned": any(curve.thinned for curve in page.items),
        "problem": problem,
    }
