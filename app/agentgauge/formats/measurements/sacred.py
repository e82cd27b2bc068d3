"""The folder that Sacred's file observer writes for each run, as PyMARL and EPyMARL fill it."""

import datetime
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import Any

import numpy as np

from agentgauge.formats.base import Bundle, Format, InputFile
from agentgauge.formats.cells import parse_number
from agentgauge.formats.json_text import JsonStream, json_start
from agentgauge.formats.measurements.settings import flattened, is_bookkeeping, scenario_key
from agentgauge.formats.paths import training_name
from agentgauge.formats.tables.rows import json_name
from agentgauge.formats.tables.states import state_of
from agentgauge.records.arrays import Floats
from agentgauge.records.runs import Run, seed_of, variant_name
from agentgauge.records.series import Metric, Series
from agentgauge.wording import listing, quoted

_CURVES = ("metrics.json", "info.json")
_FILES = (*_CURVES, "run.json", "config.json", "cout.txt")
_METRICS = re.compile(r'\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{\s*"(steps|timestamps|values)"\s*:\s*\[')
_INFO = re.compile(r'"([^"\\]{1,200})_T"\s*:\s*\[')
_RUN = re.compile(r'"experiment"\s*:\s*\{')
_AS_FLOATS = json.JSONDecoder(strict=False, parse_int=float)


@dataclass(frozen=True)
class _Folder:
    """One run's files by their names, and the run as they describe it. Its variant is only its `name`, if any."""

    files: Mapping[str, InputFile]
    run: Run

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
        return cls(files, run)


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
    folders = list(map(_Folder.of, found.values()))
    varied = _varied([folder.run for folder in folders])
    for folder in folders:
        run, members = folder.run, list(folder.files.values())
        settings = variant_name({key: run.parameters.get(key, "None") for key in varied[run.variant]})
        variant = ", ".join(filter(None, (run.variant, settings))) or training_name(members[0])
        yield Bundle(members, partial(_read_folder, folder.files, replace(run, variant=variant)))


def _varied(runs: Sequence[Run]) -> defaultdict[str, dict[str, None]]:
    """For each `name`, the settings in which its runs differ within one scenario."""
    firsts: dict[tuple[str, str | None], Mapping[str, str]] = {}
    varied: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for run in runs:
        first = firsts.setdefault((run.variant, run.scenario), run.parameters)
        differing = sorted(key for key, _ in first.items() ^ run.parameters.items())
        varied[run.variant] |= {key: None for key in differing if not is_bookkeeping(key)}
    return varied


def _read_folder(files: Mapping[str, InputFile], run: Run) -> Iterator[Run]:
    """EPyMARL writes each curve to both `metrics.json` and `info.json`."""
    series: dict[str, Series] = {}
    for curve in chain(*(_curves(files[name]) for name in _CURVES if name in files), run.series):
        series.setdefault(curve.metric.name, curve)
    run = replace(run, series=tuple(series.values()))
    yield replace(run, state="finished") if run.state == "running" and _reached_its_end(run) else run


def _reached_its_end(run: Run) -> bool:
    """PyMARL leaves by `os._exit`, so Sacred calls even its finished runs running. They end near `t_max`."""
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
    """`metrics.json` has each curve's `steps` and `values`. PyMARL's `info.json` has values in `x`, steps in `x_T`."""
    stream = JsonStream(file, _AS_FLOATS)
    columns: dict[str, Floats | None] = {}
    times: dict[str, Floats | None] = {}
    for name in map(json_name, stream.keys() if stream.peek() else ()):
        entry = stream.value()
        if isinstance(entry, dict) and "values" in entry:
            columns |= {name: _numbers(entry["values"]), f"{name}_T": _numbers(entry.get("steps"))}
            times[name] = _times(entry.get("timestamps"))
        else:
            columns[name] = _numbers(entry)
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
            f"only numbers are read, and not such things as pickled tensors. Skipped: {listing(unread)}."
        )


def _numbers(entry: object) -> Floats | None:
    if not isinstance(entry, list):
        return None
    numbers = [math.nan if item is None else _number(item) for item in entry]
    return None if None in numbers else np.array(numbers, np.float64)


def _number(item: object) -> float | None:
    """Sacred saves a NumPy number as an object with its `value`."""
    value = item.get("value") if isinstance(item, dict) else item
    if isinstance(value, float | bool):
        return float(value)
    return parse_number(str(value)) if isinstance(value, int | str) else None


def _times(stamps: Any) -> Floats | None:
    """Sacred's times are in UTC. Steps order the points, so times that cannot be read are left out."""
    try:
        moments = [datetime.datetime.fromisoformat(stamp) for stamp in stamps]
    except (TypeError, ValueError):
        return None
    return np.array([moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() for moment in moments])


FORMAT = Format("sacred", "a Sacred run", recognises, read, columns=lambda _: (), bundles=bundles)
