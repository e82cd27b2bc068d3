"""The APE paper's thirteen simple metrics, over one epoch. It names them; the formulas are ours."""

import numpy as np

from agentgauge.demo.symbiosis.classifiers import BITS
from agentgauge.demo.symbiosis.world import Species, World

UNITS = {"N": "epochs", "prey.cp": "animats", "predator.cp": "animats"}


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
