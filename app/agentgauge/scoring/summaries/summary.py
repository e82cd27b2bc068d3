"""Sums up one build for a set of leaves, from its own evidence alone."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from msgspec import Struct, msgpack

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.samples import Evidence
from agentgauge.scoring.design.design import UNCROSSED, Design, usual_scenarios
from agentgauge.scoring.scores.binding import Binding, bind, failures
from agentgauge.scoring.scores.catalogue import enrol
from agentgauge.scoring.scores.columns import Column, column_of
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.trees.scales import Linear, Relative
from agentgauge.scoring.trees.tree import Node, Tree

# What is kept of each leaf in each scenario: see `panorama.Cells`.
FIELDS = ("score", "variance", "units", "low", "high", "last_step", "tried", "diverged")
# Starts the name of a unit that pairs with nothing.
UNPAIRED = "run "

# A scenario, and the name of a unit in it.
Place = tuple[str | None, str]
_PLACES = msgpack.Decoder(tuple[Place, ...])


class Gist(Struct, frozen=True, array_like=True, gc=False):
    """Holds what it takes to score a build. `cells` is a (FIELDS, leaves, scenarios) array.

    `kinds` has a line for each leaf, with its metric's source, type and unit, or `!` where the leaf refuses it.
    Builds with the same `layout` have values in the same places. In a `plain` one every leaf rests on runs, at
    least two independent ones in each scenario.
    """

    scenarios: tuple[str | None, ...]
    cells: bytes
    kinds: str
    layout: int
    plain: bool
    running: bool
    unfinished: bool


class Detail(Struct, frozen=True, array_like=True, gc=False):
    """Holds what it takes to pair a build with another: the scores of each scenario's units, as (leaves, places).

    The `places` stay packed, since most builds have the same ones.
    """

    places: bytes
    scores: bytes

    @property
    def named_places(self) -> tuple[Place, ...]:
        return _PLACES.decode(self.places)

    def within(self, scenarios: Collection[str | None]) -> "Detail":
        kept = [scenario in scenarios for scenario, _ in self.named_places]
        if all(kept):
            return self
        scores = np.frombuffer(self.scores).reshape(-1, len(kept))
        return Detail(msgpack.encode(tuple(compress(self.named_places, kept))), scores[:, kept].tobytes())


def definition(leaf: Node) -> Node:
    """Return a leaf without all that has no bearing on its own scores, such as its name and weight."""
    return replace(
        leaf, name="", description=None, weight=1.0, optional=False, ignore_below=None, require=None
    )


def definitions(tree: Tree) -> tuple[Node, ...]:
    """List the distinct leaves of a tree, in an order that does not depend on where they hang."""
    return tuple(sorted({definition(leaf) for leaf in tree.root.leaves()}, key=repr))


@np.errstate(all="ignore")
def summarise(leaves: Sequence[Node], evidence: Evidence, running: bool = False) -> tuple[Gist, Detail]:
    """Sum up the evidence's only variant. A relative leaf keeps its raw values, negated if lower is better."""
    design, catalogue = enrol(evidence, leaves, running)
    places, named = places_of(design, 0)
    cells = np.full((len(FIELDS), len(leaves), len(design.scenarios)), np.nan)
    scores = np.full((len(leaves), len(places)), np.nan)
    kinds = []
    # A build's only task is a mere setting here, but is a unit among builds that have others.
    plain = (design.crossing == UNCROSSED).all() and len({it.task for it in design.attempts} - {None}) != 1
    for row, leaf in enumerate(leaves):
        try:
            binding = bind(leaf, design, catalogue)
        except BadInput:
            kinds.append("!")
            continue
        metric, column = binding.metric, _column(binding, design)
        kinds.append(ascii((metric.source, metric.type, metric.unit)) if metric else "")
        _fill(dict(zip(FIELDS, cells[:, row], strict=True)), column)
        if len(column.attempts):
            scores[row, np.searchsorted(places, design.place(column.firsts))] = column.group_scores
            plain &= column.kind == "run" and column.cells.sizes.min() > 1
    packed = msgpack.encode(named)
    gist = Gist(
        design.scenarios,
        cells.tobytes(),
        "\n".join(kinds),
        zlib.crc32(packed) << 32 | zlib.crc32(np.isnan(scores).tobytes()),
        bool(plain),
        bool(design.running.any()),
        any(attempt.state in ("running", "silent") for attempt in design.attempts),
    )
    return gist, Detail(packed, scores.tobytes())


def _column(binding: Binding, design: Design) -> Column:
    if isinstance(scale := binding.leaf.scale, Relative):
        unscaled = Linear(0.0, 1.0 if scale.relative == "higher" else -1.0, clamp=False)
        binding = replace(binding, leaf=replace(binding.leaf, scale=unscaled))
    return column_of(binding, design, usual_scenarios).in_full()


def _fill(fields: dict[str, Floats], column: Column) -> None:
    design, binding = column.design, column.binding
    # A scenario in which every run failed was tried, though only other builds show that it has this metric.
    for attempts in (binding.attempts, *failures(binding.leaf, binding.metric, design, binding.attempts)):
        fields["tried"][design.scenario[attempts]] = 1
    fields["diverged"][design.scenario[column.diverged]] = 1
    if not len(column.attempts):
        return
    at, cells, runs = column.scenarios, column.cells, Segments.of(design.scenario[column.attempts])
    centred = column.group_scores - cells.spread(cells.mean(column.group_scores))
    fields["score"][at] = column.cell_scores
    fields["variance"][at] = cells.mean(centred**2) / (cells.sizes - 1)
    fields["units"][at] = cells.sizes
    seen = runs.spread(column.cell_scores) if column.estimates else column.scores
    fields["low"][at] = np.minimum.reduceat(seen, runs.starts)
    fields["high"][at] = np.maximum.reduceat(seen, runs.starts)
    fields["last_step"][at] = runs.sort(column.last_steps)[runs.starts + (runs.sizes - 1) // 2]


def places_of(design: Design, variant: int) -> tuple[Ints, tuple[Place, ...]]:
    """Return the places at which a variant made an attempt, as the design numbers them and by name."""
    attempts = np.flatnonzero(design.variant == variant)
    places, firsts = np.unique(design.place(attempts), return_index=True)
    named = (
        (design.scenarios[design.scenario[at]], _unit_name(design, at)) for at in attempts[firsts].tolist()
    )
    return places, tuple(named)


def _unit_name(design: Design, attempt: int) -> str:
    kind, which = design.labels[design.unit[attempt]]
    return f"{kind} {which}" if isinstance(which, str) else f"{UNPAIRED}{design.unit[attempt]}"
