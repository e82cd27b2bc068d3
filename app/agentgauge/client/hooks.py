"""Hooks into Mesa and PettingZoo. They go by the shape of what they are given, and import neither."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Log = Callable[..., None]
Warn = Callable[[str], None]


class _After:
    """Takes a method's place on one object, and calls `then(result, *arguments)` after it."""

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
        """A copy or a checkpoint of the owner gets the plain method back, and does not report."""
        return getattr, (self._owner, self._method)


def watch_mesa(model: Any, log: Log, warn: Warn) -> None:
    collectors = [part for part in getattr(model, "__dict__", {}).values() if hasattr(part, "model_vars")]
    if not collectors:
        warn(f"{type(model).__name__} has no DataCollector, so there is nothing to watch.")
    for collector in collectors:

        def report(*_: Any, collector: Any = collector) -> None:
            _log_collected(collector, model.steps, log)

        _After(collector, "collect", report, warn)
        try:
            report()  # Most models collect once as they are built.
        except Exception as error:
            warn(f"What {type(model).__name__} had collected already was not logged: {error!r}.")


def _log_collected(collector: Any, step: int, log: Log) -> None:
    """Read what was just collected. Calling the reporters again would cost time, and may draw numbers."""
    log({name: values[-1] for name, values in collector.model_vars.items() if values}, step)
    tables = [(collector.agent_reporters, collector._agent_records.get(step))]
    by_type = collector._agenttype_records.get(step, {})
    tables += [(collector.agenttype_reporters[kind], rows) for kind, rows in by_type.items()]
    for metrics, rows in tables:
        if rows:
            _, agents, *columns = zip(*rows, strict=True)
            log(dict(zip(metrics, columns, strict=True)), step, [str(agent) for agent in agents])


def watch_pettingzoo(env: Any, log: Log, warn: Warn, *, every_step: bool) -> None:
    if not (hasattr(env, "step") and hasattr(env, "observation_space") and hasattr(env, "reset")):
        warn(f"{type(env).__name__} is not a PettingZoo environment, so there is nothing to watch.")
        return
    episodes = _Episodes(env, log, every_step)
    _After(env, "step", episodes.after_turn if hasattr(env, "agent_iter") else episodes.after_step, warn)
    _After(env, "reset", episodes.after_reset, warn)


class _Episodes:
    """Adds up rewards. In a turn-based environment, a step is a round in which each agent moves once."""

    def __init__(self, env: Any, log: Log, every_step: bool) -> None:
        self._env, self._log, self._every_step = env, log, every_step
        self._steps = self._episodes = self._length = 0
        self._totals: dict[str, float] = defaultdict(float)
        self._round: dict[Any, float] = defaultdict(float)
        self._moved: set[Any] = set()
        self._mover = getattr(env, "agent_selection", None)

    def after_reset(self, *_: Any) -> None:
        """An episode that was cut short has no total that could be compared with the others'."""
        self._length = 0
        self._totals.clear()
        self._round.clear()
        self._moved.clear()
        self._mover = getattr(self._env, "agent_selection", None)

    def after_step(self, result: tuple[Any, ...], *_: Any) -> None:
        _observations, rewards, terminations, truncations, _infos = result
        self._count(rewards, _all_done(self._env.agents, terminations, truncations))

    def after_turn(self, _result: None, action: Any) -> None:
        env = self._env
        mover, self._mover = self._mover, env.agent_selection
        if action is not None:  # An agent that is done leaves by a step without an action.
            self._moved.add(mover)
            for agent, reward in env.rewards.items():
                self._round[agent] += float(reward)
        over = _all_done(env.agents, env.terminations, env.truncations)
        leaving = _all_done([self._mover], env.terminations, env.truncations)
        if self._moved and (over or (self._mover in self._moved and not leaving)):
            self._count(self._round, over)
            self._round.clear()
            self._moved.clear()

    def _count(self, rewards: Mapping[Any, Any], over: bool) -> None:
        self._steps += 1
        self._length += 1
        for agent, reward in rewards.items():
            self._totals[str(agent)] += float(reward)
        if self._every_step:
            self._log(
                {"reward": [float(r) for r in rewards.values()]}, self._steps, [str(a) for a in rewards]
            )
        if over and self._totals:
            self._episodes += 1
            self._log({"episode_reward": list(self._totals.values())}, self._episodes, list(self._totals))
            self._log({"episode_length": self._length}, self._episodes)
            self.after_reset()


def _all_done(agents: Iterable[Any], terminations: Mapping[Any, Any], truncations: Mapping[Any, Any]) -> bool:
    return all(terminations.get(agent) or truncations.get(agent) for agent in agents)
