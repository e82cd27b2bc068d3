"""Finds what each build covers: the scenarios that count, the builds that are unfinished, and the failed runs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence, Unit
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count, listing

_BUILDS_AT_AN_END = 3
_ENOUGH_TASKS = 0.9


def lasting_scenarios(has: Bools, tried: Bools) -> Bools:
    """Return the scenarios that were attempted by most of the first builds, most of the last, and most of all.

    So no broken night takes a scenario from the others, and no build is rid of one by failing in it. Where
    none lasts, they are those of the newest builds.
    """
    builds = tried[has.any(axis=1)] & has.any(axis=0)
    if not len(builds):
        return np.asarray(has.any(axis=0))
    first, last, overall = (
        part.mean(axis=0) > 0.5 for part in (builds[:_BUILDS_AT_AN_END], builds[-_BUILDS_AT_AN_END:], builds)
    )
    return np.asarray(next(kept for kept in (first & last & overall, last, builds[-1]) if kept.any()))


def unfinished_builds(evidence: Evidence, is_newest: bool) -> dict[str, str]:
    """Return the builds that have runs still going, and the last if it `is_newest` and only part of it is in.

    Each comes with the reason.
    """
    runs = grouped(evidence.runs, lambda run: run.variant)
    going = Counter(run.variant for run in evidence.runs if run.state == "running")
    reasons = {name: f"has {count(n, 'run')} still going" for name, n in going.items()}
    *earlier, newest = [name for name in evidence.variants if name in runs] or [""]
    before = [runs[name] for name in earlier if name not in going][-2:]
    if is_newest and before and newest not in going and (lack := _lack(runs[newest], before)):
        reasons[newest] = lack
    return {name: reasons[name] for name in evidence.variants if name in reasons}


def _lack(runs: Sequence[Unit], before: Sequence[Sequence[Unit]]) -> str | None:
    """Describe the scenarios or tasks that a build is short of, if all the builds `before` it have more."""
    scenarios, *others = ({run.scenario for run in build if run.scenario} for build in (runs, *before))
    usual = set.intersection(*others)
    if len(scenarios) < len(usual):
        return f"has no run in {listing(sorted(usual - scenarios), 3)} yet"
    tasks, *counts = (
        len({(run.scenario, run.task) for run in build if run.task}) for build in (runs, *before)
    )
    if tasks < _ENOUGH_TASKS * min(counts):
        return f"has {tasks:,} of {count(min(counts), 'task')} so far"
    return None


def awaiting_values(scored: Scored) -> dict[str, str]:
    """Return the newest build and the reason, if it alone makes an optional node be left out for all builds."""
    scoring = np.flatnonzero(scored.leaves_bound)
    if len(scoring) < 2:
        return {}
    nodes = [name for name, lacking in scored.dropped.items() if np.argmax(lacking) == scoring[-1]]
    return {scored.variants[scoring[-1]]: f"has no value for {listing(nodes, 3)} yet"} if nodes else {}


def failed_and_total(scored: Scored, node: Node) -> tuple[Ints, Ints]:
    """Count, for each build, the runs that gave some leaf under the node no value, and all that were made.

    For a node that rests on no runs, it counts the other attempts, such as ratings.
    """
    design, columns = scored.design, [scored.columns[leaf.name] for leaf in node.leaves()]
    columns = [column for column in columns if column.kind == "run"] or columns
    if all(column.estimates for column in columns):
        return np.zeros(len(scored.variants), np.int64), np.max([column.used for column in columns], axis=0)
    columns = [column for column in columns if not column.estimates]
    failed = np.unique(np.concatenate([column.failed for column in columns]))
    if scored.scenario is not None:
        failed = failed[design.scenario[failed] == design.scenarios.index(scored.scenario)]
    valued = [column.attempts if scored.scenario else column.binding.attempts for column in columns]
    return design.tally(failed), design.tally(np.unique(np.concatenate([failed, *valued])))
