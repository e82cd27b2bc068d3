"""The ratings that were submitted, one by one."""

import sys
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import Conflict
from agentgauge.features.ratings.blindness import in_sight
from agentgauge.features.ratings.rubrics import check_not_deleted, lineage_by_id, lineage_of
from agentgauge.features.ratings.stored import GivenAnswer, StoredRating, latest_ids, load
from agentgauge.formats.ratings.sheets import download_names
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.scores import variant_score
from agentgauge.store.database import Database, batches
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import VariantRow
from agentgauge.store.tables.ratings import RatingRow

_SAME_FORM = ("rubric_id", "rater_id", "variant_id", "character", "run_id", "occasion", "item")


@dataclass(frozen=True, slots=True)
class ListedRating:
    """A submitted rating with its answers.

    `answers` are as they were given, under `version` or earlier. `e` uses the weights of today.
    """

    id: int
    rater_id: int
    rater: str
    variant_id: int
    variant: str
    character: str | None
    run: str | None
    item: str | None
    player: bool
    version: int
    submitted_at: datetime
    answers: dict[str, GivenAnswer]
    e: float | None


def list_ratings(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    key: str,
    window: Window,
    variant: str | None = None,
    rater: str | None = None,
) -> Page[ListedRating]:
    """List the ratings under a rubric, newest first. `rater` is a part of a name, in any case."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        lineage = lineage_of(session, project_id, key)
        named = [] if variant is None else [VariantRow.name == variant]
        sight, sought = in_sight(session, caller, project_id, lineage.id), (rater or "").casefold()
        found = latest_ids(session, RatingRow.rubric_id == lineage.id, sight, *named)
        page = slice_of([id_ for id_, name in found if sought in name.casefold()], window)
        listed = {
            rating.id: _listed(lineage.newest.rubric, rating)
            for ids in batches(page.items)
            for rating in load(session, lineage, RatingRow.id.in_(ids))
        }
    return page.holding(listed[id_] for id_ in page.items)


def as_sheet(
    db: Database, caller: Caller, *, project_id: int, key: str
) -> tuple[list[str], list[list[object]]]:
    """The columns and rows of a rating sheet that can be imported again, oldest first."""
    ratings = list_ratings(db, caller, project_id=project_id, key=key, window=Window(sys.maxsize)).items
    asked = list(dict.fromkeys(criterion for rating in ratings for criterion in rating.answers))
    columns = ["rater", "variant", "character", "run", "timestamp", "rubric version"]
    columns += [name for criterion in asked for name in (criterion, f"{criterion} note")]
    names = download_names((rating.rater_id, rating.rater) for rating in ratings)
    rows: list[list[object]] = [
        [names[r.rater_id], r.variant, r.character, r.run]
        + [r.submitted_at.isoformat(timespec="seconds"), r.version]
        + [cell for criterion in asked for cell in _cells(r.answers.get(criterion))]
        + [r.item]
        for r in reversed(ratings)
    ]
    return [*columns, "item"], rows


def set_deleted(db: Database, caller: Caller, *, rating_id: int, deleted: bool) -> None:
    """Take one rating out of everything, or put it back. Its copies from other sheets go with it."""
    with db.write() as session:
        row = row_for(session, caller, RatingRow, rating_id, "write", "rating")
        same = session.scalars(select(RatingRow).filter_by(**{c: getattr(row, c) for c in _SAME_FORM})).all()
        rivals = (other for other in same if other is not row and other.sheet_id == row.sheet_id)
        if not deleted and row.deleted_at and any(other.deleted_at is None for other in rivals):
            raise Conflict("The rater has filled in this form again since, so the old answers stay deleted.")
        if not deleted:
            check_not_deleted(lineage_by_id(session, row.rubric_id))
        copies = [other for other in same if other.deleted_at == row.deleted_at and _is_copy(other, row)]
        moment = now() if deleted else None
        for copy in copies:
            copy.deleted_at = moment
        activity.note(session, caller, row.project_id, "deleted a rating" if deleted else "restored a rating")


def _is_copy(other: RatingRow, row: RatingRow) -> bool:
    """Whether `row` repeats all of `other`'s answers, as a later export does even if it has more columns."""
    said = row.answers or {}
    return all(
        key in said and {**said[key], "version": 0} == {**parts, "version": 0}
        for key, parts in (other.answers or {}).items()
    ) and (other is row or other.sheet_id is not None)


def _listed(rubric: Rubric, rating: StoredRating) -> ListedRating:
    return ListedRating(
        id=rating.id,
        rater_id=rating.rater_id,
        rater=rating.rater.name,
        variant_id=rating.variant_id,
        variant=rating.variant,
        character=rating.character,
        run=rating.run,
        item=rating.item,
        player=rating.player,
        version=rating.version,
        submitted_at=rating.submitted_at,
        answers={key: GivenAnswer.of(answer) for key, answer in rating.answers.items()},
        e=variant_score(rubric, [rating]).e,
    )


def _cells(answer: GivenAnswer | None) -> tuple[object, str]:
    if answer is None:
        return None, ""
    return "cannot judge" if answer.cannot_judge else answer.level, answer.note
