"""The view of a leaf's scale, drawn over the values that it is applied to."""

from agentgauge.access.roles import Caller
from agentgauge.charts.base import Colours, colours
from agentgauge.charts.frozen import Picture
from agentgauge.charts.scales import scale_chart
from agentgauge.features.ratings.blindness import reads_ratings
from agentgauge.features.runs import variants
from agentgauge.features.trees import drafts, trees
from agentgauge.scoring.starter.observed import Observed
from agentgauge.scoring.trees.edits import is_group
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.database import Database
from agentgauge.web.views import NodeName, TreeId, View, ViewParameters, ViewResult, shared
from agentgauge.wording import number


class ScaleParameters(ViewParameters):
    path = "/trees/{tree:int}"

    tree: TreeId = None
    version: int | None = None
    node: NodeName = None


@shared
def scale(
    db: Database, caller: Caller, project_id: int, asked: ScaleParameters
) -> ViewResult[ScaleParameters]:
    stored = trees.get(db, caller, tree_id=asked.tree or 0, version=asked.version, project_id=project_id)
    leaf = stored.tree.find(asked.node) if asked.node else stored.tree.root
    observed = Observed() if is_group(leaf) else drafts.data_of(db, caller, project_id=project_id, leaf=leaf)
    palette = colours(variants.names(db, caller, project_id=project_id))
    return scale_of(asked, leaf, observed, palette)


def scale_of(
    asked: ScaleParameters, leaf: Node, observed: Observed, palette: Colours
) -> ViewResult[ScaleParameters]:
    """Draw a leaf's scale, if it has a curve. The editor also draws those of leaves that are not saved yet."""
    shown = asked.but(node=leaf.name)
    if is_group(leaf) or leaf.undecided or isinstance(leaf.scale, Categories):
        return ViewResult(parameters=shown)
    unit = leaf.unit or (observed.metric.unit if observed.metric else None)
    caption = "This metric has no values yet."
    if ends := observed.ends:
        caption = f"Values run from {number(ends[0])} to {number(ends[1])}"
        caption += f" in {observed.covers}." if observed.covers else "."
    chart = scale_chart(leaf.scale, observed.values, palette, unit)
    return ViewResult(
        parameters=shown,
        charts={"scale-chart": Picture(chart, caption)},
        uses_ratings=reads_ratings([leaf.metric or ""]),
    )


SCALE = View("scale", ScaleParameters, scale)
