"""What a column's heading says: its question, the grid that it is a row of, and the ends of its scale."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from agentgauge.rating.rubric import Scale, plain_text

_NUMBERING = re.compile(r"^(q?[0-9]{1,3}|[a-z]|(\d+_)?q(id)?\d[\w.#]*(?=:))[.):]\s+", re.IGNORECASE)
_GRID_ROW = re.compile(r"\[([^\[\]]+)\]$")
_CODED_ROW = re.compile(r"((?:\d+_)?q(?:id)?[\d.#]+)_\d+(?::|$)", re.IGNORECASE)
_DASHED_ROW = re.compile(r"(.+[^\W\d]\W?) [-–] [^\W\d]\D*")

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_NUMBER = rf"(?<![\w.])(?:[+-]?\d{{1,3}}|{'|'.join(_WORDS)})(?![.,]?\d)"
_ASIDE = r"(?: ?\([^()]{1,60}\)| ?%| stars?)?"
# Any short word between two ends is "to" in some language, unless it is English for something else.
_TO = r"(?<= )(?!(?:and|or|vs?|on|of|in|x|by|is|per|for|the|from|with|über|und|von|de|sur) )[^\W\d]{1,5}(?= \d)|à|a"
_RANGE = re.compile(
    rf"(?:between ({_NUMBER}){_ASIDE} and |({_NUMBER}){_ASIDE}"
    rf" ?(?:to|-to-|through|thru|-+>?|\.\.+|…|~|→|〜|{_TO}) ?)"
    rf"(\+?\d{{1,3}}|{'|'.join(_WORDS)})(?![.,]?\d|\w)"
)
# Numbers that count things, as in "levels 1 to 3" and "in 1-2 sentences", are no scale.
_COUNTED_BEFORE = re.compile(
    r"\b(level|round|mission|stage|chapter|wave|day|week|question|item|task|build|version|part|act|episode"
    r"|scene|room|floor|player|age|step|map|match|trial|session|clip|q)(e?s|d)? $"
)
_COUNTED_AFTER = re.compile(r" ?(second|minute|hour|day|week|month|year|time|sentence|word|player)s?\b")
_LABEL = r"[^\W\d][^\d,;()\[\]?=|/]{0,60}"
_MEANS = r"=|:|-|\(|being|is|means?|meaning|for|as|indicat\w+|represent\w*|equals|stands for"
_NUMBER_THEN_LABEL = re.compile(rf"(?P<n>{_NUMBER})[\"']? ?(?:{_MEANS}) ?[\"']?(?P<label>{_LABEL})")
_LABEL_THEN_NUMBER = re.compile(rf"\b(?P<label>{_LABEL}?) ?[(=] ?(?P<n>{_NUMBER})(?= ?(?:[),;.\]]|$|and|to))")
_BARE_LABEL = re.compile(rf"(?:^|[(\[,;:?] ?)(?P<n>{_NUMBER}) (?P<label>{_LABEL})")
_JOINING = re.compile(r"^(?:.* from|from|to|and) |(?: (?:and|to|while|with|whereas|a))*[ .\"'-]*$")
_TOP = re.compile(
    rf"(?:out of |(?<![\d/]) ?/ ?|\bmax(?:imum)?\b\.?:? ?(?:of )?)({_NUMBER})(?![/\w])"
    rf"|({_NUMBER})[ -]star (?:rating|scale)"
    rf"|({_NUMBER}) ?(?:=|is|being) ?(?:the )?(?:highest|best|most|maximum)"
)
_POINTS = re.compile(
    rf"({_NUMBER})[ -]?(?:(?:point|pt)\b(?! (?!scale|likert|rating|agree|response|semantic)\w)"
    r"|段階|件法|点満点|分制|级|점 ?척도|stufig|балльн|punkte?-?skala|punts?schaal)|likert[ -]?(\d{1,2})\b"
)
_PERCENT = re.compile(r"(?<!\d)(?<!\d )(%|\bper ?cent(age)?\b|\bpct\b)")
# Chinese, Japanese and Korean set no space around a number.
_UNSPACED = re.compile(r"(?<=[\u3040-\ud7af])(?=\d)|(?<=\d)(?=[\u3040-\ud7af])")
_DASHES = str.maketrans("–—−_“”‘’", "--- \"\"''")


@dataclass(frozen=True, slots=True)
class StatedScale:
    """What a heading says of its scale. "Out of 5" gives no `lowest`, and "7-point" only the `points`."""

    lowest: int | None = None
    highest: int | None = None
    points: int | None = None
    labels: dict[int, str] = field(default_factory=dict)

    def fits(self, scale: Scale) -> bool:
        if self.points:
            return self.points == len(scale.labels) or self.points == scale.highest
        return self.lowest in (None, scale.lowest) and self.highest == scale.highest


@lru_cache(maxsize=1024)
def question_of(heading: str) -> str:
    """What a column asks, without its number, and without the words that all rows of its grid share."""
    return unnumbered(_grid_row(heading) or heading)


def unnumbered(heading: str) -> str:
    return " ".join(_NUMBERING.sub("", heading).split())


def words_of(heading: str) -> str:
    """A heading's words in lower case, with single spaces, also from `playerName` and `player_name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unnumbered(heading[:500]))
    return " ".join(re.findall(r"[^\W_]+", plain_text(spaced)))


def grid_of(heading: str) -> str | None:
    """What the rows of a grid have in common: `Guards [alert]`, `Guards - alert` or the code in `Q2_1`."""
    if coded := _CODED_ROW.match(heading):
        return coded[1]
    if _grid_row(heading):
        return _GRID_ROW.sub("", heading).strip()
    dashed = _DASHED_ROW.fullmatch(heading[:1000])
    return dashed[1] if dashed else None


def stated_scale(heading: str) -> StatedScale | None:
    text = _plain(heading)
    anchors = [_anchors(pattern, text) for pattern in (_NUMBER_THEN_LABEL, _LABEL_THEN_NUMBER, _BARE_LABEL)]
    labels = max(anchors, key=len)
    for found in _RANGE.finditer(text):
        lowest, highest = sorted((_value(found[1] or found[2]), _value(found[3])))
        counted = _COUNTED_BEFORE.search(text, 0, found.start()) or _COUNTED_AFTER.match(text, found.end())
        if _are_ends(lowest, highest) and not counted:
            return StatedScale(lowest, highest, labels=labels)
    if labels and _are_ends(min(labels), max(labels)) and not _stops_halfway(labels):
        return StatedScale(min(labels), max(labels), labels=labels)
    if (top := _TOP.search(text)) and 2 < (highest := _value(top[top.lastindex or 0])) <= 100:
        return StatedScale(highest=highest, labels=labels)
    if (points := _POINTS.search(text)) and 2 <= (n := _value(points[1] or points[2])) <= 101:
        return StatedScale(points=n, labels=labels)
    return StatedScale(0, 100) if _PERCENT.search(text) else None


def without_scale(heading: str) -> str:
    """The heading without its levels' labels, so that "0 = never" does not make it a complaint."""
    text, stated = _plain(heading), stated_scale(heading)
    for label in stated.labels.values() if stated else ():
        text = text.replace(label, "", 1)
    return text


def counts_things(label: str) -> bool:
    """Whether a label numbers a part of the session, as "Level 2" does."""
    return _COUNTED_BEFORE.search(re.sub(r" ?\d+$", " ", label.lower())) is not None


def _grid_row(heading: str) -> str | None:
    """The row of a grid that a heading names in brackets. Brackets may also hold a scale, as in `Fun [1-7]`."""
    row = _GRID_ROW.search(heading)
    return row[1] if row and not (stated_scale(row[1]) and not _starts_with_words(row[1])) else None


def _starts_with_words(text: str) -> bool:
    return re.match(r"(?!out of|scale|from|percent)[^\W\d]", text, re.IGNORECASE) is not None


def _plain(heading: str) -> str:
    text = unicodedata.normalize("NFKC", unnumbered(heading[:1000])).casefold().translate(_DASHES)
    text = _UNSPACED.sub(" ", re.sub(r"(?<=\d)\.0\b(?!\.\d)", "", text))
    return re.sub(r"\b(0(?= 1 )|1)(?: 1)? 2 3(?: \d)*? (\d|10)\b(?! \d)", r"\1-\2", text)


def _anchors(pattern: re.Pattern[str], text: str) -> dict[int, str]:
    found = (m for m in pattern.finditer(text) if not _COUNTED_BEFORE.search(text, 0, m.start("n")))
    return {_value(match["n"]): _JOINING.sub("", match["label"]) for match in found}


def _stops_halfway(labels: dict[int, str]) -> bool:
    return re.match(r"neutral|neither|average|medium", labels[max(labels)]) is not None


def _value(number: str) -> int:
    return _WORDS.index(number) if number in _WORDS else int(number)


def _are_ends(lowest: int, highest: int) -> bool:
    return lowest in (0, 1, -highest) and 0 < highest - lowest <= 100
