"""A round robin of five build orders in a tiny strategy game, on three maps."""

from collections.abc import Iterator
from itertools import permutations, product
from random import Random

from agentgauge.demo.league.skirmish import Map, Strategy, play
from agentgauge.demo.stage import Stage
from agentgauge.features.matches import matches
from agentgauge.records.matches import Match, Side

NAME = "Skirmish league"
DESCRIPTION = (
    "Five build orders in a tiny strategy game, on three maps. Every game was computed on this machine, by "
    "playing it. Rushing, building towers and growing rich each beat one of the others, which no rating can show."
)

STRATEGIES = {
    "Rush": Strategy(towers=0, workers=5, army=4),
    "Turtle": Strategy(towers=1, workers=6, army=20),
    "Boom": Strategy(towers=0, workers=18, army=16),
    "Trickle": Strategy(towers=0, workers=6, army=2),
    "Outpost": Strategy(towers=1, workers=4, army=4),
}
MAPS = {
    "Arena": Map(distance=3, gold=0.25),
    "Plains": Map(distance=7, gold=0.25),
    "Canyon": Map(distance=16, gold=0.25),
}
ROUNDS = 15


def games() -> Iterator[Match]:
    """Play each pairing both ways round on every map. The games of one round share their luck with the mines."""
    for (where, land), round_, (home, away) in product(
        MAPS.items(), range(1, ROUNDS + 1), permutations(STRATEGIES, 2)
    ):
        seed = f"{where} {round_}"
        points = play(STRATEGIES[home], STRATEGIES[away], land, Random(seed))
        yield Match((Side((home,), points), Side((away,), 1 - points)), "sides", scenario=where, seed=seed)


def build(stage: Stage) -> None:
    matches.add(stage.db, stage.caller, project_id=stage.project_id, matches=list(games()))
