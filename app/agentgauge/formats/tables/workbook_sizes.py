"""How much a workbook's sheet comes to once it is loaded, found by parsing its XML and keeping none of it."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import IO
from xml.parsers import expat

# A sheet is held as a full grid, whether or not its cells are empty.
BYTES_A_CELL = 32
# A text that cells share is copied for each of them when it is loaded, and twice more while it is read.
COPIES = 3
# Every shared string is loaded, whether or not a cell uses it.
_BYTES_A_STRING = 128

Check = Callable[[int], None]


@dataclass
class Extent:
    """How far a sheet's filled cells reach, and the `letters` of the shared strings that they repeat."""

    rows: int = 0
    columns: int = 0
    letters: int = 0


def string_lengths(stream: IO[bytes], check: Check) -> Sequence[int]:
    """Each shared string's length in bytes. `check` is told now and then how much they take together."""
    lengths = array("q", [0])

    def start(tag: str, _attributes: dict[str, str]) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)

    def text(data: str) -> None:
        lengths[-1] += len(data.encode())

    _parse(stream, start, text, lambda: check(len(lengths) * _BYTES_A_STRING))
    return lengths[1:]


def extent_of(stream: IO[bytes], lengths: Sequence[int], check: Check) -> Extent:
    """Measure a sheet by parsing its XML.

    However the XML is spelt: a row or a cell that names no place follows the one before it.
    """
    extent, row, column, cells = Extent(), 0, 0, 0
    is_shared, index = False, ""

    def end_cell() -> None:
        nonlocal index
        if index:
            # An index that is no number may be read as any.
            at = int(index) if index.isascii() and index.isdecimal() else len(lengths)
            extent.letters += lengths[at] if at < len(lengths) else longest
            index = ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, cells, is_shared, index
        name = tag.rpartition(":")[2]
        if name == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif name == "c":
            end_cell()
            is_shared, column = attributes.get("t") == "s", column + 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                row, column = int(place[len(letters) :]), column_number(letters.upper().encode())
        elif name in ("v", "is", "f"):
            cells += 1
            extent.rows, extent.columns = max(extent.rows, row), max(extent.columns, column)
            index = "0" if is_shared else ""

    def text(data: str) -> None:
        nonlocal index
        index = index and (index + data.strip())[:20]

    longest = max(lengths, default=0)
    _parse(stream, start, text, lambda: check(COPIES * extent.letters + cells * BYTES_A_CELL // 2))
    end_cell()
    return extent


@lru_cache(maxsize=4096)
def column_number(letters: bytes) -> int:
    """Convert a column's letters to its number, with A as 1."""
    number = 0
    for letter in letters[:9]:
        number = number * 26 + letter - ord("A") + 1
    return number


def _parse(
    stream: IO[bytes],
    start: Callable[[str, dict[str, str]], None],
    text: Callable[[str], None],
    after_each_piece: Callable[[], None],
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    for piece in iter(partial(stream.read, 1 << 20), b""):
        parser.Parse(piece)
        after_each_piece()
    parser.Parse(b"", True)
