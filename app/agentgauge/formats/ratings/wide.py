"""Sheets in which one row rates several variants, turned into a row for each rater and variant."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from agentgauge.errors import Place, TooLarge
from agentgauge.formats.ratings.background import reason_not_to_score
from agentgauge.formats.ratings.crossed import Sets, crossing
from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.headings import unnumbered
from agentgauge.formats.ratings.identities import BUILD, ORDINAL, chosen_builds, variant_columns
from agentgauge.formats.ratings.labels import likely_variants
from agentgauge.formats.ratings.sheets import MOST_VARIANTS
from agentgauge.formats.ratings.table import MOST_ROWS, RatingSheet
from agentgauge.rating.rubric import plain_text
from agentgauge.wording import listing, quoted

VARIANT = "Variant"

_LONGEST_HEADING = 400
_KIND = rf"(?i:{BUILD}|ai|bot|model|system|opponent)"
_LABEL = re.compile(
    rf"\b(?:{_KIND} ?(?:#?v?\d+(?:\.\d+)*|(?<= )[A-Za-z])|(?i:game|agent) [A-Z]"
    rf"|(?i:old|new|original|updated|{ORDINAL}) {_KIND})(?![\w-])"
)
_TURN = re.compile(rf"\b(?:{ORDINAL})\b|(?<=[^\W\d] )[1-4](?=[?:]|$| \()", re.IGNORECASE)
_WHOLE_LABEL = re.compile(
    rf"[A-Z]|[vV]\d[\d.]*|(?i:{BUILD}) [A-Z]\w+|\w+ (?i:build|version|variant|prototype)"
)
_EACH = re.compile(
    rf"\b(each|every|both|following|these|two|three) (of the )?(\w+ )?{_KIND}s?\b", re.IGNORECASE
)
_PARTS = (
    re.compile(r"(?P<before>.*)\[(?P<label>[^\[\]]{1,60})\](?P<after>)"),
    re.compile(r"(?P<before>)\[?(?P<label>[^:\[\]_]{1,60}?)(?::|\]| [-–—] |_|(?= \[))(?P<after>.+)"),
    re.compile(r"(?P<before>.+)(?:: | [-–—] |_)(?P<label>[^:_(]{1,60}?)(?P<after>(?: \(.*\))?)"),
    re.compile(r"(?P<before>.+?)\((?P<label>[^()\d][^()]{0,60})\)(?P<after>.*)"),
)
# How we, pandas and Microsoft Forms tell a repeated heading from the first.
_COPY = re.compile(r"( \(column \d+\)|\.\d|(?<=[^\d\s])\d)$")
_CODE = re.compile(r"(QID|[A-Za-z]{0,2})[\d._]*")


def by_variant(sheet: RatingSheet, known: Collection[str] = (), settled: Collection[str] = ()) -> RatingSheet:
    """The sheet with a row for each variant that a row rates. `known` are the names of the project's variants.

    `settled` has the project's questions and the columns that the user gave a role, which no guess takes apart.
    """
    if sheet.is_download:
        return sheet
    naming = variant_columns(sheet)
    cells = (cell for name in naming for cell in sheet.columns[name])
    names = {plain_text(name) for name in {*known, *chosen_builds(sheet), *cells} if name}
    headings = {
        name: sheet.heading(name)[:_LONGEST_HEADING]
        for name in sheet.columns
        if name not in naming and not is_bookkeeping(name)
    }
    # Where a row says which build it is about, "Bot 1" and "Bot 2" are parts of that build.
    has_own = len(naming) == 1 and not re.search(ORDINAL, sheet.heading(naming[0]), re.IGNORECASE)
    for sets in _labelled(headings, names):
        if _hold_answers(sheet, sets):
            labels = _short_labels(sets, names)
            is_order = any(re.match(ORDINAL, label, re.IGNORECASE) for label in sets)
            if variants := _named_in_cells(sheet, sets, naming, is_order=is_order):
                return _stacked(sheet, sets, variants, naming)
            if not has_own or any(plain_text(it) in names or re.search(BUILD, it.lower()) for it in labels):
                return _stacked(sheet, sets, [[label] * len(sheet.lines) for label in labels], naming)
    repeated = _repeated(headings)
    for sets in (repeated, _inline(headings, _TURN), _after_each(sheet, naming, headings)):
        fits = (sets is repeated or not has_own) and _hold_answers(sheet, sets)
        if fits and (variants := _named_in_cells(sheet, sets, naming, is_order=True)):
            return _stacked(sheet, sets, variants, naming)
    if _hold_answers(sheet, repeated):
        _warn_of_pooling(sheet, repeated)
    elif not naming and (crossed := crossing(headings, _asked(sheet, headings))):
        if crossed.are_variants and _may_be_split(sheet, crossed.sets, settled):
            return _stacked(sheet, crossed.sets, [[label] * len(sheet.lines) for label in crossed.sets], ())
        _warn_of_pooling(sheet, crossed.sets)
    elif not naming and len(_shared(grids := _split(headings, _PARTS[0]))) > 1:
        _warn_of_pooling(sheet, grids)
    return sheet


def _may_be_split(sheet: RatingSheet, sets: Sets, settled: Collection[str]) -> bool:
    """Whether labels that only their shape suggests may be the variants, as nothing else says what a row is about."""
    whole = {plain_text(unnumbered(name)) for own in sets.values() for name in own.values()}
    if whole & {plain_text(unnumbered(name)) for name in settled}:
        return False
    return VARIANT in settled or not (sheet.file.options.variant or likely_variants(sheet, sheet.columns))


def _asked(sheet: RatingSheet, headings: Mapping[str, str]) -> set[str]:
    """The columns that hold judgements on a scale."""
    return {
        name
        for name, own in sheet.answers.items()
        if name in headings and (own.numbers or own.ladders) and not reason_not_to_score(headings[name], own)
    }


def _warn_of_pooling(sheet: RatingSheet, sets: Sets) -> None:
    sheet.file.warn(
        "pooled",
        f"it asks {quoted(_shared(sets)[0], 60)} more than once, and the answers are pooled.",
        hint='If each time is about another variant, name it in the heading, as in "Fun [Build A]".',
    )


def _inline(headings: Mapping[str, str], pattern: re.Pattern[str]) -> Sets:
    """The headings that have one label anywhere among their words."""
    sets: Sets = defaultdict(dict)
    spellings: dict[str, str] = {}
    for name, heading in headings.items():
        text = re.sub(r"^(Q[\w.#]+:|\d+[.)]) ", "", heading).replace("_", " ")
        if len(found := list(pattern.finditer(text))) == 1:
            label = re.sub(r"^[a-z]|(?<= )[a-z]$", lambda letter: letter[0].upper(), found[0][0])
            question = _joined(text[: found[0].start()], text[found[0].end() :])
            sets[spellings.setdefault(label.lower(), label)].setdefault(question, name)
    return sets


def _after_each(sheet: RatingSheet, naming: Sequence[str], headings: Mapping[str, str]) -> Sets:
    """The columns that follow each of several columns of variants, paired by their place, however worded."""
    if len(naming) < 2:
        return {}
    order = [name for name in sheet.columns if name in headings or name in naming]
    starts = [order.index(name) + 1 for name in naming]
    size = starts[1] - starts[0] - 1
    blocks = [[name for name in order[start : start + size] if name in headings] for start in starts]
    if any(len(block) != size for block in blocks):
        return {}
    questions = [unnumbered(headings[name]) for name in blocks[0]]
    return {str(n): dict(zip(questions, block, strict=True)) for n, block in enumerate(blocks)}


def _labelled(headings: Mapping[str, str], names: Collection[str]) -> Iterator[Sets]:
    """Each way to read the headings as the same questions about several variants."""
    yield _inline(headings, _LABEL)
    for pattern in _PARTS:
        sets = _split(headings, pattern)
        each = {question for own in sets.values() for question in own if _EACH.search(question)}
        named = {q for label, own in sets.items() if plain_text(label) in names for q in own}
        yield {
            label: own
            for label, own in sets.items()
            if not all(map(_CODE.fullmatch, own)) or plain_text(label) in names
            if _WHOLE_LABEL.fullmatch(label)
            or own.keys() & (named | (each if pattern is _PARTS[0] else set()))
        }
    words = sorted(
        (name for name in names if name[0].isalpha() and 1 < len(name) <= 60), key=len, reverse=True
    )
    if 0 < len(words) <= MOST_VARIANTS:
        yield _inline(
            headings, re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", re.IGNORECASE)
        )


def _split(headings: Mapping[str, str], pattern: re.Pattern[str]) -> Sets:
    sets: Sets = defaultdict(dict)
    for name, heading in headings.items():
        if found := pattern.fullmatch(heading if re.match("[A-Z]:", heading) else unnumbered(heading)):
            sets[found["label"].strip()].setdefault(_joined(found["before"], found["after"]), name)
    return sets


def _joined(before: str, after: str) -> str:
    """A question without its label. "It" takes the label's place in a sentence."""
    is_object = re.search(r"\b(in|of|for|was|is|with|rate|like|the) $", before, re.IGNORECASE)
    if is_object or (re.search(r"\w $", before) and not re.fullmatch(r"( \(.*\))?", after)):
        return unnumbered(f"{before.removesuffix('the ')}it{after}")
    return unnumbered(f"{before.rstrip(' :-–—[(')} {after.lstrip(' .:-–—])')}".strip()) or "Rating"


def _repeated(headings: Mapping[str, str]) -> Sets:
    """The first copy of each repeated heading, then the second, and so on."""
    texts = {name: unnumbered(heading) for name, heading in headings.items()}
    whole, copies = set(texts.values()), defaultdict(list)
    for name, text in texts.items():
        first = _COPY.sub("", text)
        copies[first if first in whole and not _CODE.fullmatch(text) else text].append(name)
    sets: Sets = defaultdict(dict)
    for question, columns in copies.items():
        for number, name in enumerate(columns if len(columns) > 1 else ()):
            sets[str(number)][question] = name
    return sets


def _shared(sets: Sets) -> list[str]:
    return [question for question, n in Counter(q for own in sets.values() for q in own).items() if n > 1]


def _hold_answers(sheet: RatingSheet, sets: Sets) -> bool:
    shared = set(_shared(sets))
    columns = (name for own in sets.values() for question, name in own.items() if question in shared)
    return any(sheet.answers[name].numbers or sheet.answers[name].ladders for name in columns)


def _short_labels(sets: Sets, names: Collection[str]) -> list[str]:
    """The variants' names. "Build A" is "A" where the sheet's cells or the project call it so."""
    short = [label.split()[-1] for label in sets]
    is_known = [any(plain_text(label) in names for label in labels) for labels in (sets, short)]
    return short if is_known == [False, True] and len(set(short)) == len(short) else list(sets)


def _named_in_cells(
    sheet: RatingSheet, sets: Sets, naming: Sequence[str], *, is_order: bool
) -> list[Sequence[str]] | None:
    """For each set of questions, the variant that it is about in each row, if the rows themselves say."""
    columns = [sheet.columns[name] for name in naming]
    if len(columns) == len(sets) and (is_order or not re.search(ORDINAL, naming[0], re.IGNORECASE)):
        return columns
    if len(columns) != 1:
        return None
    if all(len(_answered(sheet, sets, row)) <= 1 for row in range(len(sheet.lines))):
        return columns * len(sets)
    both = sorted(set(columns[0]))
    if is_order and len(both) == len(sets) == 2 and "first" in sheet.heading(naming[0]).lower():
        return [columns[0], [both[cell == both[0]] for cell in columns[0]]]
    return None


def _answered(sheet: RatingSheet, sets: Sets, row: int) -> list[int]:
    return [
        n for n, own in enumerate(sets.values()) if any(sheet.columns[name][row] for name in own.values())
    ]


def _stacked(
    sheet: RatingSheet, sets: Sets, variants: Sequence[Sequence[str]], naming: Sequence[str]
) -> RatingSheet:
    places = [(row, n) for row in range(len(sheet.lines)) for n in _answered(sheet, sets, row) or [0]]
    if len(places) > MOST_ROWS:
        raise TooLarge(
            f"a rating sheet may have {MOST_ROWS:,} ratings. Split it.", place=Place(sheet.file.name)
        )
    owns = list(sets.values())
    questions = {name: question for own in owns for question, name in own.items()}
    columns: dict[str, Sequence[str]] = {VARIANT: [variants[n][row] for row, n in places]}
    once = set()
    for name, cells in sheet.columns.items():
        if question := questions.get(name):
            if question not in columns:
                each = [sheet.columns[own[question]] if question in own else None for own in owns]
                columns[question] = [own[row] if (own := each[n]) else "" for row, n in places]
        elif name not in naming:
            once.add(kept := f"{name} (once)" if name == VARIANT or name in questions.values() else name)
            columns[kept] = [cells[row] for row, _ in places]
    is_wide = len(places) > len(sheet.lines)
    if is_wide:
        names = listing(map(quoted, filter(None, dict.fromkeys(columns[VARIANT]))), most=5)
        sheet.file.warn(
            "several_variants", f"a row rates several variants ({names}), so it is read as a rating of each."
        )
    lines = [sheet.lines[row] for row, _ in places]
    return replace(sheet, lines=lines, columns=columns, original=sheet, asked_once=once if is_wide else ())
