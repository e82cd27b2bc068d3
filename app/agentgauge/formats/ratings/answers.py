"""Reads a sheet's columns as answers: their numbers, their worded scales and any stated ends."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentgauge.formats.ratings.headings import StatedScale, stated_scale
from agentgauge.formats.ratings.ladders import ladders_of
from agentgauge.rating.replies import is_blank, is_cannot_judge, number_and_label, top_in
from agentgauge.rating.rubric import Scale

NO_YES = Scale(labels=("No", "Yes"))

# A stray cell must not hide a question. Once the column is a question, that cell is refused by name.
_ENOUGH = 0.8
# A few answers from 1 to 3 are as likely the lower part of 1 to 5.
ENOUGH_FOR_THREE = 12
_ENDS_IN_NAME = re.compile(r"(?<=[^\W\d]{3})_([01])_(\d{1,3})$")


@dataclass(frozen=True, slots=True)
class Answers:
    """A column's cells as answers. `numbers` has each that was given, with any label beside it."""

    given: Counter[str]
    numbers: Mapping[float, str]
    ladders: Sequence[Scale]
    stated: StatedScale | None

    @property
    def are_yes_or_no(self) -> bool:
        if self.numbers:
            is_ticked = 0 in self.numbers or self.given.total() >= ENOUGH_FOR_THREE
            return self.stated is None and self.numbers.keys() <= {0, 1} and is_ticked
        return bool(self.given) and all(NO_YES.level_of(cell) for cell in self.given)


def read_answers(columns: Mapping[str, Sequence[str]], wording: Mapping[str, str]) -> dict[str, Answers]:
    """Read each column as answers. `fun_1_7` states its ends, unless it stands beside `fun_1_6`."""
    stems, answers = Counter(_ENDS_IN_NAME.sub("_", name) for name in columns), {}
    for name, cells in columns.items():
        heading, ends = wording.get(name, name), _ENDS_IN_NAME.search(name)
        if ends and int(ends[2]) > 3 and stems[_ENDS_IN_NAME.sub("_", name)] == 1:
            heading = _ENDS_IN_NAME.sub(r" (\1-\2)", heading)
        answers[name] = _column_answers(heading, cells)
    return answers


def _column_answers(heading: str, cells: Sequence[str]) -> Answers:
    uses = Counter(cells)
    given = Counter({cell: n for cell, n in uses.items() if not is_blank(cell) and not is_cannot_judge(cell)})
    # "None" is a blank, unless it is a ladder's lowest level.
    ladders, fit = ladders_of(given + Counter({"None": uses["None"] + uses["none"]}) if given else given)
    stated = stated_scale(heading)
    if stated is None and len(tops := {top for cell in given if (top := top_in(cell))}) == 1:
        stated = StatedScale(highest=min(tops)) if 2 <= min(tops) <= 100 else None
    return Answers(given, _numbers_in(given, stated), ladders if _are_most(fit, given) else (), stated)


def _are_most(fitting: int, answers: Counter[str]) -> bool:
    """Whether enough of the answers fit. In a short column, even one stray cell is a large share."""
    return fitting > 0 and (fitting >= _ENOUGH * answers.total() or 2 < fitting == answers.total() - 1)


def _numbers_in(answers: Counter[str], stated: StatedScale | None) -> dict[float, str]:
    """The numbers among the answers, with their labels.

    Empty unless most answers are numbers that a scale could hold, or the heading states one.
    """
    read = [(*number_and_label(cell), uses) for cell, uses in answers.items()]
    for largest in (100,) if stated else (10, 100):
        small = [(n, label, uses) for n, label, uses in read if n is not None and abs(n) <= largest]
        numbers = {n: label for n, label, _ in sorted(small, key=lambda found: bool(found[1]))}
        labels = [label.lower().rstrip("s") for label in numbers.values() if label]
        # The same word beside several numbers is a unit, as in "3 hours".
        if len(set(labels)) < len(labels) and not stated:
            return {}
        if stated or _are_most(sum(uses for _, _, uses in small), answers):
            return numbers
    return {}
