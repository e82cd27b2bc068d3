"""The folder that Sacred's file observer writes for each run, as PyMARL and EPyMARL fill it."""

import datetime
import math
import re
from array import array
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import PurePath
from typing import Any

import numpy as np

from agentgauge.errors import TooLarge
from agentgauge.formats.base import Bundle, Format, InputFile
from agentgauge.formats.cells import is_missing, parse_number
from agentgauge.formats.dates import seconds_since_1970
from agentgauge.formats.json_text import AS_FLOATS, JsonStream, json_start
from agentgauge.formats.measurements.resuming import Span
from agentgauge.formats.measurements.settings import flattened, scenario_key, varied
from agentgauge.formats.measurements.sweeps import TrainingFolder, as_chosen, divided
from agentgauge.formats.paths import training_name
from agentgauge.formats.tables.rows import json_name
from agentgauge.formats.tables.states import state_of
from agentgauge.records.arrays import Floats
from agentgauge.records.runs import Run, seed_of
from agentgauge.records.series import Metric, Series
from agentgauge.wording import listing, quoted

_CURVES = ("metrics.json", "info.json")
_FILES = (*_CURVES, "run.json", "config.json", "cout.txt")
_METRICS = re.compile(r'\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{\s*"(steps|timestamps|values)"\s*:\s*\[')
_INFO = re.compile(r'"([^"\\]{1,200})_T"\s*:\s*\[')
_RUN = re.compile(r'"experiment"\s*:\s*\{')
_CHECKPOINT = re.compile(r"checkpoint|ckpt|resume|restore|(?<![a-z])load", re.IGNORECASE)


@dataclass(frozen=True)
class _Folder:
    """One run's files by their names, and the run as they describe it. Its variant is only its `name`, if any.

    `started` and `ended` are times in ISO format, or empty.
    """

    files: Mapping[str, InputFile]
    run: Run
    started: str
    ended: str

    @classmethod
    def of(cls, files: Mapping[str, InputFile]) -> "_Folder":
        first, about = next(iter(files.values())), _object(files.get("run.json"))
        config, facts = flattened(_object(files.get("config.json"))), flattened(about)
        result = _number(about.get("result"))
        run = Run(
            variant=config.get("name") or (facts.get("experiment.name", "") if config else ""),
            name=first.folder or first.label,
            series=() if result is None else (Series(Metric("result"), np.array([result])),),
            parameters=config,
            seed=seed_of(config),
            scenario=config.get(scenario_key(config) or ""),
            state=state_of(facts.get("status", "")) or "finished",
        )
        return cls(
            files, run, facts.get("start_time", ""), facts.get("stop_time") or facts.get("heartbeat", "")
        )

    def read(self) -> Run:
        """Read the run with each of its curves once.

        EPyMARL writes each curve to both `metrics.json` and `info.json`.
        """
        series: dict[str, Series] = {}
        for curve in chain(*(_curves(self.files[n]) for n in _CURVES if n in self.files), self.run.series):
            series.setdefault(curve.metric.name, curve)
        run = replace(self.run, series=tuple(series.values()))
        return replace(run, state="finished") if run.state == "running" and _reached_its_end(run) else run

    @cached_property
    def progress(self) -> tuple[Span, bool]:
        """The steps of its fullest curve, and whether it has finished."""
        run = self.read()
        steps = max((s.steps for s in run.series if s.steps is not None), key=len, default=np.zeros(1))
        return Span.of(steps), run.state == "finished"

    def distance(self, later: "_Folder") -> float | None:
        """How many steps from where this run broke off a later one takes it up; None if it does not."""
        both = [
            (None, {key: value for key, value in run.parameters.items() if not _CHECKPOINT.search(key)})
            for run in (self.run, later.run)
        ]
        if self.run.variant != later.run.variant or self.ended > later.started or varied(both):
            return None
        (span, finished), (again, _) = self.progress, later.progress
        gap = again.first - span.last
        return None if finished or span.is_early(again.first) or gap > 2 * span.interval else abs(gap)


def recognises(file: InputFile) -> bool:
    start = json_start(file)
    if not start.startswith("{"):
        return False
    if file.location.name == "run.json":
        return _RUN.search(start) is not None and '"status"' in start
    if _METRICS.match(start):
        return file.location.name == "metrics.json" or ('"steps"' in start and '"values"' in start)
    paired = _INFO.search(start)
    return paired is not None and f'"{paired[1]}"' in start


def read(file: InputFile) -> Iterator[Run]:
    yield Run(file.label, file.label, tuple(_curves(file)))


def bundles(own: Sequence[InputFile], files: Sequence[InputFile]) -> Iterator[Bundle]:
    found: dict[PurePath, dict[str, InputFile]] = {
        file.location.parent: {} for file in own if file.location.name in _FILES
    }
    for file in sorted(
        (f for f in files if f.location.name in _FILES), key=lambda f: _FILES.index(f.location.name)
    ):
        found.get(file.location.parent, {})[file.location.name] = file
    trainings = _trainings(list(map(_Folder.of, found.values())))
    firsts = [(next(iter(first.files.values())), first.run) for first, *_ in trainings]
    trials = [
        TrainingFolder(file.location.parent, run.variant, run.parameters, run.scenario)
        for file, run in firsts
    ]
    variants = divided(trials, files[0].options)
    for folders, (file, run), variant in zip(trainings, firsts, variants, strict=True):
        placed = as_chosen(replace(run, variant=variant or training_name(file)), file.options)
        members = [member for folder in folders for member in folder.files.values()]
        yield Bundle(members, partial(_read_training, folders, placed), leads=True)


def _trainings(folders: Sequence[_Folder]) -> list[list[_Folder]]:
    # A run that loads a checkpoint goes on from the unfinished one of its seed, or else from the nearest.
    trainings: list[list[_Folder]] = []
    for folder in sorted(folders, key=lambda folder: folder.started):
        fitting = {
            at: (earlier.run.seed != folder.run.seed, distance, -at)
            for at, (*_, earlier) in enumerate(trainings if _loads_checkpoint(folder.run) else ())
            if (distance := earlier.distance(folder)) is not None
        }
        if not fitting:
            trainings.append([])
        trainings[min(fitting, key=fitting.__getitem__, default=-1)].append(folder)
    places = {id(folder): at for at, folder in enumerate(folders)}
    return sorted(trainings, key=lambda training: places[id(training[0])])


def _loads_checkpoint(run: Run) -> bool:
    given = (value for key, value in run.parameters.items() if _CHECKPOINT.search(key))
    return any(value.lower() not in ("0", "false") and not is_missing(value) for value in given)


def _read_training(folders: Sequence[_Folder], run: Run) -> Iterator[Run]:
    """Each folder's curves, up to where the next takes over. The last tells how the training ended."""
    parts = [folder.read() for folder in folders]
    for part, later in zip(parts, folders[1:], strict=False):
        restart = later.progress[0].first
        next(iter(later.files.values())).warn(
            "resumed",
            "this goes on from the checkpoint of a run that broke off, so they are read as one run.",
        )
        kept = (series.take(series.steps < restart) for series in part.series if series.steps is not None)
        yield replace(run, series=tuple(filter(len, kept)), state=parts[-1].state)
    yield replace(run, series=parts[-1].series, state=parts[-1].state)


def _reached_its_end(run: Run) -> bool:
    # PyMARL leaves by `os._exit`, so Sacred calls even its finished runs running. They end near `t_max`.
    planned, *intervals = (
        parse_number(run.parameters.get(key, "")) or 0 for key in ("t_max", "log_interval", "test_interval")
    )
    last = max((series.steps.max() for series in run.series if series.steps is not None), default=0)
    return planned > 0 and last + max(*intervals, planned / 20) >= planned


def _object(file: InputFile | None) -> dict[str, Any]:
    if file is None or not (stream := JsonStream(file)).peek():
        return {}
    if not isinstance(found := stream.value(), dict):
        raise file.refusal("Sacred writes a JSON object here, but this is none.")
    return found


def _curves(file: InputFile) -> Iterator[Series]:
    # `metrics.json` has each curve's `steps` and `values`. PyMARL's `info.json` has values in `x`, steps in `x_T`.
    stream = JsonStream(file, AS_FLOATS)
    columns: dict[str, Floats | None] = {}
    times: dict[str, Floats | None] = {}
    for name in map(json_name, stream.keys() if stream.peek() else ()):
        entry = {key: (_times if key == "timestamps" else _numbers)(part) for key, part in _parts(stream)}
        if "values" in entry:
            columns |= {name: entry["values"], f"{name}_T": entry.get("steps")}
            times[name] = entry.get("timestamps")
        else:
            columns[name] = entry.get(None)
    unread = []
    for name in (name for name in columns if f"{name}_T" in columns):
        values, steps, clock = columns[name], columns[f"{name}_T"], times.get(name)
        if values is None or steps is None:
            unread.append(quoted(name))
        elif abs(len(values) - len(steps)) > 1 or not np.isfinite(steps).all():
            raise file.refusal(f"{quoted(name)} does not have a step for each of its values.")
        # Sacred may save the file between the logging of a step and that of its value.
        elif size := min(len(values), len(steps)):
            yield Series(
                Metric(name),
                values[:size],
                steps[:size],
                clock if clock is not None and len(clock) == size else None,
            )
    if unread:
        file.warn(
            "not_numbers",
            f"only numbers are read, and not such things as pickled tensors. Skipped: {listing(unread)}.",
        )


def _parts(stream: JsonStream) -> Iterator[tuple[str | None, object]]:
    """The next object's values by key, or any other value under None. A long curve's lists come as iterators."""
    try:
        entry = stream.value()
    except TooLarge:
        for key in stream.keys() if stream.peek() == "{" else [None]:
            if stream.peek() == "[":
                yield key, (items := (item for _, item in stream.items()))
                deque(items, maxlen=0)
            else:
                yield key, stream.value()
    else:
        yield from entry.items() if isinstance(entry, dict) else [(None, entry)]


def _numbers(entry: object) -> Floats | None:
    if not isinstance(entry, list | Iterator):
        return None
    numbers = array("d")
    for item in entry:
        if (number := math.nan if item is None else _number(item)) is None:
            return None
        numbers.append(number)
    return np.array(numbers)


def _number(item: object) -> float | None:
    """Read a value as a number. Sacred saves a NumPy number as an object with its `value`."""
    value = item.get("value") if isinstance(item, dict) else item
    if isinstance(value, float | bool):
        return float(value)
    return parse_number(str(value)) if isinstance(value, int | str) else None


def _times(stamps: Any) -> Floats | None:
    """Convert time stamps to epoch seconds.

    Sacred's times are in UTC. Steps order the points, so times that cannot be read are left out.
    """
    try:
        return np.array([seconds_since_1970(datetime.datetime.fromisoformat(stamp)) for stamp in stamps])
    except (TypeError, ValueError):
        return None


def _columns(file: InputFile) -> Sequence[str]:
    return list(flattened(_object(file))) if file.location.name == "config.json" else ()


FORMAT = Format("sacred", "a Sacred run", recognises, read, columns=_columns, bundles=bundles)
