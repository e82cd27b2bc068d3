"""What a project's ratings add up to, beside those of other projects."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for, visible
from agentgauge.features.ratings.blindness import in_sight
from agentgauge.features.ratings.progress import open_questions
from agentgauge.features.ratings.rubrics import RubricVersions, lineage_by_id, lineage_of, traits_of
from agentgauge.features.ratings.stored import StoredRating, counting, load
from agentgauge.features.runs.variants import in_order, shown
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.scores import variant_score
from agentgauge.rating.summary import RatingSummary, summarise
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import ProjectRow, RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow, RubricRow

# As in a verdict, a run that is left out takes its ratings with it.
_RUN_COUNTS = RatingRow.run_id.is_(None) | ~(RunRow.hidden | RunRow.left_out)


@dataclass(frozen=True, slots=True)
class Unanswered:
    """A question that was added after these `raters` had rated the variant. `rated` counts all who have."""

    variant: str
    criterion: str
    title: str
    raters: tuple[str, ...]
    rated: int


@dataclass(frozen=True, slots=True)
class RatingResults:
    """What a project's ratings under one rubric add up to.

    Everything is scored under `version` of the rubric, whichever version asked the answers. `withheld` has the ids
    of the rated variants that the caller, a rater, must rate before seeing them.
    """

    rubric: Rubric
    version: int
    newest_version: int
    variant_ids: dict[str, int]
    withheld: dict[str, int]
    summary: RatingSummary
    unanswered: tuple[Unanswered, ...]


@dataclass(frozen=True, slots=True)
class ProjectScore:
    """A project's newest variant that has an E, under that project's own weights.

    Unless `same_weights`, `e` cannot be compared with ours; `reweighted` is what our weights make of it.
    """

    project_id: int
    project: str
    variant: str
    game_type: str | None
    traits: str
    e: float
    place: float
    same_weights: bool
    reweighted: float | None


def rated_rubrics(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    """List the keys of the rubrics that have ratings, the most recently used first."""
    query = (
        counting(RatingRow.project_id == project_id)
        .join(RubricRow, RubricRow.id == RatingRow.rubric_id)
        .with_only_columns(RubricRow.key)
        .group_by(RubricRow.key)
        .order_by(func.max(RatingRow.submitted_at).desc())
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return list(session.scalars(query))


def last_rubric(db: Database, caller: Caller, *, project_id: int) -> str:
    """Find the key of the rubric last rated with or, with no ratings, of the built-in one."""
    return next(iter(rated_rubrics(db, caller, project_id=project_id)), GAME.key)


def rated_variants(db: Database, caller: Caller, *, project_id: int, key: str) -> list[str]:
    """List the variants with ratings under a rubric that the caller may see."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        rubric_id = lineage_of(session, project_id, key).id
        rated = counting(RatingRow.rubric_id == rubric_id, in_sight(session, caller, project_id, rubric_id))
        return list(session.scalars(rated.with_only_columns(VariantRow.name).distinct()))


def get(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    key: str,
    version: int | None = None,
    builds: Collection[str] | None = None,
) -> RatingResults:
    """Add up the ratings of these `builds`, or of all variants."""
    named = [] if builds is None else [VariantRow.project_id == project_id, VariantRow.name.in_(builds)]
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        lineage = lineage_of(session, project_id, key)
        sight = in_sight(session, caller, project_id, lineage.id)
        ratings = load(session, lineage, sight, _RUN_COUNTS, *named)
        unseen = counting(RatingRow.rubric_id == lineage.id, ~sight)
        withheld = dict(
            session.execute(unseen.with_only_columns(VariantRow.name, VariantRow.id).distinct()).all()
        )
        listed = shown(project_id).with_only_columns(VariantRow.id, VariantRow.name, VariantRow.left_out)
        variants = in_order(session, project_id, session.execute(listed))
    asked, ids = lineage.at(version), {row.name: row.id for row in variants}
    summary = summarise(
        asked.rubric, ratings, list(ids), left_out={row.name for row in variants if row.left_out}
    )
    rated = {variant.name: ids[variant.name] for variant in summary.variants}
    unanswered = tuple(_unanswered(lineage, ratings, summary)) if asked is lineage.newest else ()
    return RatingResults(
        asked.rubric, asked.version, lineage.newest.version, rated, withheld, summary, unanswered
    )


def across_projects(db: Database, caller: Caller, *, project_id: int, key: str) -> list[ProjectScore]:
    """Score each of the caller's projects that rates with a rubric of this key: the same weights first, then by E."""
    query = select(RubricRow.id, ProjectRow).join(ProjectRow).where(visible(caller))
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        ours = lineage_of(session, project_id, key).newest.rubric
        rows = session.execute(query.where(RubricRow.key == key, ProjectRow.deleted_at.is_(None))).all()
        scores = [_project_score(session, caller, rubric_id, project, ours) for rubric_id, project in rows]
    return sorted(filter(None, scores), key=lambda score: (not score.same_weights, -score.place))


def _unanswered(
    lineage: RubricVersions, ratings: Iterable[StoredRating], summary: RatingSummary
) -> Iterator[Unanswered]:
    """List the questions that raters have still to answer, the newest variant's first."""
    raters: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for rating in ratings:
        for criterion in open_questions(lineage, rating):
            raters[rating.variant, criterion.key][rating.rater_id] = rating.rater.name
    for variant in reversed(summary.variants):
        for criterion in lineage.newest.rubric.criteria:
            if names := raters.get((variant.name, criterion.key)):
                yield Unanswered(
                    variant.name, criterion.key, criterion.title, tuple(names.values()), variant.raters
                )


def _project_score(
    session: Session, caller: Caller, rubric_id: int, project: ProjectRow, ours: Rubric
) -> ProjectScore | None:
    lineage = lineage_by_id(session, rubric_id)
    rubric = lineage.newest.rubric
    sight = in_sight(session, caller, project.id, rubric_id)
    rated = VariantRow.id.in_(select(RatingRow.variant_id).filter_by(rubric_id=rubric_id).where(sight))
    counted = session.execute(
        shown(project.id).with_only_columns(VariantRow.id, VariantRow.name).where(rated, ~VariantRow.left_out)
    )
    for variant in reversed(in_order(session, project.id, counted)):
        ratings = load(session, lineage, RatingRow.variant_id == variant.id, _RUN_COUNTS)
        if (e := variant_score(rubric, ratings).e) is not None:
            return ProjectScore(
                project_id=project.id,
                project=project.name,
                variant=variant.name,
                game_type=rubric.game_type.name if rubric.game_type else None,
                traits=traits_of(session, project.id).traits.describe(),
                e=e,
                place=rubric.place(e),
                same_weights=rubric.weighs_like(ours),
                reweighted=variant_score(ours, ratings).e,
            )
    return None
