"""What a metric's name says: whether it is a result, and which way is better. All of it is shown as a guess."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import Literal

from agentgauge.records.runs import is_seed, plain_name
from agentgauge.records.series import Metric
from agentgauge.wording import quoted

Better = Literal["higher", "lower"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_NARROW_FIGURE = re.compile(r"^journal\.(?:(count\.)|local_|global_)")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RETURN = _set("return reward rew")
_HIGHER = _RETURN | _set(
    "score win won success accuracy acc precision recall auc throughput coverage completion completed solved "
    "survival survived alive fitness quality efficiency effectiveness profit utility satisfaction reliability "
    "retention fps elo fun correct passed delivered achieved skill rating fairness welfare"
)
_LOWER = _set(
    "loss lost error err mse rmse mae regret perplexity cost price latency delay time duration "
    "wait waiting makespan tardiness collision crash crashed failure failed fail fault death died dead stuck "
    "violation penalty timeout bug deadlock conflict token memory miss missed dropped idle unknown "
    "hallucination frustration waste usd used consumed consumption spent"
)
_TIME_UNITS = _set("ms s sec second minute")
_COUNTING = _set("step timestep tick frame epoch iteration iter episode update generation sample batch")
_QUALIFYING = _set(
    "total global current num n number count of env agent training this sampled trained since restore"
)
_CLOCK = _set("timestamp elapsed wall walltime wallclock sps date datetime")
_IDENTIFYING = _set("id uuid pid index idx seed")
_OCCASIONS = _set("run trial session match playthrough")
_LOGGER_SECTIONS = _set("time timer counter perf system sys config")
_DIAGNOSTIC = _set("kl grad gradient lr clip ess epsilon explained")
_LEARNER_SECTIONS = _set("train training learner loss info policy debug")
_LEARNER = _set("loss entropy len length critic actor")
_SPREAD = _set("min max std stdev stddev var variance sem stderr")
_MIDDLE = _set("mean avg average")
_EPISODE = _set("episode ep episodic")
# The same quantity may be logged at several stages. The later in this list, the fairer the measure.
_STAGES = (
    _set("train training collection rollout"),
    _set(""),
    _set("eval evaluation val test"),
    _set("absolute"),
)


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
        return "higher" if metric.name.endswith(("_share", "_coverage")) else None
    said = words(metric.name)
    # What follows "per" is only a denominator, and `time_to_win` is a time.
    said = said[: min((said.index(word) for word in ("per", "to") if word in said[1:]), default=len(said))]
    if {"alive", "survival", "survived"}.intersection(said):
        return "higher"
    telling = [word for word in said if word in _HIGHER or word in _LOWER]
    if not telling:
        return "lower" if said[1:] and said[-1] in _TIME_UNITS else None
    return "lower" if telling[-1] in _LOWER or _only_a_score_of_faults(telling) else "higher"


def _only_a_score_of_faults(telling: Sequence[str]) -> bool:
    return telling[-1] in ("score", "rating") and len(telling) > 1 and telling[-2] in _LOWER


def is_return(name: str) -> bool:
    return not _RETURN.isdisjoint(words(name)) and _LOWER.isdisjoint(words(name))


def reasons_against(metrics: Sequence[Metric], parameters: Collection[str]) -> dict[str, str]:
    """Why a first tree is better without each of these. Metrics with nothing against them are not in it."""
    settings = {plain_name(parameter) for parameter in parameters}
    training = any(is_return(metric.name) for metric in metrics)
    reasons = {m.name: reason for m in metrics if (reason := _reason(m, settings, training))}
    left = [m.name for m in metrics if m.name not in reasons and m.source == "measurement"]
    reasons |= _twins(left) | _journal_twins(
        {m.name for m in metrics if m.source == "journal"} - set(reasons)
    )
    return reasons | _parts([name for name in left if name not in reasons and is_return(name)])


def _reason(metric: Metric, settings: Collection[str], training: bool) -> str | None:
    if metric.type == "category":
        return "Holds text"
    if metric.source == "rating":
        return None if metric.name.endswith(".E") else "Part of the rating's E"
    if metric.source == "journal":
        return None if direction_in(metric) else "Neither good nor bad in itself"
    if plain_name(metric.name) in settings:
        return "A parameter, not a result"
    return _bookkeeping(metric.name) or (
        "Describes the training" if _is_inner(metric.name, training) else None
    )


def _section(name: str) -> str:
    first, slash, _ = name.partition("/")
    return "".join(words(first)) if slash else ""


def _bookkeeping(name: str) -> str | None:
    said = words(name)
    own = set(words(name.rpartition("/")[2]))
    if (
        is_seed(name)
        or _IDENTIFYING.intersection(said[-1:])
        or (len(own - _QUALIFYING) == 1 and own & _OCCASIONS)
    ):
        return "An id or a seed"
    if own & _COUNTING and own <= _COUNTING | _QUALIFYING:
        return "A counter"
    clock = own - _COUNTING - _QUALIFYING in ({"time"}, {"time", "s"}, {"per", "second"}, {"per", "sec"})
    if clock or own & _CLOCK or name.startswith("_") or _section(name) in _LOGGER_SECTIONS:
        return "A timing or a counter"
    return None


def _is_inner(name: str, training: bool) -> bool:
    said = set(words(name))
    if said & _DIAGNOSTIC or {"learning", "rate"} <= said:
        return True
    return training and not is_return(name) and bool(said & _LEARNER or _section(name) in _LEARNER_SECTIONS)


def is_stage(word: str) -> bool:
    """Such as `train` or `eval`."""
    return any(stage.intersection(words(word)) for stage in _STAGES)


def _stage(name: str) -> int:
    return max((rank for rank, stage in enumerate(_STAGES) if stage.intersection(words(name))), default=1)


_BESIDE_THE_POINT = _SPREAD.union(_MIDDLE, _EPISODE, *_STAGES)


def _quantity(name: str) -> tuple[str, ...]:
    return tuple(word for word, _ in groupby(w for w in words(name) if w not in _BESIDE_THE_POINT)) or (name,)


def _twins(names: Iterable[str]) -> dict[str, str]:
    """Of the names for one quantity, the mean is kept over its extremes, and evaluation over training."""
    merits = {
        name: (_SPREAD.isdisjoint(words(name)), _stage(name), not _EPISODE.isdisjoint(words(name)))
        for name in names
    }
    best = {_quantity(name): name for name in sorted(merits, key=merits.__getitem__)}
    return {
        name: f"Told better by {quoted(best[_quantity(name)])}"
        for name, merit in merits.items()
        if merit < merits[best[_quantity(name)]]
    }


def _journal_twins(names: Collection[str]) -> dict[str, str]:
    """A rate is fair to runs of any length, as a count is not, and all goals include the local and the global."""
    wider = {
        name: _NARROW_FIGURE.sub(lambda m: "journal.rate." if m[1] else "journal.", name) for name in names
    }
    return {
        name: f"Told better by {quoted(other)}"
        for name, other in wider.items()
        if other != name and other in names
    }


def _parts(returns: Sequence[str]) -> dict[str, str]:
    """A group's own return, such as `scouts_return`, is part of the team's `return`."""
    quantities = {name: set(_quantity(name)) for name in returns}
    fewest = min(map(len, quantities.values()), default=0)
    wholes = [name for name in returns if len(quantities[name]) == fewest]
    return {
        name: f"Part of {quoted(whole)}"
        for name in returns
        if len(quantities[name]) > fewest
        for whole in wholes
        if quantities[whole] < quantities[name]
    }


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
