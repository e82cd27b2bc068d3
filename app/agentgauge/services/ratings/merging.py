"""How a sheet's ratings meet those that a project has. The sheets' service has checked the caller."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from agentgauge.formats.ratings.plan import SheetPlan
from agentgauge.formats.ratings.sheets import Sheet
from agentgauge.rating.answers import Rater, Rating, name_key
from agentgauge.rating.rubric import plain_text
from agentgauge.services import variants
from agentgauge.services.ratings import rubrics
from agentgauge.services.ratings.stored import encode, load
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RaterRow, RatingRow, RatingSheetRow
from agentgauge.wording import count, listing, nearest, quoted


def with_known_variants(session: Session, project_id: int, plan: SheetPlan) -> SheetPlan:
    """The plan with the project's spelling of a variant that differs only in case, so that it meets its runs."""
    known = {variant.name for variant in session.scalars(variants.shown(project_id))}
    spellings = {plain_text(name): name for name in sorted(known)}
    ratings = [
        r if r.variant in known else replace(r, variant=spellings.get(plain_text(r.variant), r.variant))
        for r in plan.ratings
    ]
    return replace(plan, ratings=ratings)


def with_known_raters(session: Session, project_id: int, sheet: Sheet, plan: SheetPlan) -> SheetPlan:
    """The plan without the rows of deleted raters, and with downloaded rows given back to their raters.

    A download has only the name of a member or an anonymous rater. Read as a new person, each would count twice.
    """
    ids, ratings = _rater_ids(session, project_id), plan.ratings
    if plan.rubric and not plan.new_rubric:
        keys = {id_: key for key, id_ in ids.items()}
        stored = load(session, rubrics.lineage_of(session, project_id, plan.rubric.key))
        authors = {(name_key(r.rater.name), r.subject, _levels(r)): keys[r.rater_id] for r in stored}
        found = ((r, authors.get((r.rater.key, r.subject, _levels(r)), r.rater.key)) for r in ratings)
        ratings = [
            r if r.rater.key in ids else replace(r, rater=Rater(key, r.rater.name)) for r, key in found
        ]
    everyone = session.scalars(select(RaterRow.key).filter_by(project_id=project_id))
    deleted = set(everyone) - set(ids)
    if names := {r.rater.key: quoted(r.rater.name) for r in ratings if r.rater.key in deleted}:
        sheet.file.warn(
            f"the rows of {count(len(names), 'deleted rater')} are left out ({listing(names.values(), 4)}). "
            "To count them, first restore or erase them under Ratings → Raters."
        )
    return replace(plan, ratings=[rating for rating in ratings if rating.rater.key not in deleted])


def overlap(session: Session, project_id: int, plan: SheetPlan) -> tuple[bool, list[str]]:
    """Whether the project has all these ratings already, and what to say of those that it has."""
    if plan.new_rubric or plan.rubric is None:
        return not plan.ratings, []
    ids = _rater_ids(session, project_id)
    lineage = rubrics.lineage_of(session, project_id, plan.rubric.key)
    stored = {(r.rater_id, r.subject): r for r in load(session, lineage)}
    sought = ((r, (ids.get(r.rater.key, 0), r.subject)) for r in plan.ratings)
    alike = Counter(_is_alike(rating, stored[key]) for rating, key in sought if key in stored)
    warnings = (
        (alike[True], f"The project already has {alike[True]:,} of these ratings. They count once."),
        (alike[False], f"This replaces {count(alike[False], 'earlier rating')} by the same raters."),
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
            "item": rating.item or "",
            "player": rating.player,
            "answers": encode(rating.answers.values(), lineage.newest.version),
        }
        for rating in ratings
    ]
    session.execute(insert(RatingRow), rows)


def _rater_ids(session: Session, project_id: int) -> dict[str, int]:
    query = select(RaterRow.key, RaterRow.id).filter_by(project_id=project_id, deleted_at=None)
    return dict(session.execute(query).all())


def _levels(rating: Rating) -> frozenset[tuple[str, int | None]]:
    return frozenset((key, answer.level) for key, answer in rating.answers.items())


def _is_alike(first: Rating, second: Rating) -> bool:
    same_answers = encode(first.answers.values(), 0) == encode(second.answers.values(), 0)
    return same_answers and first.player == second.player
