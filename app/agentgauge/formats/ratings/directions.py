"""Which of a sheet's questions may be reversed, so that the user must say which way is better."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.headings import question_of, without_scale
from agentgauge.formats.ratings.table import Sheet
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion, Scale
from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.student import t_below
from agentgauge.scoring.starter.directions import direction_of

_NEGATIVE = re.compile(
    r"\b(not|never|too|lost|stuck|bad|badly|poor|poorly|worse|wrong|hard to|unfair|unnatural|unrealistic|unclear"
    r"|rank|unsafe|robotic|repetitive|stupid|dumb|buggy|bugs|errors|harmful|awkward|boring|bored|boredom|tedious"
    r"|(?:annoy|confus|frustrat|irritat|difficult|toxic|hallucinat|inconsisten|incoheren|cheat|glitch"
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
_MARKED = re.compile(r"[(\[](r|rev\.?|-)[)\]]|_(r|rev)$|\b(reversed?|inverted)\b", re.IGNORECASE)
_STATED = re.compile(
    r"\b(?:(?P<down>low(?:er)?|less|smaller|fewer)|high(?:er)?|more|bigger|larger)"
    r"(?: (?:scores?|numbers?|values?|ratings?))? ?(?:is|are|=|means) ?"
    r"(?:(?P<good>better|best|good)|worse|worst|bad)\b",
    re.IGNORECASE,
)
_WORST = re.compile(r"\b(worst|terrible|awful|disagree|dissatisfied|lowest|least|hard)\b", re.IGNORECASE)
_CHANCE = 0.01


def stated_role(heading: str) -> str | None:
    """The role of a question that says outright which way is better."""
    found = _STATED.search(heading[:1000])
    return found and ("reversed" if bool(found["down"]) == bool(found["good"]) else "question")


def doubtful_questions(sheet: Sheet, roles: Mapping[str, str], scales: Mapping[str, Scale]) -> set[str]:
    """The questions that are worded as complaints, and those whose answers run against most of the others."""
    asked = [name for name, role in roles.items() if role in ("question", "reversed") and name in scales]
    unsaid = {name for name in asked if not stated_role(sheet.heading(name))}
    worded = {name for name in unsaid if _is_complaint(sheet.heading(name)) or _runs_down(scales[name])}
    plain = [name for name in asked if name not in worded or roles[name] == "reversed"]
    if len(plain) < 2:
        return worded
    signs = np.array([-1 if roles[name] == "reversed" else 1 for name in plain])
    levels = np.array([_levels(sheet.columns[name], scales[name]) for name in plain]).T
    opposed = _opposed(levels * signs).sum(axis=0)
    return worded | {name for name, n in zip(plain, opposed, strict=True) if 2 * n >= len(plain) - 1} & unsaid


def _is_complaint(heading: str) -> bool:
    words = without_scale(heading).replace("not at all", "")
    return (
        bool(_NEGATIVE.search(words) or _MARKED.search(heading))
        or direction_of(question_of(heading)) == "lower"
    )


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
def _opposed(levels: Floats) -> np.ndarray:
    """Which pairs of questions are negatively correlated beyond chance. `levels` is (rows, questions)."""
    given = 1.0 - np.isnan(levels)
    centred = np.nan_to_num(levels - np.nansum(levels, axis=0) / given.sum(axis=0))
    squares = (centred**2).T @ given
    r = np.clip(centred.T @ centred / np.sqrt(squares * squares.T), -1, 1)
    freedom = given.T @ given - 2
    # Among three or four rows, answers on a short scale often fall exactly in line by chance.
    return np.asarray((freedom >= 3) & (t_below(r * np.sqrt(freedom / (1 - r**2)), freedom) < _CHANCE))
