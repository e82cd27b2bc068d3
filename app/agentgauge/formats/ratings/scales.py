"""The scale of each of a sheet's questions: from its words, else from its answers, else a guess to ask about."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.answers import ENOUGH_FOR_THREE, NO_YES, Answers
from agentgauge.formats.ratings.headings import grid_of
from agentgauge.formats.ratings.ladders import is_forced_choice
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.checks import FEWEST_LEVELS, MOST_LEVELS, NAME_LENGTH
from agentgauge.rating.rubric import Scale, plain_text
from agentgauge.wording import quoted

Ends = tuple[int, int]
Source = Literal["wording", "answers", "guess", "given"]

# Shortest first. Answers that reach both ends of one of these settle it.
USUAL_ENDS = ((1, 3), (1, 5), (0, 4), (0, 5), (1, 7), (1, 10), (0, 10), (-2, 2), (-3, 3), (-5, 5), (0, 100))


# So many answers would reach the top of the scale that the questions beside them have.
_ENOUGH_TO_REACH_TOP = 100
# Among so many answers on both sides, some would be neutral if they could. Fewer do if they use every other level.
_ENOUGH_FOR_NO_MIDDLE, _ENOUGH_ON_EVERY_LEVEL = 30, 12
# So many equal answers are more likely a code, as for consent, than a judgement.
_ENOUGH_ALIKE = 5


@dataclass(frozen=True, slots=True)
class FoundScale:
    """A column's scale, and what it rests on. A scale whose `source` is "guess" is not scored on."""

    scale: Scale
    source: Source


def grids_of(sheet: RatingSheet, names: Iterable[str]) -> list[list[str]]:
    """The columns by grid. One that is in none stands alone."""
    grids = defaultdict(list)
    for name in names:
        grid = grid_of(sheet.heading(name))
        grids[grid, name if grid is None else ""].append(name)
    return list(grids.values())


def find_scales(
    sheet: RatingSheet, answers: Mapping[str, Answers], asked: Collection[str]
) -> dict[str, FoundScale]:
    """The scales of the columns that have one. Only those that are `asked` say anything of one another's."""
    found = _scales(sheet, {name: answers[name] for name in asked})
    for name, own in answers.items():
        if name not in asked:
            found |= _scales(sheet, {name: own})
    return found


def numbered(lowest: int, highest: int, labels: Mapping[float, str] | None = None) -> Scale:
    known = {level: label[:NAME_LENGTH] for level, label in (labels or {}).items() if label}
    if len(set(map(plain_text, known.values()))) < len(known):
        known = {}
    ends = {lowest: "Lowest", highest: "Highest"}
    words = [known.get(level, ends.get(level, "")) for level in range(lowest, highest + 1)]
    if len({plain_text(word) for word in words if word}) < sum(map(bool, words)):
        return numbered(lowest, highest)
    return Scale(labels=tuple(words), lowest=lowest)


def scale_between(lowest: int, highest: int, column: str, field: str) -> Scale:
    """The scale whose ends the user gave for a column."""
    if not FEWEST_LEVELS <= highest - lowest + 1 <= MOST_LEVELS:
        raise BadInput(
            f"The column {quoted(column)} cannot run from {lowest} to {highest}. "
            f"Give the lowest level first, and {FEWEST_LEVELS} to {MOST_LEVELS} levels.",
            field=field,
        )
    return numbered(lowest, highest)


def stated_ends(answers: Sequence[Answers]) -> Ends | None:
    """The ends that the first of these columns to state any has. Their answers say where "out of 5" starts."""
    stated = next((own.stated for own in answers if own.stated), None)
    if stated is None:
        return None
    numbers = [number for own in answers for number in own.numbers] or [1]
    if stated.points:
        if min(numbers) < 0:
            return -(stated.points // 2), stated.points // 2
        if stated.points in (11, 101) or (min(numbers) < 1 and max(numbers) < stated.points):
            return 0, stated.points - 1
    highest = stated.highest or stated.points or 0
    if stated.lowest is None:
        return int(min(numbers) >= 1 and highest <= 10), highest
    # Shares of one under a heading of "%" may be either.
    return None if highest == 100 and max(numbers) <= 1 else (stated.lowest, highest)


def _scales(sheet: RatingSheet, answers: Mapping[str, Answers]) -> dict[str, FoundScale]:
    found = _worded(sheet, {name: own for name, own in answers.items() if own.ladders})
    rest = {name: own for name, own in answers.items() if name not in found}
    found |= _numeric(sheet, {name: own for name, own in rest.items() if own.numbers})
    yes_or_no = (name for name, own in rest.items() if own.are_yes_or_no and not own.numbers)
    return found | dict.fromkeys(yes_or_no, FoundScale(NO_YES, "answers"))


def _worded(sheet: RatingSheet, answers: Mapping[str, Answers]) -> dict[str, FoundScale]:
    """Find the scales of the columns that hold words.

    A column may fit several ladders. Its own is the one that fits most of its grid, and then of the sheet.
    """
    in_sheet = Counter(ladder for own in answers.values() for ladder in own.ladders)
    forced = {ladder for ladder in in_sheet if is_forced_choice(ladder) and _lacks_middle(ladder, answers)}
    found = {}
    for grid in grids_of(sheet, answers):
        in_grid = Counter(ladder for name in grid for ladder in answers[name].ladders)
        stated = stated_ends([answers[name] for name in grid])
        for name in grid:
            ladder = max(
                answers[name].ladders,
                key=lambda it: ((it.lowest, it.highest) == stated, in_grid[it], in_sheet[it], it in forced),
            )
            if not (answers[name].numbers and stated and stated != (ladder.lowest, ladder.highest)):
                found[name] = FoundScale(ladder, "answers")
    return found


def _lacks_middle(ladder: Scale, answers: Mapping[str, Answers]) -> bool:
    fitting = [own for own in answers.values() if ladder in own.ladders]
    levels = {level for own in fitting for cell in own.given if (level := ladder.level_of(cell))}
    if len(levels) == len(ladder.labels):
        return _total(fitting) >= _ENOUGH_ON_EVERY_LEVEL
    return (
        len({2 * level > ladder.highest for level in levels}) == 2
        and _total(fitting) >= _ENOUGH_FOR_NO_MIDDLE
    )


def _numeric(sheet: RatingSheet, answers: Mapping[str, Answers]) -> dict[str, FoundScale]:
    """Find the scales of the columns that hold numbers.

    A grid without stated ends gets the shortest usual scale that holds its answers. That is a guess, unless the
    questions that got the same scale state it, or reach both its ends between them. It is one too beside a longer
    scale that is stated, for a lone label where all the others state theirs, and for a constant one.
    """
    found: dict[str, FoundScale] = {}
    stated: set[Ends] = set()
    unstated: dict[Ends, list[list[str]]] = defaultdict(list)
    only_three = all(number <= 3 for own in answers.values() for number in own.numbers)
    for grid in grids_of(sheet, answers):
        rows = [answers[name] for name in grid]
        if shared := stated_ends(rows):
            for name in grid:
                own = answers[name]
                ends = shared if own.stated in (None, rows[0].stated) else stated_ends([own]) or shared
                stated.add(ends)
                found[name] = FoundScale(_labelled(ends, rows if ends == shared else [own]), "wording")
        elif usual := _shortest(_numbers(rows), only_three):
            unstated[usual].append(grid)
    bare = [sheet.heading(name) for name in answers if name not in found]
    is_odd_one = len(found) > 1 and len(bare) == 1 and _is_a_label(bare[0])
    for ends, grids in unstated.items():
        pooled = [answers[name] for grid in grids for name in grid]
        may_be_longer = any(low <= ends[0] and ends[1] < high <= 10 for low, high in stated)
        known = not is_odd_one and (ends in stated or (set(ends) <= _numbers(pooled) and not may_be_longer))
        if ends == (1, 3) and ends not in stated and _total(pooled) < ENOUGH_FOR_THREE:
            known = False
        for grid in grids:
            rows = [answers[name] for name in grid]
            is_constant = len(grid) == len(_numbers(rows)) == 1 and _total(rows) >= _ENOUGH_ALIKE
            top_fits = ends[1] in _numbers(rows) or len(grid) > 1 or _total(rows) < _ENOUGH_TO_REACH_TOP
            source: Source = "answers" if known and top_fits and not is_constant else "guess"
            found |= dict.fromkeys(grid, FoundScale(_labelled(ends, rows), source))
    return found


def _is_a_label(heading: str) -> bool:
    """Whether a heading is a mere word or two, such as "Booth", which need not ask for a judgement."""
    return len(heading.split()) <= 3 and not re.search(r"\?|overall", heading, re.IGNORECASE)


def _shortest(numbers: Collection[float], only_three: bool) -> Ends | None:
    usual = ((0, 1), *USUAL_ENDS) if min(numbers) < 1 else USUAL_ENDS
    holding = (ends for ends in usual if ends[0] <= min(numbers) and max(numbers) <= ends[1])
    return next((ends for ends in holding if only_three or ends != (1, 3)), None)


def _numbers(answers: Iterable[Answers]) -> set[float]:
    return {number for own in answers for number in own.numbers}


def _total(answers: Iterable[Answers]) -> int:
    return sum(own.given.total() for own in answers)


def _labelled(ends: Ends, answers: Sequence[Answers]) -> Scale:
    """Make a scale with the labels that the sheet gives.

    The heading labels only the ends, so that answers may still lie between two levels.
    """
    labels: dict[float, str] = {}
    for own in answers:
        if own.stated:
            labels |= {n: label.capitalize() for n, label in own.stated.labels.items() if n in ends}
    return numbered(
        *ends, labels | {n: label for own in answers for n, label in own.numbers.items() if label}
    )
