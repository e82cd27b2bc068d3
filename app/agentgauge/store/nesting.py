"""Conditions that say what counts of a run with other runs nested in it. They follow the data, so nothing is marked."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import NestingRow, RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.tables.series import SeriesRow

_INNER, _OWNER = aliased(SeriesRow), aliased(RunRow)
_SAME_METRIC_BELOW = (
    select(_INNER.id)
    .join_from(NestingRow, _INNER, _INNER.run_id == NestingRow.run_id)
    .where(NestingRow.ancestor_id == SeriesRow.run_id, _INNER.metric == SeriesRow.metric)
    .correlate(SeriesRow)
)
_IS_TRAINING_CURVE = exists().where(_OWNER.id == SeriesRow.run_id, _OWNER.seed.is_not(None)).correlate(
    SeriesRow
) & (SeriesRow.points > _SAME_METRIC_BELOW.with_only_columns(func.sum(_INNER.points)).scalar_subquery())

# For a query of series: whether one only sums up its run's nested runs, which log the same metric. It does not
# where its run has a seed and more points than they have together, as a training has beside its evaluations.
IS_SUMMARY = _SAME_METRIC_BELOW.exists() & ~_IS_TRAINING_CURVE

# For a query of runs: whether one has nested runs and no evidence of its own, and so is no attempt.
ONLY_GROUPS = (
    exists().where(NestingRow.ancestor_id == RunRow.id).correlate(RunRow)
    & ~exists().where(SeriesRow.run_id == RunRow.id, ~IS_SUMMARY).correlate(RunRow)
    & ~exists().where(JournalRow.run_id == RunRow.id, JournalRow.events > 0).correlate(RunRow)
    & ~exists().where(RatingRow.run_id == RunRow.id).correlate(RunRow)
)

_HAS_RUN = exists().where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden).correlate(VariantRow)

# For a query of variants: whether one has runs that only group others, and no other run or rating.
HOLDS_ONLY_GROUPS = (
    _HAS_RUN
    & ~_HAS_RUN.where(~ONLY_GROUPS)
    & ~exists().where(RatingRow.variant_id == VariantRow.id).correlate(VariantRow)
)
