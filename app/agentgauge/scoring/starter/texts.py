"""Scores outcomes that are written as text, such as yes and no, or win, draw and loss."""

from collections.abc import Collection, Mapping

from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.trees.scales import Categories

# Each family runs from 1 down to 0. An answer needs its question to say which end is good.
_ANSWERS = ("yes no", "y n", "true false", "t f")
_OUTCOMES = (
    "pass fail",
    "passed failed",
    "success failure",
    "succeeded failed",
    "successful unsuccessful",
    "ok error",
    "correct incorrect",
    "right wrong",
    "solved unsolved",
    "resolved unresolved",
    "complete incomplete",
    "completed failed",
    "accepted rejected",
    "survived died",
    "alive dead",
    "good bad",
    "win draw loss",
    "win tie lose",
    "won drawn lost",
    "won tied lost",
    "victory draw defeat",
    "w d l",
)
_MISHAPS = ("timeout", "timed out", "crash", "crashed", "collision", "stuck", "errored")


def _levels(family: str) -> dict[str, float]:
    members = family.split()
    return {word: 1 - place / (len(members) - 1) for place, word in enumerate(members)}


_ANSWER_LEVELS = {word: level for family in _ANSWERS for word, level in _levels(family).items()}
_OUTCOME_LEVELS = {word: level for family in _OUTCOMES for word, level in _levels(family).items()}
_OUTCOME_LEVELS |= dict.fromkeys(_MISHAPS, 0.0)
# One of these may be a side or a label, unless its opposite stands beside it.
_AMBIGUOUS = frozenset(("right", "w", "d", "l"))


def _plain(text: str) -> str:
    return text.strip().casefold().replace("_", " ")


def is_outcome(text: str) -> bool:
    """Tell whether the text says by itself how a run went, as `pass` does and `yes` does not."""
    return _plain(text) in _OUTCOME_LEVELS and _plain(text) not in _AMBIGUOUS


def are_answers(texts: Collection[str]) -> bool:
    return all(_plain(text) in _ANSWER_LEVELS for text in texts)


def levels_of(texts: Collection[str]) -> dict[str, float]:
    """Give each text as a number from 0 to 1, highest first. It is empty unless all of them are plain.

    The opposites that no run has had yet are added in the same spelling, so that a later `No` is scored too.
    """
    said = {_plain(text) for text in texts}
    known, families = (_ANSWER_LEVELS, _ANSWERS) if are_answers(texts) else (_OUTCOME_LEVELS, _OUTCOMES)
    if not said or not said <= known.keys() or (len(said) == 1 and said <= _AMBIGUOUS):
        return {}
    found = {text: known[_plain(text)] for text in texts}
    first = min(texts)
    spelt = str.upper if first.isupper() else str.capitalize if first[0].isupper() else str.lower
    family = _levels(max(families, key=lambda family: len(said.intersection(family.split()))))
    found |= {spelt(word): level for word, level in family.items() if level not in found.values()}
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def scale_of(levels: Mapping[str, float], better: Better) -> Categories:
    return Categories(tuple((text, n if better == "higher" else 1 - n) for text, n in levels.items()))
