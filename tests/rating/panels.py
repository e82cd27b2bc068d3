"""Simulated panels of raters. `python -m tests.rating.panels` measures the rates in docs/ratings.md."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.rating.library import GAME
from tests.rating.makers import rated, verdict_on

HEAVY = GAME.with_weights({key: 1 if key == "success" else 0.1 for key in GAME.weights})


@dataclass(frozen=True)
class Panel:
    """Raters of the variants A and B on the five criteria. Effects are in levels, before rounding.

    `unsure` is the chance of "cannot judge". With `heavy` it is all in one criterion, which weighs ten times
    as much as each other. The `absent` harshest raters never rate B. With `nested`, each item has `raters`
    of its own. B is better than A by `gap` on every criterion.
    """

    raters: int
    unsure: float = 0.0
    heavy: bool = False
    shared_raters: bool = True
    absent: int = 0
    items: int = 0
    shared_items: bool = True
    nested: bool = False
    gap: float = 0.0

    def ratings(self, chance):
        items = max(self.items, 1)
        raters = self.raters * (items if self.nested else 1)
        leniency = chance.normal(0, 0.4, (2, raters))
        absent = np.argsort(leniency[0])[: self.absent]
        # An item is hard for both variants alike, and also suits one better than the other.
        hardness, suits = chance.normal(0, 0.5 * bool(self.items), (2, 2, items))
        unsure = [self.unsure * (not self.heavy or key == "success") for key in GAME.weights]
        found = []
        for side, variant in enumerate("AB"):
            panel, batch = side * (not self.shared_raters), side * (not self.shared_items)
            for rater in np.setdiff1d(range(raters), absent if side else []):
                for item in [rater // self.raters] if self.nested else range(items):
                    mean = 2 + (side - 0.5) * self.gap + leniency[panel, rater]
                    mean += hardness[batch, item] + suits[side, item]
                    levels = np.clip(np.rint(chance.normal(mean, 0.6, 5)), 1, 3).astype(int)
                    given = np.where(chance.random(5) < unsure, None, levels).tolist()
                    where = {"item" if self.shared_items else "run": f"i{item}"} if self.items else {}
                    found.append(rated(f"{panel}/{rater}", given, variant=variant, **where))
        return found

    def wins(self, trials):
        """Each variant's share of wins, among trials in which both have an E."""
        chance, winners = np.random.default_rng(0), []
        while len(winners) < trials:
            verdict = verdict_on(self.ratings(chance), HEAVY if self.heavy else GAME)
            if verdict.differences:
                winners.append(verdict.winner)
        return Counter({name: winners.count(name) / trials for name in "AB"})


PANELS = {
    "complete": Panel(8),
    "10% cannot judge": Panel(8, unsure=0.1),
    "30% cannot judge": Panel(8, unsure=0.3),
    "60% cannot judge": Panel(12, unsure=0.6),
    "80% cannot judge, other raters": Panel(20, unsure=0.8, shared_raters=False),
    "60% in the heavy criterion": Panel(8, unsure=0.6, heavy=True),
    "85% in the heavy criterion, other raters": Panel(20, unsure=0.85, heavy=True, shared_raters=False),
    "the harshest raters miss B": Panel(10, absent=2),
    "6 raters, 10 items": Panel(6, items=10),
    "6 raters, 30 items": Panel(6, items=30),
    "12 raters, 4 items": Panel(12, items=4),
    "10 raters, 4 items, 70% cannot judge": Panel(10, items=4, unsure=0.7),
    "4 raters, 6 runs of each variant": Panel(4, items=6, shared_items=False),
    "16 items with 2 raters each": Panel(2, items=16, nested=True),
}

if __name__ == "__main__":
    for name, panel in PANELS.items():
        false, found = panel.wins(2000).total(), replace(panel, gap=0.6).wins(500)["B"]
        print(f"{name}: {false:.1%} false winners, {found:.0%} of real gaps found", flush=True)
