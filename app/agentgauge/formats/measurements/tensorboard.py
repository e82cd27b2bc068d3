"""TensorBoard's event files, of which one training may leave many."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import PurePath

import numpy as np

from agentgauge.errors import Place, TooLarge
from agentgauge.formats.base import Bundle, Format, InputFile, once_per_file
from agentgauge.formats.measurements.event_files import Events, EventStretch, is_event_file
from agentgauge.formats.measurements.event_folders import EventFileTags, RunFolder, homes_of
from agentgauge.formats.measurements.laps import Laps, cuts_of
from agentgauge.formats.measurements.resuming import Part, Span, Training, trainings_of
from agentgauge.formats.measurements.sweeps import TrainingFolder, as_chosen, variants_of
from agentgauge.formats.paths import folder_names, printable
from agentgauge.records.arrays import Bools, Floats
from agentgauge.records.runs import Run, seed_of
from agentgauge.records.series import Metric, Series
from agentgauge.wording import count, number


@dataclass
class _Piece:
    """What one training wrote to an event file, which is usually all of it."""

    spans: dict[str, Span] = field(default_factory=dict)
    opened: float = math.inf
    closed: float = -math.inf

    def add(self, tag: str, points: Floats) -> None:
        steps, times, *_ = points
        self.spans[tag] = Span.of(steps).joined(self.spans.get(tag))
        self.opened, self.closed = min(self.opened, times[0]), max(self.closed, times[-1])


@dataclass(eq=False)
class _Log:
    """What a first pass finds in an event file.

    `restarts` has one for each of its stretches. `cuts` are the places in the file between its `pieces`.
    """

    events: Events
    home: RunFolder
    pieces: list[_Piece] = field(default_factory=lambda: [_Piece()])
    cuts: Sequence[float] = ()
    restarts: list[float] = field(default_factory=list)

    @property
    def contents(self) -> EventFileTags:
        spans = {tag: span for piece in self.pieces for tag, span in piece.spans.items()}
        single = all(span.points == 1 for span in spans.values())
        return EventFileTags(spans.keys(), single and self.events.hyperparameters is not None)

    def curve(self, tag: str) -> tuple[str, str | None]:
        """The tag's metric and agent."""
        return self.home.metric or f"{self.home.prefix}{tag}", self.home.agent

    def divided(self, stretch: EventStretch) -> dict[int, dict[str, Floats]]:
        """The points of a stretch, by the number of their piece."""
        found: defaultdict[int, dict[str, Floats]] = defaultdict(dict)
        for tag, points in stretch.points.items():
            pieces, starts = np.unique(np.searchsorted(self.cuts, points[3], "right"), return_index=True)
            for piece, own in zip(pieces.tolist(), np.split(points, starts[1:], axis=1), strict=True):
                found[piece][tag] = own
        return found

    def parts(self) -> "Iterator[Part[tuple[_Log, int]]]":
        for at, piece in enumerate(self.pieces):
            curves: dict[Hashable, Span] = {self.curve(tag): span for tag, span in piece.spans.items()}
            yield Part(
                (self, at),
                {} if self.home.is_summary else curves,
                piece.opened if at else self.events.opened,
                piece.closed,
                math.inf if at else min(self.restarts),
                self.events.hyperparameters or {},
                frozenset(piece.spans) if self.home.is_summary else None,
            )


_Training = Training[tuple[_Log, int]]


@dataclass(frozen=True)
class _Share:
    """The run that a piece belongs to, that run's curves, and the steps of the piece that stand."""

    run: Run
    curves: Mapping[Hashable, Span]
    standing: Mapping[Hashable, tuple[float, float]]


@once_per_file
def _log(file: InputFile) -> _Log:
    log = _Log(Events(file), RunFolder(file.location.parent))
    laps: defaultdict[str, Laps] = defaultdict(Laps)
    for stretch in log.events:
        log.restarts.append(stretch.restart)
        for tag, points in stretch.points.items():
            log.pieces[0].add(tag, points)
            laps[tag].add(points[0], points[2], points[3])
        for own in laps.values() if stretch.restart < math.inf else ():
            own.purge()
    log.cuts = cuts_of(laps.values())
    if len(log.cuts) >= (most := file.limits.file_runs):
        raise TooLarge(
            f"this starts again at its first step more than {most:,} times, and each time is a run. Log a "
            "step that runs on, or raise AGENTGAUGE_MAX_FILE_RUNS.",
            place=Place(file.name),
        )
    if log.cuts:
        log.pieces = [_Piece() for _ in range(len(log.cuts) + 1)]
        for stretch in Events(file):
            for at, tags in log.divided(stretch).items():
                for tag, points in tags.items():
                    log.pieces[at].add(tag, points)
        file.warn(
            "several_runs", f"the steps start again, with no purge, so this holds {len(log.pieces):,} runs."
        )
    return log


def read(file: InputFile) -> Iterator[Run]:
    return _read(dict.fromkeys(trainings_of(_log(file).parts()), file.folder or file.label))


def bundles(own: Sequence[InputFile], files: Sequence[InputFile]) -> Iterator[Bundle]:
    """A bundle for each training, or for several that share a file.

    Its first file takes the name of the run's folder for its own folder's.
    """
    if len(files) == 1 or files[0].options.variant_from == "file":
        return
    # A file that someone has renamed stands by itself.
    logs = {file: _log(file) for file in own if ".tfevents." in file.location.name}
    families: defaultdict[PurePath, list[Part[tuple[_Log, int]]]] = defaultdict(list)
    for file, home in homes_of({file: log.contents for file, log in logs.items()}, files).items():
        logs[file].home = home
        families[home.folder] += logs[file].parts()
    names = folder_names(list(families))
    trainings = {folder: trainings_of(parts) for folder, parts in families.items()}
    trials = {
        training: TrainingFolder(
            folder, printable(names[folder]) or _first_file(training).label, training.settings
        )
        for folder, found in trainings.items()
        for training in found
    }
    variants = dict(zip(trials, variants_of(list(trials.values()), files[0].options), strict=True))
    for folder, found in trainings.items():
        marks = list(dict.fromkeys(mark for part in families[folder] for mark in part.source[0].home.marks))
        for together in _sharing_files(found):
            first, *others = dict.fromkeys(p.source[0].events.file for one in together for p in one.parts)
            if first.location.parent != folder:
                first.folder = printable(names[folder])
            if together[0] is not found[0] and not together[0].settings:
                first.warn(
                    "several_runs", "this begins afresh beside an earlier event file, so it is another run."
                )
            named = {training: variants[training] for training in together}
            yield Bundle([first, *others, *marks], partial(_read, named), leads=True)
            marks = []


def _first_file(training: _Training) -> InputFile:
    return training.parts[0].source[0].events.file


def _sharing_files(trainings: Sequence[_Training]) -> list[list[_Training]]:
    """The trainings in order, and together where they have pieces of one file."""
    groups: list[list[_Training]] = []
    seen: dict[_Log, int] = {}
    for training in trainings:
        at = min(seen.setdefault(part.source[0], len(groups)) for part in training.parts)
        groups.append([training])
        for later in groups[at + 1 :]:
            groups[at] += later
        del groups[at + 1 :]
        if any(place > at for place in seen.values()):
            seen = {log: min(place, at) for log, place in seen.items()}
    return groups


def _read(variants: Mapping[_Training, str]) -> Iterator[Run]:
    shares: defaultdict[_Log, dict[int, _Share]] = defaultdict(dict)
    for at, (training, variant) in enumerate(variants.items(), 1):
        first, settings = _first_file(training), training.settings
        name = PurePath(first.name).name + (f" ({at})" if at > 1 else "")
        run = as_chosen(Run(variant, name, parameters=settings, seed=seed_of(settings)), first.options)
        for part, standing in zip(training.parts, training.standing(), strict=True):
            log, piece = part.source
            shares[log][piece] = _Share(run, training.curves, standing)
    for log, own in shares.items():
        yield from _read_file(log, own)


def _read_file(log: _Log, shares: Mapping[int, _Share]) -> Iterator[Run]:
    """The series of each stretch of a file, less the steps that were abandoned."""
    file, abandoned, earliest = log.events.file, 0, math.inf
    restarts = list(accumulate(reversed(log.restarts), min))
    for stretch in Events(file):
        restart = restarts.pop() if restarts else math.inf
        for at, tags in log.divided(stretch).items():
            series = []
            for tag, points in tags.items():
                start, end = shares[at].standing.get(log.curve(tag), (-math.inf, math.inf))
                void = points[0] >= min(restart, end)
                abandoned += int(void.sum())
                earliest = min(earliest, points[0][void].min(initial=math.inf))
                if (kept := ~void & (points[0] >= start)).any():
                    series.append(_series(log, tag, points, kept, shares[at].curves))
            if series:
                yield replace(shares[at].run, series=tuple(series))
    if abandoned:
        file.warn(
            "restarted",
            f"the training was restarted, which abandoned {count(abandoned, 'value')} "
            f"from step {number(earliest, 12)} on. Those were left out.",
        )


def _series(log: _Log, tag: str, points: Floats, kept: Bools, curves: Mapping[Hashable, Span]) -> Series:
    name, agent = curve = log.curve(tag)
    steps, times, values = (column[kept] for column in points[:3])
    if log.home.is_summary and curve in curves:
        name = f"hparam/{name}"
    # A script that gives no step logs everything at step 0, and every value must count.
    stepless = curve in curves and curves[curve].stepless and curves[curve].points > 1
    found = Series(Metric(name), values, None if stepless else steps, times)
    if agent is None:
        return found
    return replace(found, agent_codes=np.zeros(len(values), np.int32), agents=(agent,))


FORMAT = Format(
    "tensorboard",
    "a TensorBoard event file",
    is_event_file,
    read,
    columns=lambda file: list(_log(file).events.hyperparameters or ()),
    bundles=bundles,
    kinds=frozenset({"binary"}),
)
