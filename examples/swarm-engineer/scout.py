"""A policy for short ranges: search in straight lines, and pass every sighting on from radio to radio."""

import numpy as np

from agentgauge.anytime import MOVES, Policy, step_toward

# How many steps a sighting is believed, and how often a searching agent turns.
MEMORY = 25
TURNING = 0.05
DIAGONALS = np.array([0, 2, 6, 8])


class Scout(Policy):
    """One agent. Every array has a row for each of the episodes that are played at once."""

    # How fresh the speaker's sighting is, and its x and y as seen from the speaker.
    message_size = 3

    def __init__(self, setting):
        super().__init__(setting)
        self.news = np.zeros((setting.episodes, 3))
        self.heading = np.full(setting.episodes, DIAGONALS[setting.agent % 4])

    def observe(self, observation):
        reach = self.setting.observation
        cells = observation.view.reshape(self.setting.episodes, -1)
        sees = cells.max(axis=1) > 0
        x, y = np.divmod(cells[sees].argmax(axis=1), 2 * reach + 1)
        self.news[sees] = np.column_stack([np.full(len(x), MEMORY), x - reach, y - reach])
        turns = observation.dice < TURNING
        self.heading[turns] = DIAGONALS[(4 * observation.dice[turns] / TURNING).astype(int)]

    def speak(self):
        return self.news

    def act(self, inbox):
        episodes, side = np.arange(self.setting.episodes), self.setting.side
        speaker = inbox.messages[:, :, 0].argmax(axis=1)
        heard = inbox.messages[episodes, speaker]
        # The way to the speaker and on to its sighting may be the long way round the grid.
        heard[:, 1:] = (inbox.offsets[episodes, speaker] + heard[:, 1:] + side // 2) % side - side // 2
        self.news = np.where(heard[:, :1] > self.news[:, :1], heard, self.news)

        on_the_way = (self.news[:, 0] > 0) & (self.news[:, 1:].any(axis=1) | (self.news[:, 0] == MEMORY))
        actions = np.where(on_the_way, step_toward(self.news[:, 1:]), self.heading)
        self.news[:, 0] -= 1
        self.news[:, 1:] -= MOVES[actions]
        return actions
