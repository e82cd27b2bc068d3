"""The roles of a plain table's columns while they are being settled."""

from collections.abc import Iterable, Mapping

from agentgauge.formats.base import Role
from agentgauge.formats.naming import seed_kind
from agentgauge.formats.tables.layout import Order, TableLayout
from agentgauge.formats.tables.rows import Table
from agentgauge.records.runs import plain_name

KEYS: tuple[Role, ...] = ("variant", "scenario", "task", "run", "agent", "name", "step")


class Roles:
    """The roles so far. A role that the user gave to any column goes to no other."""

    def __init__(self, table: Table, chosen: Mapping[int, Role], roles: list[Role]) -> None:
        self.header, self.chosen, self.roles = table.header, chosen, roles
        self.episodes = False
        self.order: Order = "clock"
        self.outcomes = False
        self.series = False
        self.fixed_seeds: list[int] = []

    def having(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def key(self, *without: Role) -> list[int]:
        """The columns that say where a row belongs."""
        return self.having(*(role for role in KEYS if role not in without))

    def spare(self, *names: str) -> list[int]:
        """The columns of these names, in that order, that have no role of their own yet."""
        return self._named([*self.having("metric"), *self.having("parameter")], names)

    def found(self, role: Role, *names: str) -> list[int]:
        """The columns of these names that have this role, though the user did not say so."""
        return self._named(self.having(role), names)

    def seeds(self, *roles: Role) -> list[int]:
        """The seeds among the columns of these roles, a training's first."""
        kinds = {c: seed_kind(self.header[c]) for c in self.having(*roles) if c not in self.fixed_seeds}
        return [c for _, c in sorted((kind, c) for c, kind in kinds.items() if kind is not None)]

    def spare_seeds(self) -> list[int]:
        return [column for column in self.seeds("parameter") if column not in self.chosen]

    def give(self, role: Role, *columns: int) -> None:
        """Give columns a role, unless the user gave it to others. Some column must be left to measure."""
        measured = set(self.having("metric", "value")) - set(columns)
        if measured and role not in set(self.chosen.values()) - {"metric", "parameter"}:
            for column in columns:
                self.roles[column] = role

    def layout(self) -> TableLayout:
        return TableLayout(
            self.header,
            list(self.roles),
            episodes=self.episodes,
            order=self.order,
            outcomes=self.outcomes,
            plain=True,
            seeds=self.seeds("run", "parameter"),
            series=self.series,
        )

    def _named(self, columns: Iterable[int], names: Iterable[str]) -> list[int]:
        known = {plain_name(self.header[column]): column for column in columns if column not in self.chosen}
        return [known[name] for name in map(plain_name, names) if name in known]
