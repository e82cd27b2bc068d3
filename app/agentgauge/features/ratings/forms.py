"""The rating form: opening it, keeping a draft, submitting and amending."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, Forbidden
from agentgauge.features.journals.evidence import (
    VariantEvidence,
    VariantLines,
    known_lines,
    variant_evidence,
    variant_lines,
)
from agentgauge.features.ratings import rubrics
from agentgauge.features.ratings.progress import open_questions
from agentgauge.features.ratings.rater_context import RaterContext, RatingSubject, real_subject, resolve_rater
from agentgauge.features.ratings.stored import Decoder, GivenAnswer, StoredRating, encode, load
from agentgauge.features.ratings.veil import BlindGuest, OwnWords, Veil, veil_of, veiled
from agentgauge.features.runs import variants
from agentgauge.rating.amending import Reply as Reply
from agentgauge.rating.amending import amended
from agentgauge.rating.answers import Answer, Rater, Rating, check_answer, check_complete, on_form
from agentgauge.rating.masking import Verbatim
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.scores import RubricScore, variant_score
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.wording import nearest, quoted


@dataclass(frozen=True, slots=True)
class SubmittedPart:
    character: str | None
    run_id: int | None


@dataclass(frozen=True, slots=True)
class OtherRating:
    rater: str
    answers: dict[str, GivenAnswer]


@dataclass(frozen=True, slots=True)
class RatingForm:
    """One rater's form for a variant, a character or a run.

    `answers` and their `score` are the draft's if there is one, else those submitted. `others` stays empty until
    this rater has submitted this very form, and always for players. `submitted` lists the forms that the rater has
    sent in on this variant, and that have no new question. `new_questions` has the keys of those added since this
    form was submitted. `earlier` has the answers that still count though this version does not offer their level. A
    browser keeps unsaved answers under `draft_key`, which is the same for this rater and this form on every link.
    """

    variant: Verbatim[str]
    character: str | None
    run_id: int | None
    rater: str
    player: bool
    rubric: Rubric
    version: int
    answers: dict[str, GivenAnswer]
    score: RubricScore
    is_draft: bool
    submitted_at: datetime | None
    others: tuple[OtherRating, ...]
    submitted: tuple[SubmittedPart, ...]
    characters: tuple[str, ...]
    runs: dict[int, str]
    new_questions: tuple[str, ...]
    earlier: dict[str, GivenAnswer]
    draft_key: Verbatim[str]


def begin(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    key: str,
    is_new: bool = False,
    game_type: str = "",
    seen: int | None = None,
) -> int:
    """Apply the game type's weights to the rubric, and return the id of the variant to rate.

    It is made only if it `is_new`, so that a mistyped name makes none.
    """
    with db.write() as session:
        project_for(session, caller, project_id, "rate")
        if not is_new and variant.strip() not in (known := variants.names_in(session, project_id)):
            message = (
                f"This project has no variant {quoted(variant)}." if variant.strip() else "Name a variant."
            )
            raise BadInput(message, hint=nearest(variant, known), field="variant")
        variant_id = _variant_id(session, caller, project_id, variant)
        lineage = rubrics.in_use(session, project_id, key)
        rubric = lineage.newest.rubric
        if game_type and (weighted := rubric.for_game_type(game_type)) != rubric:
            project_for(session, caller, project_id, "write")
            rubrics.revise(session, caller, lineage, weighted, seen)
        return variant_id


@veiled
def open_form(
    db: Database, caller: Caller, *, subject: RatingSubject, version: int | None = None
) -> RatingForm:
    subject = real_subject(db, caller, subject)
    with db.read() as session:
        return _form(session, caller, resolve_rater(session, caller, subject, "read"), version)


@veiled
def save(
    db: Database,
    caller: Caller,
    *,
    subject: RatingSubject,
    replies: Mapping[str, Reply],
    version: int | None = None,
    draft: bool = False,
) -> RatingForm:
    """Submit the form, or keep it as a draft, which leaves any submitted answers as they are.

    `version` is that of the rubric on the rater's screen, which may have been edited meanwhile.
    A question that has no reply keeps its answer.
    """
    subject = real_subject(db, caller, subject)
    with db.write() as session:
        return _save(db, session, caller, subject, replies, version, draft)


def save_by_name(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    subject: RatingSubject,
    replies: Mapping[str, Reply],
    version: int | None = None,
    draft: bool = False,
) -> RatingForm:
    """Save a form as `save` does, on the variant of this name in place of the subject's.

    It is made if the form is accepted.
    """
    with db.write() as session:
        subject = replace(subject, variant=_variant_id(session, caller, project_id, variant))
        return _save(db, session, caller, subject, replies, version, draft)


@veiled
def cite(
    db: Database,
    caller: Caller,
    *,
    subject: RatingSubject,
    key: str,
    add: Sequence[str],
    drop: Iterable[str] = (),
) -> None:
    """Change, in the draft, the journal lines that one answer cites."""
    subject, key = real_subject(db, caller, subject), veil_of(caller).key(key)
    with db.write() as session:
        context = resolve_rater(session, caller, subject, "rate")
        asked, own = context.lineage.newest, _own(context, _ratings(session, context))
        criterion = asked.rubric.criterion(key)
        row = _row(session, context)
        answers = _latest(context, row, own)
        answer = answers.get(key) or Answer(criterion, version=asked.version)
        dropped = set(drop)
        lines = dict.fromkeys([*(line for line in answer.lines if line not in dropped), *add])
        answers[key] = replace(answer, lines=tuple(lines))
        check_answer(answers[key])
        _check_lines(db, context, key, add)
        _keep_draft(session, context, row, answers, own)


def _variant_id(session: Session, caller: Caller, project_id: int, name: str) -> int:
    """Find or make the variant of this name.

    A rater may rate the variants that there are. Only an editor may make one.
    """
    project_for(session, caller, project_id, "rate")
    known = session.scalar(variants.shown(project_id).where(VariantRow.name == name.strip()))
    if known is None:
        project_for(session, caller, project_id, "write")
    return (known or variants.ensure(session, project_id, name)).id


def _save(
    db: Database,
    session: Session,
    caller: Caller,
    subject: RatingSubject,
    replies: Mapping[str, Reply],
    version: int | None,
    draft: bool,
) -> RatingForm:
    context = resolve_rater(session, caller, subject, "rate")
    asked, own, veil = context.lineage.at(version), _own(context, _ratings(session, context)), veil_of(caller)
    mask = veil.mask if isinstance(caller, BlindGuest) else None
    row = _row(session, context)
    answers = _latest(context, row, own)
    for shown_key, reply in replies.items():
        key = veil.key(shown_key)
        answers[key] = amended(answers.get(key), reply, asked.rubric.criterion(key), asked.version, mask)
        _check_lines(db, context, key, reply.lines or ())
    if draft:
        _keep_draft(session, context, row, answers, own)
    else:
        check_complete(asked.rubric, answers)
        places = {criterion.key: place for place, criterion in enumerate(asked.rubric.criteria)}
        in_order = sorted(answers, key=lambda key: places.get(key, -1))
        row = row or _new_row(session, context)
        row.answers = encode({key: answers[key] for key in in_order if answers[key].given})
        row.draft, row.submitted_at, row.player = None, now(), context.player
    session.flush()
    return _form(session, caller, context, version)


def _keep_draft(
    session: Session,
    context: RaterContext,
    row: RatingRow | None,
    answers: Mapping[str, Answer],
    own: Rating | None,
) -> None:
    """Store the form's draft.

    A draft holds the answers that differ from those submitted. One that was taken back is there, empty.
    """
    submitted = own.answers if own else {}
    changed = {
        key: answer
        for key, answer in answers.items()
        if (answer != submitted[key] if key in submitted else answer.given)
    }
    if row or changed:
        (row or _new_row(session, context)).draft = encode(changed) or None


def _check_lines(db: Database, context: RaterContext, key: str, lines: Sequence[str]) -> None:
    known = known_lines(db, variant_id=context.variant_id, refs=lines) if lines and context.runs else []
    if strays := [line for line in lines if line not in known]:
        raise BadInput(f"The journals of {context.variant} have no line {strays[0]}.", field=key)


def _form(session: Session, caller: Caller, context: RaterContext, version: int | None) -> RatingForm:
    asked, ratings = context.lineage.at(version), _ratings(session, context)
    row, own = _row(session, context), _own(context, ratings)
    answers = _latest(context, row, own)
    offered = on_form(asked.rubric, answers)
    earlier = {
        key: GivenAnswer.of(answer)
        for key, answer in answers.items()
        if key in asked.rubric.scales and answer.settled and not (key in offered and offered[key].settled)
    }
    mine = [r for r in ratings if r.rater_id == context.rater_id and not open_questions(context.lineage, r)]
    others = [r for r in ratings if own and not r.player and r is not own and _on_same_thing(context, r)]
    characters = {rating.character for rating in ratings if rating.character}
    return RatingForm(
        variant=context.variant,
        character=context.character or None,
        run_id=context.run_id,
        rater=context.rater,
        player=context.player,
        rubric=asked.rubric,
        version=asked.version,
        answers={key: _own_answer(caller, answer) for key, answer in offered.items()},
        score=variant_score(asked.rubric, [Rating(Rater("", context.rater), context.variant, answers)]),
        is_draft=row is not None and row.draft is not None,
        submitted_at=own.submitted_at if own else None,
        others=tuple(OtherRating(other.rater.name, _shown(other.answers)) for other in others),
        submitted=tuple(
            dict.fromkeys(
                SubmittedPart(rating.character, rating.run_id) for rating in mine if _is_form(rating)
            )
        ),
        characters=tuple(sorted(characters, key=veil_of(caller))),
        runs=context.runs,
        new_questions=tuple(c.key for c in open_questions(context.lineage, own)) if own else (),
        earlier=earlier,
        draft_key=_draft_key(session, caller, context),
    )


def _draft_key(session: Session, caller: Caller, context: RaterContext) -> str:
    """Make the key under which a browser keeps this form's draft.

    It includes the project's time of creation, which no guest knows, so that they cannot work out the variant's id.
    """
    born = session.get_one(ProjectRow, context.project_id).created_at
    who = f"user {caller.user_id}" if caller.user_id else f"rater {context.rater_id}"
    return digest(
        repr(
            (born.isoformat(), who, context.lineage.id, context.variant_id, context.character, context.run_id)
        )
    )


def _shown(answers: Mapping[str, Answer]) -> dict[str, GivenAnswer]:
    return {key: GivenAnswer.of(answer) for key, answer in answers.items()}


def _own_answer(caller: Caller, answer: Answer) -> GivenAnswer:
    """Show a rater their own answer.

    A note from a sheet, or from a form that showed the name, is masked like anybody else's.
    """
    is_own = answer.blind and isinstance(caller, BlindGuest)
    return GivenAnswer.of(replace(answer, note=OwnWords(answer.note)) if is_own else answer)


def _latest(context: RaterContext, row: RatingRow | None, own: Rating | None) -> dict[str, Answer]:
    """The submitted answers with the draft over them, each as it was given, whether or not it is still asked."""
    draft = Decoder(context.lineage)(row.draft) if row and row.draft else {}
    return {**(own.answers if own else {}), **draft}


def _ratings(session: Session, context: RaterContext) -> list[StoredRating]:
    """The rater's own ratings of the variant and, for a judge, those of the other judges."""
    own = RatingRow.rater_id == context.rater_id
    whose = own if context.player else own | ~RatingRow.player
    return load(session, context.lineage, RatingRow.variant_id == context.variant_id, whose)


def _own(context: RaterContext, ratings: Iterable[StoredRating]) -> StoredRating | None:
    return next((r for r in ratings if r.rater_id == context.rater_id and _on_same_thing(context, r)), None)


def _is_form(rating: StoredRating) -> bool:
    """Whether a form could have made this rating.

    No form is about a sheet's item, or a run that only the sheet knows.
    """
    return rating.run_id is not None or not (rating.run or rating.item)


def _on_same_thing(context: RaterContext, rating: StoredRating) -> bool:
    return (
        _is_form(rating) and rating.run_id == context.run_id and (rating.character or "") == context.character
    )


def _identity(context: RaterContext) -> dict[str, Any]:
    return {
        "rubric_id": context.lineage.id,
        "rater_id": context.rater_id,
        "variant_id": context.variant_id,
        "character": context.character,
        "run_id": context.run_id,
    }


def _row(session: Session, context: RaterContext) -> RatingRow | None:
    """The form's row. One that a merger brought is covered by a new one, so that the merger can be undone."""
    query = select(RatingRow).filter_by(sheet_id=None, deleted_at=None, **_identity(context))
    query = query.where(RatingRow.merger_id.is_(None) | RatingRow.draft.is_not(None))
    later = RatingRow.submitted_at.desc().nulls_last()
    return session.scalar(query.order_by(RatingRow.draft.is_(None), later, RatingRow.id))


def _new_row(session: Session, context: RaterContext) -> RatingRow:
    row = RatingRow(project_id=context.project_id, player=context.player, **_identity(context))
    session.add(row)
    return row


@veiled
def evidence_figures(db: Database, caller: Caller, *, subject: RatingSubject) -> VariantEvidence:
    """Load the form's journal evidence. A guest reaches that of the invited variants, and a player none."""
    context = _judges_context(db, caller, subject)
    return variant_evidence(
        db,
        variant_id=context.variant_id,
        run_id=context.run_id,
        character=context.character,
        read_as=_veil(caller),
    )


@veiled
def evidence_lines(
    db: Database, caller: Caller, *, subject: RatingSubject, query: Mapping[str, str]
) -> VariantLines:
    context = _judges_context(db, caller, subject)
    return variant_lines(db, variant_id=context.variant_id, query=query, read_as=_veil(caller))


def _veil(caller: Caller) -> Veil | None:
    return caller.veil if isinstance(caller, BlindGuest) else None


def _judges_context(db: Database, caller: Caller, subject: RatingSubject) -> RaterContext:
    subject = real_subject(db, caller, subject)
    with db.read() as session:
        context = resolve_rater(session, caller, subject, "read")
    if context.player:
        raise Forbidden("A form for players shows no journals.")
    return context
