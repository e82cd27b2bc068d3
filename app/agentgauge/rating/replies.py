"""An answer as somebody typed it: in a sheet's cell, a form or a request."""

import re

from agentgauge.errors import BadInput
from agentgauge.rating.answers import Answer
from agentgauge.rating.rubric import Criterion, Scale, plain_text
from agentgauge.wording import listing, quoted

_BLANK = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "none", "null", "nan"})
_CANNOT_JUDGE = re.compile(
    r"(cannot|can not|can['’]?t) (judge|say|tell)|(i )?(don['’]?t|do not) know|\?"
    r"|not applicable|not sure|unsure|no opinion|prefer not to (say|answer)"
)
_DECIMAL = r"[+-]?[0-9]{1,9}(?:[.,][0-9]{1,20})?"
_NUMBER = re.compile(
    rf"({_DECIMAL}(?:e[+-]?0{{0,2}}[0-9])?) ?(?:stars?|(%)|(?:/|of|out of) ?([0-9]{{1,3}}))?"
)
_NUMBER_FIRST = re.compile(r"(-?[0-9]{1,3})(?: ?[-–—:.=(] ?([^\d].*?)\)?| (\D+))")
_LABEL_FIRST = re.compile(r"(.+?) ?\((-?[0-9]{1,3})\)")


def read_answer(criterion: Criterion, reply: float | str, note: str = "", *, between: bool = False) -> Answer:
    """Read a typed reply as an answer to a criterion.

    `reply` is a level, or text such as `4`, `agree`, `4 - Agree`, `Agree (4)`, `4/5` or `cannot judge`. With
    `between`, a scale that does not label every level also takes the numbers between them, such as 3.5. So does one
    from 0 to 1.
    """
    scale, text, note = criterion.scale, str(reply).strip(), note.strip()
    if scale is None:
        return Answer(criterion, note="\n".join(filter(None, (text, note))))
    level = reply if isinstance(reply, int) else _level_in(text, scale)
    between = between and (not all(scale.labels) or scale.levels == range(2))
    if level is not None and scale.lowest <= level <= scale.highest and (between or isinstance(level, int)):
        return Answer(criterion, level, note=note)
    if is_blank(text) or is_cannot_judge(text):
        return Answer(criterion, cannot_judge=not is_blank(text), note=note)
    labels = listing((quoted(label) for label in scale.labels if label), most=10, last="or")
    raise BadInput(
        f"{quoted(text)} is off the scale of {quoted(criterion.title)}. Write a {'' if between else 'whole '}number "
        f'from {scale.lowest} to {scale.highest}, a label ({labels}), or "cannot judge".',
        field=criterion.key,
    )


def number_and_label(text: str) -> tuple[float | None, str]:
    """The number that a reply gives, if any, and the words beside it. A whole number is an `int`."""
    if found := _NUMBER.fullmatch(plain_text(text).replace("−", "-")):
        number = float(found[1].replace(",", "."))
        return int(number) if number.is_integer() else number, ""
    text = " ".join(text.split())
    if found := _NUMBER_FIRST.fullmatch(text):
        return int(found[1]), found[2] or found[3]
    found = _LABEL_FIRST.fullmatch(text)
    return (int(found[2]), found[1]) if found else (None, text)


def top_in(text: str) -> int | None:
    """The highest level, where a reply gives it as `4/5` and `80%` do."""
    found = _NUMBER.fullmatch(plain_text(text))
    return None if found is None else 100 if found[2] else int(found[3]) if found[3] else None


def is_blank(text: str) -> bool:
    return text.lower() in _BLANK


def is_cannot_judge(text: str) -> bool:
    return _CANNOT_JUDGE.fullmatch(plain_text(text)) is not None


def _level_in(text: str, scale: Scale) -> float | None:
    levels = {plain_text(label): n for n, label in enumerate(scale.labels, scale.lowest) if label}
    for spelling in (text, text.rstrip(".")):
        if (level := levels.get(plain_text(spelling))) is not None:
            return level
    number, label = number_and_label(text)
    agrees = levels.get(plain_text(label)) in (None, number) and top_in(text) in (None, scale.highest)
    return number if agrees else None
