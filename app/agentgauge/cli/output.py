"""Results go to standard output; progress and warnings to standard error."""

from collections.abc import Iterable

import msgspec
import typer
from rich.console import Console


def results() -> Console:
    """A console for results. Markup is off, because names such as `mean [energy]` are users' text."""
    return Console(markup=False, emoji=False, highlight=False)


def notices() -> Console:
    """A console for progress and warnings."""
    return Console(stderr=True, markup=False, emoji=False, highlight=False)


def print_json(document: object) -> None:
    """Print strict JSON: a value that is not finite becomes null."""
    typer.echo(msgspec.json.format(msgspec.json.encode(document)).decode())


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
