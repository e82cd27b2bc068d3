import numpy as np
import pytest

from agentgauge.demo.symbiosis.classifiers import BITS, RULES, Classifiers
from agentgauge.demo.symbiosis.world import World, measure


def late_means(seeds=(1, 2, 3), epochs=16, **who_learns):
    rows = []
    for seed in seeds:
        world = World(seed, **who_learns)
        for epoch in range(epochs):
            world.run_epoch()
            if epoch >= epochs - 4:
                rows.append(measure(world))
    return {metric: np.mean([row[metric] for row in rows]) for metric in rows[0]}


@pytest.fixture(scope="module")
def untaught():
    return late_means(predators_learn=False, prey_learn=False)


@pytest.fixture(scope="module")
def taught():
    return late_means(predators_learn=True)


def test_learning_makes_both_species_better_at_feeding(taught, untaught):
    assert taught["prey.e"] > 1.25 * untaught["prey.e"]
    assert taught["predator.e"] > 1.25 * untaught["predator.e"]


def test_prey_learn_to_avoid_traps_and_meet_fewer_unknown_situations(taught, untaught):
    assert taught["prey.tcr"] < untaught["prey.tcr"] / 2
    assert taught["prey.usr"] < untaught["prey.usr"] / 2


def test_all_thirteen_simple_metrics_are_reported(taught):
    of_species = {"rcr", "tcr", "usr", "rr", "kbc", "rg", "e", "eNET", "cp"}
    named = {f"{species}.{metric}" for species in ("prey", "predator") for metric in of_species}
    assert set(taught) == named | {"N", "a", "v", "r"}


def test_a_seed_gives_the_same_world_again():
    first, again, other = (late_means([seed], 4, predators_learn=True) for seed in (5, 5, 6))
    assert first == again != other


def test_a_species_that_does_not_learn_keeps_its_rules():
    world = World(1, predators_learn=False)
    before = [species.rules.care.copy() for species in (world.prey, world.predators)]
    world.run_epoch()
    assert (world.prey.rules.care != before[0]).any()
    assert (world.predators.rules.care == before[1]).all()
    assert not world.predators.rules.strengths.any()


def test_breeding_finds_rules_that_reinforcement_alone_cannot():
    def reward_after_training(breeds):
        random = np.random.default_rng(0)
        rules = Classifiers(random, learns=True)
        for _ in range(300):
            situations = random.integers(1 << BITS, size=100)
            matches = rules.match(situations)
            moves = rules.choose(matches)
            rewards = (moves == (situations & 1)).astype(float)
            rules.reinforce(matches, moves, rewards)
            if breeds:
                rules.evolve(situations[~matches.any(axis=1)])
        return rewards.mean()

    assert reward_after_training(breeds=False) < 0.5
    assert reward_after_training(breeds=True) > 0.75


def test_completeness_and_generality_of_rules_made_by_hand():
    rules = Classifiers(np.random.default_rng(0), learns=False)
    rules.care, rules.bits = np.full(RULES, 0b11), np.full(RULES, 0b01)
    rules.actions = np.arange(RULES) % 2
    assert rules.completeness() == 1 / 4 * 2 / 4
    assert rules.generality() == pytest.approx(10 / 12)
