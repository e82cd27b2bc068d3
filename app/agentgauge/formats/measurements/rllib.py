"""RLlib's `progress.csv`, in which each policy has columns of its own."""

import re
from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.tables.layout import Layout, overruled, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import first_columns, required_table
from agentgauge.records.runs import Run, plain_name

_BY_POLICY = re.compile(
    r"((?:.*/)?(?:policy_reward_(?:mean|min|max)|(?:agent|module)_episode_returns_mean))/(.+)", re.IGNORECASE
)
# The first is what RLlib calls it now; versions before 2.40 have `timesteps_total`, a usual step.
_STEPS = ("num_env_steps_sampled_lifetime", "training_iteration")


def recognises(file: InputFile) -> bool:
    return any(
        plain_name(name) == "trainingiteration" or _BY_POLICY.fullmatch(name) for name in first_columns(file)
    )


def read(file: InputFile) -> Iterator[Run]:
    table = required_table(file)
    roles = [
        _special_role(name) or role for name, role in zip(table.header, usual_roles(table, {}), strict=True)
    ]
    if "step" not in roles and (step := table.find(*_STEPS)) is not None:
        roles[step] = "step"
    matches = ((index, _BY_POLICY.fullmatch(name)) for index, name in enumerate(table.header))
    renamed = {index: (match[1], match[2]) for index, match in matches if match}
    return read_measurements(file, table, Layout(table.header, overruled(file, table.header, roles), renamed))


def _special_role(name: str) -> Role | None:
    """`hist_stats` holds a list of recent episodes in each cell, which other columns already sum up."""
    if "hist_stats/" in name:
        return "ignore"
    return "parameter" if name.startswith("config/") else None


FORMAT = Format("rllib", "an RLlib progress file", recognises, read)
