"""The tables of docs/benchmarks.md. Each stands under a heading that names the benchmarks behind it."""

import re
from collections.abc import Iterable
from pathlib import Path

from agentgauge.wording import number
from benchmarks.measure import Figure

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
HEAD = "| what | measured | target | behind it |\n|---|---|---|---|"


def sections(page: str) -> dict[str, list[str]]:
    """Each heading such as "## Importing (`imports`, `journals`)", with the names in it."""
    headings = re.findall(r"^## .*\(`.*`\)$", page, re.MULTILINE)
    return {heading: re.findall(r"`(\w+)`", heading.rpartition("(")[2]) for heading in headings}


def row(figure: Figure) -> str:
    bounds = (("≥", figure.at_least), ("≤", figure.at_most))
    target = ", ".join(f"{sign} {number(bound)}" for sign, bound in bounds if bound is not None)
    missed = "" if figure.met else " (missed)"
    measured = f"{number(figure.value)} {figure.unit}".strip()
    return f"| {figure.name} | {measured} | {target}{missed} | {figure.detail} |"


def with_table(page: str, heading: str, rows: Iterable[str]) -> str:
    """The page with these rows in the first table of figures after that heading."""
    start = page.index(HEAD, page.index(heading)) + len(HEAD)
    rest = re.sub(r"\A(\n\|.*)*", "", page[start:])
    return page[:start] + "".join(f"\n{line}" for line in rows) + rest
