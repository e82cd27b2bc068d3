"""The journal evidence that a form shows. A guest reaches that of the invited variants, and a player none."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from agentgauge.errors import Forbidden
from agentgauge.rating.masking import masked
from agentgauge.services.access import Caller
from agentgauge.services.journals.events import Line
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
        hide_names=bool(seat.hidden),
    )


def lines(db: Database, caller: Caller, *, subject: Subject, query: Mapping[str, str]) -> VariantLines:
    seat = _judges_seat(db, caller, subject)
    found = variant_lines(db, variant_id=seat.variant_id, query=query, hide_names=bool(seat.hidden))
    return replace(found, items=[_without(seat.hidden, line) for line in found.items])


def _without(names: Collection[str], line: Line) -> Line:
    """A game may announce its build in a message, or stamp each event with it."""
    event = line.event
    words = {field: masked(getattr(event, field), names) for field in ("name", "task", "text", "note")}
    extra = {
        key: value
        for key, value in event.extra.items()
        if (shown := str(value)) not in names and masked(shown, names) == shown
    }
    return replace(line, event=replace(event, extra=extra, **words))


def _judges_seat(db: Database, caller: Caller, subject: Subject) -> Seat:
    with db.read() as session:
        seat = take_seat(session, caller, subject, "read")
    if seat.player:
        raise Forbidden("A form for players shows no journals.")
    return seat
