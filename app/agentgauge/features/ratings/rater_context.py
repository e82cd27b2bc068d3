"""Finding the rater and the form that a request is about, for a signed-in user and an invited guest alike."""

from dataclasses import dataclass, replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, Need, row_for
from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.journals.evidence import variant_agents
from agentgauge.features.ratings import links, members, raters, rubrics
from agentgauge.features.ratings.rubrics import RubricVersions
from agentgauge.features.ratings.veil import BlindGuest
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RaterRow, RatingRow


@dataclass(frozen=True, slots=True)
class RatingSubject:
    """What is rated. For a user, `variant` is an id; for a guest, the form's number in the invitation.

    Only a user chooses the `rubric`. An editor may enter the answers of another `rater`, by name.
    """

    variant: int
    character: str = ""
    run_id: int | None = None
    rubric: str = "game"
    rater: str | None = None


@dataclass(frozen=True, slots=True)
class RaterContext:
    """The rater and the form that a request is about.

    `variant` and the names of `runs` are as this rater may see them. `rater_id` is None before any answer.
    """

    project_id: int
    lineage: RubricVersions
    variant_id: int
    variant: str
    character: str
    run_id: int | None
    runs: dict[int, str]
    rater_id: int | None
    rater: str
    player: bool = False


def resolve_rater(session: Session, caller: Caller, subject: RatingSubject, need: Need) -> RaterContext:
    """Check the caller's access, and find their rater and form."""
    context = (_guest_context if caller.user_id is None else _user_context)(session, caller, subject, need)
    check_text(context.character, "The character's name", "character", NAME_LENGTH)
    if context.run_id is not None and context.run_id not in context.runs:
        raise NotFound(f"{context.variant} has no run {context.run_id}.", field="run_id")
    return context


def _user_context(session: Session, caller: Caller, subject: RatingSubject, need: Need) -> RaterContext:
    variant = row_for(
        session, caller, VariantRow, subject.variant, "write" if subject.rater else need, "variant"
    )
    project_id, name = variant.project_id, subject.rater or caller.name
    key = (
        raters.checked_key_for(session, project_id, name, "rater")
        if subject.rater
        else raters.user_key(caller)
    )
    writes = need != "read"
    if writes and not subject.rater:
        members.welcome_editor(session, caller, project_id)
    rater = (
        raters.ensure(session, project_id, key, name) if writes else raters.with_key(session, project_id, key)
    )
    return RaterContext(
        project_id=project_id,
        lineage=(rubrics.in_use if writes else rubrics.lineage_of)(session, project_id, subject.rubric),
        variant_id=variant.id,
        variant=variant.name,
        character=subject.character.strip(),
        run_id=subject.run_id,
        runs=_runs(session, variant.id, hide_names=False),
        rater_id=rater.id if rater else None,
        rater=rater.name if rater else name,
    )


def _guest_context(session: Session, guest: Caller, subject: RatingSubject, need: Need) -> RaterContext:
    link = links.opened(session, guest, need)
    if link.rater_id is None:
        raise Forbidden("This link is shared. Open it and join first, to get a form of your own.")
    variants = links.variants_of(session, link)
    if subject.variant not in variants:
        raise NotFound(f"This invitation has no form {subject.variant}.")
    variant_id, name = variants[subject.variant]
    return RaterContext(
        project_id=link.project_id,
        lineage=rubrics.lineage_by_id(session, link.rubric_id),
        variant_id=variant_id,
        variant=name,
        character=subject.character.strip(),
        run_id=subject.run_id,
        runs={} if link.player else _runs(session, variant_id, hide_names=link.hide_names),
        rater_id=link.rater_id,
        rater=session.get_one(RaterRow, link.rater_id).name,
        player=link.player,
    )


def _runs(session: Session, variant_id: int, *, hide_names: bool) -> dict[int, str]:
    query = select(RunRow.id, RunRow.name).where(RunRow.variant_id == variant_id, ~RunRow.hidden)
    runs = enumerate(session.execute(query.order_by(RunRow.id)), 1)
    return {id_: f"Run {number}" if hide_names else name for number, (id_, name) in runs}


def real_subject(db: Database, caller: Caller, subject: RatingSubject) -> RatingSubject:
    """Return the subject with the real name of the character that a blind rater means.

    A `veiled` service calls it before its transaction. It also gives the veil the variant's characters.
    """
    if not isinstance(caller, BlindGuest):
        return subject
    with db.read() as session:
        context = resolve_rater(session, caller, subject, "read")
        query = select(RatingRow.character).filter_by(variant_id=context.variant_id)
        rated = session.scalars(query.group_by(RatingRow.character).order_by(func.min(RatingRow.id))).all()
    agents = [] if context.player else variant_agents(db, variant_id=context.variant_id)
    caller.veil.add_characters([*agents, *rated])
    return replace(subject, character=caller.veil.character(context.character))
