"""What calamine does not tell of a workbook's sheets: their size before loading, errors and percentages."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO
from xml.etree import ElementTree

from agentgauge.errors import Place, TooLarge
from agentgauge.formats.base import InputFile
from agentgauge.formats.sizes import check_unpacked, most_values, too_long
from agentgauge.formats.tables.workbook_sizes import (
    BYTES_A_CELL,
    COPIES,
    Check,
    Extent,
    column_number,
    extent_of,
    string_lengths,
)

_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ODD_CELL = re.compile(rb'<c(?=[\s>/])(?! r="[A-Z]{1,3}\d{1,9}"(?: (?:s|t|cm|vm)="\w*")* ?/?>)')
_PREFIXED_CELL = re.compile(rb":c[\s>/]")
_ERROR = re.compile(
    rb'<(?:\w+:)?c (?=[^<>]*\bt="e")[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*>(?:<[^v][^#]{0,8192}?)?<v>(#[^<]*)<'
)
_STYLED = re.compile(rb'<(?:\w+:)?c (?=[^<>]*\bs="(\d{1,9})")[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
# In a number format, a % that is quoted or escaped is only a sign, and does not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}


@dataclass
class SheetScan:
    """A sheet's extent, errors and percentages.

    `errors` has, by line, each error cell's column (from 0) and text. Calamine reads these as empty. `percents`
    has, by line, the columns of the cells that are shown as percentages.
    """

    extent: Extent = field(default_factory=Extent)
    errors: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    percents: dict[int, list[int]] = field(default_factory=dict)


def scan_sheets(file: InputFile) -> dict[str, SheetScan]:
    """Scan each sheet, by its name. A workbook that would take too much to load is refused."""
    check = partial(check_unpacked, file.name, limits=file.limits)
    with zipfile.ZipFile(file.path) as archive:
        targets = {
            link.attrib["Id"]: link.attrib["Target"]
            for link in _whole_part(file, archive, "xl/_rels/workbook.xml.rels")
        }
        sheets = {}
        for sheet in _whole_part(file, archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
            target = targets[next((link for key, link in sheet.items() if key.endswith("}id")), "")]
            sheets[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
        # Any number of sheets may name one part.
        check(sum(archive.getinfo(part).file_size for part in sheets.values()))
        lengths, percent_styles = _shared_strings(archive, check), _percent_styles(file, archive)
        if max(lengths, default=0) > file.limits.row_bytes:
            raise too_long(file, None)
        return {
            name: _scan(file, partial(archive.open, part), lengths, percent_styles, check)
            for name, part in sheets.items()
        }


def _whole_part(file: InputFile, archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    with archive.open(name) as stream:
        xml = stream.read(file.limits.row_bytes + 1)
    if len(xml) > file.limits.row_bytes or xml.count(b"<") > most_values(file.limits):
        raise TooLarge("this has too many styles or names. Save it as CSV.", place=Place(file.name))
    return ElementTree.fromstring(xml)


def _shared_strings(archive: zipfile.ZipFile, check: Check) -> Sequence[int]:
    parts = [part for part in archive.infolist() if part.filename.lower().endswith("sharedstrings.xml")]
    if len(parts) > 1:
        raise ValueError("It is unclear which strings the sheets share.")
    for part in parts:
        with archive.open(part) as stream:
            return string_lengths(stream, check)
    return ()


def _percent_styles(file: InputFile, archive: zipfile.ZipFile) -> set[bytes]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = _whole_part(file, archive, "xl/styles.xml")
    own = {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _BUILT_IN_FORMATS | own
    codes = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index for index, code in enumerate(codes) if "%" in _LITERAL.sub("", code)}


def _scan(
    file: InputFile,
    opened: Callable[[], IO[bytes]],
    lengths: Sequence[int],
    percent_styles: set[bytes],
    check: Check,
) -> SheetScan:
    # Patterns find the extent quickly. The XML is parsed only where they may miss, or long strings may repeat.
    scan, cells, is_plain = SheetScan(), 0, True
    with opened() as stream:
        for xml in _whole_cells(file, stream):
            is_plain = is_plain and not (_ODD_CELL.search(xml) or _PREFIXED_CELL.search(xml))
            if is_plain and (filled := _FILLED.findall(xml)):
                letters, lines = zip(*filled, strict=True)
                scan.extent.rows = max(scan.extent.rows, *map(int, set(lines)))
                scan.extent.columns = max(scan.extent.columns, *map(column_number, set(letters)))
                cells += len(filled)
            for column, line, text in _ERROR.findall(xml) if b't="e"' in xml else ():
                scan.errors.setdefault(int(line), []).append(
                    (column_number(column) - 1, text.decode(errors="replace"))
                )
            for style, column, line in _STYLED.findall(xml) if percent_styles else ():
                if style in percent_styles:
                    scan.percents.setdefault(int(line), []).append(column_number(column) - 1)
    if not is_plain or cells * (BYTES_A_CELL + COPIES * max(lengths, default=0)) > file.limits.upload_bytes:
        with opened() as stream:
            scan.extent = extent_of(stream, lengths, check)
    return scan


def _whole_cells(file: InputFile, stream: IO[bytes]) -> Iterator[bytes]:
    """Stretches that end between cells, or else between any two tags."""
    held = b""
    while data := stream.read(1 << 20):
        held += data
        cuts = (held.rfind(mark) for mark in (b"<c ", b"row>", b"<"))
        if cut := next((at for at in cuts if at > 0), None):
            yield held[:cut]
            held = held[cut:]
        if len(held) > file.limits.row_bytes:
            raise too_long(file, None)
    yield held
