"""A rating sheet as columns of cells, whichever tool wrote it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.formats.base import InputFile, Role, find_column
from agentgauge.formats.cells import Percent
from agentgauge.formats.ratings import exports
from agentgauge.formats.ratings.answers import Answers, read_answers
from agentgauge.formats.ratings.names import IDENTITIES, named
from agentgauge.formats.ratings.responses import time_columns
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.rows import Table
from agentgauge.formats.tables.summaries import closing_statistics
from agentgauge.records.grouping import grouped
from agentgauge.wording import count, listing, nearest, quoted

MOST_ROWS, MOST_COLUMNS = 20_000, 500


@dataclass(frozen=True)
class RatingSheet:
    """A rating sheet's cells. `columns` holds the cells under each name, and `lines` each row's line number.

    `wording` has the question of each column whose name does not give it. Where a row rated several variants,
    it is now a row for each: `original` is the sheet before that, and `asked_once` the columns that they share.
    """

    file: InputFile
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]
    wording: Mapping[str, str] = field(default_factory=dict)
    original: "RatingSheet | None" = None
    asked_once: Collection[str] = ()

    @property
    def as_sent(self) -> "RatingSheet":
        """The sheet with one row for each response."""
        return self.original or self

    def column(self, name: str) -> str:
        """The name as the sheet spells it."""
        if name in self.columns:
            return name
        names = list(self.columns)
        index = find_column(names, name)
        if index is None:
            # A survey's question also answers to its code alone.
            index = find_column([known.partition(": ")[0] for known in names], name)
        if index is None:
            hint = nearest(name, names) or f"The columns are {listing(map(quoted, names))}."
            raise BadInput(f"{self.file.name} has no column {quoted(name)}.", hint=hint, field="columns")
        return names[index]

    def heading(self, name: str) -> str:
        return self.wording.get(name, name)

    @cached_property
    def answers(self) -> Mapping[str, Answers]:
        return read_answers(self.columns, self.wording)

    @cached_property
    def times(self) -> list[str]:
        """The columns that say when each row was sent."""
        return time_columns(self.as_sent.columns)

    @property
    def is_download(self) -> bool:
        """Whether this is our own CSV of a project's answers."""
        return {"rater", "variant", "rubric version"} <= self.columns.keys()

    def warn_of_rows(self, code: str, lines: Sequence[int], what: str, hint: str = "") -> None:
        if lines:
            where = f"{'line' if len(lines) == 1 else 'lines'} {listing(map(str, lines), most=5)}"
            self.file.warn(code, f"{count(len(lines), 'row')} {what} ({where}).", hint=hint)


def read_sheet(file: InputFile) -> RatingSheet:
    if (found := exports.survey_table(file)) is None:
        raise file.refusal("this is not a table. A rating sheet has column names above a row for each rater.")
    table, names, after = found
    rows = (
        list(islice(_rows(file, table, names, after), MOST_ROWS + 1)) if len(names) <= MOST_COLUMNS else None
    )
    if rows is None or len(rows) > MOST_ROWS:
        limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS} columns"
        raise TooLarge(f"a rating sheet may have {limit}.", place=Place(file.name), hint="Split it.")
    if not rows:
        raise file.refusal("there are no rows under the column names.")
    if closing := closing_statistics([cells for _, cells in rows]):
        hint = "If it is a rater's, move it further up."
        for line, _ in rows[-closing:]:
            file.warn("row_left_out", "the row sums up those above it, so it was left out.", line, hint=hint)
        del rows[-closing:]
    lines, cells = zip(*rows, strict=True)
    columns: dict[str, Sequence[str]] = {}
    for number, (name, column) in enumerate(zip(names, zip(*cells, strict=True), strict=True), 1):
        if name is not None and (name or any(column)):
            columns[name if name and name not in columns else f"{name} (column {number})".strip()] = column
    sheet = RatingSheet(file, lines, columns, exports.wording_of(table))
    return _real_responses(sheet) if table.wording or {"ResponseId", "Finished"} <= columns.keys() else sheet


def _rows(
    file: InputFile, table: Table, names: Sequence[str | None], after: int
) -> Iterator[tuple[int, Sequence[str]]]:
    for block in without_footer(file, table, _layout([name or "" for name in names])):
        columns = [
            [c.shown() if isinstance(c, Percent) else str(c) for c in cells] for cells in block.columns
        ]
        yield from (
            row
            for row in zip(block.lines, zip(*columns, strict=True), strict=True)
            if row[0] > after and not row[1][0].startswith(exports.IMPORT_ID)
        )


def _layout(names: Sequence[str]) -> TableLayout:
    """Enough of the columns' roles to tell a row of averages from a rater's."""
    roles: dict[str | None, Role] = {
        named(names, "variant", IDENTITIES["variant"]): "variant",
        named(names, "rater", IDENTITIES["rater"]): "scenario",
    }
    return TableLayout(names, [roles.get(name, "metric") for name in names])


def _real_responses(sheet: RatingSheet) -> RatingSheet:
    """A Qualtrics export without its previews and its unfinished responses."""
    uncounted = exports.uncounted_rows(sheet.columns)
    for (what, hint), rows in grouped(sorted(uncounted), lambda row: uncounted[row]).items():
        sheet.warn_of_rows("row_left_out", [sheet.lines[row] for row in rows], what, hint)
    kept = [row for row in range(len(sheet.lines)) if row not in uncounted]
    if not kept:
        raise sheet.file.refusal("every response is a preview, a test, spam or unfinished.")
    columns = {
        name: exports.without_codes([cells[row] for row in kept]) for name, cells in sheet.columns.items()
    }
    return RatingSheet(sheet.file, [sheet.lines[row] for row in kept], columns, sheet.wording)
