"""Questions that a survey reworded or gained between two exports. The sheets' service has checked the caller."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.ratings import recognition, rubrics
from agentgauge.features.ratings.stored import load
from agentgauge.formats.ratings.headings import stated_scale
from agentgauge.formats.ratings.own_rubric import suggested_roles
from agentgauge.formats.ratings.plan import SheetOptions, SheetPlan
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.answers import Rating
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion
from agentgauge.store.tables.ratings import RatingRow, RatingSheetRow

# Fewer rows may well give two questions the same answers.
_ENOUGH_ROWS = 3


def with_changes(
    session: Session, project_id: int, sheet: RatingSheet, plan: SheetPlan, options: SheetOptions
) -> SheetOptions:
    """Give a role to each question that the rubric does not know, where the rows seen before tell.

    It is an old question in new words if those rows have that question's answers, and a new one if they have none.
    """
    if plan.new_rubric or plan.rubric is None or plan.rubric.key in BUILT_IN or not plan.ratings:
        return options
    roles, settled = {c.name: c.role for c in plan.columns}, set(map(sheet.column, options.columns))
    if not (unknown := [c.name for c in plan.columns if c.left_out]):
        return options
    suggested, _ = suggested_roles(sheet, sheet.answers, {})
    unknown = [name for name in unknown if suggested[name] == "question" and name not in settled]
    lineage = rubrics.lineage_of(session, project_id, plan.rubric.key)
    earlier = recognition.earlier_ratings(session, lineage) if unknown else []
    stored = {(old.rater.key, old.subject): old for old in earlier}
    seen = {r.row: stored[key] for r in plan.ratings if (key := (r.rater.key, r.subject)) in stored}
    found: dict[str, str] = {}
    for name, criterion in product(unknown, plan.rubric.scored):
        role = f"answer:{criterion.key}"
        is_free = name not in found and role not in (*roles.values(), *found.values())
        if is_free and _answers_alike(sheet, name, criterion, seen):
            found[name] = role
    for name in unknown:
        cells = sheet.columns[name]
        # A variant without an answer to one question has no score, so none may lose its own.
        answered = {rating.variant for rating in plan.ratings if cells[rating.row]}
        covers = answered >= {rating.variant for rating in (*earlier, *plan.ratings)}
        if seen and covers and not any(cells[row] for row in seen):
            found[name] = "question"
    return replace(options, presumed=found) if found else options


def rubric_of(session: Session, sheet: RatingSheetRow) -> int | None:
    """The id of the rubric that an imported sheet's ratings are under."""
    return session.scalar(select(RatingRow.rubric_id).filter_by(sheet_id=sheet.id).limit(1))


def remove_added(session: Session, caller: Caller, sheet: RatingSheetRow, rubric_id: int) -> None:
    """Take out the questions that came with an undone sheet and now have no answer, which would void every score."""
    lineage = rubrics.lineage_by_id(session, rubric_id)
    added: set[str] = set()
    for before, after in zip(lineage.versions, lineage.versions[1:], strict=False):
        if (
            after.created_at
            and sheet.imported_at
            and sheet.created_at <= after.created_at <= sheet.imported_at
        ):
            added |= after.rubric.weights.keys() - before.rubric.weights.keys()
    if added and (unused := added - _answered(load(session, lineage))):
        rubric = lineage.newest.rubric
        if (kept := tuple(c for c in rubric.criteria if c.key not in unused)) and any(
            c.scale and c.weight for c in kept
        ):
            rubrics.revise(session, caller, lineage, rubric.model_copy(update={"criteria": kept}), None)


def _answered(ratings: Sequence[Rating]) -> set[str]:
    return {key for rating in ratings for key in rating.answers}


def _answers_alike(sheet: RatingSheet, column: str, criterion: Criterion, seen: Mapping[int, Rating]) -> bool:
    stated = stated_scale(sheet.heading(column))
    if stated and criterion.scale and not stated.fits(criterion.scale):
        return False
    then = [
        old.answers[criterion.key].level if criterion.key in old.answers else None for old in seen.values()
    ]
    try:
        now = [read_answer(criterion, sheet.columns[column][row], between=True).level for row in seen]
    except BadInput:
        return False
    return now == then and len(then) - then.count(None) >= _ENOUGH_ROWS
