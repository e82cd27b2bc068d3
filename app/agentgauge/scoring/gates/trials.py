"""Tests a candidate against its baseline at the root, at each leaf, and at each leaf in each scenario."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.gates.track import NodeInScenario, TrackRecord, moderated
from agentgauge.scoring.intervals.contrasts import Contrast, contrast, contrast_of_alikes
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.spread import steepness
from agentgauge.scoring.intervals.student import ALPHA, t_below
from agentgauge.scoring.scores.columns import Column, unclamped
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.trees.tree import Node

# A project that is gated every night can afford fewer false alarms, and its record gives the power for it.
ALPHA_WITH_RECORD = 0.007
_SCENARIOS_SHARE = 0.3
_FEW = 4
_NOISIER = 4
_MARGIN = 3


@dataclass(frozen=True, slots=True)
class DropTest:
    """Holds the result of one test for a drop.

    `gap` is the candidate less the baseline, below 0 where it is worse. `p` is None where no noise is known. `p`
    allows for the number of tests, and the drop is beyond noise where it is at most `alpha`.
    """

    gap: float
    p: float | None
    alpha: float


@dataclass(frozen=True, slots=True)
class _Contrasts:
    """Holds a line's contrast, and others that show a drop where too few pairs cannot. Each view costs `doubt`."""

    main: Contrast
    others: tuple[Contrast, ...] = ()
    doubt: int = 1

    def p(self) -> float:
        return self.doubt * min(view.p_below() for view in (self.main, *self.others))


def trials(
    scored: Scored, signs: dict[str, int], new: int, old: int, record: TrackRecord | None
) -> dict[NodeInScenario, DropTest]:
    """Test each line for a drop. The one-sided tests share their chance of a false alarm by Bonferroni's bound."""
    views = dict(_lines(scored, signs, new, old))
    p = {line: own.p() for line, own in views.items() if own.main.measurable}
    if record is not None:
        p |= _by_record(record, views)
    # A line on which every run of both builds agrees could never have raised an alarm (Tarone, 1990).
    live = [line for line in p if views[line].main.gap or views[line].main.error != 0]
    alpha = ALPHA_WITH_RECORD if record is not None and record.is_long else ALPHA
    factors = _factors(scored.root, live)
    return {
        line: DropTest(
            own.main.gap, min(1.0, p[line] * factors[line[1] is not None]) if line in p else None, alpha
        )
        for line, own in views.items()
    }


def _factors(root: Node, lines: Sequence[NodeInScenario]) -> tuple[float, float]:
    """Return what to multiply a p by: on a whole line, and in one scenario. A root with one leaf is that leaf again."""
    parts = sum(scenario is not None for _, scenario in lines)
    leaves = sum(scenario is None and name != root.name for name, scenario in lines)
    wholes = leaves + (leaves != 1)
    return wholes / (1 - _SCENARIOS_SHARE if parts else 1), max(parts, 1) / _SCENARIOS_SHARE


def is_calm(record: TrackRecord) -> bool:
    """Say whether the record alone shows that no test could fail, however few of them there were."""
    p = _p_of(record.gap + record.luck, record)
    live = [line for line, moves in zip(record.lines, record.gap != 0, strict=True) if moves]
    wholes, parts = (sum((scenario is None) == whole for _, scenario in live) for whole in (True, False))
    factors = np.array(
        [max(wholes - 1, 1) if scenario is None else max(parts, 1) for _, scenario in record.lines]
    )
    return record.is_whole and bool(((p * factors > ALPHA_WITH_RECORD) | (record.gap >= 0)).all())


def sure_drop(
    scored: Scored, signs: dict[str, int], new: int, old: int, record: TrackRecord
) -> tuple[str, DropTest] | None:
    """Test only the line that fell furthest by the record, and return its node and test if the drop is sure.

    It allows for as many tests as there could be, and for more, so that `trials` would find the drop too.
    """
    leaves, scenarios = len(scored.leaf_columns), len(scored.design.scenarios)
    whole, part = (leaves + 1) / (1 - _SCENARIOS_SHARE), leaves * scenarios / _SCENARIOS_SHARE
    factors = _MARGIN * np.array([whole if scenario is None else part for _, scenario in record.lines])
    likely = np.flatnonzero(_p_of(record.gap + record.luck, record) * factors <= ALPHA_WITH_RECORD).tolist()
    if not likely:
        return None
    # A whole leaf is the quickest to test.
    at = min(likely, key=lambda at: (factors[at], record.lines[at][0] not in scored.columns, record.gap[at]))
    line = record.lines[at]
    alone = replace(scored, root=next(node for node in scored.nodes if node.name == line[0]))
    views = dict(islice((found for found in _lines(alone, signs, new, old) if found[0] == line), 1))
    p = _by_record(record, views).get(line, 1.0) * factors[at]
    return (line[0], DropTest(views[line].main.gap, p, ALPHA_WITH_RECORD)) if p <= ALPHA_WITH_RECORD else None


@np.errstate(all="ignore")
def _p_of(gaps: Floats, record: TrackRecord) -> Floats:
    return np.where(gaps >= 0, 1.0, t_below(gaps / np.sqrt(record.variance), record.freedom))


def _by_record(record: TrackRecord, views: dict[NodeInScenario, _Contrasts]) -> dict[NodeInScenario, float]:
    gaps = np.array([views[line].main.gap if line in views else np.nan for line in record.lines])
    gaps, found = gaps + record.luck, {}
    for at, (line, p) in enumerate(zip(record.lines, _p_of(gaps, record).tolist(), strict=True)):
        if line in views and not math.isnan(p):
            own = views[line].main
            if own.measurable and not own.unanimous and own.error**2 > _NOISIER * 2 * record.scatter[at]:
                p = max(p, min(views[line].p(), _p_of_uneven(own, gaps[at], record, at)))
            found[line] = p
    return found


@np.errstate(all="ignore")
def _p_of_uneven(own: Contrast, gap: float, record: TrackRecord, at: int) -> float:
    """Return the p-value for a candidate whose runs moved far more unevenly than the builds ever have.

    A harmless change may have dealt fixed seeds anew, but that moves them no more than seeds differ. Or a few
    runs went wild, as they may by luck; but the more of them, the less likely that no earlier build had one.
    """
    if math.isnan(record.within[at]) or gap >= 0:
        return 1.0
    dealt_anew = t_below(gap / np.sqrt(2 * record.within[at]), record.freedom[at])
    # This many units, falling alike while the rest stay, would give the same t.
    squared = (own.gap / own.error) ** 2
    fallen = own.units * squared / (own.units - 1 + squared)
    return max(float(dealt_anew), float(record.builds[at] + 1) ** -fallen)


def _lines(
    scored: Scored, signs: dict[str, int], new: int, old: int
) -> Iterator[tuple[NodeInScenario, _Contrasts]]:
    root = scored.root
    columns = [unclamped(c, signs[c.leaf.name]) for c in scored.leaf_columns if signs[c.leaf.name]]
    leaves = _leaf_views(scored, columns, signs, new, old)
    if not root.is_leaf:
        own = _views(Noise(scored), root, signs[root.name], new, old)
        yield (root.name, None), _without_blind_leaves(scored, own, leaves, signs[root.name], new, old)
    yield from (((name, None), own) for name, own in leaves.items())
    by_leaf: dict[str, dict[str | None, _Contrasts]] = {column.leaf.name: {} for column in columns}
    compared = [c for c in columns if len(c.scenarios) > 1 and c.spare[new] >= 0 and c.spare[old] >= 0]
    for scenario in sorted({s for column in compared for s in column.scenarios.tolist()}):
        within = [
            c.only(c.design.scenario[c.attempts] == scenario) for c in compared if scenario in c.scenarios
        ]
        for name, own in _leaf_views(scored, within, signs, new, old).items():
            by_leaf[name][scored.design.scenarios[scenario]] = own
    for column in compared:
        found = by_leaf[column.leaf.name]
        alone = column.across[[new, old]].all() and not any(own.main.measurable for own in found.values())
        views = _among_others(column, [*found.values()], old) if alone else _steadied([*found.values()])
        yield from (((column.leaf.name, scenario), own) for scenario, own in zip(found, views, strict=True))


def _leaf_views(
    scored: Scored, columns: Sequence[Column], signs: dict[str, int], new: int, old: int
) -> dict[str, _Contrasts]:
    if not columns:
        return {}
    flat = Node("", children=tuple(replace(column.leaf, weight=1.0) for column in columns))
    part = replace(scored.with_columns(columns), root=flat)
    if not any(column.shows_noise[[new, old]].any() for column in columns):
        gaps = {leaf.name: signs[leaf.name] * part.gap(leaf.name, new, old) for leaf in flat.children}
        return {name: _Contrasts(Contrast(gap, math.nan)) for name, gap in gaps.items()}
    noise = Noise(part, compared=[leaf.name for leaf in flat.children])
    return {leaf.name: _views(noise, leaf, signs[leaf.name], new, old) for leaf in flat.children}


def _views(noise: Noise, node: Node, sign: int, new: int, old: int) -> _Contrasts:
    """Contrast two builds at a node. Unpaired runs share a variance, as an unchanged build varies like its baseline."""
    own = contrast(noise, node, new, old).turned(sign)
    is_few = own.freedom < _FEW
    if own.paired and not is_few and not own.unanimous:
        return _Contrasts(own)
    alike = contrast_of_alikes(noise, node, new, old).turned(sign)
    if not alike.measurable:
        return _Contrasts(own)
    others = _as_counts(noise, node, alike, new, old)
    if not own.paired:
        return _Contrasts(alike, others)
    return _Contrasts(own, (alike, *others), doubt=1 if own.unanimous else 2)


def _as_counts(noise: Noise, node: Node, alike: Contrast, new: int, old: int) -> tuple[Contrast, ...]:
    """Contrast whole numbers that never vary as counts: they may agree by luck, but not when many counts apart."""
    if not node.is_leaf or not alike.unanimous:
        return ()
    column = noise.scored.columns[node.name]
    variance = min(float(np.abs(column.raw_means()[[new, old]]).mean()), 4.0)
    error = steepness(column) * math.sqrt(variance * (1 / column.unit_counts[[new, old]]).sum())
    return (replace(alike, error=error, freedom=30.0),)


def _without_blind_leaves(
    scored: Scored, root: _Contrasts, leaves: dict[str, _Contrasts], sign: int, new: int, old: int
) -> _Contrasts:
    """Take the falls of leaves with one unit out of the root's gap, since they may have fallen by chance."""
    blind = {name for name in leaves if not scored.columns[name].shows_noise[[new, old]].all()}
    if not root.main.measurable or not 0 < len(blind) < len(leaves):
        return root
    parts = leaf_parts(scored, scored.root, new, old)
    fall = sum(min(sign * part, 0.0) for leaf, part, _ in parts if leaf.name in blind)
    return _Contrasts(replace(root.main, gap=root.main.gap - fall))


def _steadied(views: list[_Contrasts]) -> list[_Contrasts]:
    """Moderate the variances of one leaf's scenarios, which have a few runs each but show one another's noise."""
    variances = np.array([np.nan if own.main.unanimous else own.main.error**2 for own in views])
    freedoms = np.array([own.main.freedom for own in views])
    steadier, more = moderated(variances, freedoms)
    return [
        own
        if freedom == own.main.freedom
        else _Contrasts(replace(own.main, error=math.sqrt(variance), freedom=freedom))
        for own, variance, freedom in zip(views, steadier.tolist(), more.tolist(), strict=True)
    ]


@np.errstate(all="ignore")
def _among_others(column: Column, views: list[_Contrasts], old: int) -> list[_Contrasts]:
    """Test each scenario's change against the other scenarios' changes, where each has one run.

    Scenarios with larger values may vary more, so it must stand out both as it is and as a share.
    """
    gaps, others = np.array([own.main.gap for own in views]), len(views) - 1
    firsts = column.firsts[column.cells.starts]
    sizes = np.abs(column.cell_means(column.raw)[column.design.variant[firsts] == old])
    shares = np.nan_to_num(gaps / sizes, posinf=0.0, neginf=0.0)
    plain, relative = (np.maximum((x**2).sum() - x**2, 0.0) / others for x in (gaps, shares))
    least = steepness(column) ** 2 * column.is_stepped
    errors = np.sqrt(np.maximum(np.maximum(plain, relative * sizes**2), least))
    return [
        _Contrasts(Contrast(gap, error, others))
        for gap, error in zip(gaps.tolist(), errors.tolist(), strict=True)
    ]
