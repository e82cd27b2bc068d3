"""A tabular Q-learner. It starts each episode without knowing what any action does.

agentgauge sweep --policy learning:QLearner --side 10 --agents 5 --iterations 2000 --observation 2 --communication 1
"""

import numpy as np

from agentgauge.anytime import Policy, step_toward

# States 0 to 8 are the direction of the best cell in view.
NOTHING_IN_VIEW = 9


class QLearner(Policy):
    rate = 0.2
    discount = 0.5
    # After this many steps, half of the moves are still tried at random.
    curiosity = 100

    def __init__(self, setting):
        super().__init__(setting)
        self.episodes = np.arange(setting.episodes)
        self.values = np.zeros((setting.episodes, NOTHING_IN_VIEW + 1, 9))
        self.last = None

    def observe(self, observation):
        radius = self.setting.observation
        cells = observation.view.reshape(self.setting.episodes, -1)
        best = np.column_stack(np.divmod(cells.argmax(axis=1), 2 * radius + 1)) - radius
        self.state = np.where(cells.max(axis=1) > 0, step_toward(best), NOTHING_IN_VIEW)
        self.exploring = observation.dice < 1 / (1 + (observation.step / self.curiosity) ** 2)
        if self.last is not None:
            # Only now is it known where the last move led.
            tried, rewards = self.last
            target = rewards + self.discount * self.values[self.episodes, self.state].max(axis=1)
            self.values[tried] += self.rate * (target - self.values[tried])

    def act(self, inbox):
        greedy = self.values[self.episodes, self.state].argmax(axis=1)
        anything = self.setting.rng.integers(9, size=self.setting.episodes)
        self.action = np.where(self.exploring, anything, greedy)
        return self.action

    def learn(self, rewards):
        self.last = (self.episodes, self.state, self.action), rewards
