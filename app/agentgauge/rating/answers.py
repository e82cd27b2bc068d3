"""What raters said, and what it counts for under a rubric that may have changed since."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.rating.checks import TEXT_LENGTH, check_text
from agentgauge.rating.rubric import Criterion, Rubric, Scale, plain_text
from agentgauge.wording import listing, quoted

MOST_LINES = 200

# Variation selectors, fillers and the blank Braille cell. The other characters that show nothing are in "Cf".
_BLANKS = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LINE = re.compile(r"[0-9]{1,15}:[0-9]{1,15}")


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply to `criterion` as it was worded then. The reply to a free-text question is the `note`.

    `lines` cite journal events, each as `<run id>:<line>`. Only a sheet gives a `level` between two whole ones.
    """

    criterion: Criterion
    level: int | float | None = None
    cannot_judge: bool = False
    note: str = ""
    lines: tuple[str, ...] = ()
    # Once stored: the version of the rubric that asked it, and whether the note was typed with names hidden.
    version: int = field(default=0, compare=False)
    blind: bool = field(default=False, compare=False)

    @property
    def settled(self) -> bool:
        return self.level is not None or self.cannot_judge

    @property
    def given(self) -> bool:
        return self.settled or bool(self.note or self.lines)

    @property
    def label(self) -> str:
        if self.level is not None and self.criterion.scale:
            return self.criterion.scale.describe(self.level)
        return "Cannot judge" if self.cannot_judge else ""

    def value(self, criterion: Criterion) -> float | None:
        """What this counts for under `criterion`, a version of the same question. Higher is better."""
        asked, scale = self.criterion.scale, criterion.scale
        if self.level is None or asked is None or scale is None:
            return None
        return criterion.worth(carried_over(self.level, asked, scale))


@dataclass(frozen=True, slots=True)
class Rater:
    """A person who rates. The same `key` is the same person, whatever the variant."""

    key: str
    name: str


@dataclass(frozen=True, slots=True)
class Rating:
    """One rater's answers, by criterion key, on a variant or on one of its characters, runs or items.

    A `player` rates their own play, which nobody else saw, and so can neither agree nor disagree. An `item`
    is what a sheet says was rated, such as a task, and `played` the task or seed of a stored run. Both mean
    the same in every variant.
    """

    rater: Rater
    variant: str
    answers: Mapping[str, Answer]
    character: str | None = None
    run: str | None = None
    player: bool = False
    item: str | None = None
    played: str | None = None

    @property
    def subject(self) -> tuple[str, str | None, str | None, str | None]:
        """What was rated. A rater has one rating of each."""
        return self.variant, self.character, self.run, self.item

    def values(self, criteria: Sequence[Criterion]) -> dict[str, float]:
        """The value of each of these criteria that the rater gave a level."""
        pairs = ((c.key, self.answers[c.key].value(c)) for c in criteria if c.key in self.answers)
        return {key: value for key, value in pairs if value is not None}


def name_key(name: str) -> str:
    """The key of the rater who goes by this name, in forms and in sheets alike."""
    return f"name:{plain_text(name)}"


def likeness(name: str) -> str:
    """What two spellings of one name, or their keys, have in common.

    Characters that show nothing are dropped. Turkish has two letters i, which capitals mix up, so they are one.
    """
    seen = "".join(c for c in _BLANKS.sub("", plain_text(name)) if unicodedata.category(c) != "Cf")
    return plain_text(seen.replace("\u0131", "i").replace("i\u0307", "i"))


def on_form(rubric: Rubric, answers: Mapping[str, Answer]) -> dict[str, Answer]:
    """Earlier answers, to fill in this version's form. A level that it does not offer is left out."""
    filled = {}
    for criterion in rubric.criteria:
        if answer := answers.get(criterion.key):
            asked, scale, level = answer.criterion.scale, criterion.scale, None
            if answer.level is not None and asked and scale:
                level = same_choice(answer.level, asked, scale)
            unsure = answer.cannot_judge and scale is not None
            filled[criterion.key] = replace(answer, criterion=criterion, level=level, cannot_judge=unsure)
    return {key: answer for key, answer in filled.items() if answer.given}


def check_answer(answer: Answer) -> None:
    criterion = answer.criterion
    place = quoted(criterion.title)
    check_text(answer.note, f"{place}: the note", criterion.key, TEXT_LENGTH)
    if len(answer.lines) > MOST_LINES:
        message = f"{place}: {len(answer.lines):,} journal lines are cited; the limit is {MOST_LINES}."
        raise BadInput(message, field=criterion.key)
    if strays := [line for line in answer.lines if not _LINE.fullmatch(line)]:
        message = f"{place}: {quoted(strays[0])} is not a journal line. Line 340 of run 12 is written 12:340."
        raise BadInput(message, field=criterion.key)


def check_complete(rubric: Rubric, answers: Mapping[str, Answer]) -> None:
    """Refuse a form with open questions.

    A submitted form has a level or "cannot judge" for every criterion with a scale.
    """
    settled = {key for key, answer in answers.items() if answer.settled}
    if open_ones := [criterion for criterion in rubric.scored if criterion.key not in settled]:
        titles = listing((quoted(criterion.title) for criterion in open_ones), most=5)
        message = f"Still to answer: {titles}. Choose a level, or “Cannot judge”."
        raise BadInput(message, field=open_ones[0].key)


def carried_over(level: float, asked: Scale, scale: Scale) -> float:
    """Move a level from the scale that it was given on to another.

    A level goes where its label is. Any other keeps its place between those that do, or the ends.
    """
    if asked is scale or asked == scale:
        return level
    moves = _moves(asked, scale)
    targets = list(moves.values())
    turned_round = len(targets) > 1 and targets[0] > targets[-1]
    first, last = (scale.highest, scale.lowest) if turned_round else (scale.lowest, scale.highest)
    known, carried = zip(*sorted(({asked.lowest: first, asked.highest: last} | moves).items()), strict=True)
    return round(float(np.interp(level, known, carried)), 12)


def same_choice(level: float, asked: Scale, scale: Scale) -> int | None:
    """The choice on `scale` that stands for this level. One that stands for another old level does not."""
    carried, moves = carried_over(level, asked, scale), _moves(asked, scale)
    is_taken = level not in moves and carried in moves.values()
    return int(carried) if carried in scale.levels and not is_taken else None


@lru_cache(maxsize=256)
def _moves(asked: Scale, scale: Scale) -> dict[int, int]:
    """The new level of each level whose label remains. A label such as "5" means nothing without its ends."""
    labels = {level: asked.label(level) for level in asked.levels}
    found = {level: scale.level_of(label) for level, label in labels.items() if any(map(str.isalpha, label))}
    return {level: target for level, target in found.items() if target is not None}
