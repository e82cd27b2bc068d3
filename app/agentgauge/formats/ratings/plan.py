"""How a rating sheet will be read: what the user has settled, and our guesses for the rest."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.answers import Answers
from agentgauge.formats.ratings.directions import doubtful_questions, stated_role
from agentgauge.formats.ratings.headings import stated_scale
from agentgauge.formats.ratings.items import with_items
from agentgauge.formats.ratings.labels import guessed_variant, point_out_likely
from agentgauge.formats.ratings.own_rubric import (
    QUESTIONS,
    answered_columns,
    distinct_answers,
    rubric_from,
    suggested_roles,
)
from agentgauge.formats.ratings.scales import FoundScale, Source, find_scales, grids_of
from agentgauge.formats.ratings.sheets import SheetRating, column_roles, from_players, read_ratings
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.checks import NAME_LENGTH
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.rubric import Rubric, Scale
from agentgauge.records.grouping import grouped
from agentgauge.wording import listing, quoted

ANSWERS_SHOWN = 11

_NOT_IN_RUBRIC = "the rubric has no such question"


@dataclass(frozen=True, slots=True)
class SheetOptions:
    """The user's choices about a sheet.

    Give the key of a `rubric`, or the name of a `new_rubric` to make from the columns, or neither. `columns` maps a
    column's name to its role, and `scales`, for a new rubric, to its scale. `variant` puts every row in one
    variant. `players` says that each row is about that person's own play. `presumed` has roles that the project's
    earlier ratings suggest, and that the user has not settled.
    """

    rubric: str | None = None
    new_rubric: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)
    variant: str | None = None
    players: bool | None = None
    presumed: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SheetColumn:
    """One column of a sheet, as the preview shows it.

    `answers` are its first few different cells, and `span` the least and the greatest of its numbers. `scale` is
    what a new rubric would give it, and `scale_from` what that rests on. `guess` is the likeliest scale where the
    sheet does not settle one. `left_out` says why a column with answers is ignored. `suspect` marks the undecided
    questions that themselves show a sign of being reversed.
    """

    name: str
    role: str
    answers: tuple[str, ...]
    scale: Scale | None
    scale_from: Source | None = None
    guess: Scale | None = None
    span: tuple[float, float] | None = None
    left_out: str | None = None
    suspect: bool = False


@dataclass(frozen=True, slots=True)
class SheetPlan:
    """The rubric, roles and ratings that a sheet would be imported with.

    `new_rubric` is set where the rubric is to be made. With a `problem`, there are no `ratings`. `extends` is the
    stored rubric, where `rubric` is that one with further questions.
    """

    rubric: Rubric | None
    new_rubric: str | None
    columns: tuple[SheetColumn, ...]
    players: bool
    ratings: Sequence[SheetRating] = ()
    problem: BadInput | None = None
    extends: Rubric | None = None


def best_fitting(sheet: RatingSheet, rubrics: Sequence[Rubric]) -> Rubric | None:
    """The rubric of which the sheet answers the largest share, if that is at least half.

    A smaller share will do for a rubric that has all of the sheet's questions.
    """

    def fit(rubric: Rubric) -> tuple[float, int, set[str]]:
        scored = {f"answer:{criterion.key}" for criterion in rubric.scored}
        columns = {name for name, role in _roles_under(sheet, rubric, {})[0].items() if role in scored}
        return len(columns) / len(scored), len(columns), columns

    (share, _, columns), best = max(((fit(rubric), rubric) for rubric in rubrics), key=lambda it: it[0][:2])
    if share >= 0.5 or (columns and sheet.is_download):
        return best
    if not columns or best.game_types:
        return None
    roles, _ = suggested_roles(sheet, sheet.answers, {})
    return best if {name for name, role in roles.items() if role in QUESTIONS} <= columns else None


def plan_sheet(
    sheet: RatingSheet, rubric: Rubric | None, options: SheetOptions, retired: Collection[str] = ()
) -> SheetPlan:
    """Work out how a sheet is read.

    With no `rubric`, one is made. A mistake in the roles or the cells is the plan's `problem`. `retired` has the
    keys of the rubric's former questions.
    """
    name = None if rubric else options.new_rubric or sheet.file.label[:NAME_LENGTH]
    answers, settled = sheet.answers, set(map(sheet.column, options.columns))
    if rubric:
        roles, reasons = _roles_under(sheet, rubric, {**options.presumed, **options.columns})
        reasons = dict.fromkeys(answered_columns(sheet, answers), _NOT_IN_RUBRIC) | reasons
        roles |= guessed_variant(sheet, roles, {*settled, *options.presumed})
    else:
        guessed = guessed_variant(sheet, column_roles(sheet, None, options.columns), settled)
        roles, reasons = suggested_roles(sheet, answers, {**options.columns, **guessed})
    roles = with_items(sheet, roles, answers, {*settled, *options.presumed})
    unsettled = [column for column, role in roles.items() if role == "question" and column not in settled]
    stated = {column: role for column in unsettled if (role := stated_role(sheet.heading(column)))}
    roles |= stated
    asked = [column for column, role in roles.items() if role in QUESTIONS]
    grows = rubric is None or (bool(asked) and rubric.key not in BUILT_IN)
    answering = [column for column, role in roles.items() if role.startswith("answer:")]
    found = find_scales(sheet, answers, [*asked, *answering]) if grows else {}
    found = {column: it for column, it in found.items() if rubric is None or column in asked}
    scales = found | (_given_scales(sheet, options.scales, found) if grows else {})
    suspects = doubtful_questions(sheet, roles, {column: it.scale for column, it in scales.items()}) - settled
    if suspects:
        # A questionnaire with one reversed question usually has more, and not all give themselves away.
        roles |= {column: "undecided" for column in unsettled if column not in stated}
    suspects |= {column for column in settled if roles[column] == "undecided"}
    reasons = {column: reason for column, reason in reasons.items() if roles[column] == "ignore"}
    point_out_likely(sheet, roles, settled)
    _warn_of_columns(sheet, reasons)
    columns = tuple(
        replace(
            _column(column, role, answers[column], found.get(column), scales.get(column)),
            left_out=reasons.get(column),
            suspect=column in suspects,
        )
        for column, role in roles.items()
    )
    # The five criteria, known by their game types, are a designer's to judge.
    guess = not (rubric and rubric.game_types) and from_players(sheet, roles)
    players = guess if options.players is None else options.players
    try:
        extends = rubric if grows else None
        if rubric is None or grows:
            start = rubric or Rubric(name=name or "", criteria=())
            rubric, roles = rubric_from(sheet, roles, start=start, scales=scales, retired=retired)
        ratings = read_ratings(sheet, rubric, roles, players=players)
        return SheetPlan(rubric, name, columns, players, ratings, extends=extends)
    except BadInput as problem:
        return SheetPlan(rubric, name, columns, players, problem=problem)


def _given_scales(
    sheet: RatingSheet, chosen: Mapping[str, Scale], found: Mapping[str, FoundScale]
) -> dict[str, FoundScale]:
    # A scale that is given for one row of a grid is also that of the rows that had the same.
    given = {sheet.column(column): FoundScale(scale, "given") for column, scale in chosen.items()}
    for grid in grids_of(sheet, sheet.columns):
        if first := next((column for column in grid if column in given), None):
            given = {column: given[first] for column in grid if found.get(column) == found.get(first)} | given
    return given


def _column(
    name: str, role: str, answers: Answers, found: FoundScale | None, used: FoundScale | None
) -> SheetColumn:
    return SheetColumn(
        name=name,
        role=role,
        answers=tuple(distinct_answers(answers)[:ANSWERS_SHOWN]),
        scale=used.scale if used else None,
        scale_from=used.source if used else None,
        guess=found.scale if found and found.source == "guess" else None,
        span=(min(answers.numbers), max(answers.numbers)) if answers.numbers else None,
    )


def _warn_of_columns(sheet: RatingSheet, reasons: Mapping[str, str]) -> None:
    for reason, columns in grouped(reasons, lambda column: reasons[column]).items():
        names = (quoted(column, 60) for column in columns)
        sheet.file.warn("not_scored", f"not scored, since {reason}: {listing(names, most=12)}.")


def _without_repeated_questions(
    sheet: RatingSheet, rubric: Rubric, chosen: Mapping[str, str]
) -> dict[str, str]:
    """Drop the chosen questions that the rubric already has.

    A script may call a column a question with every export, which must not add it to the rubric again.
    """
    others = {name: role for name, role in chosen.items() if role not in QUESTIONS}
    if len(others) == len(chosen):
        return others
    roles, criteria = column_roles(sheet, rubric, others), {f"answer:{c.key}": c for c in rubric.scored}
    for name in chosen.keys() - others.keys():
        if (criterion := criteria.get(roles[sheet.column(name)])) is None:
            others[name] = chosen[name]
        elif criterion.reverse != (chosen[name] == "reversed"):
            cause = (
                f"the rubric {quoted(rubric.name)} has this question the other way round. Change it there."
            )
            raise sheet.file.refusal(cause, column=sheet.column(name))
    return others


def _roles_under(
    sheet: RatingSheet, rubric: Rubric, chosen: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The columns' roles, and why any that is named after a criterion does not answer it.

    A 4 on the sheet's 1 to 7 is not the rubric's 4 of 5.
    """
    chosen = _without_repeated_questions(sheet, rubric, chosen)
    roles, settled = column_roles(sheet, rubric, chosen), set(map(sheet.column, chosen))
    scales = {f"answer:{key}": scale for key, scale in rubric.scales.items()}
    reasons = {}
    for column, role in roles.items():
        stated = stated_scale(sheet.heading(column)) if role in scales and column not in settled else None
        if stated and not stated.fits(scale := scales[role]):
            reasons[column] = f"it states another scale than the rubric's {scale.lowest} to {scale.highest}"
    return roles | dict.fromkeys(reasons, "ignore"), reasons
