"""A tracker's record of a run's settings: which name its scenario, and which make no other variant."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from agentgauge.formats.tables.rows import json_name
from agentgauge.records.runs import plain_name

_SCENARIOS = ("scenario", "mapname", "envargs.key", "envid", "envname", "task", "env", "environment")
_BOOKKEEPING = re.compile(
    r"(.*[._/-])?(seed|path|dir|folder|device|gpu|cuda|token|(repeat|run|job|gpu)_?(id|name)|log_interval)"
    r"|(save|wandb)_.*|use_(tensorboard|wandb)|__doc__",
    re.IGNORECASE,
)
_DEEPEST = 8


def flattened(settings: Mapping[Any, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """`{"env": {"size": 5}}` has the setting `env.size`. One that is null or empty is not there."""
    found: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            found |= flattened(value, f"{prefix}{key}.", depth + 1)
        elif value is not None and value != "":
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
            found[json_name(f"{prefix}{key}")] = json_name(text)
    return found


def scenario_key(keys: Iterable[str]) -> str | None:
    """The setting that names the map or the environment, at any depth."""
    named = {plain_name(name): key for key in keys for name in (key, key.rpartition(".")[2])}
    return next((named[name] for name in _SCENARIOS if name in named), None)


def is_bookkeeping(key: str) -> bool:
    """Whether runs that differ in this setting, such as a seed or a path, are still one variant."""
    return _BOOKKEEPING.fullmatch(key) is not None
