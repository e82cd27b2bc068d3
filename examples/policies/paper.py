"""The built-in `isolated` and `direct` agents, written as policies that use only what they observe.

They make the very moves of the built-in ones, so they are a place to start changing the rules from.

agentgauge sweep --policy paper:Direct
"""

import numpy as np

from agentgauge.anytime import Policy, step_toward

# The best cells in a view that holds a reward: Good's own, or at most the eight around it.
MOST_CELLS = 8


def pick(votes, dice):
    """One action in each episode, with a chance in proportion to its (episodes, 9) votes."""
    running = votes.cumsum(axis=1)
    return (running > (dice * running[:, -1])[:, None]).argmax(axis=1)


class Isolated(Policy):
    """Steps toward one of the best cells in view."""

    def observe(self, observation):
        self.dice, self.worth = observation.dice, observation.view.max(axis=(1, 2))
        self.is_best = observation.view == self.worth[:, None, None]

    def act(self, inbox):
        # On each axis, a cell lies behind the agent, level with it or ahead. That makes the nine actions.
        bands = [0, self.setting.observation, self.setting.observation + 1]
        votes = np.add.reduceat(np.add.reduceat(self.is_best, bands, axis=2, dtype=np.int32), bands, axis=1)
        return pick(votes.reshape(-1, 9), self.dice)


class Direct(Isolated):
    """Steps toward one of the best cells that it or its links see, if they hold a reward."""

    # For each of the speaker's best cells: the reward, x and y. Zeros fill the rest.
    message_size = 3 * MOST_CELLS

    def speak(self):
        radius = self.setting.observation
        episode, x, y = np.nonzero(self.is_best & (self.worth > 0)[:, None, None])
        slot = np.arange(len(episode)) - np.searchsorted(episode, episode)
        self.told = np.zeros((self.setting.episodes, MOST_CELLS, 3), dtype=np.float32)
        self.told[episode, slot] = np.column_stack([self.worth[episode], x - radius, y - radius])
        return self.told.reshape(self.setting.episodes, -1)

    def act(self, inbox):
        episodes, side = self.setting.episodes, self.setting.side
        pool = inbox.messages
        pool[:, self.setting.agent] = self.told.reshape(episodes, -1)
        best = pool[:, :, 0].max(axis=1)
        episode, speaker = np.nonzero((pool[:, :, 0] == best[:, None]) & (best > 0)[:, None])
        told = pool[episode, speaker].reshape(-1, MOST_CELLS, 3)
        row, slot = np.nonzero(told[:, :, 0])
        ways = (inbox.offsets[episode[row], speaker[row]] + told[row, slot, 1:].astype(int)) % side

        # A cell that several agents see counts once.
        shape = episodes, side, side
        episode, *way = np.unravel_index(
            np.unique(np.ravel_multi_index((episode[row], *ways.T), shape)), shape
        )
        ways = np.column_stack(way)
        actions = step_toward(np.where(2 * ways > side, ways - side, ways))
        votes = np.bincount(9 * episode + actions, minlength=9 * episodes).reshape(episodes, 9)
        return np.where(best > 0, pick(votes, self.dice), super().act(inbox))
