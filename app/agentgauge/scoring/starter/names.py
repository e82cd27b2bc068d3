"""Splits a metric's name into words, and names its leaf."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIME_UNITS = word_set("ms msec millisecond s sec second minute hour")
UNITS = TIME_UNITS | word_set("byte kb mb gb usd eur dollar cent j kj wh kwh m cm pct percent percentage")
SPREADS = word_set("std stdev stddev sd var variance sem stderr ci iqr")


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """Split a name into singular words: `meanCollisions/eval` gives mean, collision, eval."""
    return tuple(_singular(word.casefold()) for word in _WORD.findall(re.sub("(?<=[KMG])iB", "B", name)))


def _singular(word: str) -> str:
    if word.endswith(("sses", "shes", "ches")):
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def short_names(metrics: Sequence[str]) -> dict[str, str]:
    """Drop the ending that all names share: `arena/eval/return` and `maze/eval/return` become arena and maze."""
    backwards = [metric.split("/")[::-1] for metric in metrics]
    alike = takewhile(lambda parts: len(set(parts)) == 1, zip(*backwards, strict=False))
    shared = len(list(alike)) if len(metrics) > 1 else 0
    return {
        metric: _derived_name(metric) or "/".join(metric.split("/")[: -shared or None]).strip() or metric
        for metric in metrics
    }


def _derived_name(metric: str) -> str | None:
    """Give plain words for what AgentGauge itself derives: `journal.rate.path_failed` is "Path failed rate"."""
    match metric.replace("_", " ").split("."):
        case ["rating", rubric, "E"]:
            plain = f"{rubric} rating"
        case ["journal", "rate", kind]:
            plain = f"{kind} rate"
        case ["journal", "count", plain] | ["journal", plain] | ["rating", _, plain]:
            pass
        case ["match", "elo" | "win rate" as plain]:
            pass
        case ["choice", "elo" | "win rate" as figure, *criterion]:
            plain = f"{'.'.join(criterion) or 'choices'} {'Elo' if figure == 'elo' else figure}"
        case ["anytime", "score"]:
            plain = "anytime score"
        case _:
            return None
    return plain[:1].upper() + plain[1:]
