"""An MLflow run's variant, scenario, task and seed, which can change: it starts before it names its parameters."""

import hashlib
import json
from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow import places
from agentgauge.features.mlflow.matching import kept
from agentgauge.features.mlflow.matching.rules import settings_of
from agentgauge.features.mlflow.nesting import parent_of
from agentgauge.features.runs import variants
from agentgauge.records.runs import variant_name
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.variants import delete_hidden, hide_empty

WITHOUT_PARAMETERS = "default"

_LONGEST_NAME = 120
_MOST_PLACES = 10
_MOST_TWINS = 200

Named = Mapping[str, str]


def grouping(tags: Named, parameters: Named) -> str:
    """Equal for the runs of one variant, in whatever order they logged their parameters."""
    name = kept.of(tags).matching.name(settings_of(parameters, tags))
    tagged, shared = _tag_and_shared(tags, parameters)
    identity = tagged or ([name, shared] if name else shared)
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def variant_for(
    session: Session, project_id: int, tags: Named, parameters: Named, leaving: Collection[int] = ()
) -> VariantRow:
    """Where the latest run of the same grouping is; else a variant named by the tag or the parameters.

    `leaving` are runs that are about to move, and so hold on to no variant.
    """
    matching, group = kept.of(tags).matching, grouping(tags, parameters)
    of_project = select(VariantRow).join(RunRow).join(MlflowRunRow).where(RunRow.project_id == project_id)
    latest = of_project.where(~VariantRow.hidden).order_by(RunRow.id.desc()).limit(1)
    tagged, shared = _tag_and_shared(tags, parameters)
    if not tagged and (twin := _twin(session, project_id, tags, parameters, leaving)):
        return twin
    if sibling := session.scalar(latest.where(MlflowRunRow.grouping == group)):
        return sibling
    if tagged:
        return variants.ensure(session, project_id, tagged, parameters=shared)
    if name := matching.name(settings_of(parameters, tags))[:_LONGEST_NAME]:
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


def read_anew(session: Session, run: RunRow, details: MlflowRunRow) -> None:
    """Give a run the seed, scenario, task and copies that its tags, parameters and matching now say."""
    matching, settings = kept.of(details.tags).matching, settings_of(run.parameters, details.tags)
    run.seed = matching.seed(settings, run.parameters)
    run.scenario = matching.scenario(settings, details.tags)
    run.task = matching.sampled_task(settings)
    kept.copy_anew(session, details, matching.copies(settings))


def place(session: Session, run: RunRow, details: MlflowRunRow) -> None:
    """Follow a change of a run's tags or parameters, and leave no empty variant behind."""
    read_anew(session, run, details)
    group = grouping(details.tags, run.parameters)
    before = session.get_one(VariantRow, run.variant_id)
    if group != details.grouping:
        run.variant_id = variant_for(session, run.project_id, details.tags, run.parameters, [run.id]).id
        details.grouping = group
        session.flush()
        if before.revision == 1:  # Nobody has edited it.
            hide_empty(session, [before.id])
            delete_hidden(session, [before.id])
    elif not session.scalar(
        select(RunRow.id).where(RunRow.variant_id == before.id, RunRow.id != run.id).limit(1)
    ):
        before.parameters = _tag_and_shared(details.tags, run.parameters)[1]


def _tag_and_shared(tags: Named, parameters: Named) -> tuple[str, dict[str, str]]:
    """A run's tag `variant` and its variant's parameters. A nested run that has neither takes its parent's."""
    matching, parent = kept.of(tags).matching, parent_of(tags)
    tagged = tags.get("variant", "").strip()
    if not (tagged or matching.shared(parameters)):
        tagged, parameters = parent.variant, parent.parameters
    return tagged, places.masked(matching.shared(parameters), matching.seed(parameters, parameters))


def _twin(
    session: Session, project_id: int, tags: Named, parameters: Named, leaving: Collection[int]
) -> VariantRow | None:
    """The variant of a run with the very same places. In `out/batch_2`, the 2 is no seed if other seeds have it."""
    matching = kept.of(tags).matching
    shared = matching.shared(parameters)
    numbered = [
        name for name, value in shared.items() if places.is_place(name) and any(map(str.isdigit, value))
    ]
    if not numbered:
        return None

    def identity(tags: Named, parameters: Named) -> tuple[str, str, Named]:
        name = matching.name(settings_of(parameters, tags))
        return tags.get("variant", "").strip(), name, matching.shared(parameters)

    alike = session.execute(
        select(VariantRow, RunRow.id, MlflowRunRow.tags, RunRow.parameters)
        .join_from(VariantRow, RunRow)
        .join(MlflowRunRow)
        .where(RunRow.project_id == project_id, ~VariantRow.hidden)
        .where(*(RunRow.parameters[name].as_string() == shared[name] for name in numbered[:_MOST_PLACES]))
        .order_by(RunRow.id.desc())
        .limit(_MOST_TWINS)
    ).all()
    own = identity(tags, parameters)
    return next(
        (variant for variant, id_, *theirs in alike if id_ not in leaving and identity(*theirs) == own), None
    )


def _free(
    session: Session, project_id: int, name: str, parameters: Named, group: str, leaving: Collection[int]
) -> str:
    """`name` or, where other runs have it, `name` with what sets these apart from them."""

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
    """Trainers log a hundred parameters. The name leads with those that set this variant apart."""
    others = session.scalars(select(VariantRow.parameters).where(VariantRow.project_id == project_id)).all()
    varying = {
        name: value
        for name, value in parameters.items()
        if any(other.get(name, value) != value for other in others)
    }
    return f"{variant_name({**varying, **parameters})[: _LONGEST_NAME // 2]}… #{group[:6]}"
