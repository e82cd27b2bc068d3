"""Finds the metrics that a first tree is better without, going by their names.

Each function gives the reasons by name.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from agentgauge.records.runs import is_seed, plain_name
from agentgauge.records.series import Metric
from agentgauge.scoring.starter.directions import FAULTS, direction_in, direction_of, is_return
from agentgauge.scoring.starter.names import SPREADS, word_set, words
from agentgauge.wording import quoted

_NARROW_FIGURE = re.compile(r"^journal\.(?:(count\.)|local_|global_)")
_COUNTING = word_set("step timestep tick frame epoch iteration iter episode update generation sample batch")
_QUALIFYING = word_set(
    "total global current num n number count of env agent training this sampled trained since restore"
)
_CLOCK = word_set("timestamp elapsed wall walltime wallclock sps date datetime")
_IDENTIFYING = word_set("id uuid guid uid pid idx seed serial code hash port version no nr")
# Alone, or before "number" or "index", these say which one it was. Their plurals count something.
_NUMBERED = re.compile(
    r"(?:run|trial|session|match|playthrough|playtest|game|round|attempt|repeat|repetition|replicate|rep|fold|"
    r"rollout|row|line|record|entry|case|job|worker|build|player|participant|user|robot|ticket|serial|"
    r"unnamed:?\d*)?(?:#|num|number|index)?"
)
_COORDINATES = word_set(
    "x y z lat lon lng latitude longitude pos position coord coordinate col column heading yaw"
)
_LOGGER_SECTIONS = word_set("time timer counter perf system sys config")
_DIAGNOSTIC = word_set("kl grad gradient lr clip ess epsilon explained")
_LEARNER_SECTIONS = word_set("train training learner loss info policy debug")
_LEARNER = re.compile(
    r"(?<!win )(?<!packet )\bloss|\b(?:entropy|critic|actor|(?:ep|episode|episodic) len(?:gth)?)\b"
)
_SPREAD = SPREADS | word_set("min max")
_MIDDLE = word_set("mean avg average")
_EPISODE = word_set("episode ep episodic")
# The same quantity may be logged at several stages. The later in this list, the fairer the measure.
_STAGES = (
    word_set("train training collection rollout"),
    word_set(""),
    word_set("eval evaluation val test"),
    word_set("absolute"),
)


def non_results(metrics: Sequence[Metric], parameters: Collection[str]) -> dict[str, str]:
    settings = {plain_name(parameter) for parameter in parameters}
    training = any(is_return(metric.name) for metric in metrics)
    return {m.name: reason for m in metrics if (reason := _reason(m, settings, training))}


def repeats(results: Sequence[Metric]) -> dict[str, str]:
    """Find the results that another of them tells better, or includes."""
    measured = [metric.name for metric in results if metric.source == "measurement"]
    reasons = _twins(measured) | _journal_twins({m.name for m in results if m.source == "journal"})
    return reasons | _parts([name for name in measured if name not in reasons and is_return(name)])


def _reason(metric: Metric, settings: Collection[str], training: bool) -> str | None:
    if metric.type == "category" and metric.source != "measurement":
        return "Holds text"
    if metric.source == "rating":
        return None if metric.name.endswith(".E") else "Part of the overall rating"
    if metric.source == "match":
        return None if metric.unit else "Says the same as Elo"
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
    is_index = said[-1:] == ("index",) and not direction_of(" ".join(said[:-1]))
    if (
        is_seed(name)
        or is_index
        or _IDENTIFYING.intersection(said[-1:])
        or _NUMBERED.fullmatch(plain_name(name))
    ):
        return "An id or a seed"
    if _is_coordinate(name):
        return "A coordinate"
    if own & _COUNTING and own <= _COUNTING | _QUALIFYING:
        return "A counter"
    clock = own - _COUNTING - _QUALIFYING in ({"time"}, {"time", "s"}, {"per", "second"}, {"per", "sec"})
    if clock or own & _CLOCK or name.startswith("_") or _section(name) in _LOGGER_SECTIONS:
        return "A timing or a counter"
    return None


def _is_coordinate(name: str) -> bool:
    """Tell whether a name is a coordinate's, such as `x`, `death_y` or `pos_z (m)`, but not `x_error`."""
    said = [
        word for word in words(name) if word not in ("m", "cm", "deg", "mean", "avg") and not word.isdigit()
    ]
    is_final = not {"finish", "finishing", "final"}.isdisjoint(said)
    is_placing = is_final and said[-1:] in (["position"], ["pos"])
    return not _COORDINATES.isdisjoint(said[-1:]) and not is_placing


def _is_inner(name: str, training: bool) -> bool:
    said = set(words(name))
    if said & _DIAGNOSTIC or {"learning", "rate"} <= said:
        return True
    if not training or is_return(name) or said & FAULTS or direction_of(name) == "higher":
        return False
    return bool(_LEARNER.search(" ".join(words(name))) or _section(name) in _LEARNER_SECTIONS)


def is_stage(word: str) -> bool:
    """Tell whether a word names a stage, such as `train` or `eval`."""
    return any(stage.intersection(words(word)) for stage in _STAGES)


def _stage(name: str) -> int:
    return max((rank for rank, stage in enumerate(_STAGES) if stage.intersection(words(name))), default=1)


BESIDE_THE_POINT = _SPREAD.union(_MIDDLE, _EPISODE, *_STAGES)


def _quantity(name: str) -> tuple[str, ...]:
    return tuple(word for word, _ in groupby(w for w in words(name) if w not in BESIDE_THE_POINT)) or (name,)


def _twins(names: Iterable[str]) -> dict[str, str]:
    """Find the lesser names of one quantity. The mean is kept over its extremes, and evaluation over training."""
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
    """Find the journals' figures that another tells better.

    A rate is fair to runs of any length, as a count is not, and all goals include the local and the global.
    """
    wider = {
        name: _NARROW_FIGURE.sub(lambda m: "journal.rate." if m[1] else "journal.", name) for name in names
    }
    return {
        name: f"Told better by {quoted(other)}"
        for name, other in wider.items()
        if other != name and other in names
    }


def _parts(returns: Sequence[str]) -> dict[str, str]:
    """Find the returns that are part of the team's `return`, such as `scouts_return`."""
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
