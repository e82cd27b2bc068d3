"""Finding the rater and the form that a request is about, for a signed-in user and an invited guest alike."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, Need, row_for
from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.ratings import links, members, raters, rubrics
from agentgauge.features.ratings.rubrics import Lineage
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RaterRow


@dataclass(frozen=True, slots=True)
class Subject:
    """What is rated. For a user, `variant` is an id; for a guest, the form's number in the invitation.

    Only a user chooses the `rubric`. An editor may enter the answers of another `rater`, by name.
    """

    variant: int
    character: str = ""
    run_id: int | None = None
    rubric: str = "game"
    rater: str | None = None


@dataclass(frozen=True, slots=True)
class Seat:
    """The rater and the form that a request is about.

    `variant` and the names of `runs` are as this rater may see them. `rater_id` is None before any answer.
    """

    project_id: int
    lineage: Lineage
    variant_id: int
    variant: str
    character: str
    run_id: int | None
    runs: dict[int, str]
    rater_id: int | None
    rater: str
    player: bool = False


def take_seat(session: Session, caller: Caller, subject: Subject, need: Need) -> Seat:
    """Check the caller's access, and find their rater and form."""
    seat = (_guest_seat if caller.user_id is None else _user_seat)(session, caller, subject, need)
    check_text(seat.character, "The character's name", "character", NAME_LENGTH)
    if seat.run_id is not None and seat.run_id not in seat.runs:
        raise NotFound(f"{seat.variant} has no run {seat.run_id}.", field="run_id")
    return seat


def _user_seat(session: Session, caller: Caller, subject: Subject, need: Need) -> Seat:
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
    return Seat(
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


def _guest_seat(session: Session, guest: Caller, subject: Subject, need: Need) -> Seat:
    link = links.opened(session, guest, need)
    if link.rater_id is None:
        raise Forbidden("This link is shared. Open it and join first, to get a form of your own.")
    variants = links.variants_of(session, link)
    if subject.variant not in variants:
        raise NotFound(f"This invitation has no form {subject.variant}.")
    variant_id, name = variants[subject.variant]
    return Seat(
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
