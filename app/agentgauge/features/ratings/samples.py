"""Ratings as samples."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from sqlalchemy import select

from agentgauge.features.ratings.blindness import in_sight
from agentgauge.features.ratings.rubrics import lineage_by_id
from agentgauge.features.ratings.stored import StoredRating, load
from agentgauge.features.runs.samples import SampleScope
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.samples import rating_metrics, rating_samples
from agentgauge.records.samples import Samples
from agentgauge.records.series import Metric
from agentgauge.store.database import Database
from agentgauge.store.tables.ratings import RatingRow, RubricRow


def metrics(db: Database, scope: SampleScope) -> Iterable[Metric]:
    rated = _rated(db, scope, lambda key: True)
    return [metric for rubric, ratings in rated for metric in rating_metrics(rubric, ratings).values()]


def samples(db: Database, scope: SampleScope, wanted: Collection[str]) -> Iterable[Samples]:
    keys = {name.split(".")[1] for name in wanted if name.startswith("rating.")}
    rated = _rated(db, scope, keys.__contains__) if keys else ()
    return [found for rubric, ratings in rated for found in rating_samples(rubric, ratings, wanted)]


def _rated(
    db: Database, scope: SampleScope, is_wanted: Callable[[str], bool]
) -> Iterator[tuple[Rubric, list[StoredRating]]]:
    """Each rubric that has ratings in the scope, in its newest version. They take the scope's names of variants."""
    with db.read() as session:
        for row in session.scalars(select(RubricRow).filter_by(project_id=scope.project_id)).all():
            if is_wanted(row.key):
                lineage = lineage_by_id(session, row.id)
                sight = in_sight(session, scope.caller, scope.project_id, row.id)
                loaded = load(session, lineage, sight, scope.holds(RatingRow.variant_id))
                ratings = [
                    replace(each, variant=scope.variants[each.variant_id])
                    for each in loaded
                    if each.run_id is None or each.run_id in scope.runs
                ]
                if ratings:
                    yield lineage.newest.rubric, ratings
