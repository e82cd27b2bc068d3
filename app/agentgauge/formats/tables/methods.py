"""Which columns name the variant in a table that has none of the usual ones, as a paper's `Method` does."""

import re
from collections.abc import Sequence

from agentgauge.errors import naming_options
from agentgauge.formats.base import InputFile
from agentgauge.formats.paths import is_build
from agentgauge.formats.tables.assignment import Roles
from agentgauge.formats.tables.keys import Keys
from agentgauge.wording import listing, quoted

_METHODS = "method algo approach technique model policy solver planner controller architecture framework llm"
_METHOD_NAMES = tuple(f"{noun}{suffix}" for noun in _METHODS.split() for suffix in ("", " name", " id"))
# Where each variant has a file, these are as likely what all of them were tried under.
_CONDITION_NAMES = ("condition", "treatment", "strategy", "arm", "configuration", "setup")
_OF_A_SEED = re.compile(r"(.*(seed|run|trial|rep|fold|part|batch)[-_= ]?)?\d+", re.IGNORECASE)


def possible_variants(file: InputFile, roles: Roles) -> list[int]:
    is_settled = roles.having("variant") or file.options.variant or file.options.variant_from
    return [] if is_settled else roles.spare(*_METHOD_NAMES, *_CONDITION_NAMES)


def variant_columns(file: InputFile, roles: Roles, keys: Keys, dividing: Sequence[int]) -> list[int]:
    """The possible variants that hold text which varies. `dividing` are columns that may yet tell runs apart."""
    taken: list[int] = []
    for column in possible_variants(file, roles):
        is_last_metric = set(roles.having("metric", "value")) <= {*taken, column}
        if is_last_metric or not (keys.is_text(column) and keys.varies(column, taken)):
            continue
        run = [*roles.key("step", "agent"), *dividing, *taken]
        if not (_changes_within_run(roles, keys, column, run) or _yields_to_files(file, roles, keys, column)):
            taken.append(column)
        else:
            cause = "this was not taken for the variant."
            hint = naming_options("If it is, name it with", "--variant-by")
            file.warn("guessed_variants", cause, column=roles.header[column], hint=hint)
    if taken:
        names = listing(quoted(roles.header[column]) for column in taken)
        hint = naming_options("To choose otherwise, use", "--variant-by", "--variant-from file")
        file.warn("guessed_variants", f"the variants were named after {names}.", hint=hint)
    return sorted(taken)


def _changes_within_run(roles: Roles, keys: Keys, column: int, run: Sequence[int]) -> bool:
    """Whether a column differs between a run's agents, or changes as the run goes on."""
    agents, steps = roles.having("agent"), roles.having("step")
    if not keys.varies(column, run):
        return False
    if agents and not keys.varies(column, [*run, *agents]):
        return True
    own = [*run, *agents]
    clocks = roles.spare("time") if column in roles.spare(*_CONDITION_NAMES) else []
    return any(
        not keys.varies(column, [*own, axis])
        and not keys.moves(axis, own)[1]
        and keys.orders(axis, [*own, column])
        for axis in steps or clocks
    )


def _yields_to_files(file: InputFile, roles: Roles, keys: Keys, column: int) -> bool:
    """Whether the files' names, and not this column, name the variants.

    A build's file keeps its name, and so do several tables, unless they are named like seeds.
    """
    runs = roles.having("run")
    is_serial = bool(runs) and keys.count(*runs, column) == keys.count(*runs) == keys.count(column)
    if is_build(file.label):
        return True
    is_own = is_serial or column in roles.spare(*_CONDITION_NAMES) or not _OF_A_SEED.fullmatch(file.label)
    return len(file.peers) > 1 and is_own
