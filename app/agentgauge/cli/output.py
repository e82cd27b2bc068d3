"""Prints results to standard output, and progress and warnings to standard error.

All that a command prints passes through here, so that no control character in a name reaches the terminal.
"""

from collections.abc import Iterable
from typing import Any

import msgspec
import typer
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.text import Text

from agentgauge.wording import CONTROLS, visible


def say(*fields: object, err: bool = False) -> None:
    """Print one line, with tabs between its fields."""
    typer.echo("\t".join(visible(str(field)) for field in fields), err=err)


def print_json(document: object) -> None:
    """Print strict JSON: a value that is not finite becomes null."""
    text = CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(document).decode())
    typer.echo(msgspec.json.format(text))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


class PlainConsole(Console):
    """A console that prints users' text as it is.

    Markup is off, since `mean [energy]` is a name. Control characters, line breaks too, show as signs.
    """

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(visible(text), **options)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        if isinstance(renderable, Text):
            renderable = renderable.copy()
            renderable.plain = visible(renderable.plain)
        return super().render(renderable, options)
