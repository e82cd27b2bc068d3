"""How a sheet's ratings meet those that a project has. The sheets' service has checked the caller."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from agentgauge.features.ratings import raters, recognition, rubrics
from agentgauge.features.ratings.stored import encode, given_parts, load
from agentgauge.features.runs import variants
from agentgauge.formats.ratings.plan import SheetPlan
from agentgauge.formats.ratings.sheets import SheetRating
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.answers import Answer, Rater, Rating
from agentgauge.rating.rubric import plain_text
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RaterRow, RatingRow, RatingSheetRow
from agentgauge.wording import count, listing, nearest, quoted


def with_known_variants(session: Session, project_id: int, plan: SheetPlan) -> SheetPlan:
    """The plan with the project's spelling of a variant that differs only in case, so that it meets its runs."""
    known = set(variants.names_in(session, project_id))
    spellings = {plain_text(name): name for name in sorted(known)}
    ratings = [
        r if r.variant in known else replace(r, variant=spellings.get(plain_text(r.variant), r.variant))
        for r in plan.ratings
    ]
    return replace(plan, ratings=ratings)


def with_known_raters(session: Session, project_id: int, sheet: RatingSheet, plan: SheetPlan) -> SheetPlan:
    """The plan without the rows of deleted raters, and with the rows seen before given back to their raters."""
    usual = raters.usual_keys(session, project_id, (rating.rater.key for rating in plan.ratings))
    respelt = [
        r
        if usual.get(r.rater.key, r.rater.key) == r.rater.key
        else replace(r, rater=Rater(usual[r.rater.key], r.rater.name))
        for r in plan.ratings
    ]
    plan = replace(plan, ratings=respelt)
    ids, ratings = raters.ids_by_key(session, project_id), plan.ratings
    if ratings and plan.rubric and not plan.new_rubric:
        earlier = recognition.earlier_ratings(
            session, rubrics.lineage_of(session, project_id, plan.rubric.key)
        )
        ratings = _in_former_variant(session, project_id, sheet, plan, earlier)
        ratings = recognition.recognised(sheet, _under_former_names(sheet, ratings, earlier), earlier)
    everyone = session.scalars(select(RaterRow.key).filter_by(project_id=project_id))
    deleted = set(everyone) - set(ids)
    if names := {r.rater.key: quoted(r.rater.name) for r in ratings if r.rater.key in deleted}:
        sheet.file.warn(
            "deleted_raters",
            f"the rows of {count(len(names), 'deleted rater')} are left out ({listing(names.values(), 4)}).",
            hint="To count them, first restore or erase them under Ratings → Raters.",
        )
    return replace(plan, ratings=[rating for rating in ratings if rating.rater.key not in deleted])


def _in_former_variant(
    session: Session,
    project_id: int,
    sheet: RatingSheet,
    plan: SheetPlan,
    earlier: Sequence[recognition.EarlierRating],
) -> Sequence[SheetRating]:
    """Put the rows in the variant that they were imported under before.

    A later export often has another file name, which must not make its rows a new variant.
    """
    known = set(variants.names_in(session, project_id))
    is_named = sheet.file.options.variant or any(column.role == "variant" for column in plan.columns)
    if is_named or plan.ratings[0].variant in known:
        return plan.ratings
    if (variant := recognition.former_variant(sheet, plan.ratings, earlier)) is None:
        return plan.ratings
    sheet.file.warn(
        "former_variant",
        f"it has responses that were imported under {quoted(variant)}, so all its rows go there.",
    )
    return [replace(rating, variant=variant) for rating in plan.ratings]


def _under_former_names(
    sheet: RatingSheet, ratings: Sequence[SheetRating], earlier: Sequence[recognition.EarlierRating]
) -> Sequence[SheetRating]:
    """Keep rows under the variant's name that an earlier sheet gave them.

    A build that was renamed in the sheet must not get the same responses under both names.
    """
    if sheet.file.options.variant or sheet.is_download:
        return ratings
    former = recognition.former_names(ratings, earlier)
    for new, old in dict.fromkeys((ratings[n].variant, name) for n, name in former.items()):
        sheet.file.warn(
            "former_variant",
            f"rows of {quoted(new)} were imported under {quoted(old)}, so they stay there.",
            hint="To change that, rename the variant in the project, or first undo the earlier sheet.",
        )
    return [replace(r, variant=former[n]) if n in former else r for n, r in enumerate(ratings)]


def overlap(session: Session, project_id: int, plan: SheetPlan) -> tuple[bool, list[str]]:
    """Whether the project has all these ratings already, and what to say of those that it has."""
    if plan.new_rubric or plan.rubric is None:
        return not plan.ratings, []
    ids = raters.ids_by_key(session, project_id)
    lineage = rubrics.lineage_of(session, project_id, plan.rubric.key)
    stored = {(r.rater_id, r.subject): r for r in load(session, lineage)}
    sought = ((r, (ids.get(r.rater.key, 0), r.subject)) for r in plan.ratings)
    asked = {key for rating in plan.ratings for key in rating.answers}
    alike = Counter(_is_alike(rating, stored[key], asked) for rating, key in sought if key in stored)
    warnings = (
        (alike[True], f"The project already has {alike[True]:,} of these ratings. They count once."),
        (alike[False], f"This replaces {count(alike[False], 'earlier rating')} by the same raters."),
    )
    return alike[True] == len(plan.ratings), [warning for cases, warning in warnings if cases]


def new_variants(session: Session, project_id: int, plan: SheetPlan) -> list[str]:
    """Warn of the variants that importing would add. Ratings of a misspelt variant would never meet its runs."""
    known = variants.names_in(session, project_id)
    new = [name for name in dict.fromkeys(rating.variant for rating in plan.ratings) if name not in known]
    if not (known and new):
        return []
    return [
        f"The project has no variant {listing(map(quoted, new), 4, 'or')}, so importing adds "
        f"{'it' if len(new) == 1 else 'them'}.{nearest(new[0], known)}"
    ]


def store(
    session: Session, row: RatingSheetRow, lineage: rubrics.RubricVersions, ratings: Sequence[SheetRating]
) -> None:
    project_id = row.project_id
    before = {variant.id for variant in session.scalars(variants.shown(project_id))}
    names = dict.fromkeys(rating.variant for rating in ratings)
    variant_ids = {name: variants.ensure(session, project_id, name).id for name in names}
    known = raters.ids_by_key(session, project_id)
    if strangers := {r.rater.key: r.rater.name for r in ratings if r.rater.key not in known}:
        people = [{"project_id": project_id, "key": key, "name": name} for key, name in strangers.items()]
        session.execute(insert(RaterRow), people)
    rater_ids = raters.ids_by_key(session, project_id)
    row.made_variant_ids = [id_ for id_ in variant_ids.values() if id_ not in before]
    row.content, row.ratings, row.imported_at = None, len(ratings), now()
    shared = {"project_id": project_id, "rubric_id": lineage.id, "sheet_id": row.id, "submitted_at": now()}
    kept = _unasked_answers(session, lineage, ratings)
    rows = [
        {
            **shared,
            "rater_id": rater_ids[rating.rater.key],
            "variant_id": variant_ids[rating.variant],
            "character": rating.character or "",
            "occasion": rating.run or "",
            "item": rating.item or "",
            "player": rating.player,
            "response": dict(rating.response) or None,
            "answers": encode(
                kept.get((rater_ids[rating.rater.key], rating.subject), {})
                | {
                    key: replace(a, version=a.version or lineage.newest.version)
                    for key, a in rating.answers.items()
                }
            ),
        }
        for rating in ratings
    ]
    session.execute(insert(RatingRow), rows)


def _unasked_answers(
    session: Session, lineage: rubrics.RubricVersions, ratings: Sequence[Rating]
) -> dict[tuple[int, object], dict[str, Answer]]:
    """By rater and subject, the stored answers to questions that the sheet lacks. Its rows do not undo them."""
    asked = {key for rating in ratings for key in rating.answers}
    return {
        (stored.rater_id, stored.subject): {key: it for key, it in stored.answers.items() if key not in asked}
        for stored in load(session, lineage)
    }


def _is_alike(new: Rating, stored: Rating, asked: Collection[str]) -> bool:
    before = {key: given_parts(answer) for key, answer in stored.answers.items() if key in asked}
    after = {key: given_parts(answer) for key, answer in new.answers.items()}
    return before == after and new.player == stored.player
