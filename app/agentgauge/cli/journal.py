"""`agentgauge journal`: a journal's evidence for the five criteria."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import PlainConsole, print_json, print_warnings
from agentgauge.errors import BadInput
from agentgauge.formats import journals
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.journal.analysis import analyse
from agentgauge.journal.evidence import CriterionEvidence
from agentgauge.journal.report import Report, report
from agentgauge.journal.rules import JournalRules
from agentgauge.rating.library import GAME
from agentgauge.records.journals import FACTS, Journal, join
from agentgauge.settings import from_environment
from agentgauge.wording import count, listing, quoted

app = typer.Typer()

_AGENTS_SHOWN = 12
_FINDINGS_SHOWN = 8
_DEFAULT = JournalRules()


@app.command()
@with_read_options
def journal(
    file: Annotated[Path, typer.Argument(help="A journal, or a folder of journals to pool.")],
    options: ReadOptions,
    gap: Annotated[
        float,
        typer.Option(help="The longest silence in an interaction. Ticks count alike.", metavar="SECONDS"),
    ] = _DEFAULT.gap,
    player: Annotated[
        list[str] | None, typer.Option(help="The player's name. Repeatable.", metavar="NAME")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print a journal's evidence for the five criteria, and the ratings that it suggests."""
    rules = JournalRules(gap=gap, players=tuple(player or _DEFAULT.players))
    rules.check()
    parts, warnings = _read(file, options)
    found = report({title: analyse(own, rules) for title, own in parts.items()}, rules, warnings)
    print_warnings(warnings)
    if as_json:
        print_json(found)
    else:
        _show(PlainConsole(), found)


def _read(path: Path, options: ReadOptions) -> tuple[dict[str, list[Journal]], list[str]]:
    reading = read_files([path], options, from_environment().limits)
    for file, found in reading.formats.items():
        if found not in journals.FORMATS:
            raise BadInput(
                f"{file.name} reads as {found.title}, not as a journal. A journal's table needs an agent column "
                'and a kind or text column. A text log needs a --pattern, such as "[{time}] {agent}: {text}". '
                "For talk inside rows of results, give --format chat."
            )
    parts: dict[str, list[Journal]] = {}
    for run in reading:
        if run.journal is not None:
            title = ", ".join(dict.fromkeys(filter(None, run.identity)))
            parts.setdefault(title, []).append(join([run.journal], FACTS))
    return parts, reading.warnings


def _show(console: Console, found: Report) -> None:
    console.print(found.headline, style="bold")
    for letter, (key, evidence) in zip("abcde", found.criteria.items(), strict=True):
        suggestion = evidence.suggestion
        verdict = f"{suggestion.level}, {suggestion.label}" if suggestion.level else "no suggestion"
        console.print()
        console.print(f"{letter}. {GAME.criterion(key).title}: {verdict}", style="bold")
        blocks: list[str | Table] = [suggestion.reason, *_tables(found, evidence), *_topics(found, evidence)]
        for block in blocks:
            console.print(Padding(block, (0, 0, 0, 3), expand=False))
    if found.unread.count:
        console.print()
        console.print(f"{count(found.unread.count, 'line')} could not be read", style="bold")
        for line in found.unread.first:
            console.print(f"   line {line.file_line}, {quoted(line.text)}: {line.reason}")


def _tables(found: Report, evidence: CriterionEvidence) -> Iterator[Table]:
    if not evidence.figures:
        return
    table = Table("", *(reading.title for reading in evidence.figures.values()), box=None, pad_edge=False)
    for name, readings in [("Overall", evidence.figures), *list(evidence.by_agent.items())[:_AGENTS_SHOWN]]:
        table.add_row(name, *(readings[key].shown if key in readings else "–" for key in evidence.figures))
    if any(key in found.lines for key in evidence.figures):
        table.add_row("Lines", *(_lines(found, key) for key in evidence.figures), style="dim")
    if len(evidence.by_agent) > _AGENTS_SHOWN:
        table.caption = f"--json has all {len(evidence.by_agent):,} agents"
    yield table


def _lines(found: Report, key: str) -> str:
    lines = found.lines[key]
    more = lines.count - len(shown := lines.first[:4])
    return listing([*map(str, shown), *([f"{more:,} more"] if more else [])])


def _topics(found: Report, evidence: CriterionEvidence) -> Iterator[str]:
    for topic in evidence.topics:
        where = f" in {found.journals[topic.journal].title}" if len(found.journals) > 1 else ""
        rows = [f"  {row.agent or 'The game'}: {row.text}" for row in topic.findings.rows[:_FINDINGS_SHOWN]]
        more = topic.findings.total - len(rows)
        yield from (f"{topic.title}{where}", *rows, *([f"  and {more:,} more"] if more else []))
