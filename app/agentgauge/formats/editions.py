"""Keeps a system's versions apart as variants, also where each comes in a file of its own."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from agentgauge.errors import naming_options
from agentgauge.formats.base import InputFile
from agentgauge.records.runs import Run, plain_name, variant_name
from agentgauge.wording import quoted

EDITION_NAMES = ("version", "build")


class Editions:
    """Names the versions of a variant that come in different files.

    A variant's plain name stays with the version that came first, and other versions get theirs added. `stored`
    gives the parameters of a run that a project already has in the variant of that name. `moved` takes the name
    that a table gave to the one that its runs got.
    """

    def __init__(self) -> None:
        self.stored: Callable[[str], Mapping[str, str]] = lambda _: {}
        self.moved: dict[str, str] = {}
        self._first: dict[str, Mapping[str, str]] = {}

    def placed(self, run: Run, file: InputFile) -> Run:
        own = {key: value for key, value in run.parameters.items() if plain_name(key) in EDITION_NAMES}
        if not own or "variant" in file.options.roles.values():
            return run
        columns = [column for column, role in file.roles.items() if role == "variant"]
        if len(columns) > 1:
            system = next((column for column in columns if plain_name(column) != "version"), "")
            plain = run.parameters.get(system, "")
            own.pop(system, None)
            is_first = len(columns) == 2 and own and own.items() <= self._holder(plain).items()
            return self._renamed(run, plain) if is_first else run
        if not columns:
            return run
        first = self._first[run.variant] = self._holder(run.variant) or own
        if not (other := {key: value for key, value in own.items() if first.get(key, value) != value}):
            return run
        named = {columns[0]: run.variant, **other}
        name = variant_name({column: named[column] for column in file.roles if column in named})
        file.warn(
            "renamed_variant",
            f"{quoted(run.variant)} already stands for another {next(iter(other))}, so these runs are "
            f"{quoted(name)}.",
            hint=naming_options("To pool them, name the variant's column with", "--variant-by"),
        )
        return self._renamed(run, name)

    def _holder(self, variant: str) -> Mapping[str, str]:
        if variant not in self._first:
            self._first[variant] = self.stored(variant) if variant else {}
        return self._first[variant]

    def _renamed(self, run: Run, name: str) -> Run:
        self.moved[run.variant] = name
        return replace(run, variant=name)
