"""`agentgauge rank`: ratings and a winner, straight from files of matches."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from agentgauge.cli.matches import leagues_in
from agentgauge.cli.output import PlainConsole, print_json, print_warnings
from agentgauge.cli.rank_tables import show_ranking, show_together
from agentgauge.errors import BadInput
from agentgauge.features.matches.keys import GAMES, TOGETHER, choices_key, criterion_of
from agentgauge.formats.base import ReadOptions, Role
from agentgauge.formats.matches.tables import CROSS_PLAY, HINT, MATCHES
from agentgauge.formats.reading import Reading, read_files
from agentgauge.matches.breakdown import upsets
from agentgauge.matches.cross_table import cross_table
from agentgauge.matches.cycles import cycles_of, nash_mix
from agentgauge.matches.league import League
from agentgauge.matches.pairings import next_pairings
from agentgauge.matches.ranking import rank as rank_league
from agentgauge.matches.together import together as cross_play
from agentgauge.records.matches import Matches
from agentgauge.wording import listing, nearest, quoted

app = typer.Typer()

_ANY_TABLE = replace(MATCHES, matches=None)


def _column(help_text: str) -> Any:
    return typer.Option(help=help_text, metavar="COLUMN", rich_help_panel="Reading tables")


def _reading(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="Reading tables")


@app.command()
def rank(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Tables, PGN, RoboCup logs, or folders.")
    ],
    anchor: Annotated[str | None, typer.Option(help="Put this player at 0 Elo.", metavar="NAME")] = None,
    together: Annotated[bool, typer.Option("--together", help="The games are cooperative.")] = False,
    scenario: Annotated[str | None, typer.Option(help="Count only this scenario.", metavar="NAME")] = None,
    criterion: Annotated[
        str | None, typer.Option(help="Rank people's choices on this.", metavar="NAME")
    ] = None,
    early: Annotated[
        bool, typer.Option("--early", help="More games may follow, if these settle nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    player_by: Annotated[list[str] | None, _column("Names a side's player. Repeat it for each side.")] = None,
    result_by: Annotated[
        list[str] | None, _column("Holds the result. Repeat it for each side's score.")
    ] = None,
    match_by: Annotated[list[str] | None, _column("Tells games apart, with a row for each player.")] = None,
    side_by: Annotated[list[str] | None, _column("Names the team, with a row for each player.")] = None,
    scenario_by: Annotated[list[str] | None, _column("Names the scenario.")] = None,
    seed_by: Annotated[list[str] | None, _column("Games that agree in this count together.")] = None,
    rater_by: Annotated[list[str] | None, _column("Names who chose.")] = None,
    ignore: Annotated[list[str] | None, _column("Is left out.")] = None,
    delimiter: Annotated[str | None, _reading("Between cells, such as ; or tab.", "MARK")] = None,
    encoding: Annotated[str | None, _reading("Such as cp1251. Else found from the bytes.", "NAME")] = None,
    sheet: Annotated[str | None, _reading("The sheet of a workbook.", "NAME")] = None,
) -> None:
    """Rate the players of some matches in Elo, and say whether one is the best."""
    columns: dict[Role, list[str] | None] = {
        "player": player_by,
        "result": result_by,
        "match": match_by,
        "side": side_by,
        "scenario": scenario_by,
        "seed": seed_by,
        "rater": rater_by,
        "ignore": ignore,
    }
    roles = {name: role for role, names in columns.items() for name in names or ()}
    reading = _read(files, ReadOptions(roles, encoding=encoding, sheet=sheet, delimiter=delimiter), together)
    key, matches = _chosen(leagues_in(reading), together, criterion)
    matches = matches if scenario is None else _in_scenario(matches, scenario)
    if key == TOGETHER:
        result = cross_play(matches, early=early)
        if not _printed(result, reading, as_json, {}):
            show_together(PlainConsole(), result)
        return
    league = League.of(matches)
    ranking, table = rank_league(league, anchor=anchor, early=early), cross_table(league)
    cycles, mix, pairings = cycles_of(table), nash_mix(league, table), next_pairings(league)
    reasons = [sentence for sentence in (cycles.sentence, upsets(league, early=early)) if sentence]
    more = {
        "cycles": [cycle.players for cycle in cycles.firmest],
        "clear_cycles": [cycle.players for cycle in cycles.firmest if cycle.clear],
        "reasons": reasons,
        "nash": mix,
        "next_pairings": pairings,
    }
    if not _printed(ranking, reading, as_json, more):
        show_ranking(PlainConsole(), ranking, table, reasons, mix, pairings)


def _read(files: list[Path], options: ReadOptions, together: bool) -> Reading:
    """Read the files. Tables that might have been runs are matches here, since the command says so."""
    reading = read_files(files, options, otherwise=_ANY_TABLE)
    wanted = CROSS_PLAY if together else MATCHES
    for file, found in list(reading.formats.items()):
        if found.matches is None or found is MATCHES:
            file.options = replace(file.options, format=wanted.name)
            if file.source.kind in wanted.kinds and wanted.recognises(file):
                reading.formats[file] = wanted
            elif found is MATCHES:
                file.options = options
            elif file in reading.optional:
                del reading.formats[file]
                reading.skipped.append(file)
            else:
                cooperative = ("For one score that the players share, add --together. ",) * (not together)
                raise file.refusal("no players with results were found in this.", hint=(*cooperative, *HINT))
    return reading


def _chosen(leagues: dict[str, Matches], together: bool, criterion: str | None) -> tuple[str, Matches]:
    """Pick the league to rank. Games and choices, or choices on different criteria, are never pooled."""
    if not leagues:
        raise BadInput("These files hold no game between named players.")
    key = TOGETHER if together else choices_key(criterion) if criterion else GAMES
    if len(leagues) == 1 and not (together or criterion):
        (key,) = leagues
    if key in leagues:
        return key, leagues[key]
    if together:
        raise BadInput(
            "These games have opponents, and no score that the players share. Leave out --together."
        )
    criteria = [name for name in map(criterion_of, leagues) if name]
    if not criteria:
        raise BadInput(
            "These files hold no choices on a criterion."
            if criterion
            else "Give choices and cooperative games in separate commands."
        )
    cause = (
        f"There are no choices on {quoted(criterion)}."
        if criterion
        else "These choices are on several criteria."
    )
    raise BadInput(cause, hint=f"Give --criterion with {listing(map(quoted, criteria), last='or')}.")


def _in_scenario(matches: Matches, name: str) -> Matches:
    known = matches.scenarios.names
    if name not in known:
        raise BadInput(f"No game is in the scenario {quoted(name)}.", hint=nearest(name, known))
    return matches.take(matches.scenarios.codes == known.index(name))


def _printed(result: Any, reading: Reading, as_json: bool, more: dict[str, Any]) -> bool:
    """Print the warnings and, if it was asked for, the JSON. Say whether that was all."""
    warnings = [*reading.warnings, *result.warnings]
    print_warnings(warnings)
    if as_json:
        print_json(
            {field.name: getattr(result, field.name) for field in fields(result)}
            | more
            | {"warnings": warnings}
        )
    return as_json
