"""Which column holds a run's seed, and which make its name, alike in tables and journals.

A name that recurs across a variant's scenarios, tasks or seeds is taken for one origin, such as a trained
policy. So runs share a name where they share such an origin, and mere repeats never do.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from agentgauge.records.runs import is_seed, plain_name

TRAINING, PLAIN, EVALUATION = range(3)

_NUMBERED = "(id|no|num|number|index|idx|#)?"
_SEEDS = {
    TRAINING: re.compile(f"(train|training|model|policy|agent|init|network|run)seed{_NUMBERED}"),
    PLAIN: re.compile(f"(random|rng|global|master|base|exp|experiment)?seed{_NUMBERED}|randomstate"),
    EVALUATION: re.compile(
        f"(eval|evaluation|test|env|environment|episode|game|map|level|world|sim|simulation)seed{_NUMBERED}"
    ),
}
_REPEATS = re.compile(
    f"(trial|replicate|attempt|repeat|repetition|rep|epoch|episode|match|game|battle){_NUMBERED}"
)


@lru_cache(maxsize=4096)
def seed_kind(column: str) -> int | None:
    """What a column of this name seeds: `TRAINING`, `EVALUATION`, or `PLAIN` where it does not say."""
    kinds = (kind for kind, names in _SEEDS.items() if names.fullmatch(plain_name(column)))
    return PLAIN if is_seed(column) else next(kinds, None)


def chosen_seed(seeds: Sequence[str], run_columns: Sequence[str], has_tasks: bool) -> str | None:
    """The one of these seed columns that is the runs' seed.

    That is the training's. But where trainings and evaluation seeds cross, the latter pair the variants and
    the training names the run. Beside tasks only the seed can cross them, so there it stays the training's.
    """
    ranked = sorted(seeds, key=lambda column: (seed_kind(column), column not in run_columns))
    crossed = [column for column in ranked if column in run_columns]
    return crossed[-1] if len(crossed) > 1 and not has_tasks else next(iter(ranked), None)


def name_and_occasion(cells: Mapping[str, str], seed: str | None, task: str) -> tuple[str, str]:
    """From the cells of the run columns: the run's name, and what tells it from others of that name.

    `seed` is the seed's column, and `task` the run's task if it has one.
    """
    whole = ", ".join(cells.values())
    if not (seed in cells or task):
        return whole, ""
    origin = [cell for column, cell in cells.items() if column != seed and not _is_repeat(column)]
    if origin:
        return ", ".join(origin), whole if len(origin) < len(cells) else ""
    return whole if seed in cells or not whole else f"{task}, {whole}", ""


@lru_cache(maxsize=4096)
def _is_repeat(column: str) -> bool:
    return _REPEATS.fullmatch(plain_name(column)) is not None
