"""A node build after build: its line, its grid of scenarios, and the builds in which it dropped."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.builds.drops import FEWEST_FOR_SCATTER, Line, find_drops
from agentgauge.scoring.design.footing import lasting_scenarios
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import NodeScore
from agentgauge.scoring.scores.culprits import Culprit, worst_drop
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import in_words, told_apart
from agentgauge.scoring.scores.scenarios import in_scenario, scenarios_of
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats
from agentgauge.scoring.verdicts.gaps import split_gap
from agentgauge.scoring.verdicts.standings import node_scores
from agentgauge.wording import count, listing, quoted

_MOST_DROPS = 5
_MOST_SCENARIOS = 40


@dataclass(frozen=True, slots=True)
class Drop:
    """`node` fell in `variant`, from its score in the `previous` build: overall, or only in `scenario`."""

    variant: str
    previous: str
    node: str
    scenario: str | None
    score: float
    previous_score: float
    reading: str
    worst: Culprit | None

    def words(self) -> list[str]:
        """How far it fell, by what measure, and where that is worst."""
        where = f" in {self.scenario}" if self.scenario else ""
        new, old = told_apart(self.score, self.previous_score)
        worst = [f"It is worst in {self.worst.words()}."] if self.worst else []
        reading = [] if self.is_raw else [f"{self.reading}."]
        return [f"{self.node} went from {old} to {new}{where}.", *reading, *worst]

    @property
    def is_raw(self) -> bool:
        """Whether the score is a leaf's raw value, so that the reading would only say it again."""
        worst = self.worst
        return worst is not None and worst.leaf == self.node and worst.raw == worst.score and not worst.unit


@dataclass(frozen=True, slots=True)
class History:
    """`line`, and each scenario's row of `grid`, follow `variants`, oldest first. `drops` are in order too.

    The line covers the same scenarios in every build, so that a new one does not bend it. `direction` is
    -1 where the tree takes a higher score of this node to be worse. `unit` is a leaf's raw unit.
    """

    node: str
    headline: str
    direction: int
    unit: str | None
    variants: tuple[str, ...]
    line: tuple[NodeScore, ...]
    grid: dict[str, tuple[NodeScore, ...]]
    drops: tuple[Drop, ...]
    warnings: tuple[str, ...]


@np.errstate(all="ignore")
def trace(
    tree: Tree, evidence: Evidence, *, node: str | None = None, known_metrics: Collection[str] = ()
) -> History:
    """A drop is looked for in the node, in each leaf under it, and in each scenario."""
    scored = score_tree(tree, evidence, node=node, footing=lasting_scenarios)
    root, signs = scored.root, worths(scored)
    direction = signs[root.name]
    leaves = [n for n in scored.nodes if n.is_leaf and signs[n.name] and len(scored.leaf_columns) > 1]
    noise = Noise(scored, compared=[leaf.name for leaf in leaves])
    lines = [Line(noise, root, direction), *(Line(noise, n, signs[n.name]) for n in leaves)]
    scenarios = scenarios_of(scored)
    parts = {name: Noise(in_scenario(scored, name)) for name in scenarios[-_MOST_SCENARIOS:]}
    where = {Line(part, part.scored.root, direction): name for name, part in parts.items() if len(parts) > 1}
    found = islice(find_drops([*lines, *where]), _MOST_DROPS)
    drops = tuple(_drop(line, build, where.get(line)) for line, build in found)
    return History(
        node=root.name,
        headline=_headline(lines[0], drops),
        direction=direction,
        unit=scored.columns[root.name].unit if root.is_leaf else None,
        variants=scored.variants,
        line=tuple(node_scores(noise, root)),
        grid={name: tuple(node_scores(part, part.scored.root)) for name, part in parts.items()},
        drops=drops,
        warnings=(*_notes(lines[0], scenarios), *caveats(scored, known_metrics)),
    )


def _drop(line: Line, build: int, scenario: str | None) -> Drop:
    scored, leaf = line.scored, line.node.name
    previous = int(line.builds[np.searchsorted(line.builds, build) - 1])
    new, old = scored.variants[build], scored.variants[previous]
    if not line.node.is_leaf:
        leaf = min(split_gap(scored, new, old).parts, key=lambda part: line.sign * part.part).leaf
    column, scores = scored.columns[leaf], scored.scores[line.node.name]
    reading = in_words(scored, leaf, build, previous, since=True)
    worst = worst_drop(scored, column, build, previous, worths(scored)[leaf] or 1)
    return Drop(
        new, old, line.node.name, scenario, float(scores[build]), float(scores[previous]), reading, worst
    )


def _headline(main: Line, drops: tuple[Drop, ...]) -> str:
    name, scored = main.node.name, int(np.isfinite(main.scored.scores[main.node.name]).sum())
    if drops:
        return _first_drop(main, drops[0]) + _later_drops(name, drops)
    if scored < 2:
        return f"{name} has a score in {'only one' if scored else 'no'} build so far."
    if len(main.builds) < 2:
        return (
            f"With one run a build, it takes {FEWEST_FOR_SCATTER} builds to tell a drop in {name} from noise."
        )
    return f"{name} has not dropped beyond noise in {count(scored, 'build')}."


def _first_drop(main: Line, drop: Drop) -> str:
    fell = "dropped" if drop.score < drop.previous_score else "got worse"
    where = f" in the scenario {drop.scenario}" if drop.scenario else ""
    new, old = told_apart(drop.score, drop.previous_score)
    mostly = "Mostly: " if main.scored.tree.find(drop.node).children else ""
    why = "" if drop.is_raw else f" {mostly}{drop.reading}."
    what = f"{drop.node} first {fell} in {drop.variant}, from {old} to {new}{where}"
    return f"{what}, and that is unlikely to be noise.{why}"


def _later_drops(name: str, drops: tuple[Drop, ...]) -> str:
    """A small drop in one leaf must not hide a later one in the whole."""
    whole = next((drop for drop in drops if drop.node == name and drop.scenario is None), drops[0])
    if whole is not drops[0]:
        return f" {name} as a whole got worse in {whole.variant}."
    return f" {count(len(drops) - 1, 'later build')} dropped too." if drops[1:] else ""


def _notes(main: Line, scenarios: list[str]) -> list[str]:
    notes = []
    if main.by_scatter:
        notes.append(
            "Most builds have one run, so noise is judged from how the score moves from build to build."
        )
    if hidden := scenarios[:-_MOST_SCENARIOS]:
        notes.append(
            f"The grid has the newest {_MOST_SCENARIOS} scenarios. It lacks {listing(map(quoted, hidden))}."
        )
    return notes
