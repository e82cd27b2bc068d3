"""Plays a league of bots that divide 30 soldiers among three fields, and writes its games as a table.

The side with more soldiers takes a field, and the side with more fields wins. Some soldiers get lost on the way,
and more of them in fog. `python play.py FILE GAMES` plays each pair so many times on each map.
"""

import csv
import random
import sys
from itertools import combinations, product
from pathlib import Path

BOTS = {
    "Even": (10, 10, 10),
    "Pincer": (15, 15, 0),
    "Spear": (20, 5, 5),
    "Wedge": (16, 7, 7),
    "All-in": (28, 1, 1),
}
# The chance that a soldier ends up on a random field.
MAPS = {"Clear": 0.1, "Fog": 0.3}


def deploy(plan, straying, luck):
    fields = [0, 0, 0]
    for field, soldiers in enumerate(luck.sample(plan, 3)):
        for _ in range(soldiers):
            fields[luck.randrange(3) if luck.random() < straying else field] += 1
    return fields


def winner(first, second, straying, luck):
    ours, theirs = (deploy(BOTS[bot], straying, luck) for bot in (first, second))
    lead = sum((a > b) - (a < b) for a, b in zip(ours, theirs, strict=True))
    return first if lead > 0 else second if lead < 0 else "draw"


def main(file, games):
    luck = random.Random(file)
    with Path(file).open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out)
        table.writerow(["player_a", "player_b", "winner", "map"])
        for pair, name, _ in product(combinations(BOTS, 2), MAPS, range(int(games))):
            first, second = luck.sample(pair, 2)
            table.writerow([first, second, winner(first, second, MAPS[name], luck), name])


if __name__ == "__main__":
    main(*sys.argv[1:])
