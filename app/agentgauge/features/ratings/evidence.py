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
from agentgauge.features.ratings.rater_context import RaterContext, RatingSubject, real_subject, resolve_rater
from agentgauge.features.ratings.veil import BlindGuest, Veil, veiled
from agentgauge.store.database import Database


@veiled
def figures(db: Database, caller: Caller, *, subject: RatingSubject) -> VariantEvidence:
    context = _judges_context(db, caller, subject)
    return variant_evidence(
        db,
        variant_id=context.variant_id,
        run_id=context.run_id,
        character=context.character,
        read_as=_veil(caller),
    )


@veiled
def lines(db: Database, caller: Caller, *, subject: RatingSubject, query: Mapping[str, str]) -> VariantLines:
    context = _judges_context(db, caller, subject)
    return variant_lines(db, variant_id=context.variant_id, query=query, read_as=_veil(caller))


def _veil(caller: Caller) -> Veil | None:
    return caller.veil if isinstance(caller, BlindGuest) else None


def _judges_context(db: Database, caller: Caller, subject: RatingSubject) -> RaterContext:
    subject = real_subject(db, caller, subject)
    with db.read() as session:
        context = resolve_rater(session, caller, subject, "read")
    if context.player:
        raise Forbidden("A form for players shows no journals.")
    return context
