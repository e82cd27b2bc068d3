"""What an invitation asks if it shows pairs of variants in place of forms."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from agentgauge.store.tables.ratings import InvitationRow

Shown = Literal["videos", "journals"]


@dataclass(frozen=True, slots=True)
class ChoiceCriterion:
    """What a pair is compared on. The choices go to `league`, and `question` is the rubric's wording, if any."""

    title: str
    question: str
    league: str


@dataclass(frozen=True, slots=True)
class ChoiceTerms:
    """Each rater is asked about so many `pairs`, which are shared out among the criteria."""

    criteria: tuple[ChoiceCriterion, ...]
    pairs: int
    shows: Shown


def choice_terms_of(link: InvitationRow) -> ChoiceTerms | None:
    return None if link.choices is None else msgspec.convert(link.choices, ChoiceTerms)
