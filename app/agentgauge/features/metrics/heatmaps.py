"""A metric, or a node of a tree, over two parameters."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, takewhile

from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.metrics.metrics import known_metric
from agentgauge.features.metrics.selection import check_choice
from agentgauge.features.samples import samples
from agentgauge.features.samples.windows import BuildWindow, roster_of
from agentgauge.features.trees import trees
from agentgauge.records.runs import is_seed
from agentgauge.records.samples import Unit
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_STEPS
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.one_metric import leaf_tree
from agentgauge.scoring.verdicts.parameter_grid import GridCell, grid
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database, batches
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import listing, number, quoted

MOST_VALUES = 200
# A sweep is of use only whole, so a heatmap reads far more than the usual window of builds.
MOST_READ = 150_000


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
        for parameters in (
            *self.of_variants.values(),
            *{id(own): own for own in self.of_runs.values()}.values(),
        ):
            for name, value in parameters.items():
                values[name].add(value)
        return {name: len(seen) for name, seen in values.items() if len(seen) > 1}


def window_for(
    db: Database, caller: Caller, *, project_id: int, metrics: int, before: str | None = None
) -> BuildWindow:
    """Find the newest builds, or those just `before` one, whose runs have up to `MOST_READ` values of some metrics."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    roster = roster_of(db, project_id)
    names, end = roster.counted, len(roster.counted)
    if before is not None:
        roster.named([before], "before")
        earlier = set(takewhile(before.__ne__, roster.ids))
        end = sum(name in earlier for name in names)
    runs = {id_: n for block in by_blocks(db, project_id, _count_runs) for id_, n in block.items()}
    read = accumulate(metrics * runs.get(roster.ids[name], 0) for name in reversed(names[:end]))
    start = end - sum(place == 0 or values <= MOST_READ for place, values in enumerate(read))
    return BuildWindow(names[start:end], names[:start], names[end:])


def _count_runs(session: Session, variant_ids: Sequence[int]) -> dict[int, int]:
    query = select(RunRow.variant_id, func.count()).where(RunRow.variant_id.in_(variant_ids), ~RunRow.hidden)
    return dict(session.execute(query.group_by(RunRow.variant_id)).all())


def axes(db: Database, caller: Caller, *, project_id: int, window: BuildWindow) -> list[str]:
    """List the parameters that vary in these builds, with any seed last."""
    return sorted(_parameters(db, caller, project_id, window).varying(), key=is_seed)


def heatmap(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    subject: HeatmapSubject,
    x: str,
    y: str,
    before: str | None = None,
) -> Heatmap:
    tree, name, unit = _tree(db, caller, project_id, subject)
    metrics = tree.under(name).metrics
    window = window_for(db, caller, project_id=project_id, metrics=len(metrics), before=before)
    where = "this project" if window.is_whole else window.words
    parameters = _parameters(db, caller, project_id, window)
    varying = parameters.varying()
    for field, axis in (("x", x), ("y", y)):
        if axis not in varying:
            choices = f"Those that do are {listing(map(quoted, varying))}." if varying else "None does."
            raise BadInput(
                f"{quoted(axis)} is not a parameter that varies in {where}. {choices}", field=field
            )
        if varying[axis] > MOST_VALUES:
            raise BadInput(
                f"{quoted(axis)} has {varying[axis]:,} values; a heatmap takes {MOST_VALUES}.", field=field
            )
    if x == y:
        raise BadInput("Choose two different parameters.", field="y")
    evidence = samples.gather(db, caller, project_id=project_id, metrics=metrics, variants=window.names)
    cells = grid(tree, evidence, parameters.of, x=x, y=y, node=name)
    pooled = [other for other in varying if other not in (x, y) and not is_seed(other)]
    finding = _finding(name, unit, x, y, cells) + ("" if window.is_whole else f" This covers {where}.")
    return Heatmap(name, unit, x, y, finding, cells, pooled)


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


def _parameters(db: Database, caller: Caller, project_id: int, window: BuildWindow) -> _Parameters:
    """Load the parameters of these builds and their runs. A variant's runs that agree share one dictionary."""
    named = select(VariantRow.id, VariantRow.name, VariantRow.parameters).filter_by(project_id=project_id)
    runs = select(RunRow.id, RunRow.variant_id, cast(RunRow.parameters, Text)).where(
        ~RunRow.hidden, ~RunRow.left_out
    )
    shown = set(window.names)

    @cache
    def merged(variant_id: int, own: str) -> dict[str, str]:
        return {**known[variant_id].parameters, **json.loads(own)}

    with db.read() as session:
        project_for(session, caller, project_id, "read")
        known = {row.id: row for row in session.execute(named.order_by(VariantRow.id)) if row.name in shown}
        return _Parameters(
            {row.name: row.parameters for row in known.values()},
            {
                str(id_): merged(variant, own)
                for ids in batches(known)
                for id_, variant, own in session.connection().execute(runs.where(RunRow.variant_id.in_(ids)))
            },
        )
