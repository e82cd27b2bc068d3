"""What calamine does not tell of a workbook's sheets: their size before loading, errors and percentages."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_ERROR = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*\bt="e")[^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*>(?:<[^v][^#]{0,8192}?)?<v>(#[^<]*)<'
)
_STYLED = re.compile(rb'<(?:\w+:)?c (?=[^>]*\bs="(\d{1,9})")[^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
# In a number format, a % that is quoted or escaped is only a sign, and does not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}


@dataclass
class SheetScan:
    """`errors` has, by line, each error cell's column (from 0) and text. Calamine reads these as empty.

    `percents` has, by line, the columns of the cells that are shown as percentages.
    """

    rows: int = 0
    columns: int = 0
    errors: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    percents: dict[int, list[int]] = field(default_factory=dict)


def scan_sheets(path: Path) -> dict[str, SheetScan]:
    """By each sheet's name."""
    with zipfile.ZipFile(path) as archive:
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
        scans, percent_styles = {}, _percent_styles(archive)
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
            target = targets[next((link for key, link in sheet.items() if key.endswith("}id")), "")]
            with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as stream:
                scans[sheet.attrib["name"]] = _scan(stream, percent_styles)
    return scans


def _percent_styles(archive: zipfile.ZipFile) -> set[bytes]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _BUILT_IN_FORMATS | own
    codes = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index for index, code in enumerate(codes) if "%" in _LITERAL.sub("", code)}


def _scan(stream: IO[bytes], percent_styles: set[bytes]) -> SheetScan:
    scan = SheetScan()
    for xml in _whole_rows(stream):
        if filled := _FILLED.findall(xml):
            letters, lines = zip(*filled, strict=True)
            scan.rows = max(scan.rows, *map(int, set(lines)))
            scan.columns = max(scan.columns, *map(_column_number, set(letters)))
        for column, line, text in _ERROR.findall(xml) if b't="e"' in xml else ():
            scan.errors.setdefault(int(line), []).append(
                (_column_number(column) - 1, text.decode(errors="replace"))
            )
        for style, column, line in _STYLED.findall(xml) if percent_styles else ():
            if style in percent_styles:
                scan.percents.setdefault(int(line), []).append(_column_number(column) - 1)
    return scan


def _whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    while data := stream.read(1 << 20):
        whole, end, rest = data.rpartition(b"row>")
        if end:
            yield b"".join([*held, whole, end])
            held.clear()
        held.append(rest)
    yield b"".join(held)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
