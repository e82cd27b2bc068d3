"""Which of a sheet's questions may be reversed, so that the user must say which way is better."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.headings import question_of, without_scale, words_of
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion, Scale
from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.student import t_below
from agentgauge.scoring.starter.directions import direction_of

_NEGATIVE = re.compile(
    r"\b(not|never|too|lost|stuck|bad|badly|poor|poorly|worse|wrong|hard to|unfair|unnatural|unrealistic|unclear"
    r"|rank|ranking|position$|unsafe|robotic|stupid|dumb|buggy|bugs|errors|harmful|awkward|boring|bored|boredom|tedious"
    r"|(?:annoy|repetitiv|confus|frustrat|irritat|difficult|toxic|hallucinat|inconsisten|incoheren|cheat|glitch"
    r"|crash|dislik|ignor|fail|nause|stress|overwhelm|distract|disappoint|dissatisf)\w*|hated?|broken?"
    r"|lag|laggy|predictable|clumsy|clunky|fake|scripted|artificial(?! intel)|mechanical|dull|cheap|sick|dizzy|erratic"
    r"|(?:use|life|point|aim|mind|clue|help)less|un(?!der|i|predict|forget)\w{3,}(?:able|ive|ant|ent|ful|ing))\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_BEST = re.compile(
    r"(the |very |strongly |extremely |completely |totally |i )?(best|excellent|good|agree|highest|most|always|great"
    r"|lov\w+|liked?|amazing|perfect|superb|awesome|fantastic|brilliant|satisfied|favou?rite)( it| them)?"
    r"|(very|extremely) (much|well|fun|smart|realistic|natural|believable|likely|high)",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"\b(fun|enjoy\w*|good|liked|again|recommend|smart|clever|natural|believable|lifelike|clear|exciting"
    r"|interesting|helpful|fair(ly)?)\b",
    re.IGNORECASE,
)
# The System Usability Scale words its even items as complaints.
_MARKED = re.compile(
    r"[(\[](r|rev\.?|-)[)\]]|_(r|rev)$|\b(reversed?|inverted)\b|(\b|_)sus[ _.-]?q?(0?[2468]|10)\b",
    re.IGNORECASE,
)
_POLES = re.compile(
    r"(?P<stem>.* [-–—] |)(?P<left>\w+(?: \w+)?)(?: [-–—] | ?[/:] ?| vs\.? )(?P<right>\w+(?: \w+)?)"
)
_STATED = re.compile(
    r"\b(?:(?P<down>low(?:er)?|less|smaller|fewer)|high(?:er)?|more|bigger|larger)"
    r"(?: (?:scores?|numbers?|values?|ratings?))? ?(?:is|are|=|means) ?"
    r"(?:(?P<good>better|best|good)|worse|worst|bad)\b",
    re.IGNORECASE,
)
_WORST = re.compile(r"\b(worst|terrible|awful|disagree|dissatisfied|lowest|least|hard)\b", re.IGNORECASE)
_CHANCE = 0.01
# Fewer answers do not overrule a question's words, however well they line up.
_ENOUGH_TO_OVERRULE = 12


def stated_role(heading: str) -> str | None:
    """The role of a question that says outright which way is better."""
    found = _STATED.search(heading[:1000])
    return found and ("reversed" if bool(found["down"]) == bool(found["good"]) else "question")


def doubtful_questions(sheet: RatingSheet, roles: Mapping[str, str], scales: Mapping[str, Scale]) -> set[str]:
    """The questions that are worded as complaints, and those whose answers run against the others."""
    asked = [name for name, role in roles.items() if role in ("question", "reversed") and name in scales]
    headings = {name: sheet.heading(name) for name in asked}
    unsaid = {name for name in asked if not stated_role(headings[name])}
    marked = {name for name in unsaid if _MARKED.search(headings[name]) or _runs_down(scales[name])}
    worded = marked | {name for name in unsaid - _rising_pairs(headings) if _is_complaint(headings[name])}
    plain = [name for name in asked if name not in worded or roles[name] == "reversed"]
    if len(plain) < 2:
        return worded
    signs = np.array([-1 if roles[name] == "reversed" else 1 for name in plain])
    levels = np.array([_levels(sheet.columns[name], scales[name]) for name in plain]).T * signs
    against = (2 * _opposed(levels).sum(axis=0) >= len(plain) - 1) | _opposed_block(levels)
    # The others may all be complaints too, as in a workload questionnaire, unless one of them is plainly praise.
    if not against.any() and any(_PRAISE.search(question_of(headings[name])) for name in plain):
        overall = _standard(levels).sum(axis=1)
        worded -= {
            name
            for name in worded - marked
            if len(words_of(question_of(headings[name])).split()) > 3
            and _runs_with(np.array(_levels(sheet.columns[name], scales[name])), overall)
        }
    return worded | {name for name, is_against in zip(plain, against, strict=True) if is_against} & unsaid


def _rising_pairs(headings: Mapping[str, str]) -> set[str]:
    """The questions that name two opposites, the good one last, as in "Fake - Natural".

    "Bugs - Combat" has that shape too. So the last word must be praise, or the first its denial. One such pair
    speaks for the others where three or more share no word, as the rows of a grid would.
    """
    found = {name: _POLES.fullmatch(question_of(heading[:300]).lower()) for name, heading in headings.items()}
    pairs = {name: it for name, it in found.items() if it and not _NEGATIVE.search(it["stem"] + it["right"])}
    sure = {
        name
        for name, it in pairs.items()
        if _PRAISE.fullmatch(it["right"]) or re.fullmatch(rf"(not |un|in|dis){it['right']}", it["left"])
    }
    poles = {pole for it in pairs.values() for pole in it.group("left", "right")}
    return set(pairs) if sure and len(poles) == 2 * len(pairs) >= 6 else sure


def _is_complaint(heading: str) -> bool:
    words = without_scale(heading).replace("not at all", "")
    return bool(_NEGATIVE.search(words)) or direction_of(question_of(heading)) == "lower"


def _runs_down(scale: Scale) -> bool:
    """Whether the labels put the best first, as in "1 = excellent, 5 = poor"."""
    first, last = scale.labels[0], scale.labels[-1]
    return bool(_BEST.fullmatch(first) or _WORST.search(last) or _NEGATIVE.search(last))


def _levels(cells: Sequence[str], scale: Scale) -> list[float]:
    """Each cell's level, or NaN. A cell that is off the scale is refused later, by its line."""
    criterion = Criterion(title="", scale=scale)

    @cache
    def level(cell: str) -> float:
        try:
            found = read_answer(criterion, cell, between=True).level
        except BadInput:
            return np.nan
        return np.nan if found is None else found

    return list(map(level, cells))


@np.errstate(all="ignore")
def _standard(levels: Floats) -> Floats:
    """Each question's answers with a mean of 0 and a variance of 1, and 0 for a blank."""
    centred = np.nan_to_num(levels - np.nansum(levels, axis=0) / (~np.isnan(levels)).sum(axis=0))
    return np.asarray(np.nan_to_num(centred / centred.std(axis=0)))


def _runs_with(levels: Floats, overall: Floats) -> bool:
    is_enough = np.count_nonzero(~np.isnan(levels)) >= _ENOUGH_TO_OVERRULE
    return bool(is_enough and _opposed(np.column_stack([levels, -overall]))[0, 1])


def _opposed_block(levels: Floats) -> np.ndarray:
    """The smaller of two blocks of questions whose sums run against each other, though no two questions need to.

    The blocks are the two signs of the first principal component. It must be stronger than unrelated answers
    would make it (the Marchenko-Pastur bound), since some split of those is always opposed.
    """
    standard, (rows, questions) = _standard(levels), levels.shape
    strengths, components = np.linalg.eigh(standard.T @ standard / rows)
    block = min(components[:, -1] < 0, components[:, -1] > 0, key=lambda side: (side.sum(), side[0]))
    sums = np.column_stack([standard @ block, standard @ ~block])
    return np.asarray(block & (strengths[-1] > (1 + np.sqrt(questions / rows)) ** 2) & _opposed(sums)[0, 1])


@np.errstate(all="ignore")
def _opposed(levels: Floats) -> np.ndarray:
    """Which pairs of questions are negatively correlated beyond chance. `levels` is (rows, questions)."""
    given = 1.0 - np.isnan(levels)
    centred = np.nan_to_num(levels - np.nansum(levels, axis=0) / given.sum(axis=0))
    squares = (centred**2).T @ given
    r = np.clip(centred.T @ centred / np.sqrt(squares * squares.T), -1, 1)
    freedom = given.T @ given - 2
    # Among three or four rows, answers on a short scale often fall exactly in line by chance.
    return np.asarray((freedom >= 3) & (t_below(r * np.sqrt(freedom / (1 - r**2)), freedom) < _CHANCE))
