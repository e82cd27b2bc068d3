"""TensorBoard's event files, of which one training may leave many."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import PurePath

import numpy as np

from agentgauge.formats.base import Bundle, Format, InputFile
from agentgauge.formats.measurements.event_files import Events, is_event_file
from agentgauge.formats.measurements.event_folders import Contents, Home, homes_of
from agentgauge.formats.measurements.resuming import Part, Span, Training, trainings_of
from agentgauge.formats.paths import folder_names, printable
from agentgauge.records.runs import Run, seed_of, variant_name
from agentgauge.records.series import Metric, Series
from agentgauge.wording import count, number


@dataclass
class _Log:
    """What a first pass finds in an event file. `restarts` has one for each of its stretches."""

    events: Events
    home: Home
    spans: dict[str, Span] = field(default_factory=dict)
    restarts: list[float] = field(default_factory=list)
    closed: float = -math.inf

    @classmethod
    def of(cls, file: InputFile) -> "_Log":
        log = cls(Events(file), Home(file.location.parent))
        for stretch in log.events:
            log.restarts.append(stretch.restart)
            for tag, (steps, times, _) in stretch.points.items():
                log.spans[tag] = Span(steps.min(), steps.max(), len(steps)).joined(log.spans.get(tag))
                log.closed = max(log.closed, times[-1])
        return log

    @property
    def contents(self) -> Contents:
        single = all(span.points == 1 for span in self.spans.values())
        return Contents(self.spans.keys(), single and self.events.hyperparameters is not None)

    def curve(self, tag: str) -> tuple[str, str | None]:
        """The tag's metric and agent."""
        return f"{self.home.prefix}{tag}{self.home.suffix}", self.home.agent

    def as_part(self) -> "Part[_Log]":
        curves: dict[Hashable, Span] = {self.curve(tag): span for tag, span in self.spans.items()}
        return Part(
            self,
            {} if self.home.is_summary else curves,
            self.events.opened,
            self.closed,
            min(self.restarts),
            self.events.hyperparameters or {},
            self.home.is_summary,
        )


def read(file: InputFile) -> Iterator[Run]:
    (training,) = trainings_of([_Log.of(file).as_part()])
    return _read(training, file.folder or file.label)


def bundles(own: Sequence[InputFile], files: Sequence[InputFile]) -> Iterator[Bundle]:
    """A bundle for each training. Its first file takes the name of the run's folder for its own folder's."""
    if len(files) == 1 or files[0].options.variant_from == "file":
        return
    # A file that someone has renamed stands by itself.
    logs = {file: _Log.of(file) for file in own if ".tfevents." in file.location.name}
    families: defaultdict[PurePath, list[Part[_Log]]] = defaultdict(list)
    for file, home in homes_of({file: log.contents for file, log in logs.items()}, files).items():
        logs[file].home = home
        families[home.folder].append(logs[file].as_part())
    names = folder_names(list(families))
    for folder, parts in families.items():
        trainings = trainings_of(parts)
        marks = list(dict.fromkeys(mark for part in parts for mark in part.source.home.marks))
        varied = _varied(trainings)
        for training in trainings:
            first, *others = (part.source.events.file for part in training.parts)
            if first.location.parent != folder:
                first.folder = printable(names[folder])
            settings = variant_name(
                {name: training.settings[name] for name in varied if name in training.settings}
            )
            variant = ", ".join(filter(None, (first.folder, settings))) or first.label
            if training is not trainings[0] and not settings:
                first.warn("this begins afresh beside an earlier event file, so it is another run.")
            yield Bundle([first, *others, *marks], partial(_read, training, variant))
            marks = []


def _varied(trainings: Sequence[Training[_Log]]) -> list[str]:
    """The hyperparameters in which the trainings of one folder differ."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for training in trainings:
        for name, value in training.settings.items():
            values[name].add(value)
    return [name for name, found in values.items() if len(found) > 1]


def _read(training: Training[_Log], variant: str) -> Iterator[Run]:
    first, settings = training.parts[0].source.events.file, training.settings
    run = Run(variant, PurePath(first.name).name, parameters=settings, seed=seed_of(settings))
    for part, ends in zip(training.parts, training.ends(), strict=True):
        for series in _series(part.source, ends, training.curves):
            yield replace(run, series=series)


def _series(
    log: _Log, ends: Mapping[Hashable, float], curves: Mapping[Hashable, Span]
) -> Iterator[tuple[Series, ...]]:
    """The series of each stretch of a file, less the steps that were abandoned."""
    file, abandoned, earliest = log.events.file, 0, math.inf
    restarts = list(accumulate(reversed(log.restarts), min))
    for stretch in Events(file):
        restart = restarts.pop() if restarts else math.inf
        series = []
        for tag, points in stretch.points.items():
            name, agent = curve = log.curve(tag)
            kept = points[0] < min(restart, ends.get(curve, math.inf))
            abandoned += int((~kept).sum())
            earliest = min(earliest, points[0][~kept].min(initial=math.inf))
            steps, times, values = (column[kept] for column in points)
            if log.home.is_summary and curve in curves:
                name = f"hparam/{name}"
            # A script that gives no step logs everything at step 0, and every value must count.
            stepless = curve in curves and curves[curve].stepless and curves[curve].points > 1
            found = Series(Metric(name), values, None if stepless else steps, times)
            if agent is not None:
                found = replace(found, agent_codes=np.zeros(len(values), np.int32), agents=(agent,))
            series += [found] if len(found) else []
        if series:
            yield tuple(series)
    if abandoned:
        file.warn(
            f"the training was restarted, which abandoned {count(abandoned, 'value')} "
            f"from step {number(earliest, 12)} on. Those were left out."
        )


FORMAT = Format(
    "tensorboard",
    "a TensorBoard event file",
    is_event_file,
    read,
    columns=lambda _: (),
    bundles=bundles,
    kinds=frozenset({"binary"}),
)
