"""Offers the anytime test as a PettingZoo environment: one episode of the arena at a time."""

import secrets
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agentgauge.anytime.planning import LARGEST_SEED, MOST_REPEATS, SweepRequest, make_plan, within
from agentgauge.anytime.policies.arena import Arena
from agentgauge.anytime.policies.checks import BadAnswer, checked_actions, checked_messages
from agentgauge.anytime.policies.interface import MOVES, Singles
from agentgauge.anytime.rules import Torus
from agentgauge.anytime.world import LARGEST_SIDE, MOST_AGENTS, Cell
from agentgauge.errors import BadInput
from agentgauge.records.limits import Limits
from agentgauge.wording import listing, quoted

_PIXELS = 600
# From Evil's cell to Good's, in halves of a reward.
_LETTERS = np.array(list("E-.+G"))
_COLOURS = np.array(
    [(213, 94, 0), (240, 199, 166), (250, 250, 248), (166, 206, 228), (0, 114, 178)], np.uint8
)
_AGENT = (26, 32, 48)


try:
    from gymnasium import spaces
    from pettingzoo import ParallelEnv
except ImportError as missing:
    raise ImportError("parallel_env needs PettingZoo. Install it with: pip install pettingzoo") from missing

Speak = Callable[[str, Singles], ArrayLike | None]
Observations = dict[str, dict[str, NDArray[Any]]]
Infos = dict[str, dict[str, Any]]

_RENDER_MODES = ["human", "ansi", "rgb_array"]


def parallel_env(
    *,
    side: int = 50,
    agents: int = 20,
    iterations: int = 200,
    observation: int = 2,
    communication: int | None = None,
    relay: bool = False,
    speak: Speak | None = None,
    message_size: int | None = None,
    render_mode: str | None = None,
) -> "AnytimeEnv":
    """Return a PettingZoo `ParallelEnv`. The radio range is by default 8, or the widest that fits.

    An agent's message is its view, flattened, unless `speak(agent, view)` gives `message_size` numbers.
    """
    if (speak is None) != (message_size is None):
        raise BadInput("Give speak and message_size together, or neither.")
    if render_mode not in (None, *_RENDER_MODES):
        raise BadInput(
            f"There is no render mode {quoted(render_mode)}. Choose {listing(_RENDER_MODES, last='or')}."
        )
    sizes = int(side), int(agents), int(observation), communication and int(communication), int(iterations)
    limits = Limits(sweep_side=LARGEST_SIDE, sweep_agents=MOST_AGENTS)
    plan = make_plan(SweepRequest(["direct"], *sizes, repeats=1), limits)
    talking = min(8, plan.communication[-1]) if communication is None else int(communication)
    cell = Cell("policy", int(side), int(agents), int(iterations), int(observation), talking, relay)
    size = (2 * cell.observation + 1) ** 2 if message_size is None else message_size
    return AnytimeEnv(cell, speak or _tell_view, size, render_mode)


class AnytimeEnv(ParallelEnv):  # type: ignore[misc]
    """Plays the anytime test for PettingZoo.

    `reset(seed=s)` sets the task of a sweep's repeat 0 with that seed, and each `reset()` that of the next.
    """

    metadata: ClassVar = {"name": "anytime_v1", "render_modes": _RENDER_MODES, "render_fps": 7}

    def __init__(self, cell: Cell, speak: Speak, message_size: int, render_mode: str | None) -> None:
        self.render_mode = render_mode
        self.possible_agents = [f"agent_{index}" for index in range(cell.agents)]
        self.agents: list[str] = []
        self.action_spaces = {name: spaces.Discrete(len(MOVES)) for name in self.possible_agents}
        self.observation_spaces = {name: _space(cell, message_size) for name in self.possible_agents}
        self._cell, self._speak, self._message_size = cell, speak, message_size
        self._seed, self._repeat = secrets.randbelow(LARGEST_SEED), -1
        self._arena = Arena(cell, self._seed, range(1))

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start an episode. `options={"repeat": k}` goes straight to that repeat."""
        if seed is not None:
            self._seed, self._repeat = within(int(seed), "seed", "The seed", 0, 2**64 - 1), -1
        if options and "repeat" in options:
            self._repeat = within(int(options["repeat"]), "repeat", "The repeat", 0, MOST_REPEATS) - 1
        self._repeat += 1
        self._arena = Arena(self._cell, self._seed, range(self._repeat, self._repeat + 1))
        self.agents = list(self.possible_agents)
        return self._observations(), {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, object]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Move every agent. A bad or missing action is refused, and nobody moves."""
        names = self.agents
        if not names:
            raise BadInput("No episode is under way. Call reset() first.")
        moves = [self._checked(checked_actions, name, actions.get(name), ()) for name in names]
        rewards = self._arena.move(np.array(moves)[:, None])[:, 0].tolist()
        over = self._arena.step == self._cell.iterations
        self.agents = [] if over else names
        if self.render_mode == "human":
            self.render()
        ended = dict.fromkeys(names, False), dict.fromkeys(names, over)
        earned = dict(zip(names, rewards, strict=True))
        return self._observations(), earned, *ended, {name: {} for name in names}

    def render(self) -> NDArray[np.uint8] | str | None:
        if self.render_mode == "human":
            print(_as_text(self._arena), end="\n\n")
        if self.render_mode == "ansi":
            return _as_text(self._arena)
        return _as_picture(self._arena) if self.render_mode == "rgb_array" else None

    def _observations(self) -> Observations:
        names = self.possible_agents
        views = [self._arena.view(index)[0] for index in range(len(names))]
        said = [
            self._checked(checked_messages, name, self._speak(name, view), (self._message_size,))
            for name, view in zip(names, views, strict=True)
        ]
        inboxes = self._arena.inboxes(np.array(said).T[..., None])
        return {
            name: {
                "view": view,
                "linked": inbox.linked[0].astype(np.int8),
                "offsets": inbox.offsets[0],
                "messages": inbox.messages[0],
            }
            for name, view, inbox in zip(names, views, inboxes, strict=True)
        }

    def _checked(
        self,
        check: Callable[[object, tuple[int, ...]], NDArray[Any]],
        name: str,
        answer: object,
        shape: tuple[int, ...],
    ) -> NDArray[Any]:
        try:
            return check(answer, shape)
        except BadAnswer as fault:
            raise BadInput(f"At step {self._arena.step}, {name} gave {fault}.") from None


def _tell_view(_agent: str, view: Singles) -> Singles:
    return view.ravel()


def _space(cell: Cell, message_size: int) -> spaces.Dict:
    width, reach, most = 2 * cell.observation + 1, cell.side // 2, np.finfo(np.float32).max
    return spaces.Dict(
        view=spaces.Box(-1, 1, (width, width), np.float32),
        linked=spaces.MultiBinary(cell.agents),
        offsets=spaces.Box(-reach, reach, (cell.agents, 2), np.int16),
        messages=spaces.Box(-most, most, (cell.agents, message_size), np.float32),
    )


def _as_text(arena: Arena) -> str:
    """Draw an arena's first episode as text, with x to the right and y downward."""
    letters, (x, y) = _LETTERS[_levels(arena)], arena.places[..., 0]
    letters[y, x] = "o"
    return "\n".join([f"Step {arena.step} of {arena.cell.iterations}", *map(" ".join, letters)])


def _as_picture(arena: Arena) -> NDArray[np.uint8]:
    scale = max(3, _PIXELS // arena.cell.side)
    pixels, margin = _COLOURS[_levels(arena)].repeat(scale, axis=0).repeat(scale, axis=1), (scale + 2) // 4
    for x, y in (scale * arena.places[..., 0].T).tolist():
        pixels[y + margin : y + scale - margin, x + margin : x + scale - margin] = _AGENT
    return pixels


def _levels(arena: Arena) -> NDArray[np.int8]:
    side, (good_x, good_y) = arena.cell.side, arena.good[:, 0].tolist()
    levels = np.full((side, side), 2, dtype=np.int8)
    for (x, y), reward in Torus(side).rewards((good_x, good_y)).items():
        levels[y, x] = 2 + 2 * reward
    return levels
