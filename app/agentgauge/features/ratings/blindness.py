"""Hides a variant's ratings from a member whose role is to rate, until they have rated it as a whole."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, role_in
from agentgauge.features.ratings.raters import is_caller
from agentgauge.features.ratings.stored import counting
from agentgauge.records.estimates import OF_CHOICES
from agentgauge.store.tables.ratings import RatingRow, RubricRow

# What others saved or froze cannot be worked out again without their ratings, so it is withheld whole.
WITHHELD = "This may show other people's ratings. It opens once you have rated each variant that they have."


def reads_ratings(metrics: Iterable[str]) -> bool:
    """Whether any of these metrics comes from ratings, or from people's choices."""
    return any(name.startswith(("rating.", OF_CHOICES)) for name in metrics)


def is_blind(session: Session, caller: Caller, project_id: int) -> bool:
    # A token that only reads would make a rater count as a viewer.
    return role_in(session, replace(caller, read_only=False), project_id) == "rater"


def in_sight(session: Session, caller: Caller, project_id: int, rubric_id: int | None) -> ColumnElement[bool]:
    """Build the condition on `RatingRow` for the ratings under this rubric that the caller may see."""
    if not is_blind(session, caller, project_id):
        return true()
    own = counting(RatingRow.rubric_id == rubric_id, is_caller(caller))
    own = own.where(RatingRow.character == "", RatingRow.run_id.is_(None))
    return RatingRow.variant_id.in_(own.with_only_columns(RatingRow.variant_id).correlate(None))


def unseen_rubrics(session: Session, caller: Caller, project_id: int) -> set[str]:
    """Find the keys of the rubrics under which there is a rating that the caller may not see yet."""
    if not is_blind(session, caller, project_id):
        return set()
    rubrics = session.execute(select(RubricRow.id, RubricRow.key).filter_by(project_id=project_id)).all()
    return {
        key
        for id_, key in rubrics
        if session.scalar(
            counting(RatingRow.rubric_id == id_, ~in_sight(session, caller, project_id, id_)).limit(1)
        )
    }
