"""The `progress.csv` and `result.json` of RLlib and Ray Tune, in which each policy has columns of its own."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath

from agentgauge.errors import naming_options
from agentgauge.formats.base import Bundle, Format, InputFile, Role
from agentgauge.formats.cells import parse_number
from agentgauge.formats.json_text import JsonStream
from agentgauge.formats.measurements.settings import flattened
from agentgauge.formats.measurements.sweeps import TrainingFolder, as_chosen, variants_of
from agentgauge.formats.paths import training_name
from agentgauge.formats.tables.layout import TableLayout, overruled, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import RowBlock, Table, required_table, table_of
from agentgauge.records.runs import Run, plain_name, seed_of
from agentgauge.wording import count

_BY_POLICY = re.compile(
    r"((?:.*/)?(?:policy_reward_(?:mean|min|max)|(?:agent|module)_episode_returns_mean))/(.+)", re.IGNORECASE
)
# The first is what RLlib calls it now; versions before 2.40 have `timesteps_total`, a usual step.
_STEPS = ("num_env_steps_sampled_lifetime", "training_iteration")
_LOGS = ("result.json", "progress.csv")
_OWNERS: tuple[Role, ...] = ("variant", "scenario", "task", "run", "agent")


def recognises(file: InputFile) -> bool:
    table = table_of(file)
    return table is not None and any(
        plain_name(name) == "trainingiteration" or _BY_POLICY.fullmatch(name) for name in table.header
    )


def read(file: InputFile) -> Iterator[Run]:
    table = required_table(file)
    matches = ((index, _BY_POLICY.fullmatch(name)) for index, name in enumerate(table.header))
    renamed = {index: (match[1], match[2]) for index, match in matches if match}
    layout = TableLayout(table.header, overruled(file, table.header, _roles(table)), renamed)
    if abandoned := _abandoned(file, table, layout):
        whole = table
        table = replace(whole, blocks=lambda: _without(whole, abandoned))
    for run in read_measurements(file, table, layout):
        seed = run.seed or run.parameters.get("config/seed")
        yield replace(run, seed=None if seed == "None" else seed)


def bundles(own: Sequence[InputFile], files: Sequence[InputFile]) -> Iterator[Bundle]:
    """A bundle for each log of each of Tune's trials, in the variant that its settings make."""
    if len(files) == 1 or files[0].options.variant_from == "file":
        return
    params = {file.location.parent: file for file in files if file.location.name == "params.json"}
    logs: defaultdict[PurePath, list[list[InputFile]]] = defaultdict(list)
    trials: dict[PurePath, TrainingFolder] = {}
    for file in (file for name in _LOGS for file in own if file.location.name == name):
        folder, table = file.location.parent, required_table(file)
        if table.sample and {"variant", "run"}.isdisjoint(_roles(table)):
            logs[folder].append([file])
            settings = _config(table)
            if folder not in trials and not settings and folder in params:
                settings = _params(params[folder])
                logs[folder][-1].append(params[folder])
            trials.setdefault(folder, TrainingFolder(folder, training_name(file), settings))
        file.memo.clear()
    options = files[0].options
    roles = {name.removeprefix("config/"): role for name, role in options.roles.items()}
    options = replace(options, roles=roles)
    for trial, variant in zip(trials.values(), variants_of(list(trials.values()), options), strict=True):
        placed = as_chosen(Run(variant, trial.name, parameters=trial.settings), options)
        for members in logs[trial.folder]:
            yield Bundle(members, partial(_read_trial, members[0], placed), leads=True)


def _config(table: Table) -> dict[str, str]:
    first = zip(table.header, table.sample[0], strict=True)
    return {name.removeprefix("config/"): cell for name, cell in first if name.startswith("config/") and cell}


def _params(file: InputFile) -> dict[str, str]:
    stream = JsonStream(file)
    return flattened(found) if stream.peek() == "{" and isinstance(found := stream.value(), dict) else {}


def _read_trial(file: InputFile, trial: Run) -> Iterator[Run]:
    """Read one of Tune's trials. What the log's own columns say stands, and the trial's settings give the rest."""
    for run in read(file):
        if not run.parameters:
            config = {f"config/{key}": value for key, value in trial.parameters.items()}
            run = replace(run, parameters=config, seed=run.seed or seed_of(trial.parameters))
        yield replace(
            run,
            variant=run.variant if "variant" in file.roles.values() else trial.variant,
            name=trial.name if run.name == file.label else run.name,
            scenario=run.scenario or trial.scenario,
            task=run.task or trial.task,
        )


def _columns(file: InputFile) -> Sequence[str]:
    if file.location.name == "params.json":
        return [f"config/{key}" for key in _params(file)]
    return required_table(file).header


def _roles(table: Table) -> list[Role]:
    special = {index: role for index in range(len(table.header)) if (role := _special_role(table, index))}
    roles = usual_roles(table, special)
    filled = (name for name in _STEPS if _is_filled(table, name))
    if "step" not in roles and (step := table.find(*filled)) is not None:
        roles[step] = "step"
    if "run" not in roles and (trial := table.find("trial_id")) is not None and _varies(table, trial):
        roles[trial] = "run"
    return roles


def _special_role(table: Table, column: int) -> Role | None:
    # `hist_stats` lists recent episodes in each cell, which other columns sum up. `config` may be one long cell.
    name = table.header[column]
    if name.startswith("config/"):
        return "parameter"
    is_dump = plain_name(name) == "config" and all(cells[column][:1] in "{" for cells in table.sample)
    # Tune writes this column, empty, for a trainer that counts no timesteps.
    is_blank = name == "timesteps_total" and not _is_filled(table, name)
    return "ignore" if "hist_stats/" in name or is_dump or is_blank else None


def _is_filled(table: Table, name: str) -> bool:
    column = table.find(name)
    return column is not None and any(cells[column] not in ("", "None") for cells in table.sample)


def _varies(table: Table, column: int) -> bool:
    return len({cell for block in table.blocks() for cell in block.columns[column].distinct if cell}) > 1


@dataclass
class _Course:
    """The iterations of one run that still stand, and their rows. Rows in any other order tell of no restore."""

    iterations: "array[float]" = field(default_factory=lambda: array("d"))
    rows: "array[int]" = field(default_factory=lambda: array("q"))
    abandoned: list[int] = field(default_factory=list)
    ordered: bool = True

    def add(self, row: int, iteration: float, since_restore: float | None) -> bool:
        """Add a row, and return whether it goes back to a checkpoint, abandoning the rows after that."""
        last = self.iterations[-1] if self.iterations else -1.0
        restored = iteration < last if since_restore is None else iteration <= last and since_restore == 1
        place = bisect_left(self.iterations, iteration)
        if iteration < last and not (restored and (since_restore or self.iterations[place] == iteration)):
            self.ordered = False
        if restored := restored and self.ordered:
            self.abandoned += self.rows[place:]
            del self.iterations[place:], self.rows[place:]
        self.iterations.append(iteration)
        self.rows.append(row)
        return restored


def _abandoned(file: InputFile, table: Table, layout: TableLayout) -> set[int]:
    """The rows, counted from 0, that a restore from an earlier checkpoint has made void."""
    iterations, since = table.find("training_iteration"), table.find("iterations_since_restore")
    if iterations is None:
        return set()
    owners = [column for role in _OWNERS for column in layout.all(role)]
    courses: defaultdict[Sequence[str], _Course] = defaultdict(_Course)
    restores: dict[Sequence[str], int] = {}
    for row, (line, cells) in enumerate(table.rows()):
        if (iteration := parse_number(cells[iterations])) is not None:
            owner = tuple(cells[column] for column in owners)
            if courses[owner].add(row, iteration, None if since is None else parse_number(cells[since])):
                restores.setdefault(owner, line)
    lines = [line for owner, line in restores.items() if courses[owner].ordered]
    abandoned = {row for course in courses.values() if course.ordered for row in course.abandoned}
    if abandoned:
        rows = count(len(abandoned), "row")
        file.warn(
            "restarted",
            f"the training was restored from an earlier checkpoint here, which abandoned {rows}. Those were "
            "left out.",
            lines[0],
            hint=naming_options("If another run starts here instead, name the run's column with", "--run-by"),
        )
    return abandoned


def _without(table: Table, abandoned: set[int]) -> Iterator[RowBlock]:
    done = 0
    for block in table.blocks():
        if kept := block.without({row for row in range(len(block)) if done + row in abandoned}):
            yield kept
        done += len(block)


FORMAT = Format("rllib", "an RLlib progress file", recognises, read, columns=_columns, bundles=bundles)
