"""Filling a project with small, known data."""

import numpy as np

from agentgauge.features.runs import runs
from agentgauge.features.trees import trees
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.trees.files import parse_tree

WOBBLES = (-0.02, 0.01, 0.0, 0.02, -0.01)


def add_run(db, caller, project, variant, state="finished", **values):
    run = runs.start(db, caller, project_id=project, variant=variant)
    series = [Series(Metric(name), np.array([value], float)) for name, value in values.items()]
    runs.record_measurements(db, caller, run_id=run, series=series)
    runs.change(db, caller, run_id=run, state=state)
    return run


def add_variant(db, caller, project, variant, **means):
    """Add five runs whose values average to these means."""
    return [
        add_run(db, caller, project, variant, **{name: mean + wobble for name, mean in means.items()})
        for wobble in WOBBLES
    ]


def add_tree(db, caller, project, **weights):
    """Add a tree with a leaf, scaled from 0 to 1, for each metric."""
    leaves = [
        {"name": name.title(), "metric": name, "weight": weight, "scale": {"worst": 0, "best": 1}}
        for name, weight in weights.items()
    ]
    tree = parse_tree({"name": "Quality", "root": {"name": "Overall", "children": leaves}})
    return trees.create(db, caller, project_id=project, tree=tree)


def add_rivals(db, caller, project):
    """Add Hare, who scores 0.7, and Tortoise, who scores 0.5. Tortoise leads once Care weighs more than 2."""
    add_variant(db, caller, project, "Tortoise", speed=0.3, care=0.9)
    add_variant(db, caller, project, "Hare", speed=0.9, care=0.3)
    return add_tree(db, caller, project, speed=2, care=1)
