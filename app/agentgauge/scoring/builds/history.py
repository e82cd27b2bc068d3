"""Works out a node's history: its line over the builds, its grid of scenarios, and the builds where it dropped."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.builds.adjusting import Adjusted, adjust, on_shared_units
from agentgauge.scoring.builds.coverage import awaiting_values, lasting_scenarios, unfinished_builds
from agentgauge.scoring.builds.drops import LocatedDrop, find_drops
from agentgauge.scoring.builds.findings import Drop, Failure, headline, with_the_past, without_the_past
from agentgauge.scoring.builds.lines import ScoreLine
from agentgauge.scoring.builds.losses import Loss, Suspicion, can_be_searched
from agentgauge.scoring.builds.past import Past
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import NodeScore
from agentgauge.scoring.scores.columns import unclamped
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import in_words
from agentgauge.scoring.scores.scenarios import in_scenario, scenarios_of
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.scores.worst_runs import worst_drop
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats, names
from agentgauge.scoring.verdicts.standings import node_scores

_MOST_DROPS = 5
_MOST_SCENARIOS = 40
_MOST_SUSPICIONS = 5


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Says that the builds at hand are only some of a long history's: which in `words`, and whether the newest.

    There is no `past` while so many builds' summaries are `pending`, or where they cannot be used.
    """

    words: str
    is_newest: bool
    past: Past | None
    pending: int


@dataclass(frozen=True, slots=True)
class History:
    """Holds a node's score in every build, with its drops and failures.

    `line`, and each scenario's row of `grid`, follow `variants`, oldest first. So do `drops` and `failures`. The
    line covers the same scenarios in every build, so that a new one does not bend it. `direction` is -1 where the
    tree takes a higher score of this node to be worse. `unit` is a leaf's raw unit. `unfinished` builds have no
    point, and each has its reason. Of many drops, `drops` has the first and the newest few. Where
    `variants` are only some of a long history's, `loss` is an older drop or a slow slide that has not come back.
    """

    node: str
    headline: str
    direction: int
    unit: str | None
    variants: tuple[str, ...]
    line: tuple[NodeScore, ...]
    grid: dict[str, tuple[NodeScore, ...]]
    drops: tuple[Drop, ...]
    failures: tuple[Failure, ...]
    unfinished: dict[str, str]
    warnings: tuple[str, ...]
    loss: Loss | None = None


@np.errstate(all="ignore")
def score_history(
    tree: Tree,
    evidence: Evidence,
    *,
    node: str | None = None,
    known_metrics: Collection[str] = (),
    excerpt: Excerpt | None = None,
) -> History:
    """Work out a node's history. It looks for drops in the node and in each of its leaves, overall and by scenario."""
    variants = tuple(dict.fromkeys(evidence.variants))
    scored, unfinished = _score_finished(tree, evidence, node, excerpt is None or excerpt.is_newest)
    root, signs, adjusted, scenarios = scored.root, worths(scored), adjust(scored), scenarios_of(scored)
    main, *leaves = _lines(scored, adjusted, signs, None)
    parts = {name: _lines(scored, adjusted, signs, name) for name in scenarios[-_MOST_SCENARIOS:]}
    tested = list(parts.values()) if len(scored.design.scenarios) > 1 else []
    wholes, cells = [lines[0] for lines in tested], [line for lines in tested for line in lines[1:]]
    families = [[main], [*leaves, *wholes, *_past_clamps(scored, signs)], cells]
    drops = [_drop(located, variants) for located in find_drops(families)]
    line, grid = _points(main, variants), {name: _points(lines[0], variants) for name, lines in parts.items()}
    failures = tuple(_failures(variants, line, grid))
    sentence, loss = (
        headline([main, *wholes], drops, failures, unfinished, excerpt.words if excerpt else None),
        None,
    )
    if excerpt is not None and excerpt.past is not None:
        loss, is_doubtful = _standing_loss(
            excerpt.past, signs, variants if drops and excerpt.is_newest else ()
        )
        sentence = with_the_past(
            sentence, bool(drops), loss, is_doubtful, can_be_searched(excerpt.past.scores)
        )
    elif excerpt is not None:
        sentence = without_the_past(sentence, bool(excerpt.pending))
    return History(
        node=root.name,
        headline=sentence,
        direction=signs[root.name],
        unit=scored.columns[root.name].unit if root.is_leaf else None,
        variants=variants,
        line=line,
        grid=grid,
        drops=(*drops[:1], *drops[1:][1 - _MOST_DROPS :]),
        failures=failures,
        unfinished=unfinished,
        warnings=(*_notes(main, adjusted, scenarios), *map(str, caveats(scored, known_metrics))),
        loss=loss,
    )


def _standing_loss(past: Past, signs: dict[str, int], told: Collection[str]) -> tuple[Loss | None, bool]:
    """Return the first loss that the runs confirm, and whether the summaries show any.

    One that began among the builds whose drops are `told` anyway is passed over.
    """
    suspected = list(
        islice((it for it in past.suspicions(signs) if it.loss.began not in told), _MOST_SUSPICIONS)
    )
    return next((it.loss for it in suspected if _is_confirmed(past, it, signs)), None), bool(suspected)


def _is_confirmed(past: Past, suspicion: Suspicion, signs: dict[str, int]) -> bool:
    """Test the earlier level against the newest on their runs, which show if other seeds or tasks are the cause."""
    loss = suspicion.loss
    evidence = past.gather(past.tree.under(loss.node), suspicion.builds)
    scored = score_tree(past.tree, evidence, node=loss.node, scenario_rule=lasting_scenarios)
    own = dict.fromkeys((node.name for node in scored.nodes), 0) | {loss.node: signs[loss.node]}
    line = _lines(scored, adjust(scored), own, loss.scenario)[0]
    return line.can_be_tested and any(line.falls(ALPHA))


def _score_finished(
    tree: Tree, evidence: Evidence, node: str | None, is_newest: bool
) -> tuple[Scored, dict[str, str]]:
    """Score the tree without the unfinished builds, and say why each of those is unfinished."""

    def score_without(builds: Collection[str]) -> Scored:
        finished = tuple(name for name in evidence.variants if name not in builds)
        return score_tree(
            tree, replace(evidence, variants=finished), node=node, scenario_rule=lasting_scenarios
        )

    unfinished = unfinished_builds(evidence, is_newest)
    scored = score_without(unfinished)
    if is_newest and (awaiting := awaiting_values(scored)):
        unfinished = awaiting | unfinished
        scored = score_without(unfinished)
    return scored, unfinished


def _lines(
    scored: Scored, adjusted: Adjusted, signs: dict[str, int], scenario: str | None
) -> list[ScoreLine]:
    """Return the root's line, and then its leaves'."""

    def within(whole: Scored) -> Scored:
        return whole if scenario is None else in_scenario(whole, scenario)

    measured = within(scored)
    if adjusted.scored is scored:
        noise = steady = Noise(measured)
    else:
        noise, steady = Noise(within(adjusted.scored)), Noise(within(adjusted.steady))
    leaves = [column.leaf for column in measured.leaf_columns if signs[column.leaf.name]]
    nodes = [measured.root, *(leaves if len(measured.leaf_columns) > 1 else ())]
    return [ScoreLine(measured, noise, steady, node, signs[node.name]) for node in nodes]


def _past_clamps(scored: Scored, signs: dict[str, int]) -> Iterator[ScoreLine]:
    """Yield a line for each leaf that some build has at the bad end of its scale, where a drop would not show."""
    for column in scored.leaf_columns:
        through = unclamped(column, sign := signs[column.leaf.name])
        if sign and (column.cell_means((through.scores != column.scores) * 1.0) > 0.5).any():
            alone = replace(scored.with_columns([through]), root=through.leaf)
            noise = Noise(alone)
            yield ScoreLine(alone, noise, noise, through.leaf, sign)


def _points(line: ScoreLine, variants: Sequence[str]) -> tuple[NodeScore, ...]:
    failed, totals = line.failed.tolist(), line.total.tolist()
    points = {
        name: replace(point, used=total - lost, total=total)
        for name, point, lost, total in zip(
            line.measured.variants, node_scores(line.noise, line.node), failed, totals, strict=True
        )
    }
    return tuple(points.get(name, NodeScore(None)) for name in variants)


def failed_in(point: NodeScore) -> int:
    return (point.total or 0) - (point.used or 0)


def mostly_failed(point: NodeScore) -> bool:
    """Say whether more of a point's runs failed than came back."""
    return failed_in(point) > (point.used or 0)


def _failures(
    variants: Sequence[str], line: Sequence[NodeScore], grid: dict[str, tuple[NodeScore, ...]]
) -> Iterator[Failure]:
    for place, (variant, point) in enumerate(zip(variants, line, strict=True)):
        if failed_in(point):
            lost = tuple(name for name, row in grid.items() if row[place].total and not row[place].used)
            yield Failure(variant, failed_in(point), point.total or 0, lost)


def _drop(located: LocatedDrop, variants: tuple[str, ...]) -> Drop:
    line, new, old = located.line, located.build, located.previous
    scored = on_shared_units(line.measured, new, old)
    costliest, *_ = min(
        leaf_parts(line.noise.scored, line.node, new, old), key=lambda part: line.sign * part[1]
    )
    leaf = costliest.name
    others = dict.fromkeys(other.measured.scenario for other in located.lines) if scored.scenario else {}
    # An unfinished build just before a suspect, or among them, may as well be the first bad one.
    cleared, last = (
        variants.index(scored.variants[at]) for at in (located.suspects[0] - 1, located.suspects[-1])
    )
    return Drop(
        variant=scored.variants[new],
        previous=scored.variants[old],
        node=line.node.name,
        scenario=scored.scenario,
        score=float(line.scores[new]),
        previous_score=float(line.scores[old]),
        reading=in_words(scored, leaf, new, old, since=True),
        worst=worst_drop(scored, scored.columns[leaf], new, old, worths(line.measured)[leaf] or 1),
        suspects=variants[cleared + 1 : last + 1],
        also_in=tuple(sorted(name for name in others if name and name != scored.scenario)),
    )


def _notes(main: ScoreLine, adjusted: Adjusted, scenarios: list[str]) -> Iterator[str]:
    if main.by_scatter and main.can_be_tested:
        yield (
            "Most builds have one run, so noise is judged from how the score moves from build to build. "
            "A single bad build then shows only if it is far out."
        )
    if moved := [main.measured.variants[build] for build in np.flatnonzero(adjusted.moved)]:
        yield (
            f"The seeds or tasks of {names(moved)} are not the usual ones. The line and the grid show the "
            "scores to be expected on the usual ones."
        )
    if hidden := scenarios[:-_MOST_SCENARIOS]:
        yield f"The grid has the newest {_MOST_SCENARIOS} scenarios. It lacks {names(hidden)}."
