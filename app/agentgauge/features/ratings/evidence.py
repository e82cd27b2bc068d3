"""The journal evidence that a form shows. A guest reaches that of the invited variants, and a player none."""

from collections.abc import Mapping

from agentgauge.access.roles import Caller
from agentgauge.errors import Forbidden
from agentgauge.features.journals.evidence import (
    VariantEvidence,
    VariantLines,
    variant_evidence,
    variant_lines,
)
from agentgauge.features.ratings.characters import real_subject
from agentgauge.features.ratings.seats import Seat, Subject, take_seat
from agentgauge.features.ratings.veil import BlindGuest, Veil, veiled
from agentgauge.store.database import Database


@veiled
def figures(db: Database, caller: Caller, *, subject: Subject) -> VariantEvidence:
    seat = _judges_seat(db, caller, subject)
    return variant_evidence(
        db, variant_id=seat.variant_id, run_id=seat.run_id, character=seat.character, read_as=_veil(caller)
    )


@veiled
def lines(db: Database, caller: Caller, *, subject: Subject, query: Mapping[str, str]) -> VariantLines:
    seat = _judges_seat(db, caller, subject)
    return variant_lines(db, variant_id=seat.variant_id, query=query, read_as=_veil(caller))


def _veil(caller: Caller) -> Veil | None:
    return caller.veil if isinstance(caller, BlindGuest) else None


def _judges_seat(db: Database, caller: Caller, subject: Subject) -> Seat:
    subject = real_subject(db, caller, subject)
    with db.read() as session:
        seat = take_seat(session, caller, subject, "read")
    if seat.player:
        raise Forbidden("A form for players shows no journals.")
    return seat
