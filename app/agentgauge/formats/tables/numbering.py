"""Words in a column that otherwise numbers the rows, such as a `Best` under runs 1, 2 and 3."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from agentgauge.formats.cells import is_value
from agentgauge.formats.tables.columns import Column

_MOST_WORDS = 12
_NUMBERED = re.compile(r"(\D{0,20})\d+(?:[.,]0)?")
# A run that was added by hand: `3b`, `seed 4` or `rerun`, but not `95% CI`, `P90` or `Best of 3`.
_RUN = re.compile(
    r"\d+(?![\d.,]* ?(?:%|σ|th\b|sd\b|ci\b)).*|(?![pq]\d|ci\W?\d|top|last|.* of )[^(%]*\d\w?"
    r"|.*\b(?:re-?(?:run|try|do|peat)|extra|baseline|default|control|pilot|random)\b.*"
)


@dataclass(frozen=True)
class Closing:
    """The rows of a word that comes after its group's numbers. `usual` tells that most groups have it."""

    rows: list[int]
    usual: bool


def words_among_numbers(cells: Column) -> set[str]:
    """The few cells that are no numbers, where the others are `1`, `2` or `run 1`, `run 2`."""
    first = (_NUMBERED.fullmatch(cell) for cell in islice(dict.fromkeys(cells[:2000]), 3))
    prefixes = Counter(found[1] for found in first if found)
    if not prefixes or prefixes.most_common(1)[0][1] < 2:
        return set()
    prefix = prefixes.most_common(1)[0][0]
    rest = ((cell, cell.removeprefix(prefix)) for cell in cells.distinct)
    words = (cell for cell, number in rest if number and not number.isdigit() and not is_value(number))
    found = set(islice(words, _MOST_WORDS + 1))
    return found if len(found) <= _MOST_WORDS else set()


def counts_rows(cells: Sequence[str], words: set[str]) -> bool:
    """Whether the other cells go 1, 2, 3 and at most start again, as no measurement does."""
    numbers = [
        int(cell) if cell.isdecimal() and len(cell) < 10 else -1 for cell in cells if cell not in words
    ]
    return numbers[:3] in ([0, 1, 2], [1, 2, 3]) and all(
        b in (a + 1, numbers[0]) for a, b in pairwise(numbers)
    )


def closing_words(
    cells: Sequence[str], words: set[str], groups: Sequence[tuple[str, ...]]
) -> dict[str, Closing]:
    """Those of the words that stand under numbered rows, and do not look like a run's name, from the top down.

    `groups` has each row's variant and the like. A row that leaves those empty stands under the whole table.
    """
    spans: dict[tuple[str, ...], tuple[int, int]] = {}
    rows_of: dict[str, list[int]] = {}
    for row, (cell, group) in enumerate(zip(cells, groups, strict=True)):
        if cell in words:
            rows_of.setdefault(cell, []).append(row)
        elif cell:
            spans[group] = spans.get(group, (row, row))[0], row
    found = {}
    for word, rows in rows_of.items():
        lasts = {groups[row]: row for row in rows}
        firsts = {groups[row]: row for row in reversed(rows)}
        own = spans.keys() & lasts.keys()
        closed = [
            group for group in own if spans[group][0] < firsts[group] and spans[group][1] < lasts[group]
        ]
        nameless = all(group and not any(group) for group in lasts) and not own and rows[0] > 0
        if (nameless or (own and len(closed) == len(own))) and not _RUN.fullmatch(word.lower()):
            found[word] = Closing(rows, nameless or 2 * len(closed) > len(spans))
    return found
