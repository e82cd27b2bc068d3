"""The Metrics page's heatmap over two parameters."""

from fastapi import APIRouter, Request, Response

from agentgauge.charts.heatmap import heatmap as heatmap_chart
from agentgauge.errors import BadInput
from agentgauge.features.metrics import heatmaps, selection
from agentgauge.features.metrics.heatmaps import Subject
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_STEPS
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/metrics")


@router.get("/heatmap")
def heatmap_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    show: str = "",
    over_steps: str = "last",
    over_agents: str = "mean",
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
    subject = (
        Subject(name, over_steps, over_agents=over_agents)
        if kind == "metric"
        else Subject(node=name, tree_id=tree)
    )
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
        live=selection.heard_lately(db, caller, project_id=project.id),
        choices=choices,
        show=show,
        subject=subject,
        reducers=OVER_STEPS,
        axes=axes,
        over_agents=list(OVER_AGENTS),
        x=x,
        y=y,
        heatmap=heatmap,
        problem=problem,
        chart=heatmap and heatmap_chart(heatmap.name, heatmap.unit, x, y, heatmap.cells),
    )
