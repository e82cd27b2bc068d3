"""What puts the rows of one run in order, if anything does: a step, or a clock."""

from collections.abc import Sequence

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
    *("t_env", "num_env_steps_sampled", "step count", "step number"),
)
_MATCHES = tuple(
    f"{noun}{suffix}"
    for noun in ("episode", "match", "game", "trial", "attempt", "battle")
    for suffix in ("", " id", " number", " no", " index")
)
# Fewer rows than this may well be in order by chance.
_FEWEST_MOVES = 6
_EPOCH_SECONDS = 1e9


def doubtful_order(roles: Roles) -> list[int]:
    """The columns whose cells `find_step` and `settle_order` look at."""
    has_step = roles.having("step") and not roles.found("step", "steps")
    axes = [] if has_step else [*roles.spare("time", *_COUNTERS), *roles.found("time", "time")]
    return [*axes, *(roles.spare(*_MATCHES) if axes or roles.having("step", "time") else ())]


def find_step(roles: Roles, keys: Keys, dividing: Sequence[int]) -> None:
    """Without a step, a count such as `timesteps` is one if it runs on in rows that no `dividing` column parts."""
    for counter in [] if roles.having("step") else roles.spare(*_COUNTERS):
        if not all(map(is_number, keys.values[counter])):
            continue
        run = [*roles.key(), *dividing, *roles.spare(*_MATCHES)]
        is_shared = keys.count(*run) > 1 and keys.tells_apart([counter], run)
        if keys.orders(counter, run) and (is_shared or max(keys.moves(counter, run)) >= _FEWEST_MOVES):
            roles.give("step", counter)
            return


def settle_order(roles: Roles, keys: Keys, most_runs: int) -> None:
    if roles.having("step"):
        _matches(roles, keys, most_runs)
        return
    _time(roles, keys)
    has_clock = roles.order != "none" and (roles.having("time") or roles.spare("time"))
    if has_clock and roles.having("run", "agent"):
        _matches(roles, keys, most_runs)


def _time(roles: Roles, keys: Keys) -> None:
    """A metric named `time` orders a run's rows, unless it is how long each of them took."""
    for time in (*roles.spare("time"), *roles.found("time", "time")):
        if keys.is_text(time) or (keys.numbers[time] > _EPOCH_SECONDS).any():
            continue
        if keys.orders(time, roles.key()):
            roles.order = "elapsed" if roles.having("run", "agent") else "clock"
        elif not roles.having("time"):
            roles.order = "none"


def _matches(roles: Roles, keys: Keys, most_runs: int) -> None:
    """Beside a step or a clock, each row may be a match or an episode; or each of those has rows, and is a run."""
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
