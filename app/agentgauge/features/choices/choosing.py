"""Offers a rater one pair after another, and takes their answers.

A rater knows a pair only by its random key, and its variants only as A and B.
"""

from dataclasses import dataclass
from random import SystemRandom
from secrets import token_hex
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, Need
from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound
from agentgauge.features.choices import drawing, exhibits
from agentgauge.features.choices.drawing import EarlierPair
from agentgauge.features.choices.exhibits import Stretch
from agentgauge.features.matches import leagues
from agentgauge.features.ratings import links
from agentgauge.features.ratings.choice_terms import ChoiceTerms, choice_terms_of
from agentgauge.features.ratings.veil import veiled
from agentgauge.rating.masking import Verbatim
from agentgauge.store import choices as stored_choices
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.ratings import InvitationRow, OfferedPairRow, PairAnswer

Answer = PairAnswer
SideName = Literal["a", "b"]

USUAL_LINES = 40
MOST_LINES = 1000

_GONE = "That pair is not on offer any more. Go on with the next one."


@dataclass(frozen=True, slots=True)
class PairSide:
    """What is shown of one side: a stretch of its `journal`, or else a video, which is a file or a page."""

    journal: Stretch | None
    is_video_file: bool = False


@dataclass(frozen=True, slots=True)
class OpenPair:
    """A pair that waits for its answer. `is_new_criterion` says that the one before was on another criterion."""

    key: Verbatim[str]
    criterion: str
    question: str
    is_new_criterion: bool
    a: PairSide
    b: PairSide


@dataclass(frozen=True, slots=True)
class GivenChoice:
    key: Verbatim[str]
    answer: Verbatim[Answer]


@dataclass(frozen=True, slots=True)
class Sitting:
    """How far a rater has come. Without a `pair` they have `finished`, or have yet to ask for the next one."""

    answered: int
    pairs: int
    finished: bool
    pair: OpenPair | None
    last: GivenChoice | None


@dataclass(frozen=True, slots=True)
class VideoAddress:
    url: Verbatim[str]


class _Rater:
    """The holder of an own link, with the pairs that its invitation has offered them, oldest first."""

    def __init__(self, session: Session, guest: Caller, need: Need) -> None:
        link = links.opened(session, guest, need)
        if (terms := choice_terms_of(link)) is None:
            raise NotFound("This invitation has forms to fill in, and no pairs.")
        if link.rater_id is None:
            raise Forbidden("This link is shared. Open it and join first, to get pairs of your own.")
        self.session, self.id = session, link.rater_id
        self.terms: ChoiceTerms = terms
        self.invitation = session.get_one(InvitationRow, link.parent_id or link.id)
        own = select(OfferedPairRow).filter_by(invitation_id=self.invitation.id, rater_id=self.id)
        self.pairs = session.scalars(own.order_by(OfferedPairRow.id)).all()
        self.answered = [pair for pair in self.pairs if pair.answer]
        variants = [row for row in links.invited_variants(session, link).values() if not row.left_out]
        self.runs = exhibits.runs_to_show(session, link.project_id, [v.id for v in variants], terms.shows)
        self.ids = {row.name: row.id for row in variants if row.id in self.runs}

    @property
    def finished(self) -> bool:
        return len(self.answered) >= self.terms.pairs or len(self.runs) < 2

    @property
    def open_pair(self) -> OfferedPairRow | None:
        """The first pair without an answer whose runs can still be shown."""
        shown = {run.id for runs in self.runs.values() for run in runs}
        waiting = (p for p in self.pairs if not p.answer and {p.run_a_id, p.run_b_id} <= shown)
        return None if self.finished else next(waiting, None)

    @property
    def next_league(self) -> str:
        """Each criterion gets a run of pairs. Raters begin with different ones, as some will stop early."""
        criteria = self.terms.criteria
        return criteria[
            (self.id + len(self.answered) * len(criteria) // self.terms.pairs) % len(criteria)
        ].league

    def pair(self, key: str) -> OfferedPairRow:
        if (found := next((pair for pair in self.pairs if pair.key == key), None)) is None:
            raise Conflict(_GONE)
        return found


@veiled
def look(db: Database, guest: Caller, *, lines: int = USUAL_LINES) -> Sitting:
    """Show where a rater is, with so many lines of each journal."""
    if not 1 <= lines <= MOST_LINES:
        raise BadInput(f"A journal is shown by 1 to {MOST_LINES:,} lines.", field="lines")
    with db.read() as session:
        rater = _Rater(session, guest, "read")
        pair, last = rater.open_pair, next(reversed(rater.answered), None)
        return Sitting(
            answered=min(len(rater.answered), rater.terms.pairs),
            pairs=rater.terms.pairs,
            finished=rater.finished,
            pair=_shown(rater, pair, last, lines) if pair else None,
            last=GivenChoice(last.key, last.answer) if last and last.answer else None,
        )


@veiled
def offer(db: Database, guest: Caller) -> None:
    """Draw the rater's next pair, unless one is waiting or they have finished."""
    with db.read() as session:
        rater = _Rater(session, guest, "read")
        if rater.finished or rater.open_pair:
            return
        matches = leagues.load_in(session, rater.invitation.project_id, rater.next_league)
    informative = drawing.by_information(matches, rater.ids)
    with db.write() as session:
        rater = _Rater(session, guest, "rate")
        if not (rater.finished or rater.open_pair):
            _draw(rater, informative)


@veiled
def answer(db: Database, guest: Caller, *, key: str, given: Answer) -> None:
    """Answer the pair that is on offer. The same answer to it again changes nothing."""
    with db.write() as session:
        rater = _Rater(session, guest, "rate")
        pair = rater.pair(key)
        if pair.answer == given:
            return
        if pair.answer:
            raise Conflict("You have answered that pair already. To change your last answer, take it back.")
        if pair is not rater.open_pair:
            raise Conflict(_GONE)
        _record(rater, pair, given)


@veiled
def take_back(db: Database, guest: Caller, *, key: str) -> None:
    """Take back the last answer, so that its pair is on offer again."""
    with db.write() as session:
        rater = _Rater(session, guest, "rate")
        pair = rater.pair(key)
        if pair.answer and pair is not rater.answered[-1]:
            raise Conflict("Only your last answer can be taken back.")
        if pair.answer:
            _record(rater, pair, None)


@veiled
def video(db: Database, guest: Caller, *, key: str, side: SideName) -> VideoAddress:
    """Find the video of one side of the pair that is on offer."""
    with db.read() as session:
        rater = _Rater(session, guest, "read")
        pair = rater.pair(key)
        if pair is not rater.open_pair or rater.terms.shows != "videos":
            raise NotFound("That pair has no video on offer.")
        return VideoAddress(_address(session, pair.run_a_id if side == "a" else pair.run_b_id))


def _record(rater: _Rater, pair: OfferedPairRow, given: Answer | None) -> None:
    pair.answer, pair.answered_at = given, now() if given else None
    stored_choices.recount(rater.session, pair.project_id, OfferedPairRow.id == pair.id)
    stored_choices.mark_early(rater.session, rater.invitation)


def _draw(rater: _Rater, informative: list[frozenset[int]]) -> None:
    session, row, league, random = rater.session, OfferedPairRow, rater.next_league, SystemRandom()
    for pair in rater.pairs:
        if not pair.answer:
            session.delete(pair)
    offered = select(row.variant_a_id, row.variant_b_id, row.run_a_id, row.run_b_id, row.league, row.rater_id)
    earlier = [
        EarlierPair((a, b), (run_a, run_b), its_league, rater_id == rater.id)
        for a, b, run_a, run_b, its_league, rater_id in session.execute(
            offered.filter_by(invitation_id=rater.invitation.id)
        )
    ]
    a, b = drawing.draw_variants(rater.runs, league, earlier, informative, random)
    run_a, run_b = drawing.draw_runs(rater.runs[a], rater.runs[b], earlier, random)
    session.add(
        OfferedPairRow(
            project_id=rater.invitation.project_id,
            invitation_id=rater.invitation.id,
            rater_id=rater.id,
            key=token_hex(12),
            league=league,
            variant_a_id=a,
            variant_b_id=b,
            run_a_id=run_a.id,
            run_b_id=run_b.id,
            scenario=run_a.scenario if run_a.scenario == run_b.scenario else None,
        )
    )


def _shown(rater: _Rater, pair: OfferedPairRow, last: OfferedPairRow | None, lines: int) -> OpenPair:
    def side(run_id: int | None) -> PairSide:
        if run_id and rater.terms.shows == "journals":
            return PairSide(exhibits.stretch_of(rater.session, run_id, lines))
        return PairSide(None, exhibits.is_video_file(_address(rater.session, run_id)))

    criterion = next(each for each in rater.terms.criteria if each.league == pair.league)
    is_new = last is not None and last.league != pair.league
    return OpenPair(
        pair.key, criterion.title, criterion.question, is_new, side(pair.run_a_id), side(pair.run_b_id)
    )


def _address(session: Session, run_id: int | None) -> str:
    return session.get_one(RunRow, run_id).video_url or ""
