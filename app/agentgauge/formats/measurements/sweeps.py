"""The variants of trainings that each come with their settings, as the trials of a sweep do."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from agentgauge.formats.base import ReadOptions, Role, find_column
from agentgauge.formats.cells import parse_number
from agentgauge.formats.measurements.settings import Settings, unseeded, varied
from agentgauge.formats.paths import folder_names, printable
from agentgauge.records.runs import Run, plain_name, variant_name

_TUNE_TRIAL = re.compile(r"_([\da-f]{5}_\d{5}|[\da-f]{8})_\d+_.*")
_MOMENT = re.compile(r"(\d{4}-?\d\d-?\d\d|[A-Z][a-z]{2}\d\d)[-_T ]\d\d[-:]?\d\d[-:]?\d\d|\d{10}(\.\d+)?")
_COUNTER = re.compile(r"(?<![a-z])(run|trial|seed|rep|repeat)[-_=]*\d+(?![.\d])|^version_\d+", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(\.\d+)?(e-?\d+)?")
_PLACING: tuple[Role, ...] = ("variant", "scenario", "task")
_FILLERS = frozenset({"run", "trial", "seed", "s"})


@dataclass(frozen=True)
class TrainingFolder:
    """A training's folder, the variant that this alone would give it, and its settings."""

    folder: PurePath
    name: str
    settings: Settings
    scenario: str | None = None


def variants_of(trials: Sequence[TrainingFolder], options: ReadOptions) -> list[str]:
    """Name each trial's variant. Trials of one name are divided by the settings that vary among them.

    So are neighbours whose names differ only in their settings and counters. Any other difference between
    two names may stand for one that the settings do not show, such as other code, and keeps them apart.
    """
    names = [trial.name for trial in trials]
    sweeps = _sweeps(trials)
    parents = folder_names([parent for parent, _ in sweeps])
    for (parent, stem), members in sweeps.items():
        namesakes = sum(other == stem for _, other in sweeps) > 1 or stem in (trial.name for trial in trials)
        shown = "/".join(filter(None, (printable(parents[parent]) if namesakes or not stem else "", stem)))
        for at in members:
            names[at] = shown
    return divided([replace(trial, name=name) for trial, name in zip(trials, names, strict=True)], options)


def divided(trials: Sequence[TrainingFolder], options: ReadOptions) -> list[str]:
    """Each trial's name, followed by the settings that vary under that name."""
    names = [trial.name for trial in trials]
    namesakes: defaultdict[str, list[int]] = defaultdict(list)
    for at, trial in enumerate(trials):
        namesakes[trial.name] += [at] if trial.settings else []
    for name, members in namesakes.items():
        settings = unseeded([trials[at].settings for at in members])
        free = (_without_role(own, options) for own in settings)
        keys = varied([(trials[at].scenario, own) for at, own in zip(members, free, strict=True)])
        for at, own in zip(members, settings, strict=True):
            names[at] = ", ".join(
                filter(None, (name, variant_name({key: own.get(key, "None") for key in keys})))
            )
    return names


def as_chosen(run: Run, options: ReadOptions) -> Run:
    """The run in the variant, scenario and task of those of its settings that the user gave these roles."""
    variant, scenario, task = (_with_role(run.parameters, options, role) for role in _PLACING)
    return replace(
        run,
        variant=variant_name(variant) or ", ".join(variant.values()) or run.variant,
        scenario=", ".join(scenario.values()) or run.scenario,
        task=", ".join(task.values()) or run.task,
    )


def _with_role(settings: Settings, options: ReadOptions, *roles: Role) -> dict[str, str]:
    keys = list(settings)
    found = (find_column(keys, name) for name, role in options.roles.items() if role in roles)
    return {keys[at]: settings[keys[at]] for at in found if at is not None}


def _without_role(settings: Settings, options: ReadOptions) -> Settings:
    taken = _with_role(settings, options, *_PLACING, "run", "ignore")
    return {key: value for key, value in settings.items() if key not in taken}


def _sweeps(trials: Sequence[TrainingFolder]) -> dict[tuple[PurePath, str], list[int]]:
    """By their parent folder and the stem of their names, the trials among which some repeat a variant."""
    neighbours: defaultdict[PurePath, list[int]] = defaultdict(list)
    for at, trial in enumerate(trials):
        neighbours[trial.folder.parent] += [at] if trial.settings else []
    alike: defaultdict[tuple[PurePath, str], list[int]] = defaultdict(list)
    for parent, members in neighbours.items():
        for at, stem in zip(members, _stems([trials[at] for at in members]), strict=True):
            alike[parent, stem].append(at)
    return {place: own for place, own in alike.items() if _is_sweep([trials[at] for at in own])}


def _is_sweep(trials: Sequence[TrainingFolder]) -> bool:
    # Folders with the very same settings, seed and all, may be builds. Tune's trials never are.
    keys = varied([(None, trial.settings) for trial in trials])
    variants = {tuple(map(trial.settings.get, keys)) for trial in trials}
    differ = any(trial.settings != trials[0].settings for trial in trials)
    repeated = len(variants) < len({trial.name for trial in trials})
    return repeated and (differ or _TUNE_TRIAL.search(trials[0].name) is not None)


def _stems(trials: Sequence[TrainingFolder]) -> list[str]:
    """The trials' names without their settings.

    `ppo_lr0.1_seed3` is `ppo`, if its `lr` is 0.1 and all the others' names give theirs too.
    """
    names = [_MOMENT.sub("_", _TUNE_TRIAL.sub("", trial.name)) for trial in trials]
    dropped = set(_FILLERS)
    for key in trials[0].settings if trials else ():
        values = [trial.settings.get(key, "") for trial in trials]
        if len(set(values)) > 1 and all(shorter := list(map(_without, names, values))):
            names = shorter
            dropped.add(plain_name(re.split(r"[./]", key)[-1]))
    words = ([word.strip("-.") for word in re.split(r"[_,=\s]+", _COUNTER.sub("_", name))] for name in names)
    return ["_".join(word for word in own if word and plain_name(word) not in dropped) for own in words]


def _without(name: str, value: str) -> str:
    """The name with `_` for its last mention of a value; or nothing, if it has none."""
    if (number := parse_number(value)) is None:
        found = list(re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", name, re.IGNORECASE))
    else:
        found = [match for match in _NUMBER.finditer(name) if float(match[0]) == number]
    return f"{name[: found[-1].start()]}_{name[found[-1].end() :]}" if found and value else ""
