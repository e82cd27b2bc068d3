"""Gives an MLflow run its variant, scenario, task and seed. These change as the run names its parameters."""

from collections.abc import Collection

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow import places
from agentgauge.features.mlflow.matching.rules import MatchedRun, Named, matching_of
from agentgauge.features.runs import variants
from agentgauge.records.runs import variant_name
from agentgauge.store import series as stored_series
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import MAY_BE_MLFLOWS, RunRow, VariantRow
from agentgauge.store.variants import delete_hidden, hide_empty

WITHOUT_PARAMETERS = "default"

_LONGEST_NAME = 120
_MOST_PLACES = 10
_MOST_TWINS = 200

_WITH_RUNS = select(VariantRow).join_from(VariantRow, RunRow).join_from(RunRow, MlflowRunRow)


def variant_for(
    session: Session, project_id: int, run: MatchedRun, leaving: Collection[int] = ()
) -> VariantRow:
    """Find where the latest run of the same grouping is, or else name a variant by the tag or the parameters.

    `leaving` are runs that are about to move, and so hold on to no variant.
    """
    (tagged, shared), group = run.tag_and_shared, run.grouping
    newest = _WITH_RUNS.where(RunRow.project_id == project_id, ~VariantRow.hidden).order_by(RunRow.id.desc())
    if not tagged and (twin := _twin(session, newest, run, leaving)):
        return twin
    if sibling := session.scalar(newest.where(MlflowRunRow.grouping == group).limit(1)):
        return sibling
    if tagged:
        return variants.ensure(session, project_id, tagged, parameters=shared)
    if name := run.name[:_LONGEST_NAME]:
        variant = variants.ensure(
            session, project_id, _free(session, project_id, name, shared, group, leaving)
        )
        variant.parameters = shared
        return variant
    plain = {
        name: value for name, value in shared.items() if not (places.is_place(name) and places.MASK in value)
    }
    name = variant_name(plain or shared) or WITHOUT_PARAMETERS
    if len(name) > _LONGEST_NAME:
        name = _shortened(session, project_id, shared, group)
    elif plain and plain != shared:
        name = _free(session, project_id, name, shared, group, leaving)
    return variants.ensure(session, project_id, name, parameters=shared)


def label(session: Session, row: RunRow, run: MatchedRun) -> None:
    """Give a run its seed, its scenario, its task, and the project's names for its metrics."""
    row.seed = run.seed
    row.scenario, row.task = run.scenario, run.sampled_task
    stored_series.set_aliases(session, row.id, run.matching.aliases(run.own_task))


def place(session: Session, row: RunRow, details: MlflowRunRow) -> None:
    """Follow a change of a run's tags or parameters, and leave no empty variant behind."""
    run = MatchedRun(matching_of(session, row.project_id), row.parameters, details)
    label(session, row, run)
    before = session.get_one(VariantRow, row.variant_id)
    if run.grouping != details.grouping:
        row.variant_id = variant_for(session, row.project_id, run, [row.id]).id
        details.grouping = run.grouping
        session.flush()
        if before.revision == 1:  # Nobody has edited it.
            hide_empty(session, [before.id])
            delete_hidden(session, [before.id])
    elif not session.scalar(
        select(RunRow.id).where(RunRow.variant_id == before.id, RunRow.id != row.id).limit(1)
    ):
        before.parameters = run.tag_and_shared[1]


def _twin(
    session: Session, newest: Select[VariantRow], run: MatchedRun, leaving: Collection[int]
) -> VariantRow | None:
    """Find the variant of a run with the very same places. In `out/batch_2`, 2 is no seed if other seeds have it."""
    shared = run.matching.shared(run.parameters)
    numbered = [
        name for name, value in shared.items() if places.is_place(name) and any(map(str.isdigit, value))
    ]
    if not numbered:
        return None
    alike = newest.where(
        MAY_BE_MLFLOWS,
        *(RunRow.parameters[name].as_string() == shared[name] for name in numbered[:_MOST_PLACES]),
    )
    found = session.execute(
        alike.with_only_columns(RunRow.variant_id, RunRow.parameters, MlflowRunRow).limit(_MOST_TWINS)
    )
    for variant_id, parameters, details in found.all():
        other = MatchedRun(run.matching, parameters, details)
        if details.run_id not in leaving and _unmasked(other) == _unmasked(run):
            return session.get_one(VariantRow, variant_id)
    return None


def _unmasked(run: MatchedRun) -> tuple[str, str, Named]:
    tagged, shared = run.tag_and_shared
    return tagged, run.name, shared | run.matching.shared(run.parameters)


def _free(
    session: Session, project_id: int, name: str, parameters: Named, group: str, leaving: Collection[int]
) -> str:
    """Return `name` or, where other runs have it, `name` with what sets these apart from them."""

    def holder(wanted: str) -> Named | None:
        runs = select(RunRow.id, VariantRow.parameters).join(VariantRow)
        held = session.execute(runs.where(VariantRow.project_id == project_id, VariantRow.name == wanted))
        return next((theirs for id_, theirs in held.all() if id_ not in leaving), None)

    if (theirs := holder(name)) is None:
        return name
    apart = variant_name({key: value for key, value in parameters.items() if theirs.get(key) != value})
    longer = f"{name}, {apart}" if theirs and apart else f"{name} (MLflow)"
    return longer if len(longer) <= _LONGEST_NAME and holder(longer) is None else f"{name} #{group[:6]}"


def _shortened(session: Session, project_id: int, parameters: Named, group: str) -> str:
    """Make a short name that leads with the parameters that set this variant apart. Trainers log a hundred."""
    others = session.scalars(select(VariantRow.parameters).where(VariantRow.project_id == project_id)).all()
    varying = {
        name: value
        for name, value in parameters.items()
        if any(other.get(name, value) != value for other in others)
    }
    return f"{variant_name({**varying, **parameters})[: _LONGEST_NAME // 2]}… #{group[:6]}"
