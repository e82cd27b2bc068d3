"""How a sheet's ratings meet those that a project has. The sheets' service has checked the caller."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from agentgauge.formats.ratings.plan import SheetPlan
from agentgauge.rating.answers import Rating
from agentgauge.services import variants
from agentgauge.services.ratings import rubrics
from agentgauge.services.ratings.stored import encode, load
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RaterRow, RatingRow, RatingSheetRow
from agentgauge.wording import count, listing, nearest, quoted


def overlap(session: Session, project_id: int, plan: SheetPlan) -> tuple[bool, list[str]]:
    """Whether the project has all these ratings already, and what to say of those that it has."""
    if plan.new_rubric or plan.rubric is None:
        return False, []
    ids = _rater_ids(session, project_id)
    lineage = rubrics.lineage_of(session, project_id, plan.rubric.key)
    stored = {(r.rater_id, r.variant, r.character, r.run): r for r in load(session, lineage)}
    sought = ((r, (ids.get(r.rater.key, 0), r.variant, r.character, r.run)) for r in plan.ratings)
    alike = Counter(_is_alike(rating, stored[key]) for rating, key in sought if key in stored)
    gone = select(RaterRow.key).where(RaterRow.project_id == project_id, RaterRow.deleted_at.is_not(None))
    returning = {rating.rater.key for rating in plan.ratings} & set(session.scalars(gone)) - set(ids)
    warnings = (
        (alike[True], f"The project already has {alike[True]:,} of these ratings. They count once."),
        (alike[False], f"This replaces {count(alike[False], 'earlier rating')} by the same raters."),
        (len(returning), f"This brings back {count(len(returning), 'deleted rater')}."),
    )
    return alike[True] == len(plan.ratings), [warning for cases, warning in warnings if cases]


def new_variants(session: Session, project_id: int, plan: SheetPlan) -> list[str]:
    """Ratings of a misspelt variant would never meet its runs."""
    known = [variant.name for variant in session.scalars(variants.shown(project_id))]
    new = [name for name in dict.fromkeys(rating.variant for rating in plan.ratings) if name not in known]
    if not (known and new):
        return []
    return [
        f"The project has no variant {listing(map(quoted, new), 4, 'or')}, so importing adds "
        f"{'it' if len(new) == 1 else 'them'}.{nearest(new[0], known)}"
    ]


def store(session: Session, row: RatingSheetRow, lineage: rubrics.Lineage, ratings: Sequence[Rating]) -> None:
    project_id = row.project_id
    before = {variant.id for variant in session.scalars(variants.shown(project_id))}
    names = dict.fromkeys(rating.variant for rating in ratings)
    variant_ids = {name: variants.ensure(session, project_id, name).id for name in names}
    known = _rater_ids(session, project_id)
    if strangers := {r.rater.key: r.rater.name for r in ratings if r.rater.key not in known}:
        people = [{"project_id": project_id, "key": key, "name": name} for key, name in strangers.items()]
        session.execute(insert(RaterRow), people)
    rater_ids = _rater_ids(session, project_id)
    row.made_variant_ids = [id_ for id_ in variant_ids.values() if id_ not in before]
    row.content, row.ratings, row.imported_at = None, len(ratings), now()
    shared = {"project_id": project_id, "rubric_id": lineage.id, "sheet_id": row.id, "submitted_at": now()}
    rows = [
        {
            **shared,
            "rater_id": rater_ids[rating.rater.key],
            "variant_id": variant_ids[rating.variant],
            "character": rating.character or "",
            "occasion": rating.run or "",
            "player": rating.player,
            "answers": encode(rating.answers.values(), lineage.newest.version),
        }
        for rating in ratings
    ]
    session.execute(insert(RatingRow), rows)


def _rater_ids(session: Session, project_id: int) -> dict[str, int]:
    query = select(RaterRow.key, RaterRow.id).filter_by(project_id=project_id, deleted_at=None)
    return dict(session.execute(query).all())


def _is_alike(first: Rating, second: Rating) -> bool:
    same_answers = encode(first.answers.values(), 0) == encode(second.answers.values(), 0)
    return same_answers and first.player == second.player
