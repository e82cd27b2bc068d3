"""The Metrics page, and its heatmap."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.metrics import selection, views
from agentgauge.features.metrics.views import HeatmapParameters, MetricParameters, MetricResult
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects.current import CurrentProject
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_STEPS
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.downloads import csv_download
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/metrics")

_NEWEST_WATCHED = 200


@router.get("")
def metric_page(
    request: Request, project: CurrentProject, caller: SignedIn, db: Db, csv: bool = False
) -> Response:
    asked = MetricParameters.of_request(request)
    result = views.show_metric(db, caller, project.id, asked)
    if not isinstance(result, MetricResult):
        return render(request, "metrics/empty.html", project=project)
    if csv:
        chart = result.drawing.chart
        return csv_download(chart.columns, chart.rows, chart.title)
    # The newest variants are where a script's next runs go, whichever are shown.
    watched = {*result.variant_names[-_NEWEST_WATCHED:], *(each.variant for each in result.drawing.standings)}
    return render(
        request,
        "metrics/metric.html",
        project=project,
        live=selection.heard_lately(db, caller, project_id=project.id, builds=watched),
        asked=asked,
        result=result,
        scenarios=selection.scenarios(db, caller, project_id=project.id),
        over_agents=list(OVER_AGENTS),
        unmatched=survey.notice(db, caller, project_id=project.id),
    )


@router.get("/heatmap")
def heatmap_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    result = views.show_heatmap(db, caller, project.id, HeatmapParameters.of_request(request))
    return render(
        request,
        "metrics/heatmap.html",
        project=project,
        result=result,
        live=selection.heard_lately(db, caller, project_id=project.id, builds=result.window.names),
        reducers=OVER_STEPS,
        over_agents=list(OVER_AGENTS),
    )
