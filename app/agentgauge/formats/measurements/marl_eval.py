"""marl-eval's JSON, as Mava and BenchMARL write it: environment, task, algorithm, run, step, metric."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.cells import is_missing, parse_number
from agentgauge.formats.json_text import AS_FLOATS, JsonStream, json_start
from agentgauge.formats.tables.rows import json_name
from agentgauge.records.runs import Run
from agentgauge.records.series import Metric, Series
from agentgauge.wording import quoted

_LEVEL = r'"(?:[^"\\]|\\.)*"\s*:\s*\{\s*'
_START = re.compile(rf'\{{\s*(?:{_LEVEL}){{4}}(?:\}}|"(?:step_\d+|absolute_metrics)")', re.IGNORECASE)
_ABSOLUTE = "absolute_metrics"


def recognises(file: InputFile) -> bool:
    return _START.match(json_start(file)) is not None


def read(file: InputFile) -> Iterator[Run]:
    stream = JsonStream(file, AS_FLOATS)
    environment_of: dict[str, str] = {}
    while stream.peek():
        for environment in map(json_name, stream.keys()):
            for task in map(json_name, stream.keys()):
                prefix = task
                if environment_of.setdefault(task, environment) != environment:
                    prefix = f"{environment}/{task}"
                    file.warn(
                        "namesakes",
                        f"two environments have the task {quoted(task)}, so one is named {quoted(prefix)}.",
                    )
                for algorithm in map(json_name, stream.keys()):
                    for run in map(json_name, stream.keys()):
                        seed = re.fullmatch(r"seed_(\d+)", run.lower())
                        series = _series(stream, prefix, f"{task}, {algorithm}, {run}")
                        yield Run(algorithm, f"{prefix}/{run}", series, seed=seed[1] if seed else None)


def _series(stream: JsonStream, task: str, place: str) -> tuple[Series, ...]:
    """One run's series. The absolute metrics are the best policy's, so they have no step."""
    points: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for key in stream.keys():  # noqa: SIM118
        line, entry = stream.line, stream.value()
        numbered = re.fullmatch(r"step_(\d{1,15})", key.lower())
        if not (numbered or key.lower() == _ABSOLUTE) or not isinstance(entry, dict):
            cause = f'{quoted(key)} should be "step_N" or "{_ABSOLUTE}", and hold an object of metrics.'
            raise stream.file.refusal(f"in {place}, {cause}", line)
        means = {
            name: _mean(value, stream.file, line, f"{place}, {key}, {name}") for name, value in entry.items()
        }
        counted = means.pop(next((name for name in means if name.lower() == "step_count"), ""), None)
        step = math.nan if not numbered else float(numbered[1]) if counted is None else counted
        if numbered and not math.isfinite(step):
            raise stream.file.refusal(f"in {place}, {key}, step_count is not a finite number.", line)
        for name, mean in means.items():
            if mean is not None:
                points[name if numbered else f"absolute/{name}"].append((step, mean))
    series = []
    for name, found in points.items():
        steps, values = np.array(found).T.copy()
        series.append(
            Series(Metric(f"{task}/{json_name(name)}"), values, None if np.isnan(steps[0]) else steps)
        )
    return tuple(series)


def _mean(value: Any, file: InputFile, line: int, place: str) -> float | None:
    """Read a number, or the mean of a list of episodes."""
    if isinstance(value, list):
        if not set(map(type, value)) <= {float}:
            value = [mean for item in value if (mean := _mean(item, file, line, place)) is not None]
        return sum(value) / len(value) if value else None
    if value is None or (isinstance(value, str) and is_missing(value)):
        return None
    number = float(value) if isinstance(value, float | bool) else parse_number(str(value))
    if number is None:
        raise file.refusal(f"in {place}, {quoted(value)} is not a number.", line)
    return number


FORMAT = Format("marl-eval", "marl-eval JSON", recognises, read, columns=lambda _: ())
