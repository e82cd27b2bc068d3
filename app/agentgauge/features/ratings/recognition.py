"""Recognises a sheet's rows in a later export of a survey, or in our own download.

An export's columns change, so no key made of a whole row would last. Each earlier sheet is instead compared
with the new one on what both have. The sheets' service has checked the caller.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PureWindowsPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.features.ratings.rubrics import RubricVersions
from agentgauge.features.ratings.stored import Decoder
from agentgauge.formats.ratings.responses import ID, moment
from agentgauge.formats.ratings.sheets import ANONYMOUS, SheetRating
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.answers import Rater
from agentgauge.rating.rubric import plain_text
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RaterRow, RatingRow, RatingSheetRow

# So many equal answers in the same order are no coincidence, whatever the files are called.
_BEYOND_CHANCE = 20
# Nor are so many rows with the same times and answers.
_ENOUGH_TIMES = 2
_NEARLY_ALL = 0.9
# What browsers and survey tools add to the name of a later export: "(2)", "(1-40)" or "copy".
_COPY = re.compile(r"( ?\([\d -]+\)|[ _-]+copy)+$")


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlierRating(SheetRating):
    """A submitted rating, also of a deleted rater. `sheet` is the id and the file of the sheet that brought it."""

    sheet: tuple[int, str] | None
    submitted: str


Pairs = dict[int, EarlierRating]
Describe = Callable[[SheetRating], Hashable]


def earlier_ratings(session: Session, lineage: RubricVersions) -> list[EarlierRating]:
    """Load the submitted ratings under a rubric, oldest first."""
    rows = session.execute(
        select(RatingRow, RaterRow.key, RaterRow.name, VariantRow.name, RunRow.name, RatingSheetRow.name)
        .join(RaterRow, RaterRow.id == RatingRow.rater_id)
        .join(VariantRow, VariantRow.id == RatingRow.variant_id)
        .outerjoin(RunRow, RunRow.id == RatingRow.run_id)
        .outerjoin(RatingSheetRow, RatingSheetRow.id == RatingRow.sheet_id)
        .where(RatingRow.rubric_id == lineage.id, RatingRow.submitted_at.is_not(None), ~VariantRow.hidden)
        .order_by(RatingRow.submitted_at, RatingRow.id)
    )
    decode = Decoder(lineage)
    return [
        EarlierRating(
            Rater(key, name),
            variant,
            decode(row.answers),
            row.character or None,
            f"{run} (#{row.run_id})" if row.run_id else row.occasion or None,
            row.player,
            row.item or None,
            response=row.response or {},
            sheet=(row.sheet_id, file) if row.sheet_id else None,
            submitted=moment(row.submitted_at.isoformat()),
        )
        for row, key, name, variant, run, file in rows
        if row.answers and row.submitted_at
    ]


def recognised(
    sheet: RatingSheet, ratings: Sequence[SheetRating], earlier: Sequence[EarlierRating]
) -> list[SheetRating]:
    """Give each rating that the project has seen before the rater and the subject that it had then."""
    if sheet.is_download:
        pairs = _of_download(ratings, earlier)
        ratings = [_filled_in(r, pairs[n]) if n in pairs else r for n, r in enumerate(ratings)]
    else:
        pairs = _of_exports(sheet, ratings, earlier)
    # One anonymous response may rate several variants, of which only some were seen before.
    raters = {ratings[n].rater: old.rater for n, old in pairs.items() if not _name(ratings[n])}
    return [
        _as_before(rating, pairs[n])
        if n in pairs
        else replace(rating, rater=raters.get(rating.rater, rating.rater))
        for n, rating in enumerate(ratings)
    ]


def former_variant(
    sheet: RatingSheet, ratings: Sequence[SheetRating], earlier: Sequence[EarlierRating]
) -> str | None:
    """The one variant that these very responses were imported under, from a file of another name."""
    for old in _by_sheet(earlier):
        when, what = _when(ratings, old), _what(ratings, old)
        if what is None or len({rating.variant for rating in old}) > 1:
            continue
        if when:
            then, now = (Counter((when(r), what(r)) for r in side) for side in (old, ratings))
            same_time = (Counter(map(when, old)) & Counter(map(when, ratings))).total()
            enough = 1 if _is_same_file(sheet, old) else _ENOUGH_TIMES
            if (then & now).total() == same_time >= enough or _when_in_any_zone(ratings, old, what):
                return old[0].variant
        elif _is_same_file(sheet, old) and _continues(ratings, old, what):
            return old[0].variant
    return None


def former_names(ratings: Sequence[SheetRating], earlier: Sequence[EarlierRating]) -> dict[int, str]:
    """By index, the variant that rows had in an earlier export, where this one no longer has that name."""
    names, former = {rating.variant for rating in ratings}, dict[int, str]()
    for old in _by_sheet(earlier):
        before = {rating.variant for rating in old}
        if before <= names:
            continue
        pairs = _same_responses(ratings, old)
        for gone in before - names:
            rows = [n for n, then in pairs.items() if then.variant == gone]
            now = {ratings[n].variant for n in rows}
            is_renamed = len(now) == 1 and not now & before
            rows = [n for n, rating in enumerate(ratings) if rating.variant in now] if is_renamed else rows
            former = dict.fromkeys(rows, gone) | former
    return former


def _same_responses(new: Sequence[SheetRating], old: Sequence[EarlierRating]) -> Pairs:
    """The rows that an earlier sheet has too, under whatever variant, if nearly all of the shorter one are such."""
    what, when, join = _what(new, old), _when(new, old), _Join(new)
    fewest = min(len(new), len(old))
    if what is None or fewest < _ENOUGH_TIMES:
        return {}
    if when and all(rating.response for rating in old):
        parts = [what, _when_in_any_zone(new, old, what) or when]
    elif fewest * len(_shared_questions(new, old)) >= _BEYOND_CHANCE and len(set(map(what, old))) > 2:
        parts = [what] if _continues(new, old, what) else []
    else:
        parts = []
    if parts:
        join.by(old, lambda rating: rating.variant, *parts)
        join.by(old, *parts)
    return join.pairs if len(join.pairs) >= _NEARLY_ALL * fewest else {}


def _filled_in(rating: SheetRating, old: EarlierRating) -> SheetRating:
    """Complete a downloaded rating from the stored one.

    A download lacks who played and who judged, the lines cited, and the scale that each answer was given on.
    """
    same = {
        key: then
        for key, now in rating.answers.items()
        if (then := old.answers.get(key)) and (then.level, then.cannot_judge) == (now.level, now.cannot_judge)
    }
    answers = {key: replace(then, note=rating.answers[key].note) for key, then in same.items()}
    return replace(rating, player=old.player, answers={**rating.answers, **answers})


def _as_before(rating: SheetRating, old: EarlierRating) -> SheetRating:
    return replace(rating, rater=old.rater, character=old.character, run=old.run, item=old.item)


def _of_download(ratings: Sequence[SheetRating], earlier: Sequence[EarlierRating]) -> Pairs:
    """Pair a download's rows with the stored ratings.

    A download has only names, which people may share, and the time at which each rating was submitted.
    """

    def submitted(rating: SheetRating) -> str | None:
        return rating.submitted if isinstance(rating, EarlierRating) else rating.response.get("timestamp")

    def who(rating: SheetRating) -> Hashable:
        return plain_text(rating.rater.name), rating.subject

    def what(rating: SheetRating) -> Hashable:
        return frozenset((key, answer.level) for key, answer in rating.answers.items())

    join = _Join(ratings)
    for parts in ((who, submitted, what), (who, what), (who, submitted), (who,)):
        join.by(earlier[::-1], *parts)
    return join.pairs


def _of_exports(
    sheet: RatingSheet, ratings: Sequence[SheetRating], earlier: Sequence[EarlierRating]
) -> Pairs:
    join = _Join(ratings)
    join.by(earlier, lambda rating: (rating.rater.key, rating.subject))
    for old in _by_sheet(earlier):
        if len(join.pairs) == len(ratings):
            break
        subject, what, when = _subject(ratings, old), _what(ratings, old), _when(ratings, old)
        if all(ID in rating.response for rating in (*ratings, *old)):
            join.by(old, lambda rating: (rating.response[ID], rating.variant))
        elif what and when:
            join.by(old, subject, when, what)
            if anywhere := _when_in_any_zone(ratings, old, subject, what):
                join.by(old, subject, anywhere, what)
            # Among rows that are mostly the same, other answers at the very same time are a correction.
            if 2 * sum((rating.rater.key, rating.subject) in join.taken for rating in old) > len(old) + 1:
                times = Counter(map(when, old)) + Counter(map(when, ratings))
                join.by([r for r in old if times[when(r)] == 2 and r.response], subject, when)
        elif what and _continues(ratings, old, subject, what) and _is_no_coincidence(sheet, ratings, old):
            join.by(old, subject, what)
    return join.pairs


class _Join:
    """Pairs each row, by its index, with at most one earlier rating, and no two rows with the same."""

    def __init__(self, ratings: Sequence[SheetRating]) -> None:
        self._ratings = ratings
        self.pairs: Pairs = {}
        self.taken: set[Hashable] = set()

    def by(self, earlier: Sequence[EarlierRating], *parts: Describe) -> None:
        """Pair those that agree in these parts, unless their raters have two names, or two addresses."""
        waiting: dict[Hashable, list[EarlierRating]] = defaultdict(list)
        for old in reversed(earlier):
            alike = tuple(part(old) for part in parts)
            waiting[alike, "called", _name(old)].append(old)
            waiting[alike, "known by", _kind_of_name(old)].append(old)
        rows = {
            n: tuple(part(r) for part in parts) for n, r in enumerate(self._ratings) if n not in self.pairs
        }
        for index, alike in rows.items():
            self._take(index, waiting[alike, "called", _name(self._ratings[index])])
        for (index, alike), kind in product(rows.items(), ("nothing", "name", "address")):
            if kind != _kind_of_name(self._ratings[index]):
                self._take(index, waiting[alike, "known by", kind])

    def _take(self, index: int, waiting: list[EarlierRating]) -> None:
        while waiting and index not in self.pairs:
            old = waiting.pop()
            if (old.rater.key, old.subject) not in self.taken:
                self.taken.add((old.rater.key, old.subject))
                self.pairs[index] = old


def _by_sheet(earlier: Sequence[EarlierRating]) -> Iterator[list[EarlierRating]]:
    """Group earlier ratings by their sheet, newest first."""
    sheets = defaultdict(list)
    for rating in earlier:
        if rating.sheet:
            sheets[rating.sheet].append(rating)
    return reversed(sheets.values())


def _subject(new: Sequence[SheetRating], old: Sequence[SheetRating]) -> Describe:
    """What was rated, as far as both sheets say."""
    parts = [
        p
        for p in ("character", "run", "item")
        if all(any(getattr(r, p) for r in side) for side in (new, old))
    ]
    return lambda rating: (rating.variant, *(getattr(rating, part) for part in parts))


def _kind_of_name(rating: SheetRating) -> str:
    if rating.rater.key.startswith(ANONYMOUS):
        return "nothing"
    return "address" if "@" in rating.rater.name else "name"


def _name(rating: SheetRating) -> str:
    return "" if rating.rater.key.startswith(ANONYMOUS) else plain_text(rating.rater.name)


def _what(new: Sequence[SheetRating], old: Sequence[SheetRating]) -> Describe | None:
    """The levels given on the questions that both sheets have."""
    if not (keys := _shared_questions(new, old)):
        return None
    return lambda r: tuple(r.answers[key].level if key in r.answers else None for key in keys)


def _shared_questions(new: Sequence[SheetRating], old: Sequence[SheetRating]) -> list[str]:
    first, second = (
        {key for rating in side for key, answer in rating.answers.items() if answer.level is not None}
        for side in (new, old)
    )
    return sorted(first & second)


def _when(new: Sequence[SheetRating], old: Sequence[SheetRating]) -> Describe | None:
    """The times that both sheets have, to the minute if a spreadsheet has dropped the seconds of either."""
    first, second = ({name for rating in side for name in rating.response} - {ID} for side in (new, old))
    if not (
        names := sorted(first & second) or (sorted(first | second) if len(first) == len(second) == 1 else [])
    ):
        return None

    def times(rating: SheetRating) -> list[str]:
        return [rating.response[name] for name in names if name in rating.response]

    exact = all(any(not time.endswith(":00") for r in side for time in times(r)) for side in (new, old))
    return lambda rating: tuple(time if exact else time[:-3] for time in times(rating))


def _when_in_any_zone(
    new: Sequence[SheetRating], old: Sequence[SheetRating], *parts: Describe
) -> Describe | None:
    """What is left of the times in any time zone, if by that and by `parts` one sheet continues the other.

    Zones differ by quarters of an hour. Without seconds that leaves little, so the days must be near as well.
    """
    sides = [[time for r in side for name, time in r.response.items() if name != ID] for side in (new, old)]
    if not all(sides):
        return None
    exact = all(any(not time.endswith(":00") for time in times) for times in sides)

    def past_the_quarter(rating: SheetRating) -> Hashable:
        times = (time.rsplit(":", 2) for name, time in rating.response.items() if name != ID)
        return frozenset((int(minute) % 15, second if exact else "") for _, minute, second in times)

    first, second = ({sum(map(int, re.findall(r"\d+", time.partition(" ")[0]))) for time in t} for t in sides)
    is_near = any(day + step in second for day in first for step in (-1, 0, 1))
    different = min(len(set(map(past_the_quarter, side))) for side in (new, old))
    enough = different >= _ENOUGH_TIMES if exact else different > _ENOUGH_TIMES and is_near
    if not enough or _continues(new, old, _clock):
        return None
    return past_the_quarter if _continues(new, old, past_the_quarter, *parts) else None


def _clock(rating: SheetRating) -> Hashable:
    """The hours and minutes. Where they are the same, so is the zone, and another date is another day."""
    return frozenset(time.partition(" ")[2][:-3] for name, time in rating.response.items() if name != ID)


def _continues(new: Sequence[SheetRating], old: Sequence[SheetRating], *parts: Describe) -> bool:
    """Whether one sheet is the other, sorted anew or with rows added. Only their rows can tell, without times."""
    short, long = sorted(([tuple(part(r) for part in parts) for r in side] for side in (new, old)), key=len)
    return short in (long[: len(short)], long[-len(short) :]) or Counter(short) == Counter(long)


def _is_no_coincidence(sheet: RatingSheet, new: Sequence[SheetRating], old: Sequence[EarlierRating]) -> bool:
    same_people = set(map(_name, new)) & set(map(_name, old)) - {""}
    answers = min(len(new), len(old)) * len(_shared_questions(new, old))
    return bool(same_people) or answers >= _BEYOND_CHANCE or _is_same_file(sheet, old)


def _is_same_file(sheet: RatingSheet, old: Sequence[EarlierRating]) -> bool:
    names = (sheet.file.name, old[0].sheet[1] if old[0].sheet else "")
    return len({_COPY.sub("", PureWindowsPath(name).stem.lower()) for name in names}) == 1
