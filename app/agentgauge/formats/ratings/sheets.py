"""Rating sheets: a table with a row for each rater and variant, such as a Google Forms export."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from string import ascii_lowercase

from agentgauge.errors import BadInput
from agentgauge.formats.ratings.exports import is_shuffling_seed
from agentgauge.formats.ratings.identities import rater_column, variant_column
from agentgauge.formats.ratings.names import IDENTITIES, is_nobody, named
from agentgauge.formats.ratings.responses import Response, responses_in
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.formats.spreadsheet import unescaped
from agentgauge.rating.answers import Answer, Rater, Rating, check_answer, name_key
from agentgauge.rating.checks import NAME_LENGTH
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion, Rubric, plain_text
from agentgauge.records.grouping import grouped
from agentgauge.wording import listing, nearest, quoted

MOST_VARIANTS = 500
# More raters than this, each with a single row, are taken for playtesters rather than for a panel.
LARGEST_PANEL = 12
# The key of a rater without a name starts so.
ANONYMOUS = "row:"

# An item may be a whole prompt. A longer one is known by its start and a digest.
_ITEM_LENGTH = 120
_OUR_ANONYMOUS = re.compile(r"(?P<name>Anonymous, line \d+)( \(\d+\))?")


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetRating(Rating):
    """A rating that was read from a sheet's row.

    `response` is what its row is known by in a later export, if anything. `row` is its index in the sheet.
    """

    response: Response
    row: int = 0


def looks_like_ratings(columns: Sequence[str]) -> bool:
    """Whether a table with these column names seems to be a rating sheet, rather than measurements."""
    return bool(named(columns, "rater", ("rater",))) or any(
        2 * sum(bool(named(columns, "answer", (c.title, c.key, c.question))) for c in rubric.scored)
        > len(rubric.scored)
        for rubric in BUILT_IN.values()
    )


def column_roles(sheet: RatingSheet, rubric: Rubric | None, chosen: Mapping[str, str]) -> dict[str, str]:
    """Every column's role: as `chosen`, else as its name suggests."""
    roles = {sheet.column(name): role for name, role in chosen.items()}
    for role, names in (*_criterion_names(sheet, rubric), *IDENTITIES.items()):
        if role in roles.values():
            continue
        free = [
            name for name in sheet.columns if name not in roles and not is_shuffling_seed(name, sheet.columns)
        ]
        find = {"rater": rater_column, "variant": variant_column}.get(role)
        if found := find(sheet, free) if find else named(free, role, names):
            roles[found] = role
    return {name: roles.get(name, "ignore") for name in sheet.columns}


def from_players(sheet: RatingSheet, roles: Mapping[str, str]) -> bool:
    """Whether the rows look like playtesters on their own play, rather than judges of the same thing."""
    raters = next((sheet.columns[name] for name, role in roles.items() if role == "rater"), None)
    by_line = dict(zip(sheet.lines, raters or (), strict=False))
    names = [name for name in by_line.values() if not is_nobody(name) and not _OUR_ANONYMOUS.fullmatch(name)]
    return not names or len(set(names)) == len(names) > LARGEST_PANEL


def read_ratings(
    sheet: RatingSheet, rubric: Rubric, roles: Mapping[str, str], *, players: bool
) -> list[SheetRating]:
    columns = _columns_by_role(sheet, rubric, roles)
    answers = [_answers(sheet, criterion, columns) for criterion in rubric.criteria]
    rows: dict[int, SheetRating] = {}
    sent = sheet.as_sent
    anonymous = dict(zip(sent.lines, _anonymous_keys(sent), strict=True))
    responses = dict(zip(sent.lines, responses_in(sent.columns, len(sent.lines)), strict=True))
    for row, line in enumerate(sheet.lines):
        if given := {a.criterion.key: a for column in answers if (a := column[row]).given}:
            name, variant, character, run = (
                _name(sheet, columns.get(role), row) for role in ("rater", "variant", "character", "run")
            )
            if name is None or is_nobody(name):
                rater = Rater(anonymous[line], f"Anonymous, line {line}")
            elif ours := _OUR_ANONYMOUS.fullmatch(name):
                rater = Rater(anonymous[line], ours["name"])
            else:
                rater = Rater(name_key(name), name)
            variant, item = _variant(sheet, columns, variant, line), _item(sheet, columns.get("item"), row)
            rows[row] = SheetRating(
                rater, variant, given, character, run, players, item, response=responses[line], row=row
            )
    if not rows:
        raise sheet.file.refusal("no row holds an answer.")
    if (variants := len({rating.variant for rating in rows.values()})) > MOST_VARIANTS:
        cause = f"it names {variants:,} variants; the limit is {MOST_VARIANTS}. Is it the right column?"
        raise sheet.file.refusal(cause, column=columns["variant"])
    answered = {sheet.lines[row] for row in rows}
    sheet.warn_of_rows(
        "row_left_out",
        [line for line in sent.lines if line not in answered],
        "left out for holding no answer",
    )
    return _namesakes_apart(rows.values()) if sheet.is_download else _with_repeats(sheet, _spelt_alike(rows))


def download_names(raters: Iterable[tuple[int, str]]) -> dict[int, str]:
    """By id, the raters' names in our own download. Every sheet has a line 2, so further such raters get a number."""
    seen: Counter[str] = Counter()
    names = {}
    for rater_id, name in sorted(set(raters)):
        seen[name] += 1
        names[rater_id] = (
            f"{name} ({seen[name]})" if seen[name] > 1 and _OUR_ANONYMOUS.fullmatch(name) else name
        )
    return names


def _spelt_alike(rows: Mapping[int, SheetRating]) -> dict[int, SheetRating]:
    """The ratings with one spelling of each variant and item, since people type "Oak" and "oak" for one build."""
    variants = _usual_spellings(rating.variant for rating in rows.values())
    items = _usual_spellings(rating.item for rating in rows.values() if rating.item)
    return {
        row: replace(rating, variant=variants[rating.variant], item=rating.item and items[rating.item])
        for row, rating in rows.items()
    }


def _usual_spellings(names: Iterable[str]) -> dict[str, str]:
    usual: dict[str, str] = {}
    return {
        name: usual.setdefault(plain_text(name).rstrip("."), name) for name, _ in Counter(names).most_common()
    }


def _with_repeats(sheet: RatingSheet, rows: Mapping[int, SheetRating]) -> list[SheetRating]:
    """The ratings of `rows`, which are by index. A rater's further rows on one thing are numbered, and all count.

    The exception is a form with timestamps that few sent in twice, where the later row is a correction.
    """
    alike = grouped(rows, lambda row: (rows[row].rater.key, rows[row].subject))
    further = sorted(sheet.lines[row] for own in alike.values() for row in own[1:])
    if sheet.times and 2 * len(further) < len(alike):
        sheet.warn_of_rows(
            "repeated_rows", further, "replaced an earlier row by the same rater on the same thing"
        )
        return [rows[own[-1]] for own in alike.values()]
    hint = 'If a column tells them apart, give it the role "item".'
    sheet.warn_of_rows(
        "averaged", further, "averaged with an earlier row by the same rater on the same thing", hint
    )
    repeats = {row: f"repeat {n}" for own in alike.values() for n, row in enumerate(own[1:], 2)}
    return [
        replace(rating, run=", ".join(filter(None, (rating.run, repeats[row])))) if row in repeats else rating
        for row, rating in rows.items()
    ]


def _namesakes_apart(rows: Iterable[SheetRating]) -> list[SheetRating]:
    # Our own download has one row for a rater and a thing, so a second under the same name is somebody else's.
    seen: Counter[object] = Counter()
    ratings = []
    for rating in rows:
        seen[rating.rater.key, rating.subject] += 1
        copy = seen[rating.rater.key, rating.subject]
        namesake = Rater(f"{ANONYMOUS}{rating.rater.key}:{copy}", rating.rater.name)
        ratings.append(rating if copy == 1 else replace(rating, rater=namesake))
    return ratings


def _anonymous_keys(sheet: RatingSheet) -> list[str]:
    """A key for each row's rater, should it name none.

    The key stays the same for the same row with a timestamp, or else in the same sheet, since two people may
    well give the same answers. Rows that differ more are known again when they meet the stored ratings.
    """
    rows = list(zip(*sheet.columns.values(), strict=True))
    source = "" if sheet.times else sha256(repr((sheet.file.label, rows)).encode()).hexdigest()
    copies: Counter[tuple[str, ...]] = Counter()
    keys = []
    for row in rows:
        copies[row] += 1
        keys.append(ANONYMOUS + sha256(repr((source, row, copies[row])).encode()).hexdigest()[:32])
    if not sheet.is_download:
        return keys
    # In our own download, one anonymous rater's rows have the same name and the same time of import.
    people = zip(sheet.columns["rater"], sheet.columns.get("timestamp", keys), keys, strict=True)
    first: dict[tuple[str, str], str] = {}
    return [
        first.setdefault((name, time), key) if _OUR_ANONYMOUS.fullmatch(name) else key
        for name, time, key in people
    ]


def _criterion_names(sheet: RatingSheet, rubric: Rubric | None) -> list[tuple[str, tuple[str, ...]]]:
    """The names that each criterion's answers and notes may stand under. Letters do if all are there."""
    criteria = rubric.criteria if rubric else ()
    letters = ascii_lowercase[: len(criteria)]
    lettered = len(letters) == len(criteria) and set(letters) <= set(map(str.lower, sheet.columns))
    names = {
        c.key: tuple(filter(None, (c.title, c.key, c.question, letters[i] if lettered else "")))
        for i, c in enumerate(criteria)
    }
    return [(f"{part}:{key}", known) for part in ("answer", "note") for key, known in names.items()]


def _columns_by_role(sheet: RatingSheet, rubric: Rubric, roles: Mapping[str, str]) -> dict[str, str]:
    known = [*IDENTITIES, *(f"{part}:{c.key}" for c in rubric.criteria for part in ("answer", "note"))]
    columns: dict[str, str] = {}
    for name, role in roles.items():
        if role in columns:
            cause = f"{quoted(columns[role])} has the role {quoted(role)} too. Ignore one of them."
            raise sheet.file.refusal(cause, column=name)
        if role in known:
            columns[role] = name
        elif role != "ignore":
            hint = nearest(role, known) or f"Choose {listing(['ignore', *known], last='or')}."
            raise sheet.file.refusal(f"{quoted(role)} is not a role.", column=name, hint=hint)
    absent = [quoted(c.title) for c in rubric.scored if f"answer:{c.key}" not in columns]
    if len(absent) == len(rubric.scored):
        raise sheet.file.refusal(
            f"no column is named after a criterion of {quoted(rubric.name)}. "
            "Say which column answers which, or make a rubric from the sheet's own columns."
        )
    if absent:
        sheet.file.warn("unanswered", f"no column answers {listing(absent)}.")
    return columns


def _answers(sheet: RatingSheet, criterion: Criterion, columns: Mapping[str, str]) -> list[Answer]:
    """Each row's answer to one criterion."""
    name, note_name = columns.get(f"answer:{criterion.key}"), columns.get(f"note:{criterion.key}")
    cells, notes = (sheet.columns[n] if n else [""] * len(sheet.lines) for n in (name, note_name))

    @cache
    def answer(cell: str, note: str) -> Answer:
        found = read_answer(criterion, cell, unescaped(note), between=True)
        check_answer(found)
        return found

    answers = []
    for line, cell, note in zip(sheet.lines, cells, notes, strict=True):
        try:
            answers.append(answer(cell, note))
        except BadInput as refusal:
            raise refusal.at(file=sheet.file.name, line=line, column=name or note_name) from None
    return answers


def _name(sheet: RatingSheet, column: str | None, row: int) -> str | None:
    name = unescaped(sheet.columns[column][row]) if column else ""
    if len(name) > NAME_LENGTH:
        cause = f"{quoted(name)} is too long for a name; the limit is {NAME_LENGTH} characters."
        raise sheet.file.refusal(cause, sheet.lines[row], column)
    return name or None


def _item(sheet: RatingSheet, column: str | None, row: int) -> str | None:
    item = " ".join(unescaped(sheet.columns[column][row]).split()) if column else ""
    if len(item) > _ITEM_LENGTH:
        return f"{item[: _ITEM_LENGTH - 20]}… ({sha256(item.encode()).hexdigest()[:12]})"
    return item or None


def _variant(sheet: RatingSheet, columns: Mapping[str, str], cell: str | None, line: int) -> str:
    variant = sheet.file.options.variant or (cell if "variant" in columns else sheet.file.label)
    if not variant:
        raise sheet.file.refusal(
            "the variant is empty. Fill it in, or delete the row.", line, columns["variant"]
        )
    return variant
