"""What puts the rows of one run in order, if anything does: a step, or a clock."""

from collections.abc import Sequence

import numpy as np

from agentgauge.formats.cells import is_number
from agentgauge.formats.tables.assignment import Roles
from agentgauge.formats.tables.keys import Keys

# Each of these may as well be what a run or an episode came to.
_COUNTERS = (
    *(
        f"{whose}{noun}{plural}"
        for whose in ("", "total ", "global ", "num ", "env ", "train ", "training ")
        for noun in ("timestep", "step", "env step", "frame", "iteration", "iter", "update")
        for plural in ("", "s")
    ),
    *("t_env", "num_env_steps_sampled", "step count", "step number", "cycle"),
)
_MATCHES = tuple(
    f"{noun}{suffix}"
    for noun in ("episode", "match", "game", "trial", "attempt", "battle")
    for suffix in ("", " id", " number", " no", " index")
)
_ELAPSED = (
    "t",
    *(
        f"{name}{unit}"
        for name in ("time", "sim time", "simulation time", "game time")
        for unit in ("", " s", " (s)", " [s]", " sec", " ms", " (ms)", " [ms]")
        if (name, unit) != ("time", "")
    ),
)
# Fewer rows than this may well be in order by chance.
_FEWEST_MOVES = 6
_EPOCH_SECONDS = 1e9
# Nobody means seconds past the year 5000, so larger times are epoch milliseconds.
EPOCH_MILLISECONDS = 1e11
_FEWEST_FRAMES = 20


def doubtful_order(roles: Roles) -> list[int]:
    """The columns whose cells `find_step` and `settle_order` look at."""
    has_step = roles.having("step") and not roles.found("step", "steps")
    axes = [] if has_step else [*roles.spare("time", *_COUNTERS), *roles.found("time", "time")]
    axes += _clocks(roles)
    return [*axes, *(roles.spare(*_MATCHES) if axes or roles.having("step", "time") else ())]


def find_step(roles: Roles, keys: Keys, dividing: Sequence[int]) -> None:
    """Find a column to serve as the step.

    Without a step, a count such as `timesteps` is one if it runs on in rows that no `dividing` column parts.
    """
    for counter in [] if roles.having("step") else roles.spare(*_COUNTERS):
        if not all(map(is_number, keys.values[counter])):
            continue
        run = [*roles.key(), *dividing, *roles.spare(*_MATCHES)]
        is_shared = keys.count(*run) > 1 and keys.tells_apart([counter], run)
        rises, falls = keys.moves(counter, run)
        is_cycle = counter in roles.spare("cycle") and not falls
        if keys.orders(counter, run) and (is_shared or is_cycle or max(rises, falls) >= _FEWEST_MOVES):
            roles.give("step", counter)
            return


def settle_order(roles: Roles, keys: Keys, most_runs: int) -> None:
    if roles.having("step"):
        _matches(roles, keys, most_runs)
        return
    _time(roles, keys)
    _series(roles, keys)
    has_clock = roles.order != "none" and (roles.having("time") or roles.spare("time"))
    if has_clock and roles.having("run", "agent"):
        _matches(roles, keys, most_runs)


def _time(roles: Roles, keys: Keys) -> None:
    """Settle what a column named `time` is.

    A metric named `time` orders a run's rows, unless it is how long each of them took.
    """
    for time in (*roles.spare("time"), *roles.found("time", "time")):
        if keys.is_text(time) or (keys.numbers[time] > _EPOCH_SECONDS).any():
            continue
        if keys.orders(time, roles.key()):
            roles.order = "elapsed" if roles.having("run", "agent") else "clock"
        elif not roles.having("time"):
            roles.order = "none"


def _clocks(roles: Roles) -> list[int]:
    """The columns that may be all that a table has to show that its rows are one run."""
    if roles.having("run", "step", "agent"):
        return []
    clocks = [*roles.having("time"), *roles.spare("time", *_ELAPSED)]
    return clocks if set(roles.having("metric", "value")) - set(clocks) else []


def _series(roles: Roles, keys: Keys) -> None:
    """Settle whether the rows are one series.

    With no run, step or agent, a clock that only runs on makes the rows one run, such as a game's telemetry.
    """
    are_attempts = roles.having("task") or roles.spare("id", *_MATCHES)
    for time in [] if are_attempts else _clocks(roles)[:1]:
        times, gaps = keys.numbers[time], keys.changes(time, roles.key())
        if not (gaps >= 0).all() or len(gaps := gaps[gaps > 0]) < 2:
            continue
        usual = np.median(gaps)
        is_steady = np.mean(np.abs(gaps - usual) <= usual / 2) >= 0.8
        if times.min() > _EPOCH_SECONDS:
            # Runs are stamped with a date too, but do not follow each other within a second.
            second = 1000 if times.min() > EPOCH_MILLISECONDS else 1
            roles.series = bool(is_steady and usual <= second and len(gaps) >= _FEWEST_FRAMES)
            continue
        # Runs that are sorted by how long they took neither start near 0 nor are evenly spaced.
        begins = is_steady or 4 * times.min() <= times.max()
        if times.min() == 0 or (begins and len(gaps) >= _FEWEST_MOVES):
            if time in roles.spare(*_ELAPSED):
                roles.give("step", time)
            else:
                roles.series, roles.order = True, "elapsed"


def _matches(roles: Roles, keys: Keys, most_runs: int) -> None:
    """Settle the role of a column of matches or episodes.

    Beside a step or a clock, each row may be a match or an episode; or each of those has rows, and is a run.
    """
    for match in roles.spare(*_MATCHES):
        # A `match` of two values says whether an answer matched.
        if match in roles.spare("match") and keys.count(match) < 3:
            continue
        run, shares_place = roles.key("step"), keys.varies(match, roles.key())
        if keys.count(*run, match) == keys.rows:
            if roles.having("step"):
                roles.episodes |= not shares_place
            elif shares_place:
                roles.order = "matches"
        elif shares_place and roles.seeds("run") and not keys.moves(match, run)[1]:
            runs = keys.count(*roles.key("step", "agent", "name"), match)
            if runs <= most_runs:
                roles.give("run", match)
