"""A scored tree taken apart by scenario."""

from dataclasses import replace

import numpy as np

from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.pruning import only_leaves


def scenarios_of(scored: Scored) -> list[str]:
    """The scenarios in which some leaf has a value, in the order in which they first appeared."""
    roster = scored.roster
    units = np.unique(np.concatenate([column.binding.units for column in scored.leaf_columns]))
    names = (roster.scenarios[scenario] for scenario in dict.fromkeys(roster.scenario[units].tolist()))
    return [name for name in names if name is not None]


def in_scenario(scored: Scored, name: str) -> Scored:
    """The same tree on one scenario, which not all variants need share.

    A leaf that knows no scenarios, such as a rating, keeps its value. One that is measured only in other
    scenarios is left out.
    """
    roster = scored.roster
    scenario = roster.scenarios.index(name)
    columns: dict[str, Column] = {}
    kept = set()
    for column in scored.leaf_columns:
        seen = np.unique(roster.scenario[column.binding.units]).tolist()
        general = all(roster.scenarios[other] is None for other in seen)
        columns[column.leaf.name] = column if general else column.within(scenario, roster)
        if general or scenario in seen:
            kept.add(column.leaf.name)
    return replace(scored, root=only_leaves(scored.root, kept) or scored.root, columns=columns, scenario=name)
