"""How a rating sheet will be read: what the user has settled, and our guesses for the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.directions import doubtful_questions
from agentgauge.formats.ratings.items import with_items
from agentgauge.formats.ratings.own_rubric import (
    distinct_answers,
    rubric_from,
    suggested_roles,
    suggested_scales,
)
from agentgauge.formats.ratings.sheets import Sheet, column_roles, from_players, read_ratings
from agentgauge.rating.answers import Rating
from agentgauge.rating.checks import MOST_LEVELS, NAME_LENGTH
from agentgauge.rating.rubric import Rubric, Scale


@dataclass(frozen=True, slots=True)
class SheetOptions:
    """Give the key of a `rubric`, or the name of a `new_rubric` to make from the columns, or neither.

    `columns` maps a column's name to its role, and `scales`, for a new rubric, to its scale. `variant`
    puts every row in one variant. `players` says that each row is about that person's own play.
    """

    rubric: str | None = None
    new_rubric: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)
    variant: str | None = None
    players: bool | None = None


@dataclass(frozen=True, slots=True)
class SheetColumn:
    """`answers` are its first few different cells. `scale` is what a new rubric would give it."""

    name: str
    role: str
    answers: tuple[str, ...]
    scale: Scale | None


@dataclass(frozen=True, slots=True)
class SheetPlan:
    """`new_rubric` is set where the rubric is to be made. With a `problem`, there are no `ratings`."""

    rubric: Rubric | None
    new_rubric: str | None
    columns: tuple[SheetColumn, ...]
    players: bool
    ratings: Sequence[Rating] = ()
    problem: BadInput | None = None


def best_fitting(sheet: Sheet, rubrics: Sequence[Rubric]) -> Rubric | None:
    """The rubric of which the sheet answers the largest share, if that is at least half."""

    def share(rubric: Rubric) -> float:
        roles = set(column_roles(sheet, rubric, {}).values())
        return sum(f"answer:{criterion.key}" in roles for criterion in rubric.scored) / len(rubric.scored)

    best = max(rubrics, key=share)
    return best if share(best) >= 0.5 else None


def plan_sheet(sheet: Sheet, rubric: Rubric | None, options: SheetOptions) -> SheetPlan:
    """With no `rubric`, one is made. A mistake in the roles or the cells is the plan's `problem`."""
    name = None if rubric else options.new_rubric or sheet.file.label[:NAME_LENGTH]
    roles = (
        column_roles(sheet, rubric, options.columns) if rubric else suggested_roles(sheet, options.columns)
    )
    chosen = {sheet.column(column): scale for column, scale in options.scales.items()}
    scales = {} if rubric else suggested_scales(sheet) | chosen
    settled = set(map(sheet.column, options.columns))
    roles = with_items(sheet, roles, settled)
    if doubtful_questions(sheet, roles, scales) - settled:
        # A questionnaire with one reversed question usually has more, and not all give themselves away.
        roles |= {c: "undecided" for c, role in roles.items() if role == "question" and c not in settled}
    columns = tuple(
        SheetColumn(
            column, roles[column], tuple(distinct_answers(cells)[: MOST_LEVELS + 1]), scales.get(column)
        )
        for column, cells in sheet.columns.items()
    )
    # The five criteria, known by their game types, are a designer's to judge.
    guess = not (rubric and rubric.game_types) and from_players(sheet, roles)
    players = guess if options.players is None else options.players
    try:
        if rubric is None:
            rubric, roles = rubric_from(sheet, roles, name=name or "", scales=scales)
        return SheetPlan(rubric, name, columns, players, read_ratings(sheet, rubric, roles, players=players))
    except BadInput as problem:
        return SheetPlan(rubric, name, columns, players, problem=problem)
