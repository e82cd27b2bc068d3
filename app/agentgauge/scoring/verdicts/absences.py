"""Retests a leader that lacks much of what a rival has, since what is lacking may be where it did badly."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

import numpy as np
from msgspec import structs

from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.samples import Evidence, Samples, Unit
from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.intervals.matchups import Matchup, matchup
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import worth_of_root, worths
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.trees.scales import Relative
from agentgauge.scoring.verdicts.hurdles import HurdleResult, contrasts_at_worst, scored_again
from agentgauge.wording import count

_FEW = 2
_FEW_SHARE = 0.25
_FEW_HARD_SHARE = 0.1
_FEW_VALUES_SHARE = 0.05
_ONE_SIDED_Z = 1.645
_AT_WORST = "and it does not win with those at the worst value seen"


def _is_many(lacking: int, total: int, share: float = _FEW_SHARE) -> bool:
    return lacking > max(_FEW, share * total)


def absent_units(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader with its missing tasks or seeds at the worst value seen, if it lacks many more than a rival."""
    design, contrasts, words = scored.design, {}, {}
    for rival in (rival for rival, own in matchups.items() if own.narrowed):
        lacking, total = _lacking(scored, leader, rival)
        excess = len(lacking) - len(_lacking(scored, rival, leader)[0])
        if _is_many(excess, total) or (
            _is_many(excess, total, _FEW_HARD_SHARE) and _are_hard(scored, lacking)
        ):
            absent = [design.attempts[attempt] for attempt in lacking.tolist()]
            contrasts[rival] = _with_failed(scored, leader, rival, absent)
            kind = design.labels[design.unit[lacking[0]]][0]
            words[rival] = (
                f"it lacks {len(lacking):,} of the {count(total, kind)} of {scored.variants[rival]}, {_AT_WORST}"
            )
    return HurdleResult("missing_results", contrasts, words.__getitem__)


def _lacking(scored: Scored, variant: int, other: int) -> tuple[Ints, int]:
    """Return one attempt of `other` at each task or seed that the variant never tried, and how many it has in all.

    Seeds past a variant's last one were never played, so only the gaps before it count.
    """
    design = scored.design
    own = np.flatnonzero(design.variant == variant)
    theirs = scored.attempted[(design.variant[scored.attempted] == other) & design.is_run[scored.attempted]]
    theirs = theirs[np.unique(design.place(theirs), return_index=True)[1]]
    lacking = theirs[~np.isin(design.place(theirs), design.place(own))]
    seeds = [_seed_number(design.attempts[attempt]) for attempt in own.tolist()]
    last = np.fmax.reduce(seeds, initial=-np.inf)
    is_gap = np.array(
        [_seed_number(design.attempts[attempt]) < last for attempt in lacking.tolist()], np.bool_
    )
    return lacking[design.is_task[design.unit[lacking]] | is_gap], len(theirs)


def _are_hard(scored: Scored, attempts: Ints) -> bool:
    """Say whether, in some leaf, these attempts' variant did worse on their units than on its others."""
    design, signs = scored.design, worths(scored)
    for column in scored.leaf_columns:
        own = design.variant[column.firsts] == design.variant[attempts[0]]
        centred = (column.group_scores - column.cells.spread(column.cells.mean(column.group_scores)))[own]
        among = np.isin(design.place(column.firsts[own]), design.place(attempts))
        if 0 < (n := int(among.sum())) < len(among) and centred.any():
            error = centred.std(ddof=1) * np.sqrt(1 / n - 1 / len(among))
            if signs[column.leaf.name] * centred[among].mean() < -_ONE_SIDED_Z * error:
                return True
    return False


def _seed_number(attempt: Unit) -> float:
    return float(attempt.pairing) if attempt.pairing and attempt.pairing.isdecimal() else np.nan


def slow_runs(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader with its running runs at the worst value seen, if it has many more: bad runs may end last."""
    design = scored.design
    awaited = np.flatnonzero(design.running & ~design.counted)
    going, ended = design.tally(awaited), design.tally(scored.attempted)
    own = [design.attempts[attempt] for attempt in awaited[design.variant[awaited] == leader].tolist()]
    contrasts = {
        rival: _with_failed(scored, leader, rival, own)
        for rival in matchups
        if _is_many(going[leader] - going[rival], going[leader] + ended[leader])
    }
    return HurdleResult("still_running", contrasts, lambda _: "")


def _with_failed(scored: Scored, leader: int, rival: int, like: Sequence[Unit]) -> Contrast:
    """Return the two variants' contrast, had the leader made attempts like these and failed in each."""
    design, names = scored.design, (scored.variants[leader], scored.variants[rival])
    made = [design.attempts[a] for a in scored.attempted.tolist() if design.is_run[a]]
    failed = [replace(run, variant=names[0], key=f"absent {run.key}", state="crashed") for run in like]
    samples = [sample for sample in scored.evidence.samples if sample.unit.variant in names]
    both = scored_again(scored, Evidence(names, samples, made + failed, matches=scored.evidence.matches))
    return contrasts_at_worst(both, 0, [1])[1]


def absent_characters(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader on the characters that were rated in both variants, where either has others too."""
    rated: dict[str, set[str | None]] = defaultdict(set)
    for column in scored.leaf_columns if matchups else ():
        for sample in column.binding.measured.samples if column.kind == "rater" else ():
            rated[sample.unit.variant].update(sample.reduction.agents)
    contrasts, words = {}, {}
    for rival in matchups:
        names = scored.variants[leader], scored.variants[rival]
        if (shared := rated[names[0]] & rated[names[1]]) and rated[names[0]] != rated[names[1]]:
            samples = [
                s for each in scored.evidence.samples if each.unit.variant in names for s in _of(each, shared)
            ]
            both = scored_again(scored, replace(scored.evidence, variants=names, samples=samples))
            contrasts[rival] = matchup(Noise(both), 0, 1).contrast.turned(worth_of_root(scored))
            words[rival] = f"it does not win on the characters that were rated in {names[1]} too"
    return HurdleResult("missing_results", contrasts, words.__getitem__)


def _of(sample: Samples, characters: Set[str | None]) -> list[Samples]:
    """Return a rater's sample on these characters alone, if it has any of them. Other samples stay whole."""
    if sample.unit.kind != "rater":
        return [sample]
    agents, table = sample.reduction.agents, sample.reduction.table
    kept = [row for row, agent in enumerate(agents) if agent in characters]
    reduction = structs.replace(
        sample.reduction, agents=tuple(agents[row] for row in kept), table=table[kept]
    )
    return [structs.replace(sample, reduction=reduction)] if kept else []


def absent_values(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader with its missing values at the worst seen, if every run of a rival averages a set number."""
    signs, contrasts, words = worths(scored), {}, {}
    sizes = {column: _sizes(column) for column in scored.leaf_columns if matchups and signs[column.leaf.name]}
    uneven = {column: own for column, own in sizes.items() if len(own) and np.ptp(own)}
    for rival in matchups:
        filled = {
            column: found
            for column, own in uneven.items()
            if (found := _filled(column, own, leader, rival, signs[column.leaf.name]))
        }
        if filled:
            noise = Noise(scored.with_columns(filled.get(column, column) for column in scored.leaf_columns))
            contrasts[rival] = matchup(noise, leader, rival).contrast.turned(worth_of_root(scored))
            leaf, name = next(iter(filled)).leaf.name, scored.variants[rival]
            words[rival] = f"its runs lack values of {leaf} that those of {name} have, {_AT_WORST}"
    return HurdleResult("missing_results", contrasts, words.__getitem__)


def averages_evenly(scored: Scored, variant: int) -> bool:
    """Say whether all of a variant's runs in a scenario average as many values, so that none can lack any."""
    for column in scored.leaf_columns:
        if len(sizes := _sizes(column)):
            own = scored.design.variant[column.attempts] == variant
            if np.diff(sizes[own])[np.diff(scored.design.scenario[column.attempts[own]]) == 0].any():
                return False
    return True


def _sizes(column: Column) -> Floats:
    """By attempt, return how many rows and agents its value is the mean of. It is empty for leaves of other kinds."""
    leaf, binding, metric = column.leaf, column.binding, column.binding.metric
    is_number = metric is not None and metric.source == "measurement" and metric.type != "category"
    is_mean = (leaf.over_steps, leaf.over_agents) == ("last", "mean") and not isinstance(leaf.scale, Relative)
    if not (is_number and is_mean and len(column.attempts)):
        return np.empty(0)
    last, mean, points = (binding.measured.column(name)[binding.rows] for name in ("last", "mean", "points"))
    are_averaged = np.allclose(last, mean, rtol=1e-9, atol=0, equal_nan=True)
    runs = Segments.of(binding.measured.row_attempts[binding.rows])
    sizes = runs.sum(points if are_averaged else np.ones(len(points)))
    return sizes[np.searchsorted(binding.attempts, column.attempts)]


def _filled(column: Column, sizes: Floats, leader: int, rival: int, sign: int) -> Column | None:
    """Fill the leader's missing values with the worst seen.

    It returns None unless, in some scenario, the rival's runs are all of one size and the leader's of several
    smaller ones.
    """
    design, binding, scale = column.design, column.binding, column.leaf.scale
    variants, scenarios = design.variant[column.attempts], design.scenario[column.attempts]
    planned = sizes.copy()
    for scenario in column.scenarios.tolist():
        own, theirs = ((variants == variant) & (scenarios == scenario) for variant in (leader, rival))
        if theirs.sum() > 1 and own.any() and not np.ptp(sizes[theirs]) and np.ptp(sizes[own]):
            planned[own] = np.maximum(sizes[own], sizes[theirs][0])
    if (planned - sizes).sum() <= _FEW_VALUES_SHARE * planned[variants == leader].sum():
        return None
    seen = np.concatenate([binding.measured.column(end)[binding.rows] for end in ("min", "max")])
    seen = seen[np.isfinite(seen)]
    worst = seen[np.argmin(sign * (seen if scale is None else scale.score(seen)))]
    raw = column.raw + (worst - column.raw) * (1 - sizes / planned)
    return replace(column, raw=raw, scores=raw if scale is None else scale.score(raw))
