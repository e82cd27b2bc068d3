"""The options for reading files, and the way in which several commands share a group of options."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions, Role
from agentgauge.formats.mapping import load_mapping, overlaid, with_overlap
from agentgauge.wording import quoted

Command = Callable[..., None]


def option_group(build: Callable[..., object], name: str) -> Callable[[Command], Command]:
    """Make a decorator that gives a command the parameters of `build`. Its result is the command's parameter `name`."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            built = build(**{key: arguments.pop(key) for key in shared})
            command(**{name: built}, **arguments)

        own = [found for key, found in inspect.signature(command).parameters.items() if key != name]
        parameters = [found.replace(kind=found.KEYWORD_ONLY) for found in (*own, *shared.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {found.name: found.annotation for found in parameters}
        return run

    return decorate


def _option(help_text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel="Reading files")


def _read_options(
    variant_by: Annotated[list[str] | None, _option("Tells variants apart. Repeatable.", "COLUMN")] = None,
    run_by: Annotated[list[str] | None, _option("Tells runs apart. Repeatable.", "COLUMN")] = None,
    step_by: Annotated[str | None, _option("Holds the step.", "COLUMN")] = None,
    agent_by: Annotated[str | None, _option("Names the agent.", "COLUMN")] = None,
    scenario_by: Annotated[list[str] | None, _option("Names the scenario. Repeatable.", "COLUMN")] = None,
    task_by: Annotated[list[str] | None, _option("Names the task. Repeatable.", "COLUMN")] = None,
    state_by: Annotated[str | None, _option("Says whether a run finished or failed.", "COLUMN")] = None,
    metric: Annotated[list[str] | None, _option("Is a metric, whatever its name.", "COLUMN")] = None,
    ignore: Annotated[list[str] | None, _option("Is left out. Repeatable.", "COLUMN")] = None,
    variant: Annotated[str | None, _option("Put every run in this variant.", "NAME")] = None,
    variant_from: Annotated[Literal["folder", "file"] | None, _option("Name variants after these.")] = None,
    decimal: Annotated[str | None, _option('The decimal mark: "." or ",".', "MARK")] = None,
    delimiter: Annotated[str | None, _option("Between cells, such as ; or tab.", "MARK")] = None,
    encoding: Annotated[str | None, _option("Such as cp1251. Else found from the bytes.", "NAME")] = None,
    sheet: Annotated[str | None, _option("The sheet of a workbook.", "NAME")] = None,
    pattern: Annotated[str | None, _option('A log\'s lines, as "{time} {agent}: {text}".', "TEXT")] = None,
    time_format: Annotated[str | None, _option('Such as "%d/%m/%Y %H:%M:%S".', "CODES")] = None,
    file_format: Annotated[str | None, _option("Else found from the content.", "NAME", "--format")] = None,
    replace: Annotated[
        bool, _option("Runs replace earlier ones of the same name or seed.", None, "--replace")
    ] = False,
    keep_both: Annotated[bool, _option("Runs count beside any earlier ones.", None, "--keep-both")] = False,
    mapping: Annotated[Path | None, _option("Saved options, which these others overrule.", "FILE")] = None,
) -> ReadOptions:
    roles = _roles(
        {
            "variant": variant_by,
            "run": run_by,
            "step": [step_by] if step_by else None,
            "agent": [agent_by] if agent_by else None,
            "scenario": scenario_by,
            "task": task_by,
            "state": [state_by] if state_by else None,
            "metric": metric,
            "ignore": ignore,
        }
    )
    mark = _decimal_mark(decimal) if decimal else None
    typed = ReadOptions(
        roles,
        mark,
        encoding,
        pattern,
        variant_from,
        variant,
        sheet,
        file_format,
        delimiter,
        time_format=time_format,
    )
    typed = with_overlap(typed, replacing=replace, keeping_both=keep_both)
    return overlaid(load_mapping(mapping), typed) if mapping else typed


with_read_options = option_group(_read_options, "options")


def _roles(columns: dict[Role, list[str] | None]) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for role, names in columns.items():
        for name in names or ():
            if roles.setdefault(name, role) != role:
                raise BadInput(f"The column {quoted(name)} is given two roles: {roles[name]} and {role}.")
    return roles


def _decimal_mark(typed: str) -> Literal[".", ","]:
    if typed.lower() in (".", "point", "dot"):
        return "."
    if typed.lower() in (",", "comma"):
        return ","
    raise BadInput(f'--decimal is {quoted(typed)}. Give "." or ",".')
