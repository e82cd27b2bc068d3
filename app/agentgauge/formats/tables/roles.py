"""The roles that a plain table's column names only suggest, settled by what its rows hold.

A `level` may be the level that was played or the one that was reached, and `steps` an axis or a result.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.editions import EDITION_NAMES
from agentgauge.formats.naming import EVALUATION, TRAINING, seed_kind
from agentgauge.formats.tables.assignment import Roles
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.header import TASK_NAMES, USUAL_NAMES
from agentgauge.formats.tables.keys import Keys
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.methods import possible_variants, variant_columns
from agentgauge.formats.tables.ordering import doubtful_order, find_step, settle_order
from agentgauge.formats.tables.rows import RowBlock, Table
from agentgauge.formats.tables.states import STATE_NAMES, are_states, is_breakdown, repeats_a_result, state_of
from agentgauge.records.runs import plain_name

_PLACES = "level map arena env environment game scene world track course mission maze layout terrain scenario"
_PLACE_NAMES = tuple(f"{place}{suffix}" for place in _PLACES.split() for suffix in ("", " id", " name"))
# These have other meanings too, so they are scenarios only where they tell a variant's rows apart.
_GROUP_NAMES = ("stage", "difficulty", "domain", "suite", "dataset", "benchmark")
_TRIAL_NAMES = ("trial", "trial id", "replicate", "attempt", "repeat", "repetition", "rep")
_OCCASIONS = "session match playtest playthrough replication repetition repeat rep fold batch job participant"
_OCCASION_NAMES = (
    *(f"{noun}{suffix}" for noun in _OCCASIONS.split() for suffix in ("", " id", " number", " no")),
    *("run name", "run number", "run no", "trial id", "trial number", "episode id", "user id", "uuid"),
)
_DIVIDING = (*_PLACE_NAMES, *_GROUP_NAMES, *TASK_NAMES, *_TRIAL_NAMES, *EDITION_NAMES, "id")
_DOUBTFUL = (*_DIVIDING, *STATE_NAMES)
_LOG_LEVELS = frozenset({"trace", "debug", "info", "notice", "warn", "warning", "error", "critical", "fatal"})
_EPISODES = re.compile(r".*episode.*|ep|game|match")
_MOST_TRIALS = 20

# Gives the roles that the names suggest, beside those that are settled.
Suggest = Callable[[Mapping[int, Role]], list[Role]]


def settled_layout(
    file: InputFile, table: Table, chosen: Mapping[int, Role], suggest: Suggest
) -> TableLayout:
    """Settle the columns' roles from the rows.

    The table takes a pass of its own only if one of its columns is in doubt.
    """
    roles = Roles(table, chosen, suggest(chosen))
    if possible := possible_variants(file, roles):
        dividing = [*roles.spare(*_DIVIDING), *roles.spare_seeds()]
        ordinal = {*roles.having("step"), *roles.spare("time")}
        rows = _rows(file, table, roles.roles)
        keys = Keys(rows, {*roles.key(), *possible, *dividing, *ordinal}, ordinal)
        variants: dict[int, Role] = dict.fromkeys(variant_columns(file, roles, keys, dividing), "variant")
        chosen = {**chosen, **variants}
        roles = Roles(table, chosen, suggest(chosen))
    ordinal = {*doubtful_order(roles), *roles.found("step", "steps")}
    doubtful = {*roles.spare(*_DOUBTFUL), *roles.spare_seeds(), *ordinal}
    doubtful.update([] if roles.having("run") else roles.spare(*_OCCASION_NAMES))
    blocks = partial(_rows, file, table, list(roles.roles))
    if doubtful:
        # Any of these may become the step, if `steps` turns out to be a result.
        steps = {*roles.having("step"), *roles.spare(*USUAL_NAMES["step"])}
        ordinal |= steps if roles.spare(*TASK_NAMES) else set()
        keys = Keys(blocks(), {*roles.key(), *steps, *doubtful}, ordinal)
        _Settling(roles, keys, file.limits.file_runs).settle(suggest, blocks)
    roles.episodes |= any(
        _EPISODES.fullmatch(plain_name(table.header[step])) for step in roles.having("step")
    )
    return roles.layout()


def _rows(file: InputFile, table: Table, roles: list[Role]) -> Iterable[RowBlock]:
    """The table's blocks without its footer.

    A copy of the file takes the warnings, since other rows may be left out once the roles are settled.
    """
    return without_footer(replace(file), table, TableLayout(table.header, roles))


class _Settling:
    def __init__(self, roles: Roles, keys: Keys, most_runs: int) -> None:
        self._roles, self._keys, self._most_runs = roles, keys, most_runs

    def settle(self, suggest: Suggest, blocks: Callable[[], Iterable[RowBlock]]) -> None:
        if self._keys.rows:
            self._steps_taken(suggest)
            self._seeds()
            self._step()
            self._named_places()
            self._tasks()
            self._ids()
            self._named_groups()
            self._version()
            self._occasions()
            self._numbered_places()
            self._runs()
            settle_order(self._roles, self._keys, self._most_runs)
            self._state(blocks)

    def _steps_taken(self, suggest: Suggest) -> None:
        """Settle the role of `steps`. `steps` is a result where each row is an attempt or an episode."""
        roles, keys, run = self._roles, self._keys, self._roles.key("step")
        tasks = roles.spare(*TASK_NAMES)
        finer = [*run, *roles.spare(*_DIVIDING)]
        for steps in roles.found("step", "steps"):
            if tasks or roles.spare("episode"):
                is_axis = keys.orders(steps, finer) or (not tasks and keys.orders(steps, run))
            else:
                undivided = not roles.having("run") or keys.count(*run) in (1, keys.rows)
                undivided &= bool(roles.having("run", "agent")) or not keys.jumps(steps, run)
                is_axis = undivided or keys.orders(steps, run) or keys.orders(steps, finer)
            if not is_axis:
                roles.roles = suggest(
                    {**roles.chosen, steps: "parameter" if roles.having("value") else "metric"}
                )

    def _seeds(self) -> None:
        # A seed is the run where no column names one. An evaluation seed that all runs share is only a setting.
        roles, keys, variant = self._roles, self._keys, self._roles.having("variant")
        fixed = [seed for seed in roles.spare_seeds() if not keys.varies(seed, variant)]
        roles.fixed_seeds = [seed for seed in fixed if seed_kind(roles.header[seed]) == EVALUATION]
        if not roles.having("run"):
            roles.give("run", *roles.spare_seeds()[:1])
        elif roles.having("run") == roles.seeds("run"):
            # This file holds one training, and the others may lie in files beside it.
            roles.give("run", *(seed for seed in fixed if seed_kind(roles.header[seed]) == TRAINING))

    def _step(self) -> None:
        roles = self._roles
        occasions = [] if roles.having("run") else roles.spare(*_OCCASION_NAMES)
        find_step(roles, self._keys, [*roles.spare(*_DIVIDING), *roles.spare_seeds(), *occasions])

    def _named_groups(self) -> None:
        """Find a scenario by its name.

        Without tasks, a `difficulty` or the like that differs between a variant's runs is their scenario.
        """
        roles, keys = self._roles, self._keys
        for group in [] if roles.having("task") else self._places(*_GROUP_NAMES, *_PLACE_NAMES):
            in_course = roles.having("step", "agent") and keys.varies(group, roles.key("step", "agent"))
            differs = keys.varies(group, roles.having("variant", "scenario"))
            if keys.is_text(group) and differs and not (in_course or self._is_serial(group)):
                roles.give("scenario", group)

    def _named_places(self) -> None:
        roles, keys = self._roles, self._keys
        beside_scenario = bool(roles.having("scenario"))
        for place in self._places(*_PLACE_NAMES):
            if self._is_serial(place):
                if (
                    not roles.having("run")
                    and keys.varies(place, roles.key())
                    and roles.having("step", "agent")
                ):
                    roles.give("run", place)
            elif keys.is_text(place) and (not beside_scenario or keys.varies(place, roles.key())):
                roles.give("scenario", place)

    def _places(self, *names: str) -> list[int]:
        """The spare columns of these names that may be places. A structured log's `level` is no place."""
        values = self._keys.values
        return [c for c in self._roles.spare(*names) if not _LOG_LEVELS.issuperset(map(str.lower, values[c]))]

    def _is_serial(self, column: int) -> bool:
        """Whether each run or row has a value of its own, as with a game's id, which no variants could share."""
        roles, keys = self._roles, self._keys
        variants, values = keys.count(*roles.having("variant")), keys.count(column)
        whole_rows = not roles.having("run", "step", "agent", "name")
        owners = keys.rows if whole_rows else keys.count(column, *roles.having("variant", "run"))
        if values <= variants or 10 * values < 9 * owners:
            return False
        # One variant's file may as well list its scenarios once each.
        digits = 1 if plain_name(roles.header[column]) in ("game", "gameid") else 4
        return variants > 1 or all(sum(map(str.isdigit, cell)) >= digits for cell in keys.values[column])

    def _numbered_places(self) -> None:
        roles, keys = self._roles, self._keys
        if not roles.having("run", "step", "agent", "task"):
            return
        for place in self._places(*_PLACE_NAMES, *_GROUP_NAMES):
            named = keys.is_text(place) and keys.varies(place, roles.key()) and not self._is_serial(place)
            if named or keys.tells_apart([place], roles.key()):
                roles.give("scenario", place)
        rest = self._places(*_PLACE_NAMES, *_GROUP_NAMES)
        if len(rest) > 1 and keys.tells_apart(rest, roles.key()):
            roles.give("scenario", *rest)

    def _tasks(self) -> None:
        roles, keys = self._roles, self._keys
        for task in roles.spare(*TASK_NAMES):
            needed = keys.tells_apart([task], roles.key())
            if roles.having("task"):
                needed |= keys.is_text(task) and keys.varies(task, roles.key())
            elif keys.is_text(task) or keys.is_whole(task):
                needed |= not self._changes_with_steps(task)
            if needed:
                roles.give("task", task)
        if tasks := [
            c for c in roles.having("task") if plain_name(roles.header[c]) not in ("task", "taskname")
        ]:
            self._epochs_as_trials(tasks)

    def _changes_with_steps(self, column: int) -> bool:
        """Whether a column follows the course of one run, as the task that an agent is busy with does."""
        roles, keys, run = self._roles, self._keys, self._roles.key("step")
        steps = roles.having("step")
        if not steps or _EPISODES.fullmatch(plain_name(roles.header[steps[0]])):
            return False
        goes_on = keys.count(*run) < keys.rows and not all(keys.moves(steps[0], run))
        return goes_on and keys.varies(column, run) and not keys.varies(column, roles.key())

    def _ids(self) -> None:
        """Settle the role of `id`. An `id` that comes again in each epoch or trial is a task."""
        roles, keys = self._roles, self._keys
        epochs = roles.found("step", "epoch")
        trials = not roles.having("step") and roles.found("run", *_TRIAL_NAMES)
        for column in roles.spare("id") if epochs or trials else ():
            again = keys.varies((epochs or trials or [])[0], [*roles.having("variant"), column])
            if keys.tells_apart([column], roles.key()) or (again and keys.varies(column, roles.key())):
                if epochs and self._are_curves([column], epochs[0]):
                    roles.give("run", *([] if roles.having("run") else [column]))
                else:
                    roles.give("task", column)
                    self._epochs_as_trials([column])

    def _epochs_as_trials(self, tasks: list[int]) -> None:
        for epoch in self._roles.found("step", "epoch"):
            if tasks[0] in self._roles.having("task") and not self._are_curves(tasks, epoch):
                self._roles.give("run", epoch)

    def _are_curves(self, ids: list[int], epoch: int) -> bool:
        """Whether the ids are trainings, as a few ids over very many epochs are."""
        return self._keys.count(epoch) > max(_MOST_TRIALS, self._keys.count(*ids))

    def _version(self) -> None:
        """Settle the role of a version column.

        Beside another variant column, `version` or `build` divides a variant that has several. Where each has one,
        it is a parameter, by which another file's may be told from it.
        """
        roles, keys = self._roles, self._keys
        for version in roles.spare(*EDITION_NAMES):
            tasks = roles.having("task", "scenario")
            of_task = bool(tasks) and not keys.varies(version, tasks)
            in_course = roles.having("step") and keys.varies(version, roles.key("step"))
            if keys.varies(version, roles.key()) or (
                keys.varies(version, roles.having("variant")) and not (of_task or in_course)
            ):
                roles.give("variant", version)
            elif roles.having("variant") and not keys.varies(version, roles.having("variant")):
                roles.give("parameter", version)

    def _occasions(self) -> None:
        """Take a session or the like for the run.

        With no column for the run, the rows of one session or the like are no evidence apart from each other.
        """
        roles, keys = self._roles, self._keys
        for column in [] if roles.having("run", "task") else roles.spare(*_OCCASION_NAMES):
            around = roles.having("variant", "scenario")
            # A `match` of two values says whether an answer matched.
            is_flag = plain_name(roles.header[column]) == "match" and keys.count(column) < 3
            is_planned = keys.lie_together([*around, column]) or keys.tells_apart([column], around)
            is_label = keys.is_text(column) or (keys.is_whole(column) and is_planned)
            most = min(keys.rows, self._most_runs)
            repeats = keys.varies(column, around) and keys.count(*roles.having("variant"), column) < most
            if is_label and repeats and not is_flag:
                roles.give("run", column)
                return

    def _runs(self) -> None:
        """Find further run columns. A seed or a trial is a run column too, where the others do not tell runs apart."""
        roles, keys = self._roles, self._keys
        for seed in roles.spare_seeds() if roles.having("run", "step", "agent") else ():
            variant, run = roles.having("variant"), roles.having("run")
            # Seeds that each belong to one of several runs are that run's episodes, and no evidence apart from it.
            nested = keys.count(*variant, *run) > keys.count(*variant) and not any(
                keys.varies(column, [*variant, seed]) for column in run
            )
            if keys.varies(seed, roles.key()) and not nested:
                roles.give("run", seed)
        for trial in roles.spare(*_TRIAL_NAMES) if roles.seeds("run") or roles.having("task") else ():
            if keys.tells_apart([trial], roles.key()):
                roles.give("run", trial)

    def _state(self, blocks: Callable[[], Iterable[RowBlock]]) -> None:
        """Find the column of the runs' states. Of several such columns, one that tells of a failure comes first."""
        roles, keys = self._roles, self._keys
        # Agents and episodes each have an ending of their own, which is a result.
        are_episodes = roles.episodes or roles.found("step", "episode") or roles.order == "matches"
        own_endings = roles.having("agent") or are_episodes
        columns = [] if roles.having("state") else roles.spare(*STATE_NAMES)
        failing = [state for state in columns if "crashed" in map(state_of, keys.values[state])]
        for state in dict.fromkeys((*failing, *columns)):
            differs = state in failing and keys.varies(state, roles.key("step", "agent", "name"))
            if not are_states(keys.values[state]) or (own_endings and differs):
                continue
            outcomes = state in failing and repeats_a_result(blocks(), roles.layout(), state)
            if not outcomes or any(map(is_breakdown, keys.values[state])):
                roles.give("state", state)
                roles.outcomes = outcomes
                return
