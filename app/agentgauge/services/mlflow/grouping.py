"""Which variant an MLflow run belongs to. It can change, since a run starts before it names its parameters."""

import hashlib
import json
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.records.runs import variant_name
from agentgauge.services import variants
from agentgauge.services.runs import less_seed
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.variants import delete_hidden, hide_empty

WITHOUT_PARAMETERS = "default"

_LONGEST_NAME = 120


def grouping(tags: Mapping[str, str], parameters: Mapping[str, str]) -> str:
    """Equal for the runs of one variant, in whatever order they logged their parameters."""
    identity = tags.get("variant", "").strip() or less_seed(parameters.items())
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def variant_for(
    session: Session, project_id: int, tags: Mapping[str, str], parameters: Mapping[str, str]
) -> VariantRow:
    """Where the latest run of the same grouping is; else a variant named by the tag or the parameters."""
    group, shared = grouping(tags, parameters), less_seed(parameters.items())
    of_project = select(VariantRow).join(RunRow).join(MlflowRunRow).where(RunRow.project_id == project_id)
    latest = of_project.where(~VariantRow.hidden).order_by(RunRow.id.desc()).limit(1)
    if sibling := session.scalar(latest.where(MlflowRunRow.grouping == group)):
        return sibling
    name = tags.get("variant", "").strip()
    if not name:
        name = variant_name(shared) or WITHOUT_PARAMETERS
        if len(name) > _LONGEST_NAME:
            name = _shortened(session, project_id, shared, group)
    return variants.ensure(session, project_id, name, parameters=shared)


def regroup(session: Session, run: RunRow, details: MlflowRunRow) -> None:
    """Move a run whose tags or parameters have changed, and leave no empty variant behind."""
    group = grouping(details.tags, run.parameters)
    before = session.get_one(VariantRow, run.variant_id)
    if group != details.grouping:
        run.variant_id = variant_for(session, run.project_id, details.tags, run.parameters).id
        details.grouping = group
        session.flush()
        if before.revision == 1:  # Nobody has edited it.
            hide_empty(session, [before.id])
            delete_hidden(session, [before.id])
    elif not session.scalar(
        select(RunRow.id).where(RunRow.variant_id == before.id, RunRow.id != run.id).limit(1)
    ):
        before.parameters = less_seed(run.parameters.items())


def _shortened(session: Session, project_id: int, parameters: Mapping[str, str], group: str) -> str:
    """Trainers log a hundred parameters. The name leads with those that set this variant apart."""
    others = session.scalars(select(VariantRow.parameters).where(VariantRow.project_id == project_id)).all()
    varying = {
        name: value
        for name, value in parameters.items()
        if any(other.get(name, value) != value for other in others)
    }
    return f"{variant_name({**varying, **parameters})[: _LONGEST_NAME // 2]}… #{group[:6]}"
