"""Which character a rater means, where its name is hidden from them."""

from dataclasses import replace

from sqlalchemy import func, select

from agentgauge.access.roles import Caller
from agentgauge.features.journals.evidence import variant_agents
from agentgauge.features.ratings.seats import Subject, take_seat
from agentgauge.features.ratings.veil import BlindGuest
from agentgauge.store.database import Database
from agentgauge.store.tables.ratings import RatingRow


def real_subject(db: Database, caller: Caller, subject: Subject) -> Subject:
    """Return the subject with the real name of the character that a blind rater means.

    A `veiled` service calls it before its transaction. It also gives the veil the variant's characters.
    """
    if not isinstance(caller, BlindGuest):
        return subject
    with db.read() as session:
        seat = take_seat(session, caller, subject, "read")
        query = select(RatingRow.character).filter_by(variant_id=seat.variant_id)
        rated = session.scalars(query.group_by(RatingRow.character).order_by(func.min(RatingRow.id))).all()
    agents = [] if seat.player else variant_agents(db, variant_id=seat.variant_id)
    caller.veil.add_characters([*agents, *rated])
    return replace(subject, character=caller.veil.character(seat.character))
