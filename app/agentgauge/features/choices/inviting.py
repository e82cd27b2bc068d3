"""Makes an invitation that asks which of two variants is better. It is listed and ended like any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import comb

from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput
from agentgauge.features.choices.exhibits import runs_to_show
from agentgauge.features.matches.keys import choices_key
from agentgauge.features.ratings import invitations, rubrics
from agentgauge.features.ratings.choice_terms import ChoiceCriterion, ChoiceTerms, Shown
from agentgauge.features.ratings.invitations import MOST_VARIANTS, InvitationTerms, NewLink
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.rating.rubric import Criterion
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import count, listing, quoted

MOST_CRITERIA = 10
MOST_PAIRS = 200
_USUAL_PAIRS = 10

_LACKS: dict[Shown, str] = {
    "videos": "a video whose address is free of variants' names",
    "journals": "a journal",
}


@dataclass(frozen=True, slots=True)
class ChoiceRequest:
    """What an editor asks for. A criterion is the title or key of a rubric's, or else any words.

    Without `pairs`, each person gets ten, or as many as there are to see. Without `shows`, they see videos if every
    variant has one, and else journals.
    """

    variants: Sequence[str]
    criteria: Sequence[str]
    pairs: int | None = None
    shows: Shown | None = None
    player: bool = False
    expires_at: datetime | None = None
    rater: str | None = None


def invite(db: Database, caller: Caller, *, project_id: int, asked: ChoiceRequest) -> NewLink:
    with db.read() as session:
        project_for(session, caller, project_id, "write")
        if not 2 <= len(set(asked.variants)) <= MOST_VARIANTS:
            raise BadInput(f"Choose from 2 to {MOST_VARIANTS} variants to be compared.", field="variants")
        ids = invitations.variant_ids(session, project_id, asked.variants)
        shows, fewest_runs = _what_to_show(session, project_id, ids, asked.shows)
    criteria = _criteria(asked.criteria, rubric_criteria(db, caller, project_id=project_id))
    usual = min(max(_USUAL_PAIRS, len(criteria)), comb(len(ids), 2) * len(criteria) * fewest_runs)
    pairs = usual if asked.pairs is None else asked.pairs
    if not len(criteria) <= pairs <= MOST_PAIRS:
        raise BadInput(
            f"Ask each person about {len(criteria)} to {MOST_PAIRS} pairs, so that every criterion gets one.",
            field="pairs",
        )
    terms = InvitationTerms(
        asked.variants,
        player=asked.player,
        hide_names=True,
        expires_at=asked.expires_at,
        rater=asked.rater,
        choices=ChoiceTerms(criteria, pairs, shows),
    )
    return invitations.create(db, caller, project_id=project_id, terms=terms)


def rubric_criteria(db: Database, caller: Caller, *, project_id: int) -> dict[str, list[Criterion]]:
    """List by each rubric's name its criteria of which more is better."""
    return {
        stored.rubric.name: [criterion for criterion in stored.rubric.scored if not criterion.reverse]
        for stored in rubrics.list_rubrics(db, caller, project_id=project_id)
    }


def _criteria(given: Sequence[str], by_rubric: dict[str, list[Criterion]]) -> tuple[ChoiceCriterion, ...]:
    listed = [criterion for criteria in by_rubric.values() for criterion in criteria][::-1]
    known = {each.key: each for each in listed} | {each.title.casefold(): each for each in listed}
    found: dict[str, ChoiceCriterion] = {}
    for words in filter(None, (" ".join(text.split()) for text in given)):
        if criterion := known.get(words.casefold()):
            title, question = criterion.title, criterion.question
        else:
            check_text(words, "A criterion", "criteria", NAME_LENGTH)
            title, question = words, ""
        found.setdefault(title.casefold(), ChoiceCriterion(title, question, choices_key(title)))
    if not 1 <= len(found) <= MOST_CRITERIA:
        raise BadInput(f"Choose or type from 1 to {MOST_CRITERIA} criteria.", field="criteria")
    return tuple(found.values())


def _what_to_show(
    session: Session, project_id: int, ids: list[int], wanted: Shown | None
) -> tuple[Shown, int]:
    """Find what every variant has to show, and the fewest runs of which any has it.

    Both sides always show the same kind of thing, as a video would outshine a journal.
    """
    rows = [session.get_one(VariantRow, id_) for id_ in ids]
    if left_out := [quoted(row.name) for row in rows if row.left_out]:
        raise BadInput(
            f"Choices would not count for what is left out: {listing(left_out, 4)}.", field="variants"
        )
    lacks = []
    for shows in [wanted] if wanted else _LACKS:
        runs = runs_to_show(session, project_id, ids, shows)
        if not (lacking := [quoted(row.name) for row in rows if row.id not in runs]):
            return shows, min(map(len, runs.values()))
        have = "has" if len(lacking) == 1 else "have"
        lacks.append(f"{listing(lacking, 4)} {have} no run with {_LACKS[shows]}")
    raise BadInput(
        f"All {count(len(ids), 'variant')} need the same kind of thing to show, but {', and '.join(lacks)}.",
        field="variants",
    )
