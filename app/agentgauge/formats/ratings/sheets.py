"""Rating sheets: a table with a row for each rater and variant, such as a Google Forms export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256
from itertools import islice
from string import ascii_lowercase

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats.base import InputFile, Role, find_column
from agentgauge.formats.spreadsheet import unescaped
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.header import TASK_NAMES, USUAL_NAMES
from agentgauge.formats.tables.layout import Layout
from agentgauge.formats.tables.qualtrics import worded_names
from agentgauge.formats.tables.rows import table_of
from agentgauge.rating.answers import Answer, Rater, Rating, check_answer, name_key
from agentgauge.rating.checks import NAME_LENGTH
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion, Rubric, plain_text
from agentgauge.wording import count, listing, nearest, quoted

MOST_ROWS, MOST_COLUMNS, MOST_VARIANTS = 20_000, 500, 500
# More raters than this, each with a single row, are taken for playtesters rather than for a panel.
LARGEST_PANEL = 12

# A column's role is one of these, "ignore", "answer:<criterion key>" or "note:<criterion key>".
IDENTITIES = {
    "rater": ("rater", "judge", "reviewer", "participant", "participant id", "respondent", "tester",
              "player", "player id", "email", "email address", "username", "your name", "name", "id"),
    "variant": (*USUAL_NAMES["variant"], "version", "condition", "ai", "bot", "model"),
    "character": ("character", "npc", *USUAL_NAMES["agent"]),
    "run": ("run", "run id", "session", "trial"),
    "item": (*(name for name in TASK_NAMES if name != "question"), "prompt id", "prompt", "clip id", "clip",
             "stimulus", "seed"),
}  # fmt: skip
TIMESTAMPS = ("timestamp", "completion time", "submitted at", "recorded date")
# An item may be a whole prompt. A longer one is known by its start and a digest.
_ITEM_LENGTH = 120

_ASKED = {
    "rater": re.compile(r"what('s| is) your name|who are you"),
    "variant": re.compile(r"(which|what) (build|variant|version)\b"),
    "character": re.compile(r"(which|what) (character|npc)\b"),
    "item": re.compile(r"which (item|task|prompt|clip|video) (did|are|were|is|was)\b"),
}
_NUMBERING = re.compile(r"^(q?[0-9]{1,3}|[a-z]|(\d+_)?q(id)?\d[\w.#]*(?=:))[.):]\s+", re.IGNORECASE)
_GRID_ROW = re.compile(r"\[([^\[\]]+)\]$")
_NOTE = re.compile(r"^(notes?|comments?)( on| for|:)? |[ _:(-]+(notes?|comments?)\)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """`columns` holds the cells under each name, and `lines` each row's line number."""

    file: InputFile
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]

    def column(self, name: str) -> str:
        """The name as the sheet spells it."""
        names = list(self.columns)
        index = find_column(names, name)
        if index is None:
            # A survey's question also answers to its code alone.
            index = find_column([known.partition(": ")[0] for known in names], name)
        if index is None:
            hint = nearest(name, names) or f" The columns are {listing(map(quoted, names))}."
            raise BadInput(f"{self.file.name} has no column {quoted(name)}.{hint}", field="columns")
        return names[index]


def read_sheet(file: InputFile) -> Sheet:
    table = table_of(file)
    if table is None:
        raise file.refusal("this is not a table. A rating sheet has column names above a row for each rater.")
    names = worded_names(table.header, table.wording) if table.wording else list(table.header)
    table = replace(
        table, blocks=partial(without_footer, file, table, _layout([name or "" for name in names]))
    )
    rows = list(islice(table.rows(), MOST_ROWS + 1)) if len(table.header) <= MOST_COLUMNS else None
    if rows is None or len(rows) > MOST_ROWS:
        limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS} columns"
        raise TooLarge(f"{file.name}: a rating sheet may have {limit}. Split it.")
    if not rows:
        raise file.refusal("there are no rows under the column names.")
    lines, cells = zip(*rows, strict=True)
    columns: dict[str, Sequence[str]] = {}
    for number, (name, column) in enumerate(zip(names, zip(*cells, strict=True), strict=True), 1):
        if name is not None and (name or any(column)):
            columns[name if name and name not in columns else f"{name} (column {number})".strip()] = column
    return Sheet(file, lines, columns)


def _layout(names: Sequence[str]) -> Layout:
    """Enough of the columns' roles to tell a row of averages from a rater's."""
    roles: dict[str | None, Role] = {
        _named(names, "variant", IDENTITIES["variant"]): "variant",
        _named(names, "rater", IDENTITIES["rater"]): "scenario",
    }
    return Layout(names, [roles.get(name, "metric") for name in names])


def question_of(column: str) -> str:
    """What a column asks, without its number, and without the heading of a Google Forms grid."""
    row = _GRID_ROW.search(column)
    return " ".join(_NUMBERING.sub("", row[1] if row else column).split())


def looks_like_ratings(columns: Sequence[str]) -> bool:
    """Whether a table with these column names seems to be a rating sheet, rather than measurements."""
    return bool(_named(columns, "rater", ("rater",))) or any(
        2 * sum(bool(_named(columns, "answer", (c.title, c.key, c.question))) for c in rubric.scored)
        > len(rubric.scored)
        for rubric in BUILT_IN.values()
    )


def column_roles(sheet: Sheet, rubric: Rubric | None, chosen: Mapping[str, str]) -> dict[str, str]:
    """Every column's role: as `chosen`, else as its name suggests."""
    roles = {sheet.column(name): role for name, role in chosen.items()}
    for role, names in (*_criterion_names(sheet, rubric), *IDENTITIES.items()):
        free = [name for name in sheet.columns if name not in roles]
        if role not in roles.values() and (found := _named(free, role, names)):
            roles[found] = role
    return {name: roles.get(name, "ignore") for name in sheet.columns}


def from_players(sheet: Sheet, roles: Mapping[str, str]) -> bool:
    """Whether the rows look like playtesters on their own play, rather than judges of the same thing."""
    raters = next((sheet.columns[name] for name, role in roles.items() if role == "rater"), None)
    return raters is None or len(set(raters)) == len(raters) > LARGEST_PANEL


def read_ratings(sheet: Sheet, rubric: Rubric, roles: Mapping[str, str], *, players: bool) -> list[Rating]:
    columns = _columns_by_role(sheet, rubric, roles)
    answers = [_answers(sheet, criterion, columns) for criterion in rubric.criteria]
    rows: dict[int, Rating] = {}
    anonymous = _anonymous_keys(sheet)
    for row, line in enumerate(sheet.lines):
        if given := {a.criterion.key: a for column in answers if (a := column[row]).given}:
            name, variant, character, run = (
                _name(sheet, columns.get(role), row) for role in ("rater", "variant", "character", "run")
            )
            if name and name.casefold() != "anonymous":
                rater = Rater(name_key(name), name)
            else:
                rater = Rater(anonymous[row], f"Anonymous, line {line}")
            variant, item = _variant(sheet, columns, variant, line), _item(sheet, columns.get("item"), row)
            rows[line] = Rating(rater, variant, given, character, run, players, item)
    if not rows:
        raise sheet.file.refusal("no row holds an answer.")
    if (variants := len({rating.variant for rating in rows.values()})) > MOST_VARIANTS:
        cause = f"it names {variants:,} variants; the limit is {MOST_VARIANTS}. Is it the right column?"
        raise sheet.file.refusal(cause, column=columns["variant"])
    _warn(sheet, [line for line in sheet.lines if line not in rows], "left out for holding no answer")
    return _with_repeats(sheet, _spelt_alike(rows))


def _spelt_alike(rows: Mapping[int, Rating]) -> dict[int, Rating]:
    """The ratings with one spelling of each variant and item, since people type "Oak" and "oak" for one build."""
    variants = _usual_spellings(rating.variant for rating in rows.values())
    items = _usual_spellings(rating.item for rating in rows.values() if rating.item)
    return {
        line: replace(rating, variant=variants[rating.variant], item=rating.item and items[rating.item])
        for line, rating in rows.items()
    }


def _usual_spellings(names: Iterable[str]) -> dict[str, str]:
    usual: dict[str, str] = {}
    return {name: usual.setdefault(plain_text(name), name) for name, _ in Counter(names).most_common()}


def _with_repeats(sheet: Sheet, rows: Mapping[int, Rating]) -> list[Rating]:
    """The ratings of `rows`, which are by line. A rater's further rows on one thing are numbered, and all count.

    The exception is a form with timestamps that few sent in twice, where the later row is a correction.
    """
    lines = defaultdict(list)
    for line, rating in rows.items():
        lines[rating.rater.key, rating.subject].append(line)
    further = sorted(line for own in lines.values() for line in own[1:])
    if _is_timed(sheet) and 2 * len(further) < len(lines):
        _warn(sheet, further, "replaced an earlier row by the same rater on the same thing")
        return [rows[own[-1]] for own in lines.values()]
    advice = ' If a column tells them apart, give it the role "item".'
    _warn(sheet, further, "averaged with an earlier row by the same rater on the same thing", advice)
    repeats = {line: f"repeat {n}" for own in lines.values() for n, line in enumerate(own[1:], 2)}
    return [
        replace(rating, run=", ".join(filter(None, (rating.run, repeats[line]))))
        if line in repeats
        else rating
        for line, rating in rows.items()
    ]


def _is_timed(sheet: Sheet) -> bool:
    return find_column(list(sheet.columns), *TIMESTAMPS) is not None


def _anonymous_keys(sheet: Sheet) -> list[str]:
    """A key for each row's rater, should it name none.

    A row with a timestamp is known again in a later export of the same form. Any other is known only in
    this very sheet, since two people may well give the same answers.
    """
    rows = list(zip(*sheet.columns.values(), strict=True))
    source = "" if _is_timed(sheet) else sha256(repr((sheet.file.label, rows)).encode()).hexdigest()
    copies: Counter[tuple[str, ...]] = Counter()
    keys = []
    for row in rows:
        copies[row] += 1
        keys.append("row:" + sha256(repr((source, row, copies[row])).encode()).hexdigest()[:32])
    return keys


def _criterion_names(sheet: Sheet, rubric: Rubric | None) -> list[tuple[str, tuple[str, ...]]]:
    """The names that each criterion's answers and notes may stand under. Letters do if all are there."""
    criteria = rubric.criteria if rubric else ()
    letters = ascii_lowercase[: len(criteria)]
    lettered = len(letters) == len(criteria) and set(letters) <= set(map(str.lower, sheet.columns))
    names = {
        c.key: tuple(filter(None, (c.title, c.key, c.question, letters[i] if lettered else "")))
        for i, c in enumerate(criteria)
    }
    return [(f"{part}:{key}", known) for part in ("answer", "note") for key, known in names.items()]


def _named(columns: Sequence[str], role: str, names: Sequence[str]) -> str | None:
    if role.startswith("note:"):
        columns = [column for column in columns if _NOTE.search(column)]
        spellings = [[_NOTE.sub("", column) for column in columns]]
    else:
        spellings = [list(columns), [question_of(column) for column in columns]]
    for spelt in spellings:
        index = find_column([text.rstrip(".?:") for text in spelt], *(name.rstrip(".?:") for name in names))
        if index is not None:
            return columns[index]
    asked = _ASKED.get(role)
    return next((name for name in columns if asked and asked.match(plain_text(question_of(name)))), None)


def _columns_by_role(sheet: Sheet, rubric: Rubric, roles: Mapping[str, str]) -> dict[str, str]:
    known = [*IDENTITIES, *(f"{part}:{c.key}" for c in rubric.criteria for part in ("answer", "note"))]
    columns: dict[str, str] = {}
    for name, role in roles.items():
        if role in columns:
            cause = f"{quoted(columns[role])} has the role {quoted(role)} too. Ignore one of them."
            raise sheet.file.refusal(cause, column=name)
        if role in known:
            columns[role] = name
        elif role != "ignore":
            hint = nearest(role, known) or f" Choose {listing(['ignore', *known], last='or')}."
            raise sheet.file.refusal(f"{quoted(role)} is not a role.{hint}", column=name)
    absent = [quoted(c.title) for c in rubric.scored if f"answer:{c.key}" not in columns]
    if len(absent) == len(rubric.scored):
        raise sheet.file.refusal(
            f"no column is named after a criterion of {quoted(rubric.name)}. "
            "Say which column answers which, or make a rubric from the sheet's own columns."
        )
    if absent:
        sheet.file.warn(f"no column answers {listing(absent)}.")
    return columns


def _answers(sheet: Sheet, criterion: Criterion, columns: Mapping[str, str]) -> list[Answer]:
    """Each row's answer to one criterion."""
    name, note_name = columns.get(f"answer:{criterion.key}"), columns.get(f"note:{criterion.key}")
    cells, notes = (sheet.columns[n] if n else [""] * len(sheet.lines) for n in (name, note_name))

    @cache
    def answer(cell: str, note: str) -> Answer:
        found = read_answer(criterion, cell, note)
        check_answer(found)
        return found

    answers = []
    for line, cell, note in zip(sheet.lines, cells, notes, strict=True):
        try:
            answers.append(answer(cell, note))
        except BadInput as refusal:
            raise sheet.file.refusal(refusal.message, line, name or note_name) from None
    return answers


def _name(sheet: Sheet, column: str | None, row: int) -> str | None:
    name = unescaped(sheet.columns[column][row]) if column else ""
    if len(name) > NAME_LENGTH:
        cause = f"{quoted(name)} is too long for a name; the limit is {NAME_LENGTH} characters."
        raise sheet.file.refusal(cause, sheet.lines[row], column)
    return name or None


def _item(sheet: Sheet, column: str | None, row: int) -> str | None:
    item = " ".join(unescaped(sheet.columns[column][row]).split()) if column else ""
    if len(item) > _ITEM_LENGTH:
        return f"{item[: _ITEM_LENGTH - 20]}… ({sha256(item.encode()).hexdigest()[:12]})"
    return item or None


def _variant(sheet: Sheet, columns: Mapping[str, str], cell: str | None, line: int) -> str:
    variant = sheet.file.options.variant or (cell if "variant" in columns else sheet.file.label)
    if not variant:
        raise sheet.file.refusal(
            "the variant is empty. Fill it in, or delete the row.", line, columns["variant"]
        )
    return variant


def _warn(sheet: Sheet, lines: Sequence[int], what: str, advice: str = "") -> None:
    if lines:
        where = f"{'line' if len(lines) == 1 else 'lines'} {listing(map(str, lines), most=5)}"
        sheet.file.warn(f"{count(len(lines), 'row')} {what} ({where}).{advice}")
