"""Writes the warnings that go with a verdict: what was left out, and what may mislead."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from agentgauge.errors import Diagnostic
from agentgauge.records.arrays import Ints
from agentgauge.scoring.design.design import UNCROSSED
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.games import estimates_for
from agentgauge.scoring.scores.scenarios import NO_SCENARIO, lacking_scenarios
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.scoring.trees.scales import Relative
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count, listing, nearest, number, quoted

_MOST_OF_A_KIND = 20
_UNEVEN_LENGTHS = 1.5
_RATE, _COUNT = "journal.rate.", "journal.count."


def caveats(scored: Scored, known_metrics: Collection[str] = ()) -> tuple[Diagnostic, ...]:
    """List the warnings. `known_metrics` are names to suggest for a mistyped one, besides those in the evidence."""
    kinds: dict[str, Iterator[str | Diagnostic]] = {
        "unbound": _unbound(scored, known_metrics),
        "without_length": _without_length(scored),
        "cost": _cost(scored),
        "dropped": _dropped(scored),
        "undecided": _undecided(scored),
        "undefined": _undefined(scored),
        "diverged": _diverged(scored),
        "unfinished": _unfinished(scored),
        "blank": _blank(scored),
        "unshared_scenarios": _unshared_scenarios(scored),
        "incomplete": _incomplete(scored),
        "copies": _copies(scored),
        "clashes": _clashes(scored),
        "uneven_lengths": _uneven_lengths(scored),
        "mixed_units": _mixed_units(scored),
        "relative": _relative(scored),
        "held_fixed": _held_fixed(scored),
        "matches": (it for c in scored.leaf_columns if c.estimates for it in c.estimates.diagnostics),
    }
    warnings: list[Diagnostic] = []
    for code, found in kinds.items():
        first = islice(found, _MOST_OF_A_KIND)
        warnings += (Diagnostic(code, it) if isinstance(it, str) else it for it in first)
        if next(found, None):
            warnings[-1] = replace(warnings[-1], cause=f"{warnings[-1].cause} There are more like this.")
    return tuple(dict.fromkeys(warnings))


def names(items: Iterable[object], most: int = 8) -> str:
    return listing(map(quoted, items), most)


def _variants(scored: Scored, places: Iterable[int]) -> str:
    return names(scored.variants[place] for place in places)


def by_variant(scored: Scored, units: Ints) -> Iterator[tuple[Ints, str]]:
    """Yield each variant's share of rising `units`, with words for it: `2 runs of "A" ("3" and "7")`."""
    design = scored.design
    for part in np.split(units, Segments.of(design.variant[units]).starts)[1:]:
        own = [design.attempts[unit] for unit in part.tolist()]
        labels = (
            quoted(u.name) + (f" in {quoted(where)}" if (where := u.task or u.scenario) else "") for u in own
        )
        yield part, f"{count(len(own), own[0].kind)} of {quoted(own[0].variant)} ({listing(labels)})"


def _unbound(scored: Scored, known_metrics: Collection[str]) -> Iterator[str | Diagnostic]:
    empty = [column for column in scored.leaf_columns if not len(column.binding.attempts)]
    found = {sample.metric.name for sample in scored.evidence.samples} if empty else set()
    for column in empty:
        leaf, measured = column.leaf, column.binding.measured
        start = f"Leaf {quoted(leaf.name)} has no value:"
        if (leaf.metric or "").startswith(_RATE) and not measured.samples:
            continue
        if not measured.samples and estimates_for(leaf, scored.evidence):
            where = f" in the scenario {names(leaf.scenario)}" if leaf.scenario else ""
            yield f"{start} none of the variants compared has a rating from finished matches{where}."
        elif leaf.metric not in found and leaf.metric in known_metrics:
            yield f"{start} none of the variants compared has the metric {quoted(leaf.metric)}."
        elif leaf.metric not in found:
            hint = nearest(leaf.metric or "", found | set(known_metrics))
            cause = f"{start} no variant has the metric {quoted(leaf.metric)}."
            yield Diagnostic("unknown_metric", cause, hint=hint.strip())
        elif measured.samples and leaf.agents:
            agents = names(sorted({agent for agent in measured.agents if agent is not None}))
            yield f"{start} no agent matches {names(leaf.agents)}. " + (
                f"The agents are {agents}." if agents else "The metric has no agents."
            )
        elif measured.samples:
            yield f"{start} {leaf.over_steps} needs more points of {quoted(leaf.metric)}."
        else:
            where = f" in the scenario {names(leaf.scenario)}" if leaf.scenario else ""
            source = f" from the source {leaf.source}" if leaf.source else ""
            yield f"{start} no finished run{where} has {quoted(leaf.metric)}{source}."


def _without_length(scored: Scored) -> Iterator[str]:
    design = scored.design
    has_runs = design.tally(np.flatnonzero(design.is_run & design.counted)) > 0
    for column in scored.leaf_columns:
        metric = column.leaf.metric or ""
        lacking = np.flatnonzero(has_runs & (design.tally(column.binding.measured.attempts) == 0))
        if metric.startswith(_RATE) and (len(lacking) or not column.binding.measured.samples):
            yield (
                f"Leaf {quoted(column.leaf.name)} has no value for {_variants(scored, lacking) or 'any variant'}: "
                "a rate needs a journal and every run's length. Record the length, or use the count, "
                f"{quoted(_COUNT + metric.removeprefix(_RATE))}."
            )


def _cost(scored: Scored) -> Iterator[str]:
    if worth_of_root(scored) < 0:
        yield f"{quoted(scored.root.name)} counts against the whole tree, so a lower score here is the better."


def _dropped(scored: Scored) -> Iterator[str]:
    for name, lacking in scored.dropped.items():
        who = _variants(scored, np.flatnonzero(lacking)) if lacking.any() else "some older builds"
        yield f"The optional node {quoted(name)} is left out for all variants: it has no value for {who}."


def undecided_leaves(scored: Scored) -> list[str]:
    return [name for name in scored.tree.under(scored.root.name).waiting if name not in scored.columns]


def _undecided(scored: Scored) -> Iterator[str]:
    if waiting := undecided_leaves(scored):
        yield f"Not scored or gated until somebody says whether higher or lower is better: {names(waiting)}."


def _undefined(scored: Scored) -> Iterator[str]:
    reasons = {"formula": "gives no finite number", "geometric_mean": "takes no negative score"}
    reasons["harmonic_mean"] = reasons["geometric_mean"]
    for node in (node for node in scored.nodes if node.children):
        broken = np.isnan(scored.scores[node.name]) & ~np.isnan(scored.children_scores(node)).any(axis=1)
        if broken.any():
            weightless = not any(child.weight for child in node.children)
            reason = "has only weights of 0 left" if weightless else reasons.get(node.aggregate, "overflows")
            who = _variants(scored, np.flatnonzero(broken))
            yield f"{quoted(node.name)} has no score for {who}: its {node.aggregate} {reason}."


def _by_leaves(scored: Scored, attempts_of: Callable[[Column], Ints]) -> Iterator[tuple[str, str]]:
    """Yield, for each variant, words for its attempts among these and for the leaves that they belong to."""
    leaves: dict[int, list[str]] = defaultdict(list)
    for column in scored.leaf_columns:
        for attempt in attempts_of(column).tolist():
            leaves[attempt].append(column.leaf.name)
    for attempts, words in by_variant(scored, np.array(sorted(leaves), dtype=np.int64)):
        yield words, names(dict.fromkeys(leaf for attempt in attempts.tolist() for leaf in leaves[attempt]))


def _diverged(scored: Scored) -> Iterator[str]:
    for words, where in _by_leaves(scored, lambda column: column.diverged):
        yield f"{words} diverged: left out of {where}, where the value is not finite."


def _blank(scored: Scored) -> Iterator[str]:
    for words, where in _by_leaves(scored, lambda column: column.binding.blank):
        yield f"{words} ended with no value for {where}, which the other runs have: counted as failed there."


def _unfinished(scored: Scored) -> Iterator[str]:
    design = scored.design
    silent = np.array([attempt.state == "silent" for attempt in design.attempts], dtype=np.bool_)
    for attempts, fate in (
        (design.lost & ~silent, "crashed: left out"),
        (design.lost & silent, "went silent without ending: left out, and counted as crashed"),
        (design.running & ~design.counted, "still running: left out"),
    ):
        for _, words in by_variant(scored, np.flatnonzero(attempts)):
            yield f"{words} {fate}."


def _uncounted(scored: Scored) -> dict[tuple[str, ...], list[Column]]:
    """Return the leaves that have values in scenarios which do not count for them, by those scenarios."""
    design = scored.design
    left_out: dict[tuple[str, ...], list[Column]] = defaultdict(list)
    for column in scored.columns.values() if len(design.scenarios) > 1 and scored.scenario is None else ():
        uncounted = np.setdiff1d(design.scenario[column.in_full().attempts], column.scenarios)
        left_out[tuple(design.scenarios[s] or NO_SCENARIO for s in uncounted.tolist())].append(column)
    left_out.pop((), None)
    return left_out


def uncounted_scenarios(scored: Scored) -> list[str]:
    return list(dict.fromkeys(name for scenarios in _uncounted(scored) for name in scenarios))


def _unshared_scenarios(scored: Scored) -> Iterator[str]:
    for scenarios, columns in _uncounted(scored).items():
        where = "the score" if len(columns) == len(scored.columns) else names(c.leaf.name for c in columns)
        nothing = "" if any(len(c.attempts) for c in columns) else " No scenario is left to score."
        yield f"Scenarios that not all variants share do not count in {where}: {names(scenarios, 30)}.{nothing}"


def _incomplete(scored: Scored) -> Iterator[str]:
    for variant, scenarios in lacking_scenarios(scored).items():
        yield f"{quoted(scored.variants[variant])} has no score: it has no result in {names(scenarios)}."


def _copies(scored: Scored) -> Iterator[str]:
    design = scored.design
    copied = {
        int(design.variant[first]): (design.attempts[first].pairing, size)
        for column in scored.leaf_columns
        if column.kind == "run" and len(column.firsts) < len(column.attempts)
        for first, size in zip(column.firsts.tolist(), column.groups.sizes.tolist(), strict=True)
        if size > 1 and not design.is_task[design.unit[first]] and design.crossing[first] == UNCROSSED
    }
    if copied:
        variant, (seed, size) = next(iter(copied.items()))
        yield (
            f"Runs that repeat a seed are averaged, and count as one: {quoted(scored.variants[variant])} has the "
            f"seed {seed} {size:,} times. For more evidence, give each run a seed of its own."
        )


def _clashes(scored: Scored) -> Iterator[str]:
    for metric, measured in {c.leaf.metric: c.binding.measured for c in scored.leaf_columns}.items():
        clashing = [sample for sample in measured.samples if sample.reduction.clash is not None]
        if clashing:
            unit, step = clashing[0].unit, clashing[0].reduction.clash
            more = f", and likewise in {count(len(clashing) - 1, 'other run')}" if clashing[1:] else ""
            yield (
                f"{quoted(metric)} has two values at step {number(step, 12)} in run {quoted(unit.name)} of "
                f"{quoted(unit.variant)}{more}. The later one counts."
            )


def _uneven_lengths(scored: Scored) -> Iterator[str]:
    uneven: dict[tuple[float, float], list[str]] = defaultdict(list)
    for column in scored.leaf_columns:
        if column.leaf.over_steps in ("last", "sum", "auc") and len(column.attempts) > 1:
            ends = column.last_steps
            first, last = float(np.fmin.reduce(ends)), float(np.fmax.reduce(ends))
            if last > first and last >= _UNEVEN_LENGTHS * first:
                uneven[first, last].append(column.leaf.name)
    for (first, last), leaves in uneven.items():
        yield (
            f"The series behind {names(leaves)} end at very different steps, from {number(first)} to "
            f"{number(last)}, so long runs are compared with short ones."
        )


def _mixed_units(scored: Scored) -> Iterator[str]:
    def unscaled(node: Node) -> Iterator[Column]:
        if node.is_leaf and node.scale is None:
            yield scored.columns[node.name]
        for child in node.children if AGGREGATORS[node.aggregate].linear else ():
            yield from unscaled(child)

    tops = [
        child for node in scored.nodes if not AGGREGATORS[node.aggregate].linear for child in node.children
    ]
    for node in (scored.root, *tops):
        by_unit = {column.unit: column.leaf.name for column in unscaled(node) if len(column.attempts)}
        if len(by_unit) > 1:
            parts = listing(f"{quoted(leaf)} ({unit or 'no unit'})" for unit, leaf in by_unit.items())
            yield f"{quoted(node.name)} adds unscaled leaves of different units: {parts}. Give each a scale."


def relative_nodes(root: Node) -> list[str]:
    """Return the nodes whose scores depend on which variants are compared."""
    return [n.name for n in root.walk() if isinstance(n.scale, Relative) or n.aggregate == "topsis"]


def _relative(scored: Scored) -> Iterator[str]:
    if nodes := relative_nodes(scored.root):
        yield f"The scores of {names(nodes)} are relative: they change with which variants are compared."


def _held_fixed(scored: Scored) -> Iterator[str]:
    """Warn of leaves that rest on one unit while others vary. If none varies, the missing interval says it all."""
    lone: dict[tuple[int, ...], list[Column]] = defaultdict(list)
    sizes = [column.spare + column.across for column in scored.leaf_columns]
    varies = np.max(sizes, axis=0) > 0
    for column, spare in zip(scored.leaf_columns, sizes, strict=True):
        fixed = np.flatnonzero(varies & (spare == 0))
        if len(fixed) and len(column.attempts):
            lone[tuple(fixed.tolist())].append(column)
    for variants, columns in lone.items():
        yield (
            f"For {_variants(scored, variants)}, one {columns[0].unit_word} is all that stands behind "
            f"{names(column.leaf.name for column in columns)}. It is held fixed, so the intervals leave out its noise."
        )
