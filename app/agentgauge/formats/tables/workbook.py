"""A spreadsheet's cells as text, so that it reads like the CSV file it could be saved as."""

import datetime
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from agentgauge.errors import Place, TooLarge, naming_options
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import Percent, Text, is_number
from agentgauge.formats.sizes import check_packing, check_unpacked
from agentgauge.formats.tables.delimited import Row
from agentgauge.formats.tables.workbook_scan import SheetScan, scan_sheets
from agentgauge.formats.tables.workbook_sizes import BYTES_A_CELL, COPIES
from agentgauge.formats.text import tidy
from agentgauge.wording import listing, quoted

# The code of the warning that a workbook has further tables.
OTHER_SHEETS = "other_sheets"

_DAMAGED = "this workbook is damaged or locked. Open it, and save it again as .xlsx or .csv."


@once_per_file
def is_workbook(file: InputFile) -> bool:
    """Whether the file is an xlsx workbook. One that unpacks past the limit is refused unread."""
    if file.source.kind != "workbook":
        return False
    try:
        with zipfile.ZipFile(file.path) as archive:
            check_packing(file.name, archive)
            check_unpacked(file.name, sum(member.file_size for member in archive.infolist()), file.limits)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise file.refusal(_DAMAGED) from None
    return True


def sheet_rows(file: InputFile) -> Iterator[Row]:
    return ((line, list(map(str, cells))) for line, cells in typed_rows(file))


def typed_rows(file: InputFile) -> Iterator[Row]:
    """The rows, with each cell that was stored as text a `Text`, and each percentage a `Percent`."""
    sheet = _chosen_sheet(file)
    scan, left = _scans(file)[sheet.name], (sheet.start or (0, 0))[1]
    for line, cells in _rows(file, sheet):
        for column, error in scan.errors.get(line, ()):
            if 0 <= column - left < len(cells):
                cells[column - left] = error
        for column in scan.percents.get(line, ()):
            if 0 <= (at := column - left) < len(cells) and type(cells[at]) is str and is_number(cells[at]):
                cells[at] = Percent(cells[at])
        yield line, cells


@once_per_file
def _chosen_sheet(file: InputFile) -> CalamineSheet:
    """The sheet asked for, else the first with a table of numbers, else the first with any table."""
    asked, chosen = file.options.sheet, None
    likeness: dict[str, tuple[bool, bool]] = {}
    for sheet in _visible_sheets(file):
        if asked is not None and sheet.name.casefold() == asked.casefold():
            return sheet
        likeness[sheet.name] = _table_likeness(file, sheet)
        if chosen is None or likeness[sheet.name] > likeness[chosen.name]:
            chosen = sheet
    if asked is not None:
        raise file.refusal(f"no sheet is named {quoted(asked)}. It has {listing(map(quoted, likeness))}.")
    if chosen is None:
        raise file.refusal("the workbook is empty.")
    if others := [name for name, like in likeness.items() if like == likeness[chosen.name]][1:]:
        names = listing(map(quoted, others))
        hint = naming_options("Choose one with", "--sheet")
        file.warn(OTHER_SHEETS, f"only the sheet {quoted(chosen.name)} was read, not {names}.", hint=hint)
    return chosen


@once_per_file
def _scans(file: InputFile) -> dict[str, SheetScan]:
    try:
        return scan_sheets(file)
    except (
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        ExpatError,
        LookupError,
        ValueError,
        EOFError,
        RuntimeError,
    ):
        raise file.refusal(_DAMAGED) from None


def _visible_sheets(file: InputFile) -> Iterator[CalamineSheet]:
    """Yield the sheets that have cells, loaded one by one, since each may be as large as the limit allows."""
    for name, scan in _scans(file).items():
        rows, columns = scan.extent.rows, scan.extent.columns
        if (grid := rows * columns * BYTES_A_CELL) > file.limits.upload_bytes:
            raise TooLarge(
                f"the sheet {quoted(name)} spans {rows:,} rows and {columns:,} columns, which is too many. Delete "
                "any stray cells far from the table, or save it as CSV.",
                place=Place(file.name),
            )
        check_unpacked(file.name, grid + COPIES * scan.extent.letters, file.limits)
    try:
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for about in book.sheets_metadata:
                shown = about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True) if shown else None
                if sheet is not None and sheet.start is not None:
                    yield sheet
    except CalamineError:
        raise file.refusal(_DAMAGED) from None


def _table_likeness(file: InputFile, sheet: CalamineSheet) -> tuple[bool, bool]:
    wide = [cells for _, cells in islice(_rows(file, sheet), 50) if sum(map(bool, cells)) > 1]
    return len(wide) > 1, any(is_number(cell) for cells in wide for cell in cells)


def _rows(file: InputFile, sheet: CalamineSheet) -> Iterator[Row]:
    # Cells merged down a column repeat their value, as a variant's name beside its runs does.
    left = (sheet.start or (0, 0))[1]
    repeats: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        repeats.setdefault(top, []).append((column - left, bottom))
    held: dict[int, tuple[str, int]] = {}
    repeated, last = 0, (sheet.end or (0, 0))[0]
    for index, values in enumerate(sheet.iter_rows()):
        cells = [_text(value) for value in values]
        for column, (cell, bottom) in held.items():
            if index <= bottom:
                cells[column] = cell
        for column, bottom in repeats.get(index, ()):
            if 0 <= column < len(cells):
                held[column] = (cells[column], bottom)
                repeated += len(cells[column]) * max(0, min(bottom, last) - index)
                check_unpacked(file.name, COPIES * repeated, file.limits)
        yield index + 1, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, str):
        return Text(tidy(value).replace("\0", "").strip())
    if isinstance(value, datetime.timedelta):
        return _text(value.total_seconds())
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).lower()
