"""The rating form: opening it, keeping a draft, submitting and amending."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput
from agentgauge.rating.answers import Answer, Rater, Rating, check_answer, check_complete, on_form
from agentgauge.rating.masking import masked
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.scores import Score, variant_score
from agentgauge.services import variants
from agentgauge.services.access import Caller, project_for
from agentgauge.services.journals.evidence import known_lines
from agentgauge.services.ratings import rubrics
from agentgauge.services.ratings.seats import Seat, Subject, take_seat
from agentgauge.services.ratings.stored import Decoder, GivenAnswer, StoredRating, encode, load
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import VariantRow
from agentgauge.store.tables.ratings import RatingRow


@dataclass(frozen=True, slots=True)
class Reply:
    """`answer` is a level, its label, "cannot judge", or the text that a free-text question asks for.

    Where `lines` is None, the journal lines cited so far stay.
    """

    answer: float | str | None = None
    note: str = ""
    lines: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Submitted:
    character: str | None
    run_id: int | None


@dataclass(frozen=True, slots=True)
class OtherRating:
    rater: str
    answers: dict[str, GivenAnswer]


@dataclass(frozen=True, slots=True)
class RatingForm:
    """`answers` and their `score` are the draft's if there is one, else those submitted.

    `others` stays empty until this rater has submitted this very form, and always for players.
    `submitted` lists the forms that the rater has sent in on this variant.
    """

    variant: str
    character: str | None
    run_id: int | None
    rater: str
    player: bool
    rubric: Rubric
    version: int
    answers: dict[str, GivenAnswer]
    score: Score
    is_draft: bool
    submitted_at: datetime | None
    others: tuple[OtherRating, ...]
    submitted: tuple[Submitted, ...]
    characters: tuple[str, ...]
    runs: dict[int, str]


def begin(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    key: str,
    game_type: str = "",
    seen: int | None = None,
) -> int:
    """The id of the variant to rate, made if need be, once the rubric has the game type's weights."""
    with db.write() as session:
        variant_id = _variant_id(session, caller, project_id, variant)
        lineage = rubrics.in_use(session, project_id, key)
        rubric = lineage.newest.rubric
        if game_type and (weighted := rubric.for_game_type(game_type)) != rubric:
            project_for(session, caller, project_id, "write")
            rubrics.revise(session, caller, lineage, weighted, seen)
        return variant_id


def open_form(db: Database, caller: Caller, *, subject: Subject, version: int | None = None) -> RatingForm:
    with db.read() as session:
        return _form(session, take_seat(session, caller, subject, "read"), version)


def save(
    db: Database,
    caller: Caller,
    *,
    subject: Subject,
    replies: Mapping[str, Reply],
    version: int | None = None,
    draft: bool = False,
) -> RatingForm:
    """Submit the form, or keep it as a draft, which leaves any submitted answers as they are.

    `version` is that of the rubric on the rater's screen, which may have been edited meanwhile.
    """
    with db.write() as session:
        return _save(db, session, take_seat(session, caller, subject, "rate"), replies, version, draft)


def save_by_name(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    subject: Subject,
    replies: Mapping[str, Reply],
    version: int | None = None,
    draft: bool = False,
) -> RatingForm:
    """As `save`, on the variant of this name in place of the subject's. It is made if the form is accepted."""
    with db.write() as session:
        subject = replace(subject, variant=_variant_id(session, caller, project_id, variant))
        return _save(db, session, take_seat(session, caller, subject, "rate"), replies, version, draft)


def cite(
    db: Database, caller: Caller, *, subject: Subject, key: str, add: Sequence[str], drop: Iterable[str] = ()
) -> None:
    """Change, in the draft, the journal lines that one answer cites."""
    with db.write() as session:
        seat = take_seat(session, caller, subject, "rate")
        asked = seat.lineage.newest
        row, own = _row(session, seat), _own(seat, _ratings(session, seat))
        answers = _on_screen(seat, asked.rubric, row, own)
        answer = answers.get(key) or Answer(asked.rubric.criterion(key))
        dropped = set(drop)
        lines = dict.fromkeys([*(line for line in answer.lines if line not in dropped), *add])
        answers[key] = replace(answer, lines=tuple(lines))
        check_answer(answers[key])
        _check_lines(db, seat, key, add)
        (row or _new_row(session, seat)).draft = encode(answers.values(), asked.version)


def _variant_id(session: Session, caller: Caller, project_id: int, name: str) -> int:
    """A rater may rate the variants that there are. Only an editor may make one."""
    project_for(session, caller, project_id, "rate")
    known = session.scalar(variants.shown(project_id).where(VariantRow.name == name.strip()))
    if known is None:
        project_for(session, caller, project_id, "write")
    return (known or variants.ensure(session, project_id, name)).id


def _save(
    db: Database, session: Session, seat: Seat, replies: Mapping[str, Reply], version: int | None, draft: bool
) -> RatingForm:
    asked = seat.lineage.at(version)
    row, own = _row(session, seat), _own(seat, _ratings(session, seat))
    answers = _answers(asked.rubric, replies, _on_screen(seat, asked.rubric, row, own))
    for key, reply in replies.items():
        _check_lines(db, seat, key, reply.lines or ())
    row = row or _new_row(session, seat)
    if draft:
        unchanged = answers == _on_screen(seat, asked.rubric, None, own)
        row.draft = None if unchanged else encode(answers.values(), asked.version)
    else:
        check_complete(asked.rubric, answers)
        row.answers = _unasked(session, asked.rubric, own) | encode(answers.values(), asked.version)
        row.draft, row.submitted_at, row.player = None, now(), seat.player
    session.flush()
    return _form(session, seat, version)


def _answers(rubric: Rubric, replies: Mapping[str, Reply], before: Mapping[str, Answer]) -> dict[str, Answer]:
    answers = {}
    for key, reply in replies.items():
        answer = read_answer(rubric.criterion(key), "" if reply.answer is None else reply.answer, reply.note)
        lines = before[key].lines if reply.lines is None and key in before else reply.lines or ()
        answers[key] = replace(answer, lines=tuple(dict.fromkeys(lines)))
        check_answer(answers[key])
    return {c.key: answers[c.key] for c in rubric.criteria if c.key in answers and answers[c.key].given}


def _check_lines(db: Database, seat: Seat, key: str, lines: Sequence[str]) -> None:
    known = known_lines(db, variant_id=seat.variant_id, refs=lines) if lines and seat.runs else []
    if strays := [line for line in lines if line not in known]:
        raise BadInput(f"The journals of {seat.variant} have no line {strays[0]}.", field=key)


def _unasked(session: Session, rubric: Rubric, own: StoredRating | None) -> dict[str, Any]:
    """The earlier answers to criteria that this version of the form does not ask. An amendment keeps them."""
    earlier = session.get_one(RatingRow, own.id).answers if own else None
    asked = {criterion.key for criterion in rubric.criteria}
    return {key: answer for key, answer in (earlier or {}).items() if key not in asked}


def _form(session: Session, seat: Seat, version: int | None) -> RatingForm:
    asked, ratings = seat.lineage.at(version), _ratings(session, seat)
    row, own = _row(session, seat), _own(seat, ratings)
    answers = _on_screen(seat, asked.rubric, row, own)
    mine = [rating for rating in ratings if rating.rater_id == seat.rater_id]
    others = [r for r in ratings if own and not r.player and r is not own and _on_same_thing(seat, r)]
    return RatingForm(
        variant=seat.variant,
        character=seat.character or None,
        run_id=seat.run_id,
        rater=seat.rater,
        player=seat.player,
        rubric=asked.rubric,
        version=asked.version,
        answers=_shown(answers),
        score=variant_score(asked.rubric, [Rating(Rater("", seat.rater), seat.variant, answers)]),
        is_draft=row is not None and row.draft is not None,
        submitted_at=own.submitted_at if own else None,
        others=tuple(OtherRating(other.rater.name, _shown(other.answers, seat.hidden)) for other in others),
        submitted=tuple(dict.fromkeys(Submitted(rating.character, rating.run_id) for rating in mine)),
        characters=tuple(sorted({rating.character for rating in ratings if rating.character})),
        runs=seat.runs,
    )


def _shown(answers: Mapping[str, Answer], hidden: Collection[str] = ()) -> dict[str, GivenAnswer]:
    return {key: GivenAnswer.of(replace(a, note=masked(a.note, hidden))) for key, a in answers.items()}


def _on_screen(seat: Seat, rubric: Rubric, row: RatingRow | None, own: Rating | None) -> dict[str, Answer]:
    if row is not None and row.draft is not None:
        return on_form(rubric, Decoder(seat.lineage)(row.draft))
    return on_form(rubric, own.answers) if own else {}


def _ratings(session: Session, seat: Seat) -> list[StoredRating]:
    """The rater's own ratings of the variant and, for a judge, those of the other judges."""
    own = RatingRow.rater_id == seat.rater_id
    whose = own if seat.player else own | ~RatingRow.player
    return load(session, seat.lineage, RatingRow.variant_id == seat.variant_id, whose)


def _own(seat: Seat, ratings: Iterable[StoredRating]) -> StoredRating | None:
    return next((r for r in ratings if r.rater_id == seat.rater_id and _on_same_thing(seat, r)), None)


def _on_same_thing(seat: Seat, rating: StoredRating) -> bool:
    same_run = not (rating.run or rating.item) if seat.run_id is None else rating.run_id == seat.run_id
    return same_run and (rating.character or "") == seat.character


def _identity(seat: Seat) -> dict[str, Any]:
    return {
        "rubric_id": seat.lineage.id,
        "rater_id": seat.rater_id,
        "variant_id": seat.variant_id,
        "character": seat.character,
        "run_id": seat.run_id,
    }


def _row(session: Session, seat: Seat) -> RatingRow | None:
    return session.scalar(select(RatingRow).filter_by(sheet_id=None, deleted_at=None, **_identity(seat)))


def _new_row(session: Session, seat: Seat) -> RatingRow:
    row = RatingRow(project_id=seat.project_id, player=seat.player, **_identity(seat))
    session.add(row)
    return row
