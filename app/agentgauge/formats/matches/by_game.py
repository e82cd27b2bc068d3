"""Tables with a row for each game, or for each pairing's count of wins, draws and losses."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat

from agentgauge.formats.base import Role
from agentgauge.formats.cells import is_missing, is_number, is_value
from agentgauge.formats.matches import headings
from agentgauge.formats.matches.cells import POINTS, Cells, MatchCells, is_unfinished, name_in, score_line
from agentgauge.formats.matches.headings import Family, each_side, named
from agentgauge.formats.matches.outcomes import Outcomes, Results
from agentgauge.formats.matches.own_side import OwnSide, Starter
from agentgauge.records.matches import Match, Side
from agentgauge.wording import quoted

MOST_GAMES = 10_000_000

_BETWEEN_MEMBERS = re.compile(r"\s*[+&;|,/]\s*| and ")
_ABOUT_A_GAME = ("game", "match", "by", "who", "which", "one", "do", "you", "was", *headings.PLAYERS)
_VARIANTS = ("variant", "config", "algorithm", "model")
# With so many different rows, twins or level scores throughout are no chance.
_FEWEST_MIRRORED, _FEWEST_SHARED = 8, 6

_Names = tuple[str, ...]
# A row's games, each with how often it was played.
_Row = tuple[tuple[Match, int], ...]


@dataclass(frozen=True, slots=True)
class GameColumns:
    """The columns of a table with a row for each game.

    A game's result is in `outcome`, else in each side's `ranks` or `scores`, else in the order of the sides.
    `counts` are the columns of the first side's wins, its losses and any draws. `shared` is a team's one score.
    """

    family: Family
    marks: list[str]
    sides: list[list[int]]
    outcome: int | None = None
    ranks: list[int] = field(default_factory=list)
    scores: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    drawn: list[int] = field(default_factory=list)
    shared: int | None = None

    @property
    def roles(self) -> dict[Role, list[int]]:
        results = [self.outcome, self.shared, *self.ranks, *self.scores, *self.counts, *self.drawn]
        return {"player": list(chain(*self.sides)), "result": [at for at in results if at is not None]}


def game_columns(
    reader: MatchCells, chosen: Mapping[int, Role], *, asked: bool, together: bool
) -> GameColumns | None:
    """Find the sides and the result. Unless it was `asked` for, a table that may well hold runs is left to them."""
    header = [
        name if chosen.get(at, "player") in ("player", "result") else ""
        for at, name in enumerate(reader.table.header)
    ]
    given = [at for at, role in chosen.items() if role == "player"]
    found = [(family, headings.side_columns(header, family)) for family in headings.FAMILIES]
    if given:
        found = [
            (family, sides) for family, sides in found if sorted(chain(*sides.values())) == sorted(given)
        ]
        found.append(
            (
                Family(tuple(marks := [str(n + 1) for n in range(len(given))])),
                dict(zip(marks, ([at] for at in given), strict=True)),
            )
        )
    elif sides := _holding_winners(reader, header, asked=asked):
        found.append((Family(("1", "2")), sides))
    results = [at for at, role in chosen.items() if role == "result"]
    for family, sides in found:
        if family == headings.COLOURS:  # Neither colour is the first by custom.
            sides = dict(sorted(sides.items(), key=lambda side: side[1]))
        columns = GameColumns(family, list(sides), list(sides.values()))
        whole = len(sides) > 1 and (_cooperative if together else _with_result)(
            reader, header, columns, results
        )
        if whole and (asked or _is_no_table_of_runs(reader, whole)):
            return whole
    return None


def _holding_winners(reader: MatchCells, header: list[str], *, asked: bool) -> dict[str, list[int]]:
    """Find the two columns, whatever they are called, one or the other of which has each game's `winner`.

    Unless it was `asked` for, two names alone, or any beside a column of players, may be the roles within runs.
    """
    for winner in named(header, ("winner",), beside=_ABOUT_A_GAME)[:1]:
        won = [
            cells
            for cells in reader.table.sample
            if not (is_unfinished(cell := cells[winner]) or is_number(cell) or cell.lower() in POINTS)
        ]
        places = [{at for at, cell in enumerate(cells) if cell == cells[winner]} - {winner} for cells in won]
        sides = sorted(set[int]().union(*places))
        has_players = set(named(header, _VARIANTS, headings.PLAYERS)) - set(sides)
        is_sure = asked or (len({cells[winner] for cells in won}) > 2 and not has_players)
        if is_sure and len(sides) == 2 and sum(len(each) == 1 for each in places) >= 0.75 * len(won):
            return {"1": sides[:1], "2": sides[1:]}
    return {}


def _with_result(
    reader: MatchCells, header: list[str], columns: GameColumns, given: list[int]
) -> GameColumns | None:
    family, marks, taken = columns.family, columns.marks, set(chain(*columns.sides))
    header = ["" if at in taken else name for at, name in enumerate(header)]
    if family in headings.PARTNERS:
        return _cooperative(reader, header, columns, given)
    scores = given if len(given) == len(marks) else each_side(header, family, marks, headings.SCORES) or []
    if not scores and family in headings.OPPONENTS:
        scores = each_side(header, Family(("for", "against")), ("for", "against"), headings.SCORES) or []
    drawn = named(header, headings.DRAWS, beside=("winner",))[:1]
    if family.order == "nothing":
        return replace(columns, scores=scores, drawn=drawn)
    ranks = each_side(header, family, marks, headings.RANKS) or []
    if any((reader.parsed(cells[at]) or 0) > len(marks) for cells in reader.table.sample for at in ranks):
        ranks = []  # These are places on a ladder, and not in the game.
    wins, losses = (named(header, words)[:1] for words in (headings.WINS - {"winner"}, headings.LOSSES))
    counts = each_side(header, family, marks, headings.WINS) or wins * len(losses) + losses * len(wins)
    if not given and len(counts) == len(marks) == 2:
        return replace(columns, counts=counts + drawn)
    outcomes = (
        given if len(given) == 1 else named(header, headings.WINNERS, headings.RESULTS, beside=_ABOUT_A_GAME)
    )
    outcomes = outcomes or named(header, headings.RESULTS | {"wins"}, beside=(*marks, *headings.PLAYERS))
    if scores and not given and columns.sides[1] < columns.sides[0]:
        # With the sides the other way round, only their scores or a winner say whose a result is.
        outcomes = named(header, headings.WINNERS, beside=_ABOUT_A_GAME)
    if not (outcomes or ranks) and len(_common_scores(reader, scores)) >= _FEWEST_SHARED:
        return replace(columns, shared=scores[0])
    lone = named(
        header, ("score", "points", "reward", "return", "payoff"), beside=(marks[0], *_ABOUT_A_GAME)
    )[:1]
    if not (outcomes or scores or ranks) and lone and _holds_results(reader, lone[0]):
        outcomes = lone
    if outcomes or scores or ranks:
        return replace(columns, outcome=next(iter(outcomes), None), scores=scores, ranks=ranks, drawn=drawn)
    if lone and _has_self_play(reader, columns) and family not in headings.OPPONENTS:
        return _cooperative(reader, header, columns, lone)
    is_finishing_order = family == headings.PLACES and len(marks) > 2 and not lone
    return replace(columns, family=replace(family, order="nothing")) if is_finishing_order else None


def _cooperative(
    reader: MatchCells, header: list[str], columns: GameColumns, given: list[int]
) -> GameColumns | None:
    words = ("score", "reward", "return", "points", "payoff"), headings.RESULTS | {"success"}
    shared = given or named(header, *words, beside=("team", "joint", "shared", "mean", "episode", "game"))
    scores = each_side(header, columns.family, columns.marks, headings.SCORES) or []
    shared = shared or scores * bool(_common_scores(reader, scores))
    return replace(columns, shared=shared[0]) if shared else None


def _common_scores(reader: MatchCells, places: list[int]) -> set[str]:
    """Return the different scores, if the players of every game have the same one, as a team's members do."""
    games = [{cells[at] for at in places} for cells in reader.table.sample]
    return set[str]().union(*games) if all(len(scores) == 1 for scores in games) else set()


def _holds_results(reader: MatchCells, place: int) -> bool:
    """Say whether a lone score is a score line or the first side's points, and so no score of a team."""
    cells = [cell for cell in reader.distinct([place]) if not is_unfinished(cell)]
    values = set(map(reader.parsed, cells))
    return all(map(score_line, cells)) or values <= {0, 0.5, 1} or values <= {-1, 0, 1}


def _has_self_play(reader: MatchCells, columns: GameColumns) -> bool:
    return any(len({cells[at] for at in chain(*columns.sides)}) == 1 for cells in reader.table.sample)


def _is_no_table_of_runs(reader: MatchCells, columns: GameColumns) -> bool:
    """Columns such as `agent_1` may hold measurements, and an `opponent` may be only what runs were tested on."""
    sample, taken = reader.table.sample, set(chain(*columns.roles.values(), *reader.setting.values()))
    firsts, *others = ({cells[at] for cells in sample for at in side} - {""} for side in columns.sides)
    names = firsts.union(*others)
    # Beside a column of variants, `agent_1` and the like are a variant's parts, unless one is named as the winner.
    varied = ({cells[at] for cells in sample} for at in named(reader.header, _VARIANTS) if at not in taken)
    has_winner = columns.outcome is not None and any(
        cells[columns.outcome] in names and not is_number(cells[columns.outcome]) for cells in sample
    )
    is_open = not has_winner and columns.family.order != "sides" and columns.family.marks[0] != "winner"
    if is_open and any(len(each) > 1 or len(firsts) == 1 for each in varied):
        return False
    if any(map(is_number, names)):
        names_winner = columns.outcome is not None and all(
            cell.isdigit() or not is_value(cell) for cell in names
        )
        return bool(names_winner and named(reader.table.header, headings.WINNERS, beside=_ABOUT_A_GAME))
    if columns.family not in (*headings.OPPONENTS, *headings.PARTNERS) or any(
        firsts & each for each in others
    ):
        return bool(names)
    taken |= set(named(reader.table.header, ("game", "match", "round", "episode"), beside=("number", "no")))
    spare = (at for at, name in enumerate(reader.table.header) if name and at not in taken)
    return columns.shared is None and not any(is_number(cells[at]) for at in spare for cells in sample)


def games_in(reader: MatchCells, columns: GameColumns) -> Iterator[Match]:
    own = _side_column(reader, columns)
    reader.note_roles(columns.roles | ({"side": [own.place]} if own else {}))
    rows = _rows(reader, columns, own)
    if columns.family in headings.OPPONENTS and _is_mirrored(_rows(reader, columns, own)):
        reader.file.warn("mirrored", "every game is here twice, once from each side, and counts once.")
        rows = (row for row in rows if row[0] <= row[1])
    for _, _, row in rows:
        for match, times in row:
            yield from repeat(match, times)


def _side_column(reader: MatchCells, columns: GameColumns) -> OwnSide | Starter | None:
    if columns.shared is not None or len(columns.sides) > 2 or columns.family.order == "sides":
        return None
    if columns.family in headings.OPPONENTS:
        return OwnSide.of(reader)
    return Starter.of(reader, columns.marks, columns.sides)


def _is_mirrored(rows: Iterator[tuple[_Names, _Names, _Row]]) -> bool:
    """Say whether each row has a twin from its opponent's side, in a table too varied for that to be chance."""
    balance, is_counted, results = Counter[int](), False, set[tuple[_Names, _Names, frozenset[Side]]]()
    for own, other, row in rows:
        games = frozenset((frozenset(m.sides), m.date, m.scenario, m.seed, times) for m, times in row)
        balance[hash(games)] += (own < other) - (own > other)
        is_counted |= sum(times for _, times in row) >= _FEWEST_MIRRORED
        results |= {(own, other, frozenset(match.sides)) for match, times in row if times}
    # Where each pairing always ends alike, its two orders are twins anyway.
    is_varied = len(results) > len({result[:2] for result in results})
    return not any(balance.values()) and is_varied and (is_counted or len(balance) >= _FEWEST_MIRRORED)


def _rows(
    reader: MatchCells, columns: GameColumns, own: OwnSide | Starter | None
) -> Iterator[tuple[_Names, _Names, _Row]]:
    """Yield each row's first two teams, as its columns have them, and its games."""
    members = _splitter(reader, columns)
    outcomes = (
        None if columns.outcome is None else Outcomes(reader, columns.outcome, columns.marks, columns.sides)
    )
    games = 0
    for line, cells in reader.table.rows():
        teams = [tuple(chain.from_iterable(members(cells[at]) for at in side)) for side in columns.sides]
        for team, side in zip(teams[:2], columns.sides, strict=False):
            if not team:
                raise reader.refusal("this game has no player here.", line, side[0])
        if isinstance(own, OwnSide) and columns.outcome is not None:
            cells = own.retold(cells, columns.outcome)
        row = []
        for sides, times in _played(reader, columns, outcomes, line, cells, teams):
            if (games := games + times) > MOST_GAMES:
                raise reader.file.refusal(f"a file can hold at most {MOST_GAMES:,} games.", line)
            placed = own.in_order(cells, sides) if own else (sides, columns.family.order)
            row.append((reader.match(cells, *placed), times))
        yield teams[0], teams[1], tuple(row)


def _played(
    reader: MatchCells,
    columns: GameColumns,
    outcomes: Outcomes | None,
    line: int,
    cells: Cells,
    teams: Sequence[tuple[str, ...]],
) -> Iterator[tuple[tuple[Side, ...], int]]:
    """Yield the sides of each game in a row, with how often it was played."""
    if columns.shared is not None:
        score = POINTS.get(cells[columns.shared].lower())
        score = reader.number(line, cells, columns.shared) if score is None else score
        yield (Side(tuple(chain(*teams)), score, score),), 1
        return
    for place, points in zip(columns.counts, (1.0, 0.0, 0.5), strict=False):
        yield (Side(teams[0], points), Side(teams[1], 1 - points)), _count(reader, line, cells, place)
    if columns.counts:
        return
    scores: Results = [reader.number(line, cells, at) for at in columns.scores] or [None] * len(teams)
    results: Results = scores
    has_no_winner = columns.family.order == "nothing" or (
        columns.outcome is not None and is_missing(cells[columns.outcome])
    )
    if any(_count(reader, line, cells, at) for at in columns.drawn) or (
        has_no_winner and reader.says_draw(cells)
    ):
        results = [0.5] * len(teams)
    elif outcomes:
        results, stated = outcomes.read(line, cells, teams)
        # With no winner named, equal scores are a draw.
        is_level = not cells[columns.outcome or 0] and len(set(scores)) == 1
        results, scores = scores if is_level else results, stated or scores
    elif columns.ranks:
        results = [
            None if (rank := reader.number(line, cells, at)) is None else -rank for at in columns.ranks
        ]
    elif columns.family.order == "nothing" and not columns.drawn and _are_level(reader, cells, scores):
        reader.file.warn("level", "a winner and a loser with equal scores are taken to have drawn.")
        results = [0.5] * len(teams)
    elif columns.family.order == "nothing":
        results = [-float(place) for place in range(len(teams))]
    yield tuple(Side(*side) for side in zip(teams, results, scores, strict=True) if side[0]), 1


def _are_level(reader: MatchCells, cells: Cells, scores: Results) -> bool:
    """Say whether the sides' scores are equal, in their own columns or in a `score` such as `1-1`."""
    stated = next(filter(None, (score_line(cells[at]) for at in reader.score_lines)), scores)
    return None not in stated and len(set(stated)) == 1


def _count(reader: MatchCells, line: int, cells: Cells, place: int) -> int:
    value = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}.get(cells[place].lower())
    value = reader.number(line, cells, place) or 0.0 if value is None else value
    if value < 0 or not value.is_integer():
        raise reader.refusal(f"{quoted(cells[place])} is not a number of games.", line, place)
    return int(value)


def _splitter(reader: MatchCells, columns: GameColumns) -> Callable[[str], Sequence[str]]:
    """Return what reads a cell's players. A cell holds a team only where most do, in a column that may."""

    def split(cell: str) -> list[str]:
        parts = _BETWEEN_MEMBERS.split(name_in(cell).strip("[]()"))
        return [name for part in parts if (name := part.strip("\"' "))]

    places = list(chain(*columns.sides))
    teams = {frozenset(split(cells[at])) for cells in reader.table.sample for at in places} - {frozenset()}
    words = {word for at in places for word in headings.words_of(reader.table.header[at])}
    is_about_one = not words.isdisjoint(set(headings.PLAYERS) - {"team", "side"})
    if not is_about_one and 2 * sum(len(team) > 1 for team in teams) > len(teams):
        return split
    return lambda cell: (name,) if (name := name_in(cell)) else ()
