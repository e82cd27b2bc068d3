"""A rubric made from a rating sheet's own columns, so that nobody has to write one first."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from agentgauge.formats.cells import is_value
from agentgauge.formats.ratings import background
from agentgauge.formats.ratings.answers import Answers
from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.headings import question_of, unnumbered
from agentgauge.formats.ratings.scales import FoundScale, find_scales
from agentgauge.formats.ratings.sheets import column_roles
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.checks import MOST_LEVELS, TITLE_LENGTH, checked
from agentgauge.rating.rubric import Criterion, Rubric, Scale, plain_text
from agentgauge.wording import listing, quoted

# Besides the roles that any sheet has, a column may become a question, or "text". An "undecided" question
# may be reversed, and the sheet is not read until the user says whether it is.
QUESTIONS = ("question", "reversed", "undecided")

_MOST_STEPS_AT_FULL_WEIGHT = 10

NO_SCALE = "its answers are on no scale that is known"


def suggested_roles(
    sheet: RatingSheet, answers: Mapping[str, Answers], chosen: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Every column's role, as `chosen` or as its name and cells suggest, and why any is not taken for a question."""
    roles = column_roles(sheet, None, chosen)
    settled, scales = set(map(sheet.column, chosen)), find_scales(sheet, answers, ())
    reasons, scaled, prose = {}, {}, []
    for name in answered_columns(sheet, answers):
        if name not in scales and _is_prose(sheet.columns[name]):
            prose.append(name)
        elif reason := background.reason_not_to_score(sheet.heading(name), answers[name]):
            reasons[name] = reason
        elif name not in scales:
            reasons[name] = NO_SCALE
        elif roles[name] in ("ignore", *QUESTIONS):
            scaled[name] = answers[name]
    doubts = background.doubts(sheet, roles, scaled)
    if len(doubts) < len(scaled):
        reasons |= doubts
    suggested = dict.fromkeys(prose, "text") | {name: "question" for name in scaled if name not in reasons}
    free = {name for name, role in roles.items() if role == "ignore" and name not in settled}
    return roles | {name: role for name, role in suggested.items() if name in free}, reasons


def answered_columns(sheet: RatingSheet, answers: Mapping[str, Answers]) -> list[str]:
    """The columns that people filled in, rather than the survey's tool."""
    return [
        name
        for name, own in answers.items()
        if own.given
        and not (
            is_bookkeeping(name) or name in sheet.times or _counts_rows(sheet.as_sent.columns.get(name, ()))
        )
    ]


def rubric_from(
    sheet: RatingSheet,
    roles: Mapping[str, str],
    *,
    start: Rubric,
    scales: Mapping[str, FoundScale],
    retired: Collection[str] = (),
) -> tuple[Rubric, dict[str, str]]:
    """`start` with the questions that these roles describe, and the roles under which it reads the sheet.

    No question gets a key that is `retired`.
    """
    _check_settled(sheet, roles, scales)
    asked = {column: role for column, role in roles.items() if role in (*QUESTIONS, "text")}
    short = Counter(plain_text(question_of(column)) for column in asked)
    steps = [_steps(scales[column].scale) for column, role in asked.items() if role != "text"]
    steps += map(_steps, start.scales.values())
    # At the same weight, one question from 0 to 100 would outvote twenty from 1 to 5.
    longest = max((n for n in steps if n <= _MOST_STEPS_AT_FULL_WEIGHT), default=min(steps))
    criteria = []
    for column, role in asked.items():
        # Rows of two grids may read alike, and a later export must tell them apart in any order.
        title = question_of(column) if short[plain_text(question_of(column))] == 1 else unnumbered(column)
        criteria.append(
            Criterion(
                title=title[:TITLE_LENGTH],
                question=title if len(title) > TITLE_LENGTH else sheet.wording.get(column, ""),
                scale=None if role == "text" else scales[column].scale,
                weight=1.0 if role == "text" else min(1.0, longest / _steps(scales[column].scale)),
                reverse=role == "reversed",
            )
        )
    rubric = checked(start.model_copy(update={"criteria": (*start.criteria, *criteria)}), retired=retired)
    keys = {
        column: f"answer:{c.key}"
        for column, c in zip(asked, rubric.criteria[len(start.criteria) :], strict=True)
    }
    return rubric, {**roles, **keys}


def distinct_answers(answers: Answers) -> list[str]:
    """One spelling of each answer, in the order of first appearance."""
    return list({plain_text(cell): cell for cell in answers.given}.values())


def _check_settled(sheet: RatingSheet, roles: Mapping[str, str], scales: Mapping[str, FoundScale]) -> None:
    """Refuse a sheet of which the user has yet to say something, and ask all of it at once."""
    questions = [column for column, role in roles.items() if role in QUESTIONS]
    if not questions:
        raise sheet.file.refusal("no column is a question. Say which columns hold answers on a scale.")
    for column in questions:
        if column not in scales:
            cells = dict.fromkeys(filter(None, sheet.columns[column]))
            answers = listing(map(quoted, cells), most=5) or "nothing"
            cause = f"it holds {answers}. Give its scale, lowest level first, with 2 to {MOST_LEVELS} levels."
            raise sheet.file.refusal(cause, column=column)
    asks = []
    if undecided := [quoted(column, 40) for column in questions if roles[column] == "undecided"]:
        asks.append(
            f"a question may be reversed, so say which way is better for {listing(undecided, most=3)}. "
            'The role is "question" where a higher answer is better, and "reversed" where it is worse.'
        )
    if guessed := [column for column in questions if scales[column].source == "guess"]:
        guess = scales[guessed[0]].scale
        asks.append(
            f"neither the wording nor the answers show where the scale ends, so give the scale of "
            f'{listing((quoted(column, 40) for column in guessed), most=3)}. Under "scales", that is such as '
            f'{{"lowest": {guess.lowest}, "highest": {guess.highest}}}.'
        )
    if asks:
        raise sheet.file.refusal(" Also, ".join(asks))


def _steps(scale: Scale) -> int:
    return max(1, len(scale.labels) - 1)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whether the cells only number the rows. Up to eleven numbers in a row may still be answers."""
    if len(cells) <= 11 or not (cells[0].isdecimal() and len(cells[0]) < 10):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def _is_prose(cells: Sequence[str]) -> bool:
    written = [cell for cell in cells if cell and not is_value(cell)]
    sentences = sum(sum(word.isalpha() for word in cell.split()) >= 3 for cell in written)
    return 2 * sentences > len(written) and 2 * len(set(written)) > len(written)
