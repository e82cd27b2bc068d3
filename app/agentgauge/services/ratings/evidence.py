"""The journal evidence that a form shows. A guest reaches that of the invited variants, and a player none."""

from collections.abc import Mapping

from agentgauge.errors import Forbidden
from agentgauge.services.access import Caller
from agentgauge.services.journals.evidence import (
    VariantEvidence,
    VariantLines,
    variant_evidence,
    variant_lines,
)
from agentgauge.services.ratings.seats import Seat, Subject, take_seat
from agentgauge.store.database import Database


def figures(db: Database, caller: Caller, *, subject: Subject) -> VariantEvidence:
    seat = _judges_seat(db, caller, subject)
    return variant_evidence(
        db,
        variant_id=seat.variant_id,
        run_id=seat.run_id,
        character=seat.character,
        hide_names=seat.hide_names,
    )


def lines(db: Database, caller: Caller, *, subject: Subject, query: Mapping[str, str]) -> VariantLines:
    seat = _judges_seat(db, caller, subject)
    return variant_lines(db, variant_id=seat.variant_id, query=query, hide_names=seat.hide_names)


def _judges_seat(db: Database, caller: Caller, subject: Subject) -> Seat:
    with db.read() as session:
        seat = take_seat(session, caller, subject, "read")
    if seat.player:
        raise Forbidden("A form for players shows no journals.")
    return seat
