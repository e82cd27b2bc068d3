"""Hooks into Mesa and PettingZoo. They go by the shape of what they are given, and import neither."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Callable

Log = Callable[..., None]
Warn = Callable[[str], None]


class After:
    """Takes a method's place on one object, and calls `then(result, *arguments)` after it."""

    when_copied: Callable[[], None] | None = None

    def __init__(self, owner: Any, method: str, then: Callable[..., None], warn: Warn) -> None:
        self._owner, self._method, self._then, self._warn = owner, method, then, warn
        self._original = getattr(owner, method)
        setattr(owner, method, self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        result = self._original(*arguments, **keywords)
        try:
            self._then(result, *arguments, *keywords.values())
        except Exception as error:
            self._warn(f"Nothing was logged after {type(self._owner).__name__}.{self._method}: {error!r}.")
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        """Give a copy or a checkpoint of the owner the plain method back, so that it does not report."""
        if self.when_copied:
            self.when_copied()
        return getattr, (self._owner, self._method)


def watch_mesa(model: Any, log: Log, warn: Warn) -> None:
    collectors = [part for part in getattr(model, "__dict__", {}).values() if hasattr(part, "model_vars")]
    if not collectors:
        warn(f"{type(model).__name__} has no DataCollector, so there is nothing to watch.")
    for collector in collectors:

        def report(*_: Any, collector: Any = collector) -> None:
            _log_collected(collector, _collected_at(collector, model), log)

        After(collector, "collect", report, warn)
        try:
            report()  # Most models collect once as they are built.
        except Exception as error:
            warn(f"What {type(model).__name__} had collected already was not logged: {error!r}.")


def _collected_at(collector: Any, model: Any) -> float:
    """Return the key of the latest records: `model.steps` in older versions of Mesa, and `model.time` in newer."""
    keys = (
        getattr(collector, "_collection_steps", None)
        or collector._agent_records
        or collector._agenttype_records
    )
    key: float = next(reversed(keys)) if keys else getattr(model, "steps", 0)
    return key


def _log_collected(collector: Any, step: float, log: Log) -> None:
    """Read what was just collected. Calling the reporters again would cost time, and may draw numbers."""
    log({name: values[-1] for name, values in collector.model_vars.items() if values}, step)
    tables = [(collector.agent_reporters, collector._agent_records.get(step))]
    by_type = collector._agenttype_records.get(step, {})
    tables += [(collector.agenttype_reporters[kind], rows) for kind, rows in by_type.items()]
    for metrics, rows in tables:
        if rows:
            _, agents, *columns = _zipped(*rows)
            log(dict(_zipped(metrics, columns)), step, [str(agent) for agent in agents])


def watch_pettingzoo(
    env: Any, log: Log, warn: Warn, *, every_step: bool, agents: Sequence[object]
) -> Callable[[], None] | None:
    """Log an environment's rewards.

    Returns a check for the run's end, which warns if the environment was never stepped.
    """
    name, tally = type(env).__name__, _Tally(log, every_step)
    if not (hasattr(env, "step") and hasattr(env, "observation_space") and hasattr(env, "reset")):
        warn(f"{name} is not a PettingZoo environment, so there is nothing to watch.")
        return None
    watcher: _Episodes | _Vector
    after_step: Callable[..., None]
    if hasattr(env, "num_envs") and not hasattr(env, "possible_agents"):
        while hasattr(env, "venv"):  # Stable-Baselines3's wrappers may scale the rewards.
            env = env.venv
        agents = list(agents) or _agents_within(env)
        if not agents or env.num_envs % len(agents):
            warn(f"{name} is not watched: give `agents=`, the `possible_agents` of one of its copies.")
            return None
        watcher = _Vector(agents, env.num_envs // len(agents), tally)
        if hasattr(env, "step_wait"):
            After(env, "step_wait", watcher.after_step, warn)
        after_step = watcher.after_step
    else:
        watcher = _Episodes(env, tally)
        after_step = watcher.after_turn if hasattr(env, "agent_iter") else watcher.after_step

    def check() -> None:
        if not tally.steps:
            warn(
                f"The watched {name} has taken no step, and copies of it log nothing. With SuperSuit, "
                "watch what concat_vec_envs_v1 returns."
            )

    After(env, "step", after_step, warn).when_copied = check
    After(env, "reset", watcher.after_reset, warn)
    return check


def _agents_within(vector: Any) -> list[object]:
    """Return the agents of one copy in SuperSuit's vector. Those of copies in other processes cannot be seen."""
    while hasattr(vector, "vec_envs"):
        vector = vector.vec_envs[0]
    return list(vector.par_env.possible_agents) if hasattr(vector, "par_env") else []


@dataclass
class _Tally:
    """Numbers the steps and episodes of all the copies of an environment together."""

    log: Log
    every_step: bool
    steps: int = 0
    episodes: int = 0


class _Episode:
    """Adds up the rewards in one environment."""

    def __init__(self, tally: _Tally) -> None:
        self._tally = tally
        self._length = 0
        self._totals: dict[str, float] = defaultdict(float)

    def restart(self) -> None:
        """Drop the episode so far. One that was cut short has no total to compare with the others'."""
        self._length = 0
        self._totals.clear()

    def count(self, rewards: Mapping[Any, Any], over: bool) -> None:
        tally, log = self._tally, self._tally.log
        tally.steps += 1
        self._length += 1
        for agent, reward in rewards.items():
            self._totals[str(agent)] += float(reward)
        if tally.every_step:
            log({"reward": [float(r) for r in rewards.values()]}, tally.steps, [str(a) for a in rewards])
        if over and self._totals:
            tally.episodes += 1
            log({"episode_reward": list(self._totals.values())}, tally.episodes, list(self._totals))
            log({"episode_length": self._length}, tally.episodes)
            self.restart()


class _Vector:
    """Follows SuperSuit's vector, which has a slot for each agent of each copy, and resets copies itself."""

    def __init__(self, agents: Sequence[object], copies: int, tally: _Tally) -> None:
        self._agents = agents
        self._copies = [(_Episode(tally), set(agents)) for _ in range(copies)]
        self._counted: object = None

    def after_reset(self, *_: Any) -> None:
        for episode, playing in self._copies:
            episode.restart()
            playing.update(self._agents)

    def after_step(self, result: tuple[Any, ...], *_: Any) -> None:
        if result is self._counted:  # One of `step` and `step_wait` calls the other.
            return
        self._counted = result
        _observations, rewards, *endings, _infos = result
        slots = _zipped(rewards, [any(ends) for ends in _zipped(*endings)])
        for episode, playing in self._copies:
            own = dict(zip(self._agents, slots))
            earned = {agent: reward for agent, (reward, _) in own.items() if agent in playing}
            playing -= {agent for agent, (_, done) in own.items() if done}
            episode.count(earned, over=not playing)
            if not playing:
                playing.update(self._agents)


class _Episodes:
    """Follows one environment. In a turn-based one, a step is a round in which each agent moves once."""

    def __init__(self, env: Any, tally: _Tally) -> None:
        self._env, self._episode = env, _Episode(tally)
        self._round: dict[Any, float] = defaultdict(float)
        self._moved: set[Any] = set()
        self._mover = getattr(env, "agent_selection", None)

    def after_reset(self, *_: Any) -> None:
        self._episode.restart()
        self._round.clear()
        self._moved.clear()
        self._mover = getattr(self._env, "agent_selection", None)

    def after_step(self, result: tuple[Any, ...], *_: Any) -> None:
        _observations, rewards, terminations, truncations, _infos = result
        self._episode.count(rewards, all_done(self._env.agents, terminations, truncations))

    def after_turn(self, _result: None, action: Any) -> None:
        env = self._env
        mover, self._mover = self._mover, env.agent_selection
        if action is not None:  # An agent that is done leaves by a step without an action.
            self._moved.add(mover)
            for agent, reward in env.rewards.items():
                self._round[agent] += float(reward)
        over = all_done(env.agents, env.terminations, env.truncations)
        leaving = all_done([self._mover], env.terminations, env.truncations)
        if self._moved and (over or (self._mover in self._moved and not leaving)):
            self._episode.count(self._round, over)
            self._round.clear()
            self._moved.clear()


def _zipped(*sequences: Any) -> Iterator[Any]:
    """Do as `zip` does with `strict`, which needs Python 3.10."""
    if len(set(map(len, sequences))) > 1:
        raise ValueError("lists that belong together differ in length")
    return zip(*sequences)


def all_done(agents: Iterable[Any], terminations: Mapping[Any, Any], truncations: Mapping[Any, Any]) -> bool:
    return all(terminations.get(agent) or truncations.get(agent) for agent in agents)
