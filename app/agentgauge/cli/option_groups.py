"""Options that several commands share, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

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
