"""Guesses a first matching from names and values, for the user to check.

A wrong guess could put unlike things side by side, so whatever can be read in two ways is left to the user.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from agentgauge.features.mlflow.matching.rules import (
    RUN_NAME,
    SAMPLED_TASK,
    TASK,
    Matching,
    Named,
    task_in,
    words_in,
)

_NAMES = ("algorithm", "algo", "alg", "method", "system", "model", "agent", "policy")
_TASKS = ("task", "scenario", "map", "env", "environment", "game")
_SAME = dict.fromkeys(("returns", "reward", "rewards"), "return")
_FILLER = {"mean", "avg", "average", "episode", "eval", "evaluation", "evaluator", "test", "metrics"}

# Each parameter's different values, in order.
Values = dict[str, list[str]]


def guess(
    runs: Sequence[Named], logged: Collection[str], tasks: Collection[str], wanted: Iterable[str]
) -> Matching:
    """Guess for runs with these settings and `logged` metrics. `tasks` and `wanted` metrics are the project's."""
    values = values_of(runs)
    found = Matching(name_by=_called(values, _NAMES), task_by=task_parameter(values, tasks))
    found = with_tasks(found, values, logged, tasks)
    offered = with_placeholder(logged, found.tasks)
    metrics = {name: like for name in wanted if (like := _counterpart(name, offered))}
    return replace(found, ignored=_following_the_task(runs, values, found), metrics=metrics)


def values_of(runs: Iterable[Named]) -> Values:
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for settings in runs:
        for name, value in settings.items():
            values[name][value] = None
    return {name: list(seen) for name, seen in values.items() if name != RUN_NAME}


def task_parameter(values: Values, tasks: Collection[str]) -> str | None:
    """Find the parameter whose values name most of the project's tasks, or else one that varies and is called so."""
    named = {name: len({task_in(value, tasks) for value in seen} - {None}) for name, seen in values.items()}
    if most := max(named.values(), default=0):
        fitting = [name for name in values if named[name] == most]
        return fitting[0] if len(fitting) == 1 else _called(fitting, _TASKS)
    return _called([name for name, seen in values.items() if len(seen) > 1 and name != SAMPLED_TASK], _TASKS)


def with_tasks(
    matching: Matching, values: Values, logged: Collection[str], tasks: Collection[str]
) -> Matching:
    """Give each of the script's tasks that has no name yet the project's task that it alone names, or its own."""
    if matching.task_by is None:
        own = [task for task in tasks if with_placeholder(logged, [task]) != list(logged)]
    else:
        own = list(tasks) if matching.task_by == RUN_NAME else values.get(matching.task_by, [])
    named = {name: task_in(name, tasks) or name for name in own} | matching.tasks
    claims = Counter(named.values())
    guessed = {name: task if claims[task] == 1 else name for name, task in named.items()}
    return replace(matching, tasks=guessed | matching.tasks)


def with_placeholder(metrics: Iterable[str], tasks: Collection[str]) -> list[str]:
    """Return the names, each once, with `{task}` for any task that is a whole part of one."""
    if not tasks:
        return list(metrics)
    task = "|".join(map(re.escape, sorted(tasks, key=len, reverse=True)))
    part = re.compile(rf"(?<![^/])(?:{task})(?![^/])")
    return list(dict.fromkeys(part.sub(TASK, name, count=1) for name in metrics))


def _called(names: Iterable[str], words: Sequence[str]) -> str | None:
    """Find the first parameter whose name ends in the earliest of these words: `env.task_name` ends in `task`."""
    endings = {name: [word for word in words_in(name) if word not in ("name", "id")][-1:] for name in names}
    return next((name for word in words for name, ending in endings.items() if ending == [word]), None)


def _following_the_task(runs: Sequence[Named], values: Values, found: Matching) -> list[str]:
    """Find the parameters that vary within a variant but have one value on each task, as its number of agents has."""
    tasked = [run for run in runs if found.task_by in run]

    def varies(name: str, within: str | None) -> bool:
        seen = {(run.get(within or ""), run.get(name)) for run in tasked}
        return len(seen) > len(dict(seen))

    shared = found.shared({name: seen[0] for name, seen in values.items()})
    return [name for name in shared if varies(name, found.name_by) and not varies(name, found.task_by)]


def _counterpart(wanted: str, logged: Collection[str]) -> str | None:
    """Find the metric of the same name, or else the only one whose name means the same."""
    if wanted in logged:
        return wanted
    words = _meaning(wanted)
    # marl-eval calls the last evaluation, which is of the best policy, "absolute".
    meanings = [words - {"absolute"} | {end} for end in ("best", "final") if "absolute" in words]
    same = [name for name in logged if words and _meaning(name) in (words, *meanings)]
    return same[0] if len(same) == 1 else None


def _meaning(metric: str) -> set[str]:
    return {_SAME.get(word, word) for word in words_in(metric.replace(TASK, ""))} - _FILLER
