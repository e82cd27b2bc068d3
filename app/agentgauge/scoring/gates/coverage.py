"""Finds what keeps a gate from telling: unfinished runs, and what the baseline has that the candidate lacks."""

from collections.abc import Iterator

import numpy as np

from agentgauge.records.arrays import Ints
from agentgauge.records.estimates import OF_GAMES
from agentgauge.scoring.gates.checks import Check
from agentgauge.scoring.scores.scenarios import NO_SCENARIO
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.verdicts.caveats import names
from agentgauge.wording import count, quoted

_MOST_TASKS_LACKING = 0.1
_MOST_GAMES_UNFINISHED = 0.1


def unfinished_checks(scored: Scored, candidate: int, allow_failed_runs: bool) -> Iterator[Check]:
    states = [
        attempt.state for attempt in scored.design.attempts if attempt.variant == scored.variants[candidate]
    ]
    if running := states.count("running"):
        message = f"{count(running, 'run is', 'runs are')} still going."
        yield Check(
            "failed_runs", scored.root.name, "skipped", message, needs="Gate it again once they have ended."
        )
    if (silent := states.count("silent")) and not allow_failed_runs:
        needs = "Wait for them to end or, if they have died, mark them as crashed or leave them out."
        message = f"{count(silent, 'run has', 'runs have')} gone silent without ending."
        yield Check("failed_runs", scored.root.name, "skipped", message, needs=needs)
    for column in () if allow_failed_runs else scored.leaf_columns:
        own = column.estimates.players.get(scored.variants[candidate]) if column.estimates else None
        if own and own.unfinished > _MOST_GAMES_UNFINISHED * (total := own.games + own.unfinished):
            message = f"It left {own.unfinished:,} of its {count(total, 'game')} unfinished."
            needs = "Play them again or leave them out, since it may have been losing them."
            yield Check("failed_runs", scored.root.name, "skipped", message, needs=needs)
            return


def awaited_games(scored: Scored) -> Iterator[Check]:
    """Wait for a league that is still being played. People may go on choosing for ever, as they may rating."""
    source, metrics = (
        scored.evidence.matches,
        [c.leaf.metric or "" for c in scored.leaf_columns if c.estimates],
    )
    if source and any(source.is_early(metric) for metric in metrics if metric.startswith(OF_GAMES)):
        needs = "Gate it again once they have ended."
        yield Check("failed_runs", scored.root.name, "skipped", "Games are still coming in.", needs=needs)


def coverage_checks(scored: Scored, candidate: int, baseline: int) -> Iterator[Check]:
    design, root, name = scored.design, scored.root.name, scored.variants[baseline]
    scenarios: set[int] = set()
    shortfalls = [(0, 0)]
    for column in scored.leaf_columns:
        had = _of(scored, column.in_full().attempts, baseline)
        tried = _of(scored, np.concatenate([column.binding.attempts, column.failed]), candidate)
        if len(tried):
            scenarios.update(np.setdiff1d(design.scenario[had], design.scenario[tried]).tolist())
            wanted = np.unique(design.place(had[design.is_task[design.unit[had]]]))
            shortfalls.append((len(np.setdiff1d(wanted, design.place(tried))), len(wanted)))
    lacking_tasks, tasks = max(shortfalls)
    gone = "If that is meant, accept the build."
    if scenarios:
        listed = names(design.scenarios[scenario] or NO_SCENARIO for scenario in sorted(scenarios))
        message = f"It has no run in {listed}, which {name} has."
        yield Check("score", root, "skipped", message, needs=f"Run it there too. {gone}")
    elif lacking_tasks > _MOST_TASKS_LACKING * tasks:
        message = f"It lacks {lacking_tasks:,} of the {count(tasks, 'task')} of {name}."
        yield Check("score", root, "skipped", message, needs=f"Run it on those too. {gone}")
    elif np.isnan(scored.scores[root][baseline]):
        message = f"The baseline {quoted(name)} has no score to hold it to."
        yield Check(
            "score", root, "skipped", message, needs="Choose a baseline that has one, or accept the build."
        )


def _of(scored: Scored, attempts: Ints, variant: int) -> Ints:
    return np.asarray(attempts[scored.design.variant[attempts] == variant])
