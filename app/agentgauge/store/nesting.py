"""Conditions that say what counts of parents and their nested runs. They follow the data, so nothing is marked."""

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import aliased

from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import NestingRow, RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.tables.series import SeriesRow


def _same_metric_below(series: type[SeriesRow]) -> tuple[Select[int], type[SeriesRow]]:
    """Select the series of the same metric in the runs that are nested in this one's, and name their table."""
    inner, nesting = aliased(SeriesRow), aliased(NestingRow)
    query = select(inner.id).join_from(nesting, inner, inner.run_id == nesting.run_id)
    return query.where(nesting.ancestor_id == series.run_id, inner.metric == series.metric).correlate(
        series
    ), inner


def _is_training_curve(series: type[SeriesRow]) -> ColumnElement[bool]:
    """Tell whether a series is a training's, beside which its nested runs log only evaluations.

    It has more points than they have together, and none of them is a trial of another variant or a seed's own run.
    """
    below, inner = _same_metric_below(series)
    parent, child = aliased(RunRow), aliased(RunRow)
    attempts = below.join(child, child.id == inner.run_id).join(parent, parent.id == series.run_id)
    attempts = attempts.where(
        (child.variant_id != parent.variant_id) | (parent.seed.is_(None) & child.seed.is_not(None))
    )
    return (
        series.points > below.with_only_columns(func.sum(inner.points)).scalar_subquery()
    ) & ~attempts.exists()


_OUTER = aliased(SeriesRow)
_SUMS_UP = _same_metric_below(SeriesRow)[0].exists() & ~_is_training_curve(SeriesRow)
_HAS_CURVE_ABOVE = (
    select(_OUTER.id)
    .join_from(NestingRow, _OUTER, _OUTER.run_id == NestingRow.ancestor_id)
    .where(
        NestingRow.run_id == SeriesRow.run_id, _OUTER.metric == SeriesRow.metric, _is_training_curve(_OUTER)
    )
    .correlate(SeriesRow)
    .exists()
)

# For a query of series: whether another run's counts in its place. Where a parent and its nested runs log the same
# metric, the parent's counts if it is a training curve, and otherwise theirs do. The two are never averaged.
IS_SUPERSEDED = _SUMS_UP | _HAS_CURVE_ABOVE

HAS_NESTED_RUNS = exists().where(NestingRow.ancestor_id == RunRow.id).correlate(RunRow)
_IS_NESTED = exists().where(NestingRow.run_id == RunRow.id).correlate(RunRow)
_HAS_SERIES = exists().where(SeriesRow.run_id == RunRow.id).correlate(RunRow)

# For a query of runs: whether one is no attempt, since its parent or its nested runs hold all its evidence. One
# that has crashed or has not ended always is an attempt.
IS_NO_ATTEMPT = (
    (RunRow.state == "finished")
    & (HAS_NESTED_RUNS | (_IS_NESTED & _HAS_SERIES))
    & ~exists().where(SeriesRow.run_id == RunRow.id, ~IS_SUPERSEDED).correlate(RunRow)
    & ~exists().where(JournalRow.run_id == RunRow.id, JournalRow.events > 0).correlate(RunRow)
    & ~exists().where(RatingRow.run_id == RunRow.id).correlate(RunRow)
)

_HAS_RUN = exists().where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden).correlate(VariantRow)

# For a query of variants: whether one has runs, but no attempt and no rating.
HOLDS_NO_ATTEMPT = (
    _HAS_RUN
    & ~_HAS_RUN.where(~IS_NO_ATTEMPT)
    & ~exists().where(RatingRow.variant_id == VariantRow.id).correlate(VariantRow)
)
