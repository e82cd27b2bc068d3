"""Chooses the next pair for a rater: its variants, their sides and their runs."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np

from agentgauge.features.choices.exhibits import ShownRun
from agentgauge.matches.league import League
from agentgauge.matches.pairings import next_pairings
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Matches

_PAIRINGS_RANKED = 60

# From the closest likeness of two runs to none at all.
_LIKENESSES: tuple[Callable[[ShownRun], Hashable], ...] = (
    lambda run: run.seed and (run.scenario, run.task, run.seed),
    lambda run: (run.scenario, run.task),
    lambda run: (run.scenario,),
    lambda _: (),
)


@dataclass(frozen=True, slots=True)
class EarlierPair:
    """A pair that the invitation has offered, to this very rater if it `is_own`. A comes before B."""

    variants: tuple[int, int]
    runs: tuple[int | None, int | None]
    league: str
    is_own: bool


def by_information(matches: Matches, ids: Mapping[str, int]) -> list[frozenset[int]]:
    """List pairs of these variants, those first whose choices would settle their ranking soonest."""
    is_other = np.array([name not in ids for name in matches.players.names], np.bool_)
    others = matches.match_of_side[matches.side_of_member][is_other[matches.players.codes]]
    among = matches.take(np.bincount(others, minlength=len(matches)) == 0)
    pairings = next_pairings(League.of(among), _PAIRINGS_RANKED) if len(among) else ()
    return [frozenset((ids[pairing.first], ids[pairing.second])) for pairing in pairings]


def draw_variants(
    variants: Collection[int],
    league: str,
    earlier: Sequence[EarlierPair],
    informative: Sequence[frozenset[int]],
    random: Random,
) -> tuple[int, int]:
    """Choose A and B.

    Of the pairs that the rater has had least often, those come first that bring in variants which nobody has
    compared on this criterion, then those with variants that are new to the rater, and then the most informative.
    """
    had = Counter(frozenset(pair.variants) for pair in earlier if pair.is_own)
    had_here = Counter(frozenset(pair.variants) for pair in earlier if pair.is_own and pair.league == league)
    offered = Counter(variant for pair in earlier if pair.league == league for variant in pair.variants)
    met = {variant for pair in had for variant in pair}
    places = {pair: place for place, pair in reversed(list(enumerate(informative)))}

    def order(pair: frozenset[int]) -> tuple[float, ...]:
        return (
            had[pair],
            had_here[pair],
            len(pair & offered.keys()),
            len(pair & met),
            places.get(pair, len(informative)),
            sum(offered[variant] for variant in pair),
            random.random(),
        )

    best = min((frozenset(pair) for pair in combinations(variants, 2)), key=order)
    first, second = random.sample(sorted(best), 2)
    sides = Counter(pair.variants for pair in earlier if pair.league == league)
    lean = sum(
        times * ((a == first) - (b == first) - (a == second) + (b == second))
        for (a, b), times in sides.items()
    )
    is_swapped = (sides[first, second] - sides[second, first], lean) > (0, 0)
    return (second, first) if is_swapped else (first, second)


def draw_runs(
    firsts: Sequence[ShownRun], seconds: Sequence[ShownRun], earlier: Sequence[EarlierPair], random: Random
) -> tuple[ShownRun, ShownRun]:
    """Choose a run for each side: as alike as any two are, and seen least by this rater and then by all."""
    own = Counter(run for pair in earlier if pair.is_own for run in pair.runs)
    shown = Counter(run for pair in earlier for run in pair.runs)

    def wear(*runs: ShownRun) -> tuple[float, ...]:
        return sum(own[run.id] for run in runs), sum(shown[run.id] for run in runs), random.random()

    for likeness in _LIKENESSES:
        ours, theirs = grouped(firsts, likeness), grouped(seconds, likeness)
        if shared := [key for key in ours if key is not None and key in theirs]:
            break
    alike = [(min(ours[key], key=wear), min(theirs[key], key=wear)) for key in shared]
    return min(alike, key=lambda runs: wear(*runs))
