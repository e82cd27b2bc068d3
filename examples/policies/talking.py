"""A simple talking policy: tell the others where the best cell in view is, and go to the best one heard of.

agentgauge sweep --policy talking:Caller
"""

import numpy as np

from agentgauge.anytime import Policy, step_toward


class Caller(Policy):
    # A reward, and the x and y of its cell as seen from the speaker.
    message_size = 3

    def observe(self, observation):
        radius = self.setting.observation
        cells = observation.view.reshape(self.setting.episodes, -1)
        x, y = np.divmod(cells.argmax(axis=1), 2 * radius + 1)
        self.best = np.column_stack([cells.max(axis=1), x - radius, y - radius])
        self.wander = (9 * observation.dice).astype(int)

    def speak(self):
        return self.best

    def act(self, inbox):
        episodes, side = np.arange(self.setting.episodes), self.setting.side
        speaker = inbox.messages[:, :, 0].argmax(axis=1)
        heard = inbox.messages[episodes, speaker]
        # The way to the speaker and on to its cell may be the long way round the torus.
        heard[:, 1:] = (inbox.offsets[episodes, speaker] + heard[:, 1:] + side // 2) % side - side // 2
        goal = np.where(heard[:, :1] > self.best[:, :1], heard, self.best)
        return np.where(goal[:, 0] > 0, step_toward(goal[:, 1:]), self.wander)
