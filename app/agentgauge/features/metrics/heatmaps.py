"""A metric, or a node of a tree, over two parameters."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.metrics.metrics import known_metric
from agentgauge.features.metrics.selection import check_choice
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.records.runs import is_seed
from agentgauge.records.samples import Unit
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_STEPS
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.one_metric import leaf_tree
from agentgauge.scoring.verdicts.parameter_grid import GridCell, grid
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import listing, number, quoted

MOST_VALUES = 200


@dataclass(frozen=True, slots=True)
class HeatmapSubject:
    """A metric, each agent's series reduced by `over_steps` and then combined; or else a node, by default the root."""

    metric: str | None = None
    over_steps: str = "last"
    node: str | None = None
    tree_id: int | None = None
    over_agents: str = "mean"


@dataclass(frozen=True, slots=True)
class Heatmap:
    """A value for each pair of two parameters.

    `pooled` are the other parameters that vary: a cell holds the runs of all their values.
    """

    name: str
    unit: str | None
    x: str
    y: str
    finding: str
    cells: list[GridCell]
    pooled: list[str]


@dataclass(frozen=True, slots=True)
class _Parameters:
    of_variants: dict[str, dict[str, str]]
    of_runs: dict[str, dict[str, str]]

    def of(self, unit: Unit) -> Mapping[str, str]:
        return (unit.kind == "run" and self.of_runs.get(unit.key)) or self.of_variants.get(unit.variant, {})

    def varying(self) -> dict[str, int]:
        values = defaultdict(set)
        for parameters in (*self.of_variants.values(), *self.of_runs.values()):
            for name, value in parameters.items():
                values[name].add(value)
        return {name: len(seen) for name, seen in values.items() if len(seen) > 1}


def axes(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    """List the parameters that vary, with any seed last."""
    return sorted(_parameters(db, caller, project_id).varying(), key=is_seed)


def heatmap(
    db: Database, caller: Caller, *, project_id: int, subject: HeatmapSubject, x: str, y: str
) -> Heatmap:
    parameters = _parameters(db, caller, project_id)
    varying = parameters.varying()
    for field, name in (("x", x), ("y", y)):
        if name not in varying:
            choices = f"Those that do are {listing(map(quoted, varying))}." if varying else "None does."
            raise BadInput(
                f"{quoted(name)} is not a parameter that varies in this project. {choices}", field=field
            )
        if varying[name] > MOST_VALUES:
            raise BadInput(
                f"{quoted(name)} has {varying[name]:,} values; a heatmap takes {MOST_VALUES}.", field=field
            )
    if x == y:
        raise BadInput("Choose two different parameters.", field="y")
    tree, name, unit = _tree(db, caller, project_id, subject)
    evidence = samples.gather(db, caller, project_id=project_id, metrics=Tree(name, tree.find(name)).metrics)
    cells = grid(tree, evidence, parameters.of, x=x, y=y, node=name)
    pooled = [other for other in varying if other not in (x, y) and not is_seed(other)]
    return Heatmap(name, unit, x, y, _finding(name, unit, x, y, cells), cells, pooled)


def _tree(
    db: Database, caller: Caller, project_id: int, subject: HeatmapSubject
) -> tuple[Tree, str, str | None]:
    """Find the tree to score, the node to show, and that node's unit."""
    if subject.metric is None:
        stored = trees.of_project(db, caller, project_id=project_id, tree_id=subject.tree_id)
        if stored is None:
            raise NotFound("This project has no tree yet. Name a metric instead.", field="metric")
        return stored.tree, subject.node or stored.tree.root.name, None
    metric = known_metric(db, caller, project_id=project_id, name=subject.metric)
    if metric.type == "category":
        raise BadInput(
            f"{quoted(metric.name)} is text. Score it in a tree, and show that node.", field="metric"
        )
    check_choice("over_steps", subject.over_steps, OVER_STEPS)
    check_choice("over_agents", subject.over_agents, OVER_AGENTS)
    return leaf_tree(metric, subject.over_steps, subject.over_agents), metric.name, metric.unit


def _finding(name: str, unit: str | None, x: str, y: str, cells: list[GridCell]) -> str:
    def told(cell: GridCell) -> str:
        return f"{x}={cell.x}, {y}={cell.y} ({number(cell.value)}{f' {unit}' if unit else ''})"

    ranked = sorted((cell for cell in cells if cell.value is not None), key=lambda cell: cell.value or 0)
    if not ranked:
        return f"No run that has both {x} and {y} gives a value for {name}."
    if ranked[0].value == ranked[-1].value:
        return f"{name} is {number(ranked[0].value)} wherever it was measured."
    return f"{name} is highest at {told(ranked[-1])} and lowest at {told(ranked[0])}."


def _parameters(db: Database, caller: Caller, project_id: int) -> _Parameters:
    counted = variants.shown(project_id).where(~VariantRow.left_out)
    runs = select(RunRow.id, RunRow.variant_id, RunRow.parameters).where(
        RunRow.project_id == project_id, ~RunRow.hidden, ~RunRow.left_out
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        known = {row.id: row for row in session.scalars(counted)}
        return _Parameters(
            {row.name: row.parameters for row in known.values()},
            {
                str(id_): known[variant].parameters | own
                for id_, variant, own in session.execute(runs)
                if variant in known
            },
        )
