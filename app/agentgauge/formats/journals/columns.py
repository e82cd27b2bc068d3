"""The keys that say which run an event belongs to, and those that the user gave a role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from agentgauge.formats.base import EVENT_ROLES, InputFile, Role, find_column
from agentgauge.formats.journals.fields import Fields, as_text, clean, layout_of
from agentgauge.formats.naming import chosen_seed, name_and_occasion, seed_kind
from agentgauge.formats.paths import own_name
from agentgauge.formats.tables.header import USUAL_NAMES
from agentgauge.formats.tables.layout import check_single, chosen_roles
from agentgauge.journal.lengths import seconds_in
from agentgauge.records.runs import Run, variant_name

_RENAMED: dict[Role, str] = {
    "agent": "agent",
    "step": "tick",
    "time": "time",
    **{role: role for role in EVENT_ROLES},
}
# An event's `task` is what its agent is busy with, so that name alone does not make it the run's.
_BY_NAME: tuple[Role, ...] = ("variant", "run", "scenario")
_PLACING: tuple[Role, ...] = (*_BY_NAME, "task")


@dataclass(frozen=True)
class Columns:
    """The roles of a journal's keys.

    `changed` has the keys that an event loses, with the name that each takes instead, if any. `duration` is a key
    that may hold the run's length.
    """

    roles: Mapping[str, Role] = field(default_factory=dict)
    changed: Mapping[str, str | None] = field(default_factory=dict)
    duration: str | None = None

    @classmethod
    def among(cls, file: InputFile, keys: Sequence[str]) -> "Columns":
        roles = {keys[column]: role for column, role in chosen_roles(file, keys).items()}
        check_single(file, roles.items(), EVENT_ROLES)
        for role in _BY_NAME:
            free = [key for key in keys if key not in roles]
            if role not in roles.values() and (column := find_column(free, *USUAL_NAMES[role])) is not None:
                roles[free[column]] = role
        roles |= _as_in_tables(file, [key for key in keys if key not in roles], roles.values())
        seeds = [key for key in keys if seed_kind(key) is not None and key not in roles]
        roles |= dict.fromkeys(seeds, "parameter")
        if "run" not in roles.values() and (seed := chosen_seed(seeds, (), has_tasks=False)):
            roles[seed] = "run"
        taken = (*_PLACING, *_RENAMED, "parameter", "ignore")
        changed = {key: _RENAMED.get(role) for key, role in roles.items() if role in taken}
        others = layout_of(tuple(key for key in keys if key not in changed)).others
        return cls(roles, changed, next(filter(seconds_in, others), None))

    @property
    def placing(self) -> list[str]:
        return [key for key, role in self.roles.items() if role in _PLACING]

    def event(self, fields: Fields) -> Fields:
        if not self.changed:
            return fields
        event = dict(fields)
        taken = {name: event.pop(key, None) for key, name in self.changed.items()}
        event.update((name, value) for name, value in taken.items() if name)
        return event

    def run(self, file: InputFile, first: Fields) -> Run:
        """The run, as yet without events, that begins with this event."""
        cells = {key: cell for key in self.roles if (cell := clean(as_text(first.get(key))))}
        variant, run, scenario, task, parameters = (
            {key: cell for key, cell in cells.items() if self.roles[key] == role}
            for role in (*_PLACING, "parameter")
        )
        seeds = [key for key in run | parameters if seed_kind(key) is not None]
        seed = chosen_seed(seeds, list(run), bool(task))
        name, occasion = name_and_occasion(run, seed, ", ".join(task.values()))
        return Run(
            variant=(variant_name(variant) if len(variant) > 1 else "".join(variant.values())) or file.label,
            name=name or (own_name(file) if scenario or task else file.label),
            parameters=(variant if len(variant) > 1 else {}) | parameters,
            # A column with one gap comes out of pandas as 1.0, 2.0, and must still match 1, 2.
            seed=cells[seed].removesuffix(".0") if seed else None,
            scenario=", ".join(scenario.values()) or None,
            task=", ".join(task.values()) or None,
            occasion=occasion,
        )

    def shown(self, keys: Sequence[str]) -> dict[str, Role]:
        """Each key's role, for the preview."""
        layout = layout_of(tuple(key for key in keys if key not in self.changed))
        found: dict[str, Role] = {layout.time: "step" if layout.time_unit == "ticks" else "time"}
        named: tuple[Role, ...] = ("agent", *EVENT_ROLES)
        found |= {layout.key_of.get(role, ""): role for role in named}
        return {key: self.roles.get(key) or found.get(key, "metric") for key in keys if key}


def _as_in_tables(file: InputFile, keys: Sequence[str], found: Collection[Role]) -> dict[str, Role]:
    """Place a journal's runs by a field such as `level`, if it places those of a table that is read with it."""
    spare = layout_of(tuple(keys)).others
    columns = file.placing_beside() if spare else {}
    named_alike = "run" in found and list(columns.values()).count("run") == 1
    return {
        spare[column]: role
        for name, role in columns.items()
        if (column := find_column(spare, name)) is not None and not (role == "run" and named_alike)
    }
