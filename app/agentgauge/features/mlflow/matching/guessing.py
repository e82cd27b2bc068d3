"""A first matching, guessed from names and values, for the user to check."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from agentgauge.features.mlflow.matching.names import task_in, words_in
from agentgauge.features.mlflow.matching.rules import RUN_NAME, SAMPLED_TASK, TASK, Matching, Settings
from agentgauge.records.runs import is_seed

_NAMES = ("algorithm", "algo", "alg", "method", "system", "model", "agent", "policy")
_TASKS = ("task", "scenario", "map", "env", "environment", "game", "level")
_SUFFIXES = {"name", "id"}

_SAME = dict.fromkeys(("returns", "reward", "rewards", "rew"), "return") | {"len": "length", "won": "win"}
_FINAL = {"absolute", "final", "best"}
_JUDGED = {"eval", "evaluation", "evaluator", "test"}
_FILLER = {"mean", "avg", "average", "episode", "episodic", "ep", "total", "team", "metrics", "charts"}
_ASIDES = _FINAL | _JUDGED | _FILLER | {"train", "training", "rollout", "collection"}


def guess(
    runs: Sequence[Settings], logged: Collection[str], tasks: Collection[str], wanted: Iterable[str]
) -> Matching:
    """`logged` are the script's metrics. `tasks` and `wanted` are the project's tasks and metrics."""
    values = values_of(runs)
    seeds = [] if any(map(is_seed, values)) else [name for name in values if words_in(name)[-1:] == ["seed"]]
    found = Matching(
        name_by=_called(values, _NAMES),
        task_by=task_parameter(values, tasks) or _in_names(runs, logged, tasks),
        seed_by=next(iter(seeds), None),
    )
    found = with_tasks(found, values, logged, tasks)
    offered = with_placeholder(logged, found.tasks)
    metrics = {name: like for name in wanted if (like := _likest(name, offered))}
    return replace(found, ignored=_incidental(runs, found), metrics=metrics)


def values_of(runs: Iterable[Settings]) -> dict[str, list[str]]:
    """Each parameter's different values, in order."""
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for settings in runs:
        for name, value in settings.items():
            values[name][value] = None
    return {name: list(seen) for name, seen in values.items() if name != RUN_NAME}


def task_parameter(values: dict[str, list[str]], tasks: Collection[str]) -> str | None:
    """The one whose values name most of the project's tasks; else one that varies, and is called so."""
    named = {name: {task_in(value, tasks) for value in seen} - {None} for name, seen in values.items()}
    fitting = max(named, key=lambda name: (len(named[name]), -len(values[name])), default=None)
    if fitting and named[fitting]:
        return fitting
    return _called([name for name, seen in values.items() if len(seen) > 1 and name != SAMPLED_TASK], _TASKS)


def with_tasks(
    matching: Matching, values: dict[str, list[str]], logged: Collection[str], tasks: Collection[str]
) -> Matching:
    """The matching with a task of the project for each of the script's, where it has none yet."""
    if matching.task_by is None:
        own = [task for task in tasks if with_placeholder(logged, [task]) != list(logged)]
    elif matching.task_by == RUN_NAME:
        own = list(tasks)
    else:
        own = values.get(matching.task_by, [])
    guessed = {name: task_in(name, tasks) or name for name in own}
    return replace(matching, tasks=guessed | matching.tasks)


def with_placeholder(metrics: Iterable[str], tasks: Collection[str]) -> list[str]:
    """The names, each once, with `{task}` for any task that is a whole part of one."""
    if not tasks:
        return list(metrics)
    task = "|".join(map(re.escape, sorted(tasks, key=len, reverse=True)))
    part = re.compile(rf"(?<![^/])(?:{task})(?![^/])")
    return list(dict.fromkeys(part.sub(TASK, name, count=1) for name in metrics))


def _in_names(runs: Sequence[Settings], logged: Collection[str], tasks: Collection[str]) -> str | None:
    """`RUN_NAME`, if the runs' names say their task and their metrics' names do not."""
    named = any(task_in(run.get(RUN_NAME, ""), tasks) for run in runs)
    return RUN_NAME if named and with_placeholder(logged, tasks) == list(logged) else None


def _called(names: Iterable[str], words: Sequence[str]) -> str | None:
    """The first parameter whose name ends in the earliest of these words: `env.task_name` ends in `task`."""
    endings = {name: [word for word in words_in(name) if word not in _SUFFIXES][-1:] for name in names}
    return next((name for word in words for name, ending in endings.items() if ending == [word]), None)


def _incidental(runs: Sequence[Settings], found: Matching) -> list[str]:
    """Parameters that follow from the task, as its number of agents does, or are each run's own, as a folder is."""
    keys = [
        (found.name(run), found.task(run) or found.sampled_task(run), found.seed(run, run)) for run in runs
    ]
    told_apart = len(set(keys)) == len(runs) > 1 and all(seed for _, _, seed in keys)
    incidental = []
    for name in found.shared(dict.fromkeys(values_of(runs), "")):
        seen = {(variant, task, run.get(name)) for (variant, task, _), run in zip(keys, runs, strict=True)}
        varies = len({(variant, value) for variant, _, value in seen}) > len({each[0] for each in seen})
        by_task = len({each[:2] for each in seen}) == len(seen)
        own = told_apart and len({run.get(name) for run in runs}) == len(runs)
        if varies and (by_task or own):
            incidental.append(name)
    return incidental


def _likest(wanted: str, logged: Iterable[str]) -> str | None:
    """Of the metrics that measure the same, one that is final if `wanted` is, and best from evaluation."""
    words = _meaning(wanted)

    def likeness(name: str) -> tuple[bool, bool, bool, int]:
        own = _meaning(name)
        as_final = own.isdisjoint(_FINAL) == words.isdisjoint(_FINAL)
        return name == wanted, as_final, not own.isdisjoint(_JUDGED), len(own & words)

    same = (name for name in logged if name == wanted or _meaning(name) - _ASIDES == words - _ASIDES != set())
    return max(same, key=likeness, default=None)


def _meaning(metric: str) -> set[str]:
    return {_SAME.get(word, word) for word in words_in(metric.replace(TASK, ""))}
