"""Keeps a project's matches in step with the pairs that raters have answered. The callers have checked access."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np
from sqlalchemy import ColumnElement, delete, func, insert, select
from sqlalchemy.orm import Session

from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match, Side
from agentgauge.store import matches as stored_matches
from agentgauge.store.match_packing import table_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.matches import MatchFeedRow
from agentgauge.store.tables.ratings import InvitationRow, OfferedPairRow, RaterRow

# A link on which nobody has chosen for this long is not in use.
IN_USE_FOR = timedelta(days=7)

_POINTS_OF_A = {"a": 1.0, "same": 0.5, "b": 0.0}
IS_CHOICE = OfferedPairRow.answer.in_(_POINTS_OF_A)


def recount(session: Session, project_id: int, which: ColumnElement[bool]) -> None:
    """Write these pairs' matches anew: one for each choice of a rater who is not deleted, under that rater's name.

    A pair keeps its match's number, so one that an editor has left out stays so.
    """
    session.flush()
    query = select(OfferedPairRow, RaterRow).join(RaterRow).where(which).order_by(OfferedPairRow.id)
    found = session.execute(query).all()
    stored_matches.erase(session, project_id, [pair.match_number for pair, _ in found if pair.match_number])
    counted = [(pair, rater) for pair, rater in found if pair.answer in _POINTS_OF_A and not rater.deleted_at]
    for pair, _ in counted:
        pair.match_number = pair.match_number or stored_matches.take_numbers(session, project_id, 1)
    for league, own in grouped(counted, lambda each: each[0].league).items():
        ids = {str(id_): id_ for pair, _ in own for id_ in (pair.variant_a_id, pair.variant_b_id)}
        matches = [_match(pair, rater.name) for pair, rater in own]
        numbers = np.array([pair.match_number for pair, _ in own])
        stored_matches.append(session, project_id, league, table_of(matches, numbers, ids))


def recount_raters(session: Session, project_id: int, rater_ids: Collection[int]) -> None:
    recount(session, project_id, OfferedPairRow.rater_id.in_(rater_ids))


def mark_early(session: Session, invitation: InvitationRow) -> None:
    """Keep the leagues that an invitation adds to early for as long as it is open and in use, and no longer."""
    feed = {"project_id": invitation.project_id, "source": f"invitation:{invitation.id}"}
    latest = select(OfferedPairRow.league, func.max(OfferedPairRow.answered_at))
    latest = latest.filter_by(invitation_id=invitation.id).where(IS_CHOICE).group_by(OfferedPairRow.league)
    session.connection().execute(delete(MatchFeedRow).filter_by(**feed))
    for league, answered_at in session.execute(latest).all():
        until = min(filter(None, (answered_at and answered_at + IN_USE_FOR, invitation.expires_at)))
        if until > now() and not invitation.revoked_at:
            session.connection().execute(insert(MatchFeedRow).values(**feed, league=league, until=until))


def answered_by_rater(session: Session, invitation_id: int) -> dict[int, int]:
    """Count the pairs of an invitation that each rater has answered or skipped."""
    query = select(OfferedPairRow.rater_id, func.count(OfferedPairRow.answer))
    return dict(session.execute(query.filter_by(invitation_id=invitation_id).group_by("rater_id")).all())


def _match(pair: OfferedPairRow, rater: str) -> Match:
    """Make a pair's match, with each variant's id as its name."""
    points = _POINTS_OF_A[str(pair.answer)]
    sides = Side((str(pair.variant_a_id),), points), Side((str(pair.variant_b_id),), 1 - points)
    return Match(sides, "sides", pair.scenario, rater=rater, date=pair.answered_at)
