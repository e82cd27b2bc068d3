"""Stable-Baselines3's monitor file: a row for each episode, with its reward, length and time."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import PurePath

import numpy as np

from agentgauge.errors import Place
from agentgauge.formats.base import Bundle, Format, InputFile, NothingToRead, Role
from agentgauge.formats.cells import is_number, parse_number
from agentgauge.formats.paths import folder_names, printable, training_name
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.layout import TableLayout, is_index, overruled, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import (
    BLOCK_CELLS,
    RowBlock,
    Table,
    all_rows,
    first_rows,
    has_columns,
    is_json_rows,
    required_table,
    table_under,
)
from agentgauge.formats.text import head
from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.runs import Run, is_seed
from agentgauge.records.series import Series
from agentgauge.wording import quoted

# The files of one environment, or of each in a vector env.
_Env = Sequence[InputFile]

_COLUMNS = ("r", "l", "t")
_NAMES = {"r": "episode_reward", "l": "episode_length"}
_STEP = "running total of l"
_START = re.compile(r'#\s*\{.*?"t_start"+:\s*(\d+(?:\.\d+)?)')
# A vector env numbers its files by rank. A name such as `seed_1` is no rank.
_OF_A_RANK = re.compile(r"((?:\d+\.|(?:env|rank|worker|monitor)[-_.]?)?)\d+\.monitor\.csv", re.IGNORECASE)
_SPLIT = re.compile(
    r"(?:^|[-_.])(train|eval|test|val)(?:ing|uation|idation|id)?(?:[-_.]?(?:envs?|monitor|logs?))?(?:$|(?=[-_.]))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _MonitorEpisodes:
    """When one environment started, and when each of its episodes ended after that, in seconds."""

    file: InputFile
    start: float | None
    ends: Floats
    lengths: Ints


def recognises(file: InputFile) -> bool:
    # Columns such as `seed` make it a table of one's own, unless its name or first line is a monitor's.
    if not has_columns(file, *_COLUMNS):
        return _is_named_so(file) and not is_json_rows(file) and _first_episode(file) is not None
    marked = _is_named_so(file) or _start(file) is not None
    roles = set(usual_roles(required_table(file), {}))
    return roles <= {"metric", "ignore"} or (marked and "variant" not in roles)


def read(file: InputFile, steps: Ints | None = None) -> Iterator[Run]:
    """Read a monitor file as one run. `steps` has each episode's, where other environments took steps too."""
    table = _table(file)
    own: dict[int, Role] = {table.find("t") or 0: "time", len(table.header): "step"}
    header = (*table.header, _STEP)
    suggested = [
        own.get(index) or ("ignore" if is_index(name) or is_seed(name) else "metric")
        for index, name in enumerate(header)
    ]
    renamed = {table.find(short) or 0: (name, None) for short, name in _NAMES.items()}
    stepped = replace(table, header=header, blocks=lambda: _with_steps(file, table, steps))
    layout = TableLayout(header, overruled(file, header, suggested), renamed, episodes=True)
    return read_measurements(file, stepped, layout)


def bundles(own: Sequence[InputFile], _: Sequence[InputFile]) -> Iterator[Bundle]:
    """A bundle for each vector env, and for each training with the monitors of its evaluations."""
    if len(own) == 1 or own[0].options.variant_from == "file":
        return
    trainings: defaultdict[tuple[PurePath, str], list[_Env]] = defaultdict(list)
    evaluations: defaultdict[tuple[PurePath, str], list[_Env]] = defaultdict(list)
    for env in _envs(own):
        folder, stem, split = _home(env[0])
        (trainings if split == "train" else evaluations)[folder, stem].append(env)
    names = folder_names([folder for folder, _ in trainings])
    for (folder, stem), envs in trainings.items():
        beside: defaultdict[InputFile, list[_Env]] = defaultdict(list)
        for evaluation in evaluations.pop((folder, stem), []):
            start = _start(evaluation[0]) or 0
            beside[min(envs, key=lambda env: abs((_start(env[0]) or 0) - start))[0]].append(evaluation)
        for env in envs:
            if own_evaluations := beside[env[0]]:
                env[0].folder = printable(names[folder])
                shown = (env[0].folder if len(names) > 1 or not stem else "", printable(stem))
                name = "/".join(filter(None, shown)) or env[0].label
                files = [file for one in (env, *own_evaluations) for file in one]
                yield Bundle(files, partial(_read_evaluated, env, own_evaluations, name))
            elif len(env) > 1:
                yield Bundle(env, partial(_read_together, env, training_name(env[0])))
    for env in (env for envs in evaluations.values() for env in envs if len(env) > 1):
        yield Bundle(env, partial(_read_together, env, training_name(env[0])))
    for file in own:
        file.memo.clear()


def _envs(own: Sequence[InputFile]) -> Iterator[_Env]:
    # The numbered files of one folder that were written at the same time are one vector env.
    numbered: defaultdict[object, list[InputFile]] = defaultdict(list)
    for file in own:
        ranked = _OF_A_RANK.fullmatch(file.location.name)
        numbered[(file.location.parent, ranked[1]) if ranked else file].append(file)
    for files in numbered.values():
        groups: list[list[InputFile]] = [] if len(files) > 1 else [files]
        end = -math.inf
        for one in sorted(map(_episodes, files if len(files) > 1 else []), key=lambda one: one.start or 0):
            if not groups or (one.start is not None and one.start > end > 0):
                groups.append([])
            groups[-1].append(one.file)
            if one.start is not None and len(one.ends):
                end = max(end, one.start + one.ends[-1])
        yield from (sorted(group, key=files.index) for group in groups)
        for file in files:
            file.memo.clear()


def _home(file: InputFile) -> tuple[PurePath, str, str]:
    """The folder of a monitor's training, any name of its own, and whether it is `train`, `eval`, `test` or `val`."""
    folder, name = file.location.parent, file.location.name
    stem = "" if _OF_A_RANK.fullmatch(name) else file.location.stem.removesuffix("monitor")
    if split := _SPLIT.fullmatch(folder.name):
        folder = folder.parent
    elif split := _SPLIT.search(stem):
        stem = _SPLIT.sub("", stem, 1)
    return folder, stem.strip("-_."), split[1].lower() if split else "train"


def _read_evaluated(training: _Env, evaluations: Sequence[_Env], name: str) -> Iterator[Run]:
    # An evaluation's episodes stand at the step that the training had reached, and are averaged there.
    trained = list(map(_episodes, training))
    first = None
    for run in _read_together(training, name):
        first = first or run
        yield run
    ends, steps = _course(trained)
    for env in evaluations:
        episodes, split = list(map(_episodes, env)), _home(env[0])[2]
        own_ends, own_steps = _course(episodes)
        if all(one.start is not None for one in (*trained, *episodes)):
            own_steps = np.append(0, np.sort(steps))[np.searchsorted(np.sort(ends), own_ends, "right")]
        for run in _read_at(episodes, own_steps):
            yield replace(first or run, series=tuple(_of_split(series, split) for series in run.series))


def _of_split(series: Series, split: str) -> Series:
    metric = replace(series.metric, name=f"{split}/{series.metric.name}")
    return replace(
        series, metric=metric, averaging="ties" if series.averaging == "none" else series.averaging
    )


def _read_together(files: _Env, name: str) -> Iterator[Run]:
    episodes = list(map(_episodes, files))
    _, steps = _course(episodes)
    if not len(steps):
        raise NothingToRead("no episode has ended yet.", place=Place(files[0].name))
    labels = {file.label for file in files}
    for run in _read_at(episodes, steps):
        variant, own_name = (name if part in labels else part for part in (run.variant, run.name))
        yield replace(run, variant=variant, name=own_name)


def _course(episodes: Sequence[_MonitorEpisodes]) -> tuple[Floats, Ints]:
    """When each episode ended, and the total length of those that had ended by then, in any environment."""
    dated = all(one.start is not None for one in episodes)
    ends = np.concatenate([one.ends + (one.start or 0) * dated for one in episodes])
    order = np.argsort(ends, kind="stable")
    steps = np.empty(len(order), np.int64)
    steps[order] = np.cumsum(np.concatenate([one.lengths for one in episodes])[order])
    return ends, steps


def _read_at(episodes: Sequence[_MonitorEpisodes], steps: Ints) -> Iterator[Run]:
    for one in episodes:
        own, steps = steps[: len(one.ends)], steps[len(one.ends) :]
        if len(own):
            yield from read(one.file, own)


def _episodes(file: InputFile) -> _MonitorEpisodes:
    table = _table(file)
    column = table.find("t") or 0
    times, lengths = [np.zeros(0)], [np.zeros(0, np.int64)]
    for block in _blocks(file, table):
        lengths.append(_lengths(file, table, block))
        cells = block.columns[column]
        times.append(np.array([parse_number(cell) or parse_number(cell, ",") or 0.0 for cell in cells]))
    # The clock starts again where a later training appended to the file.
    clock = np.nan_to_num(np.concatenate(times), posinf=0, neginf=0)
    gaps = np.diff(clock, prepend=0)
    return _MonitorEpisodes(
        file, _start(file), np.cumsum(np.where(gaps < 0, clock, gaps)), np.concatenate(lengths)
    )


def _start(file: InputFile) -> float | None:
    found = _START.search(head(file)[:1000])
    return float(found[1]) if found else None


def _is_named_so(file: InputFile) -> bool:
    return file.location.name.lower().endswith("monitor.csv")


def _first_episode(file: InputFile) -> int | None:
    """The line of the first episode in a file without a header. A title or a comment may stand above it."""
    rows = ((line, cells) for line, cells in first_rows(file) if sum(map(bool, cells)) > 1)
    line, cells = next(((line, cells) for line, cells in rows if not cells[0].startswith("#")), (0, []))
    return line if len(cells) >= len(_COLUMNS) and all(map(is_number, cells[1 : len(_COLUMNS)])) else None


def _table(file: InputFile) -> Table:
    """Read a monitor file as a table. A monitor that appends to a file writes no header, even if the file is new."""
    if has_columns(file, *_COLUMNS):
        return required_table(file)
    first = _first_episode(file) or 0

    def blocks() -> Iterator[RowBlock]:
        rows = (
            (line, [*cells, "", ""][: len(_COLUMNS)])
            for line, cells in all_rows(file)
            if line >= first and any(cells) and not cells[0].startswith("#")
        )
        while batch := list(islice(rows, BLOCK_CELLS // len(_COLUMNS))):
            lines, cells = zip(*batch, strict=True)
            yield RowBlock(lines, list(zip(*cells, strict=True)))

    return Table(_COLUMNS, [], blocks, separator=table_under(file, 0).separator)


def _blocks(file: InputFile, table: Table) -> Iterator[RowBlock]:
    return without_footer(file, table, TableLayout(table.header, ["metric"] * len(table.header)))


def _with_steps(file: InputFile, table: Table, steps: Ints | None) -> Iterator[RowBlock]:
    done = total = 0
    for block in _blocks(file, table):
        end = done + len(block)
        own = total + np.cumsum(_lengths(file, table, block)) if steps is None else steps[done:end]
        if len(own) < len(block):
            raise file.refusal("the file grew while it was being read. Add a copy of it, or try again.")
        done, total = end, own[-1]
        yield RowBlock(block.lines, [*block.columns, list(map(str, own.tolist()))])


def _lengths(file: InputFile, table: Table, block: RowBlock) -> Ints:
    cells = zip(block.lines, block.columns[table.find("l") or 0], strict=True)
    return np.array(
        [
            int(cell) if cell.isascii() and cell.isdigit() and len(cell) < 12 else _length(file, cell, line)
            for line, cell in cells
        ],
        np.int64,
    )


def _length(file: InputFile, cell: str, line: int) -> int:
    """Parse an episode's length. A length is whole, so 1,000 and 1.000 both mean a thousand."""
    lengths = [parse_number(cell, mark) for mark in (".", ",")]
    whole = [
        int(length) for length in lengths if length is not None and length.is_integer() and 0 <= length < 1e12
    ]
    if not whole:
        raise file.refusal(
            f"{quoted(cell)} is not an episode's length, which later steps depend on.", line, "l"
        )
    return max(whole)


FORMAT = Format(
    "monitor",
    "a Stable-Baselines3 monitor file",
    recognises,
    read,
    columns=lambda file: _table(file).header,
    bundles=bundles,
)
