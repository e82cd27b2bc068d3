"""What a metric's name says: which way is better, which is always shown as a guess, and what to call it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from agentgauge.records.series import Metric

Better = Literal["higher", "lower"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RETURN = word_set("return reward rew")
_HIGHER = _RETURN | word_set(
    "score win won success accuracy acc precision recall auc throughput coverage completion completed solved "
    "survival survived alive fitness quality efficiency effectiveness profit utility satisfaction reliability "
    "retention fps elo fun correct passed delivered achieved skill rating fairness welfare "
    "enjoyment engagement immersion believability trust caught finished"
)
_LOWER = word_set(
    "loss lost error err mse rmse mae regret perplexity cost price latency delay time duration "
    "wait waiting makespan tardiness collision crash crashed failure failed fail fault death died dead stuck "
    "violation penalty timeout bug deadlock conflict token memory miss missed dropped idle unknown "
    "hallucination frustration waste usd used consumed consumption spent lag stutter hitch freeze glitch "
    "clipping interruption repeated quit churn abandoned complaint blocked"
)
# A long `play_time` or `session_duration` may be good or bad.
_EITHER_WAY = word_set("play session")
_RISING_FIGURES = word_set(
    "goal_share local_goal_share global_goal_share intention_share knowledge_share deliberation_share"
)
_TIME_UNITS = word_set("ms s sec second minute")


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """`meanCollisions/eval` gives mean, collision, eval."""
    return tuple(_singular(word.casefold()) for word in _WORD.findall(name))


def _singular(word: str) -> str:
    if word.endswith(("sses", "shes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def direction_in(metric: Metric) -> Better | None:
    """None where the name does not tell. The last telling word decides: `reward_loss` is a loss."""
    if metric.source in ("rating", "anytime"):
        return "higher"
    if metric.source == "journal" and not metric.name.startswith(("journal.count.", "journal.rate.")):
        return "higher" if metric.name.removeprefix("journal.") in _RISING_FIGURES else None
    said = words(metric.name)
    # What follows "per" is only a denominator, and `time_to_win` is a time.
    said = said[: min((said.index(word) for word in ("per", "to") if word in said[1:]), default=len(said))]
    if {"alive", "survival", "survived"}.intersection(said):
        return "higher"
    telling = [word for word in said if word in _HIGHER or word in _LOWER]
    if _EITHER_WAY.intersection(said[:1]) and set(telling) <= {"time", "duration"}:
        return None
    if not telling:
        return "lower" if said[1:] and said[-1] in _TIME_UNITS else None
    return "lower" if telling[-1] in _LOWER or _only_a_score_of_faults(telling) else "higher"


def _only_a_score_of_faults(telling: Sequence[str]) -> bool:
    return telling[-1] in ("score", "rating") and len(telling) > 1 and telling[-2] in _LOWER


def is_return(name: str) -> bool:
    return not _RETURN.isdisjoint(words(name)) and _LOWER.isdisjoint(words(name))


def short_names(metrics: Sequence[str]) -> dict[str, str]:
    """Without the ending that all share: `arena/absolute/return` and `maze/absolute/return` are arena and maze."""
    backwards = [metric.split("/")[::-1] for metric in metrics]
    alike = takewhile(lambda parts: len(set(parts)) == 1, zip(*backwards, strict=False))
    shared = len(list(alike)) if len(metrics) > 1 else 0
    return {
        metric: _derived_name(metric) or "/".join(metric.split("/")[: -shared or None]).strip() or metric
        for metric in metrics
    }


def _derived_name(metric: str) -> str | None:
    """Plain words for what AgentGauge itself derives: `journal.rate.path_failed` is "Path failed rate"."""
    match metric.replace("_", " ").split("."):
        case ["rating", rubric, "E"]:
            plain = f"{rubric} rating"
        case ["journal", "rate", kind]:
            plain = f"{kind} rate"
        case ["journal", "count", plain] | ["journal", plain] | ["rating", _, plain]:
            pass
        case ["anytime", "score"]:
            plain = "anytime score"
        case _:
            return None
    return plain[:1].upper() + plain[1:]
