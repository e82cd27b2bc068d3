"""Headings that cross a few labels with the same questions, such as `Oak - Fun` to `Elm - Wit`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from agentgauge.formats.ratings.headings import counts_things, stated_scale, unnumbered

# Under each label, such as "Build A", the column of each question.
Sets = dict[str, dict[str, str]]

_GAP = re.compile(r"(?: [-–—] |[\s_:\[(]|(?<=[^\W\d])\.(?=[^\W\d]))+")
_ASIDE = re.compile(r" ?\([^()]*\)$")
_NUMBERED = re.compile(r"(q|qid|item ?|[a-z])?[\d._]+r?|[a-z]", re.IGNORECASE)
_NAME = re.compile(r"(?<![_\d])\d|\b[A-Z]$|(?i:\b(old|new|base(line)?|control)$)")
_QUALITY = re.compile(r"\?|\b(fun|overall|\w{3,}(ness|ity|ment|ion|[ae]nce|cy|ism))\b", re.IGNORECASE)
_LONGEST_LABEL = 3


@dataclass(frozen=True, slots=True)
class Crossing:
    """One way to read headings as labels times questions.

    `are_variants` is false where the labels may as well be the questions, or parts of one build.
    """

    sets: Sets
    are_variants: bool


def crossing(headings: Mapping[str, str], asked: Collection[str]) -> Crossing | None:
    """The likeliest way to read the headings as labels times questions. `asked` are the columns of answers."""
    found, places = [], {name: place for place, name in enumerate(headings)}
    for sets, is_marked in _products(headings):
        columns = [name for own in sets.values() for name in own.values() if name in asked]
        labels, questions = list(sets), list(next(iter(sets.values())))
        is_subscale = all(map(_NUMBERED.fullmatch, labels)) or (
            all(map(_NUMBERED.fullmatch, questions)) and not any(map(_is_a_name, labels))
        )
        if len(columns) >= 2 * len(labels) and not is_subscale:
            lean = _likeness_to_names(labels) - _likeness_to_names(questions)
            # Where the words do not tell, a form has fewer variants than questions, and takes them in turn.
            in_turn = columns == sorted(columns, key=places.__getitem__)
            is_grid = headings[columns[0]].endswith("]")
            is_told = lean > 0 or (lean == 0 and in_turn and not is_grid and len(labels) < len(questions))
            are_names = all(len(it.split()) <= _LONGEST_LABEL and not counts_things(it) for it in labels)
            is_cut = is_marked or any(map(_NAME.search, labels))
            are_variants = is_told and are_names and is_cut and 2 * len(columns) > len(asked)
            found.append(((len(columns), is_marked, are_variants, lean), Crossing(sets, are_variants)))
    return max(found, key=lambda it: it[0])[1] if found else None


def _products(headings: Mapping[str, str]) -> Iterator[tuple[Sets, bool]]:
    """Each set of labels that share several questions, and whether more than a space sets the two apart."""
    cuts: dict[tuple[str, bool, bool], dict[str, str]] = defaultdict(dict)
    for name, heading in headings.items():
        text = unnumbered(heading)
        scale = aside[0] if (aside := _ASIDE.search(text)) and stated_scale(aside[0]) else ""
        text = text.removesuffix(scale)
        for gap in _GAP.finditer(text):
            head, tail = text[: gap.start()], text[gap.end() :]
            tail = tail.removesuffix({"[": "]", "(": ")"}.get(gap[0][-1], ""))
            if all(part and part.count("(") == part.count(")") for part in (head, tail)):
                cuts[tail + scale, True, gap[0] != " "][head] = name
                cuts[head + scale, False, gap[0] != " "][tail] = name
    products: dict[tuple[frozenset[str], bool, bool], Sets] = defaultdict(dict)
    for (question, leads, is_marked), columns in cuts.items():
        if len(columns) > 1:
            sets = products[frozenset(columns), leads, is_marked]
            for label, name in columns.items():
                sets.setdefault(label, {})[question] = name
    return ((sets, is_marked) for (_, _, is_marked), sets in products.items())


def _likeness_to_names(parts: Collection[str]) -> int:
    """1 where the parts read as names, -1 where they read as questions, and else 0."""
    parts = [_ASIDE.sub("", part) for part in parts]
    is_asked = any(_QUALITY.search(part) or len(part.split()) > _LONGEST_LABEL for part in parts)
    return any(map(_is_a_name, parts)) - is_asked


def _is_a_name(part: str) -> bool:
    return bool(_NAME.search(part)) and not _NUMBERED.fullmatch(part)
