"""A small cooperative game, and independent learners for it.

At each of several shelves, every robot chooses to carry a light load or to help lift the heavy one. The heavy
load pays more, but only if all lift: else it falls, and the team pays. So a learner that takes its partners'
exploring to heart settles for the light load.
"""

import random

SHELVES = 16
EPISODES = 400
EVALUATE_EVERY = 100
LIGHT, HEAVY = 0, 1


def reward(shelf, actions):
    if all(action == HEAVY for action in actions):
        return 2.0
    return -shelf / SHELVES if HEAVY in actions else 1.0


def train(robots, seed, *, learning_rate=0.6, optimism=0.0, exploration=1.0):
    """Yields the steps so far and the greedy team's return, every so often.

    With `optimism` 0 this is independent Q-learning. Above that it is hysteretic Q-learning, which learns
    that much more slowly from disappointments.
    """
    generator = random.Random(f"{robots} {seed}")
    values = [[[0.0, 0.0] for _ in range(robots)] for _ in range(SHELVES)]
    for episode in range(1, EPISODES + 1):
        chance = exploration * (1 - episode / EPISODES)
        for shelf, team in enumerate(values):
            actions = [generator.randrange(2) if generator.random() < chance else greedy(own) for own in team]
            paid = reward(shelf, actions)
            for own, action in zip(team, actions, strict=True):
                surprise = paid - own[action]
                own[action] += learning_rate * surprise * (1 if surprise > 0 else 1 - optimism)
        if episode % EVALUATE_EVERY == 0:
            team_return = sum(reward(shelf, list(map(greedy, team))) for shelf, team in enumerate(values))
            yield episode * SHELVES, team_return


def greedy(values):
    return HEAVY if values[HEAVY] > values[LIGHT] else LIGHT
