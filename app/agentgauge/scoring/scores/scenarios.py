"""Takes a scored tree apart by scenario."""

from dataclasses import replace

import numpy as np

from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.pruning import only_leaves

NO_SCENARIO = "(no scenario)"


def scenarios_of(scored: Scored) -> list[str]:
    """List the scenarios in which some leaf has a value, in the order in which they first appeared."""
    design = scored.design
    of_runs = [column.binding.attempts for column in scored.leaf_columns if column.kind == "run"]
    attempts = np.unique(np.concatenate([np.empty(0, np.int64), *of_runs]))
    names = (design.scenarios[scenario] for scenario in dict.fromkeys(design.scenario[attempts].tolist()))
    return [name for name in names if name is not None]


def lacking_scenarios(scored: Scored) -> dict[int, list[str]]:
    """List, by variant, the scenarios that count for a leaf in which it has no value, though it has one elsewhere."""
    design = scored.design
    if len(design.scenarios) < 2 or scored.scenario is not None:
        return {}
    lacks = np.zeros((len(design.variants), len(design.scenarios)), np.bool_)
    for column in scored.leaf_columns:
        has = design.grid(column.in_full().attempts)
        lacks[:, column.scenarios] |= ~has[:, column.scenarios] & has.any(axis=1, keepdims=True)
    return {
        variant: [
            design.scenarios[scenario] or NO_SCENARIO for scenario in np.flatnonzero(lacks[variant]).tolist()
        ]
        for variant in np.flatnonzero(lacks.any(axis=1)).tolist()
    }


def in_scenario(scored: Scored, name: str) -> Scored:
    """Score the same tree on one scenario, which not all variants need share.

    A leaf that knows no scenarios, such as a rating, keeps its value. One that is measured only in other
    scenarios is left out.
    """
    design = scored.design
    scenario = design.scenarios.index(name)
    columns: dict[str, Column] = {}
    kept = set()
    for column in scored.leaf_columns:
        seen = np.unique(design.scenario[column.binding.attempts]).tolist()
        general = column.kind != "run" or all(design.scenarios[other] is None for other in seen)
        columns[column.leaf.name] = column if general else column.within(scenario)
        if general or scenario in seen:
            kept.add(column.leaf.name)
    return replace(scored, root=only_leaves(scored.root, kept) or scored.root, columns=columns, scenario=name)
