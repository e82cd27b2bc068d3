"""An answer as somebody typed it: in a sheet's cell, a form or a request."""

import re

from agentgauge.errors import BadInput
from agentgauge.rating.answers import Answer
from agentgauge.rating.rubric import Criterion, Scale, plain_text
from agentgauge.wording import listing, quoted

_BLANK = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "none", "null", "nan"})
_CANNOT_JUDGE = re.compile(r"(cannot|can not|can['’]?t) (judge|say|tell)|(i )?(don['’]?t|do not) know|\?")
_WHOLE = re.compile(r"([+-]?[0-9]{1,9})(?:[.,]0{1,2}|\.0+)?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9](?:[.,][0-9]{1,20})?[eE][+-]?0{0,2}[0-9]")
_NUMBER_FIRST = re.compile(r"(-?[0-9]{1,2}) ?[-–—:.=(] ?([^\d].*?)\)?")
_LABEL_FIRST = re.compile(r"(.+?) ?\((-?[0-9]{1,2})\)")


def read_answer(criterion: Criterion, reply: float | str, note: str = "") -> Answer:
    """`reply` is a level, or text such as `4`, `agree`, `4 - Agree`, `Agree (4)` or `cannot judge`."""
    scale, text, note = criterion.scale, str(reply).strip(), note.strip()
    if scale is None:
        return Answer(criterion, note="\n".join(filter(None, (text, note))))
    level = reply if isinstance(reply, int) else _level_in(text, scale)
    if level is not None and level in scale.levels:
        return Answer(criterion, level, note=note)
    if is_blank(text) or is_cannot_judge(text):
        return Answer(criterion, cannot_judge=not is_blank(text), note=note)
    labels = listing((quoted(label) for label in scale.labels if label), most=10, last="or")
    raise BadInput(
        f"{quoted(text)} is off the scale of {quoted(criterion.title)}. Write a whole number from "
        f'{scale.lowest} to {scale.highest}, a label ({labels}), or "cannot judge".',
        field=criterion.key,
    )


def number_and_label(text: str) -> tuple[int | None, str]:
    """The whole number that a reply gives, if any, and the words beside it."""
    if found := _WHOLE.fullmatch(plain_text(text).replace("−", "-")):
        return int(found[1]), ""
    if _SCIENTIFIC.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number), ""
    if found := _NUMBER_FIRST.fullmatch(text):
        return int(found[1]), found[2]
    found = _LABEL_FIRST.fullmatch(text)
    return (int(found[2]), found[1]) if found else (None, text)


def is_blank(text: str) -> bool:
    return text.lower() in _BLANK


def is_cannot_judge(text: str) -> bool:
    return _CANNOT_JUDGE.fullmatch(plain_text(text)) is not None


def _level_in(text: str, scale: Scale) -> int | None:
    for spelling in (text, text.rstrip(".")):
        if (level := scale.level_of(spelling)) is not None:
            return level
    number, label = number_and_label(text)
    return number if scale.level_of(label) in (None, number) else None
