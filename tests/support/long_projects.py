"""Long projects of made-up builds, with windows so small that a few dozen builds are many."""

from dataclasses import dataclass, field

import numpy as np

from agentgauge.features.runs import variants
from agentgauge.features.samples import windows
from agentgauge.features.summaries import contests, summaries
from agentgauge.features.trees import trees
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store import series as stored_series
from agentgauge.store.tables.projects import RunRow

UNIT_SCALE = {"worst": 0, "best": 1}


def shrink(monkeypatch, window=3, best=2):
    for name in ("FEWEST_BUILDS", "MOST_BUILDS"):
        monkeypatch.setattr(windows, name, window)
    monkeypatch.setattr(contests, "BEST_OLDER", best)
    monkeypatch.setattr(contests, "_TESTED_AT_ONCE", 4)
    monkeypatch.setattr(summaries, "MADE_BY_A_PAGE", 2)


@dataclass
class Build:
    """`hardness` is taken off the values of each seed, and `states` has those runs that did not finish."""

    mean: float = 0.5
    noise: float = 0.02
    scenarios: tuple = (None,)
    seeds: tuple = tuple(range(6))
    metrics: tuple = ("a", "b")
    states: dict = field(default_factory=dict)
    hardness: dict = field(default_factory=dict)
    unit: str | None = None


def add_builds(db, project, builds, seed=0):
    """Add builds by name. A crashed run has measured nothing."""
    generator = np.random.default_rng(seed)
    with db.write() as session:
        for name, build in builds.items():
            owner = variants.ensure(session, project, name).id
            plan = [(scenario, each) for scenario in build.scenarios for each in build.seeds]
            rows = [
                RunRow(
                    project_id=project,
                    variant_id=owner,
                    name=f"{scenario} {each}",
                    seed=None if each is None else str(each),
                    scenario=scenario,
                    state=build.states.get((scenario, each), "finished"),
                )
                for scenario, each in plan
            ]
            session.add_all(rows)
            session.flush()
            measured = [
                (row.id, Series(Metric(metric, unit=build.unit), generator.normal(mean, build.noise, 1)))
                for row, (_, each) in zip(rows, plan, strict=True)
                for mean in [build.mean - build.hardness.get(each, 0)]
                for metric in build.metrics
                if row.state != "crashed"
            ]
            stored_series.append(session, measured)


def nights(count, **traits):
    return {f"night {number}": Build(**traits) for number in range(1, count + 1)}


def tree_of(a=(), b=(), **root):
    """Make a tree of the leaves A and B, with these fields changed."""
    leaves = [
        {"name": metric.upper(), "metric": metric, "scale": UNIT_SCALE} | dict(own)
        for metric, own in (("a", a), ("b", b))
    ]
    return parse_tree({"name": "Quality", "root": {"name": "Overall", "children": leaves} | root})


def add_long_project(db, caller, project, builds, tree=None, seed=0):
    add_builds(db, project, builds, seed)
    return trees.create(db, caller, project_id=project, tree=tree or tree_of())
