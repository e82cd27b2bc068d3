"""The world: a torus with plants and traps, prey that eat the plants, and predators that eat the prey."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from agentgauge.demo.symbiosis.classifiers import ACTIONS, BITS, Classifiers
from agentgauge.records.arrays import Bools, Ints

SIDE = 32
CELLS = SIDE * SIDE
STEPS_PER_EPOCH = 10

_TRAP_SHARE = 0.08
_PLANT_GROWTH = 0.04
_TRAP_COST = 4.0
_CATCH_CHANCE = 0.6
_STEPS_PER_GENERATION = 2

_GRID = np.arange(CELLS).reshape(SIDE, SIDE)
# (cells, moves): where each move leads.
_NEIGHBOURS = np.stack([np.roll(_GRID, by, axis).ravel() for axis in (0, 1) for by in (1, -1)], axis=1)
_SENSE_PLACES = 1 << (3 * np.arange(ACTIONS))


UNITS = {"N": "epochs", "prey.cp": "animats", "predator.cp": "animats"}


@dataclass(frozen=True)
class SpeciesTraits:
    """What sets a species apart. Energy is counted in moves.

    Animats wander in from outside while there are under `fewest`.
    """

    first: int
    fewest: int
    meal: float
    breeds_at: float


PREY = SpeciesTraits(first=100, fewest=20, meal=4.0, breeds_at=30.0)
PREDATORS = SpeciesTraits(first=20, fewest=8, meal=30.0, breeds_at=90.0)


@dataclass(frozen=True)
class _Moves:
    """What each animat of a species made of its situation."""

    matches: Bools
    directions: Ints
    saw_meal: Bools
    trapped: Bools


class Species:
    def __init__(self, traits: SpeciesTraits, random: np.random.Generator, *, learns: bool) -> None:
        self.traits = traits
        self.rules = Classifiers(random, learns=learns)
        self.cells = random.integers(CELLS, size=traits.first)
        self.energy = np.full(traits.first, traits.breeds_at / 2)
        self.tally: Counter[str] = Counter()
        self.situations_met = np.zeros(1 << BITS)
        self.unknown = np.empty(0, dtype=np.int64)
        self._random = random

    def occupies(self) -> Bools:
        return np.bincount(self.cells, minlength=CELLS) > 0

    def move(self, meals: Bools, traps: Bools, company: Bools) -> _Moves:
        """Each animat senses three things about the cell in each direction, and steps into one."""
        around = _NEIGHBOURS[self.cells]
        situations = (meals + 2 * traps + 4 * company)[around] @ _SENSE_PLACES
        matches = self.rules.match(situations)
        directions = self.rules.choose(matches)
        self.cells = around[np.arange(len(around)), directions]
        self.unknown = situations[~matches.any(axis=1)]
        np.add.at(self.situations_met, situations, 1)
        self.tally["moves"] += len(around)
        self.tally["unknown"] += len(self.unknown)
        self.tally["chances"] += int(meals[around].any(axis=1).sum())
        return _Moves(matches, directions, meals[self.cells], traps[self.cells])

    def live(self, moves: _Moves, fed: Bools, caught: Bools) -> None:
        """Learn from the move, pay for it, and then die or breed."""
        gain = self.traits.meal * fed - _TRAP_COST * moves.trapped
        self.rules.reinforce(moves.matches, moves.directions, gain - self.energy * caught)
        energy = self.energy + gain - 1
        alive = (energy > 0) & ~caught
        parents = alive & (energy >= self.traits.breeds_at)
        energy[parents] /= 2
        newcomers = max(self.traits.fewest - int(alive.sum()), 0)
        arrivals = self._random.integers(CELLS, size=newcomers)
        self.cells = np.concatenate([self.cells[alive], self.cells[parents], arrivals])
        self.energy = np.concatenate(
            [energy[alive], energy[parents], np.full(newcomers, self.traits.breeds_at / 2)]
        )
        happened = {"meals": fed, "tries": moves.saw_meal, "trapped": moves.trapped, "caught": caught}
        for name, animats in {**happened, "births": parents}.items():
            self.tally[name] += int(np.count_nonzero(animats))


class World:
    """The torus with its two species.

    All chance comes from `seed`, which gives both experiments the same traps, plants and first rules.
    """

    def __init__(self, seed: int, *, predators_learn: bool, prey_learn: bool = True) -> None:
        self._random = np.random.default_rng(seed)
        self.traps = self._random.random(CELLS) < _TRAP_SHARE
        self.plants = (self._random.random(CELLS) < 0.4) & ~self.traps
        self.prey = Species(PREY, self._random, learns=prey_learn)
        self.predators = Species(PREDATORS, self._random, learns=predators_learn)
        self.epoch = 0

    def run_epoch(self) -> None:
        """Play one epoch. Afterwards, each species' tallies are those of this epoch."""
        for species in (self.prey, self.predators):
            species.tally.clear()
            species.situations_met[:] = 0
        for step in range(1, STEPS_PER_EPOCH + 1):
            self._step()
            if step % _STEPS_PER_GENERATION == 0:
                for species in (self.prey, self.predators):
                    species.rules.evolve(species.unknown)
        self.epoch += 1

    def _step(self) -> None:
        prey, predators = self.prey, self.predators
        hunters = predators.occupies()
        grazing = prey.move(self.plants, self.traps, hunters[_NEIGHBOURS].sum(axis=1) > 0)
        grazed = _one_to_a_cell(prey.cells, grazing.saw_meal)
        self.plants[prey.cells] = False

        hunting = predators.move(prey.occupies(), self.traps, hunters)
        lucky = self._random.random(len(predators.cells)) < _CATCH_CHANCE
        killed = _one_to_a_cell(predators.cells, hunting.saw_meal & lucky)
        kills = np.bincount(predators.cells[killed], minlength=CELLS) > 0

        prey.live(grazing, grazed, caught=_one_to_a_cell(prey.cells, kills[prey.cells]))
        predators.live(hunting, killed, caught=np.zeros_like(killed))
        self.plants |= (self._random.random(CELLS) < _PLANT_GROWTH) & ~self.traps


def _one_to_a_cell(cells: Ints, candidates: Bools) -> Bools:
    """Of the candidates that stand on one cell, the first."""
    animats = np.flatnonzero(candidates)
    chosen = np.zeros_like(candidates)
    chosen[animats[np.unique(cells[animats], return_index=True)[1]]] = True
    return chosen


# The APE paper's thirteen simple metrics, over one epoch. It names them; the formulas are ours.


def measure(world: World) -> dict[str, float]:
    both = {"prey": world.prey, "predator": world.predators}
    tally = world.prey.tally + world.predators.tally
    met = world.prey.situations_met + world.predators.situations_met
    shares = met[met > 0] / met.sum()
    return {
        "N": world.epoch,
        # Resource availability: the share of cells with a plant.
        "a": float(world.plants.mean()),
        # Variety: the entropy of the situations met, as a share of the most that there could be.
        "v": float(-(shares @ np.log2(shares))) / BITS,
        # Reliability: how often stepping onto a meal in sight brought that meal.
        "r": tally["meals"] / max(tally["tries"], 1),
        **{
            f"{name}.{metric}": value
            for name, species in both.items()
            for metric, value in _of_species(species).items()
        },
    }


def _of_species(species: Species) -> dict[str, float]:
    tally = species.tally
    moves, chances = tally["moves"], max(tally["chances"], 1)
    return {
        "rcr": tally["meals"] / moves,
        "tcr": tally["trapped"] / moves,
        "usr": tally["unknown"] / moves,
        "rr": tally["births"] / moves,
        "kbc": species.rules.completeness(),
        "rg": species.rules.generality(),
        # Effectiveness: meals for each move that had one within reach. Net: less its mishaps.
        "e": tally["meals"] / chances,
        "eNET": (tally["meals"] - tally["trapped"] - tally["caught"]) / chances,
        "cp": len(species.cells),
    }
