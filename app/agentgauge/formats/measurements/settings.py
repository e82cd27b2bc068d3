"""A tracker's record of a run's settings: which name its scenario, and which make its variant."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from agentgauge.formats.cells import is_value
from agentgauge.formats.naming import seed_kind
from agentgauge.formats.sizes import LONGEST_PATH
from agentgauge.formats.tables.rows import json_name
from agentgauge.records.runs import plain_name, seed_of

Settings = Mapping[str, str]

_SCENARIOS = ("scenario", "mapname", "envargs.key", "envid", "envname", "task", "env", "environment")
# Seeds of one variant may share a machine or a way of logging, so here only the name can tell.
_BOOKKEEPING = re.compile(
    r"(.*[._/-])?(seed|device|gpu|cuda|pid|port|host(name)?|timestamp|log_interval"
    r"|(repeat|run|job|gpu|trial)_?id)"
    r"|(save|wandb)_.*|use_(tensorboard|wandb)|__doc__|run|trial|rep|repeat",
    re.IGNORECASE,
)
# Text under these names, or a number under the next, is often each run's own. The values tell whether it is.
_LABEL = re.compile(
    r".*(path|dir|directory|folder|token|comment|notes?|description)"
    r"|(.*[._/-])?(file|label|tags?|date|time|(run|job|trial|exp|experiment)_?name)",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"(.*[._/-])?(id|idx|index|number|fold|rank)", re.IGNORECASE)
# Several words, a time of day or a long id. A list such as `[64, 64]` is none of these.
_FREE_TEXT = re.compile(r"(?![\[({]).*(\s|\d\d[-:]\d\d[-:]\d\d|(?=[a-f]*\d)[\da-f]{8})", re.DOTALL)
_PROMPT = re.compile(r"prompt|instruction|persona|template|message", re.IGNORECASE)
_ADDRESS = re.compile(r" at 0x[\da-fA-F]+")
_DEEPEST = 8


def flattened(settings: Mapping[Any, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """Flatten nested settings.

    `{"env": {"size": 5}}` has the setting `env.size`. One that is null or empty is not there.
    """
    found: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict) and depth < _DEEPEST and len(f"{prefix}{key}") <= LONGEST_PATH:
            found |= flattened(value, f"{prefix}{key}.", depth + 1)
        elif value is not None and value != "":
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
            found[json_name(f"{prefix}{key}")] = json_name(text)
    return found


def scenario_key(keys: Iterable[str]) -> str | None:
    """The setting that names the map or the environment, at any depth."""
    named = {plain_name(name): key for key in keys for name in (key, key.rpartition(".")[2])}
    return next((named[name] for name in _SCENARIOS if name in named), None)


def varied(runs: Sequence[tuple[Hashable, Settings]]) -> list[str]:
    """The settings that divide these runs into variants. Each run comes with its scenario.

    They are those that differ within a scenario, less seeds and bookkeeping. A path or a remark is among
    them only where it tells otherwise equal runs apart, and is not just each run's own.
    """
    differing = _differing(runs)
    labels = [key for key in differing if _is_label(key, [own[key] for _, own in runs if key in own])]
    found = [key for key in differing if key not in labels]
    for label in labels:
        alike: defaultdict[Hashable, Counter[str | None]] = defaultdict(Counter)
        for scenario, own in runs:
            alike[scenario, *(_value(own, key) for key in found)][_value(own, label)] += 1
        sharers = [
            number
            for values in alike.values()
            for value, number in values.items()
            if len(values) > 1 and value is not None
        ]
        if sum(number for number in sharers if number > 1) > sharers.count(1):
            found.append(label)
    return [key for key in differing if key in found]


def unseeded(runs: Sequence[Settings]) -> list[Settings]:
    """The settings, with `*` for the seed in any text that names it in every run, as `out/old/seed3` does."""
    seeds = [re.escape(seed_of(own) or "") for own in runs]
    if len(set(seeds)) < 2 or not all(seeds):
        return list(runs)
    last_mentions = [re.compile(rf"(.*)(?<![\d.]){seed}(?!\.?\d)", re.DOTALL) for seed in seeds]
    pairs = list(zip(runs, last_mentions, strict=True))
    keys = [
        key
        for key, value in runs[0].items()
        if not is_value(value) and all(mention.match(own.get(key, "")) for own, mention in pairs)
    ]
    return [{**own, **{key: mention.sub(r"\1*", own[key], 1) for key in keys}} for own, mention in pairs]


def _differing(runs: Sequence[tuple[Hashable, Settings]]) -> list[str]:
    firsts: dict[Hashable, Settings] = {}
    found: set[str] = set()
    for scenario, own in runs:
        first = firsts.setdefault(scenario, own)
        found.update(key for key, _ in first.items() ^ own.items() if _value(first, key) != _value(own, key))
    in_order = dict.fromkeys(key for _, own in runs for key in own if key in found)
    return [key for key in in_order if seed_kind(key) is None and not _BOOKKEEPING.fullmatch(key)]


def _value(settings: Settings, key: str) -> str | None:
    """A setting's value without memory addresses.

    A function is logged with its address, which differs in each process.
    """
    return _ADDRESS.sub("", settings[key]) if key in settings else None


def _is_label(key: str, values: Sequence[str]) -> bool:
    texts = [value for value in values if not is_value(value)]
    if not texts:
        return _SERIAL.fullmatch(key) is not None
    is_free_text = all(map(_FREE_TEXT.match, texts)) and not _PROMPT.search(key)
    return is_free_text or _LABEL.fullmatch(key) is not None
