"""A rubric made from a rating sheet's own columns, so that nobody has to write one first."""

from collections import Counter
from collections.abc import Mapping, Sequence

from agentgauge.formats.cells import is_value
from agentgauge.formats.ratings.sheets import Sheet, column_roles, question_of
from agentgauge.rating.checks import MOST_LEVELS, TITLE_LENGTH, checked
from agentgauge.rating.replies import is_blank, is_cannot_judge, number_and_label
from agentgauge.rating.rubric import Criterion, Rubric, Scale, plain_text
from agentgauge.wording import listing, quoted

# Besides the roles that any sheet has, a column may become one of these kinds of criterion. An "undecided"
# one is a question that may be reversed, and the sheet is not read until the user says whether it is.
QUESTIONS = ("question", "reversed", "undecided", "text")

_MIDDLES = ("Neutral", "Neither agree nor disagree", "Undecided")
_LADDERS = [
    Scale(labels=tuple(labels.split("|")))
    for labels in (
        *(f"Strongly disagree|Disagree|{middle}|Agree|Strongly agree" for middle in _MIDDLES),
        *(f"Strongly disagree|Somewhat disagree|{mid}|Somewhat agree|Strongly agree" for mid in _MIDDLES),
        *(
            f"Strongly disagree|Disagree|{bit} disagree|{middle}|{bit} agree|Agree|Strongly agree"
            for bit in ("Somewhat", "Slightly")
            for middle in _MIDDLES
        ),
        "Low|Medium|High",
        "Bad|Medium|Good",
        "Incomplete|Medium|Complete",
        "Difficult|Sometimes|Usual",
        "Very low|Low|Medium|High|Very high",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very good|Excellent",
        "Very poor|Poor|Fair|Good|Very good",
        "Very bad|Bad|Neutral|Good|Very good",
        "Not at all|Slightly|Moderately|Fairly|Extremely",
        "Not at all|Slightly|Moderately|Very|Extremely",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Very unlikely|Unlikely|Neutral|Likely|Very likely",
        "Very difficult|Difficult|Neutral|Easy|Very easy",
    )
]
_NO_YES = Scale(labels=("No", "Yes"))
_USUAL_LEVELS = (5, 7, MOST_LEVELS)
# A stray cell must not hide a question. Once the column is a question, that cell is refused by name.
_ENOUGH = 0.8


def suggested_scales(sheet: Sheet) -> dict[str, Scale]:
    """A scale for each column that holds small whole numbers, or words of a well-known scale."""
    answers = {name: _answers_in(cells) for name, cells in sheet.columns.items()}
    ladders = {name: _ladders_of(given) for name, given in answers.items()}
    # A column may fit several ladders. The one that fits most of the sheet is the questionnaire's.
    uses = {ladder: sum(ladder in fitting for fitting in ladders.values()) for ladder in _LADDERS}
    numbers = {name: levels for name, given in answers.items() if (levels := _levels_of(given))}
    only_three = all(max(levels) <= 3 for levels in numbers.values())
    scales = {}
    for name, given in answers.items():
        if ladders[name]:
            scales[name] = max(ladders[name], key=uses.__getitem__)
        elif name in numbers:
            scales[name] = _numbered(numbers[name], only_three)
        elif given and all(_NO_YES.level_of(answer) for answer in given):
            scales[name] = _NO_YES
    return scales


def suggested_roles(sheet: Sheet, chosen: Mapping[str, str]) -> dict[str, str]:
    """Every column's role: as `chosen`, else as its name and its cells suggest."""
    settled, scales = set(map(sheet.column, chosen)), suggested_scales(sheet)
    roles = column_roles(sheet, None, chosen)
    for name, cells in sheet.columns.items():
        if name not in settled and roles[name] == "ignore" and not name.startswith("(column "):
            if name in scales and scales[name] is not _NO_YES:
                roles[name] = "question"
            elif _is_prose(cells):
                roles[name] = "text"
    return roles


def rubric_from(
    sheet: Sheet, roles: Mapping[str, str], *, name: str, scales: Mapping[str, Scale]
) -> tuple[Rubric, dict[str, str]]:
    """The rubric that these roles describe, and the roles under which it reads the sheet."""
    asked = {column: role for column, role in roles.items() if role in QUESTIONS}
    if all(role == "text" for role in asked.values()):
        raise sheet.file.refusal("no column is a question. Say which columns hold answers on a scale.")
    if undecided := [quoted(column, 40) for column, role in asked.items() if role == "undecided"]:
        raise sheet.file.refusal(
            f"a question may be reversed, so say which way is better for {listing(undecided, most=3)}. "
            'The role is "question" where a higher answer is better, and "reversed" where it is worse.'
        )
    criteria = []
    for column, role in asked.items():
        if role != "text" and column not in scales:
            answers = listing(map(quoted, distinct_answers(sheet.columns[column])), most=5) or "nothing"
            cause = f"it holds {answers}. Give its scale, lowest level first, with 2 to {MOST_LEVELS} levels."
            raise sheet.file.refusal(cause, column=column)
        title, scale = question_of(column)[:TITLE_LENGTH], None if role == "text" else scales[column]
        criteria.append(Criterion(title=title, scale=scale, reverse=role == "reversed"))
    rubric = checked(Rubric(name=name, criteria=tuple(criteria)))
    keys = {column: f"answer:{c.key}" for column, c in zip(asked, rubric.criteria, strict=True)}
    return rubric, {**roles, **keys}


def distinct_answers(cells: Sequence[str]) -> list[str]:
    """One spelling of each answer, in the order of first appearance."""
    return list({plain_text(cell): cell for cell in _answers_in(cells)}.values())


def _answers_in(cells: Sequence[str]) -> Counter[str]:
    uses = Counter(cells).items()
    return Counter({cell: n for cell, n in uses if not is_blank(cell) and not is_cannot_judge(cell)})


def _are_most(fitting: int, answers: Counter[str]) -> bool:
    """In a short column, even one stray cell is a large share."""
    return fitting > 0 and (fitting >= _ENOUGH * answers.total() or 2 < fitting == answers.total() - 1)


def _ladders_of(answers: Counter[str]) -> list[Scale]:
    """The ladders that have most of these answers."""
    usual = answers.most_common(4 * MOST_LEVELS)
    fits = {ladder: sum(n for cell, n in usual if ladder.level_of(cell)) for ladder in _LADDERS}
    best = max(fits.values())
    enough = _are_most(best, answers)
    return [ladder for ladder, fit in fits.items() if enough and fit == best]


def _levels_of(answers: Counter[str]) -> dict[int, str]:
    """Each level that was given, with any label beside it. Empty unless they fit on one scale."""
    levels: dict[int, str] = {}
    fit = 0
    for cell, uses in answers.items():
        number, label = number_and_label(cell)
        if number is not None and number in range(-MOST_LEVELS, MOST_LEVELS + 1):
            levels[number] = label or levels.get(number, "")
            fit += uses
    enough = _are_most(fit, answers)
    return levels if enough and max(levels) - min(1, *levels) < MOST_LEVELS else {}


def _numbered(levels: Mapping[int, str], only_three: bool) -> Scale:
    """The shortest usual scale that holds these levels. The ends may well not have been used."""
    lowest = min(1, *levels)
    sizes = (3, *_USUAL_LEVELS) if only_three and lowest == 1 else _USUAL_LEVELS
    size = next(size for size in sizes if lowest + size > max(levels))
    labels = [levels.get(level, "") for level in range(lowest, lowest + size)]
    return Scale(labels=(labels[0] or "Lowest", *labels[1:-1], labels[-1] or "Highest"), lowest=lowest)


def _is_prose(cells: Sequence[str]) -> bool:
    written = [cell for cell in cells if cell and not is_value(cell)]
    sentences = sum(sum(word.isalpha() for word in cell.split()) >= 3 for cell in written)
    return 2 * sentences > len(written) and 2 * len(set(written)) > len(written)
