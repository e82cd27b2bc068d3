"""Which stored series a view of a metric is about."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.runs import variants
from agentgauge.features.runs.runs import unit_of
from agentgauge.records.samples import Unit
from agentgauge.records.series import Metric
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.series.reducers import OVER_AGENTS
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import IS_SUPERSEDED
from agentgauge.store.series import METRIC_COLUMNS
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import listing


@dataclass(frozen=True, slots=True)
class MetricSelection:
    """A metric, and the runs to take it from.

    Variants and runs that are left out of verdicts are taken only where they are named. Where none is named,
    `builds` narrows it to some of those that count.
    """

    metric: str
    variants: tuple[str, ...] = ()
    run_id: int | None = None
    scenario: str | None = None
    over_agents: str = "mean"
    builds: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        check_choice("over_agents", self.over_agents, OVER_AGENTS)


@dataclass(frozen=True, slots=True)
class SelectedSeries:
    """One run's series. The unit's key is the run's id."""

    series_id: int
    points: int
    metric: Metric
    unit: Unit


def check_choice(field: str, chosen: str, choices: Collection[str]) -> None:
    if chosen not in choices:
        raise BadInput(f"{field} must be {listing(choices, most=20, last='or')}.", field=field)


def chosen_series(
    session: Session, caller: Caller, project_id: int, selection: MetricSelection
) -> list[SelectedSeries]:
    """List the selected series for other services: by variant, oldest first, and then by run."""
    project_for(session, caller, project_id, "read")
    run_columns = (RunRow.id, RunRow.name, RunRow.seed, RunRow.scenario, RunRow.state, RunRow.task)
    query = (
        variants.shown(project_id)
        .with_only_columns(SeriesRow.id, SeriesRow.points, *METRIC_COLUMNS, VariantRow.name, *run_columns)
        .join_from(VariantRow, RunRow)
        .join(SeriesRow)
        .where(SeriesRow.metric == selection.metric, ~RunRow.hidden)
        .order_by(RunRow.id)
    )
    if selection.run_id is not None:
        if row_for(session, caller, RunRow, selection.run_id, "read", "run").project_id != project_id:
            raise NotFound(f"This project has no run {selection.run_id}.", field="run")
        query = query.where(RunRow.id == selection.run_id)
    elif selection.variants:
        names = variants.names_in(session, project_id)
        named = [known_variant(name, names) for name in selection.variants]
        query = query.where(VariantRow.name.in_(named), ~RunRow.left_out, ~IS_SUPERSEDED)
    else:
        query = query.where(~VariantRow.left_out, ~RunRow.left_out, ~IS_SUPERSEDED)
        if selection.builds is not None:
            query = query.where(VariantRow.name.in_(selection.builds))
    if selection.scenario is not None:
        query = query.where(RunRow.scenario == selection.scenario)
    # The runs of a long project repeat a few texts very many times, so each is held once.
    metric, text = cache(Metric), cache(lambda value: value)
    chosen = [
        SelectedSeries(
            id_,
            points,
            metric(name, type_, unit, misfit=misfit),
            unit_of(text(variant), run_id, *map(text, run)),
        )
        for id_, points, name, type_, unit, misfit, variant, run_id, *run in session.connection().execute(
            query
        )
    ]
    places = {name: place for place, name in enumerate(variants.order_of(session, project_id))}
    return sorted(chosen, key=lambda each: places.get(each.unit.variant, len(places)))


def metrics_of_run(db: Database, caller: Caller, *, run_id: int) -> list[str]:
    with db.read() as session:
        own = SeriesRow.run_id == row_for(session, caller, RunRow, run_id, "read", "run").id
        return list(session.scalars(select(SeriesRow.metric).where(own).order_by(SeriesRow.id)))


def scenarios(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    return sorted({name for block in by_blocks(db, project_id, _scenarios) for name in block if name})


def _scenarios(session: Session, variant_ids: Sequence[int]) -> list[str | None]:
    query = select(RunRow.scenario).where(RunRow.variant_id.in_(variant_ids), ~RunRow.hidden)
    return list(session.scalars(query.distinct()))


def heard_lately(db: Database, caller: Caller, *, project_id: int, builds: Collection[str]) -> bool:
    """Whether more may be on its way to these builds: a script that has just finished a run often starts the next."""
    lately = select(RunRow.id).join(VariantRow).where(RunRow.seen_at > now() - db.silent_after).limit(1)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        named = (
            (VariantRow.project_id == project_id) & VariantRow.name.in_(some) for some in batches(builds)
        )
        return any(session.scalar(lately.where(own)) for own in named)
