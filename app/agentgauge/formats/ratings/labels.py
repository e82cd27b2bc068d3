"""Finding the variant by the shape of a column's cells, where no heading names it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from agentgauge.formats.ratings.background import reason_not_to_score
from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.headings import words_of
from agentgauge.formats.ratings.identities import BUILD, MOST_LABELS, is_something_else
from agentgauge.formats.ratings.items import MAYBE_ITEMS
from agentgauge.formats.ratings.names import IDENTITIES, named
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.checks import NAME_LENGTH
from agentgauge.rating.rubric import plain_text
from agentgauge.wording import listing, quoted

# An "agent" may be a character of one build, or the very thing that is compared.
_KNOWN = (*IDENTITIES["rater"], *IDENTITIES["run"], *IDENTITIES["item"], *MAYBE_ITEMS, "character", "npc")
_ASSIGNED = re.compile(rf"\b({BUILD}|group)\b")
_ASKS_WHICH = re.compile(r"(which|what|who) (?!.*\byour\b)")
_REMARK = re.compile(r"\b(comments?|notes?|feedback)\b")
_LONGEST_NAME = 3


def guessed_variant(sheet: RatingSheet, roles: Mapping[str, str], settled: Collection[str]) -> dict[str, str]:
    """The role of the one column that has the variant's shape, if the sheet lacks a variant. Else nothing."""
    free = [name for name, role in roles.items() if role in ("ignore", "character") and name not in settled]
    found = likely_variants(sheet, free) if _lacks_variant(sheet, roles) else []
    if len(found) > 1 and (rater := next((name for name in roles if roles[name] == "rater"), None)):
        # What never changes between one rater's rows is more likely that rater's background.
        people = sheet.columns[rater]
        found = [n for n in found if len(set(zip(people, sheet.columns[n], strict=True))) > len(set(people))]
    if len(found) != 1:
        return {}
    sheet.file.warn(
        "guessed_variants",
        f"no heading names the variant, so {_shown(sheet, found[0])} is taken for it.",
        hint="If all rows are about one variant, give that column another role.",
    )
    return {found[0]: "variant"}


def likely_variants(sheet: RatingSheet, names: Iterable[str]) -> list[str]:
    """The columns that have one of a few names in every row, under a heading that asks for no opinion."""
    found = []
    for name in _with_few_labels(sheet, names):
        words, cells = words_of(sheet.heading(name)), set(sheet.columns[name])
        asks_which = _ASKS_WHICH.match(words)
        is_name = len(words.split()) <= _LONGEST_NAME and not sheet.heading(name).endswith("?")
        are_names = all(re.search(r"[^\W\d]", cell) and len(cell) <= NAME_LENGTH for cell in cells)
        if (is_name or asks_which or _ASSIGNED.search(words)) and are_names:
            found += [] if sheet.answers[name].numbers else [name]
    return [name for name in found if _ASSIGNED.search(words_of(sheet.heading(name)))] or found


def point_out_likely(sheet: RatingSheet, roles: Mapping[str, str], settled: Collection[str]) -> None:
    """Warn of the columns that have the shape of the variant or the rater that the sheet lacks."""
    free = [n for n, role in roles.items() if role in ("ignore", "character", "item", "run")]
    free = [name for name in free if name not in settled]
    if _lacks_variant(sheet, roles) and (few := _with_few_labels(sheet, free)):
        names = listing((_shown(sheet, name) for name in few), 5, "or")
        sheet.file.warn(
            "no_variant",
            "no column names the variant, so all rows count for one.",
            hint=f'If it is {names}, give that column the role "variant".',
        )
    if "rater" in roles.values():
        return
    labels = {
        name: _recurring(cells)
        for name in free
        if roles[name] == "ignore" and all(cells := sheet.as_sent.columns.get(name, ()))
        if _is_unknown(sheet, name) and not sheet.answers[name].numbers
    }
    if (people := max(labels, key=lambda name: len(labels[name]), default=None)) and len(labels[people]) > 2:
        sheet.file.warn(
            "no_rater",
            "no column names the rater, so each row counts as another person's.",
            hint=f'If it is {quoted(people, 60)}, give that column the role "rater".',
        )


def _lacks_variant(sheet: RatingSheet, roles: Mapping[str, str]) -> bool:
    return "variant" not in roles.values() and not sheet.file.options.variant


def _with_few_labels(sheet: RatingSheet, names: Iterable[str]) -> list[str]:
    few = (name for name in names if 2 <= len(_recurring(sheet.columns[name])) <= MOST_LABELS)
    return [name for name in few if _is_unknown(sheet, name)]


def _is_unknown(sheet: RatingSheet, name: str) -> bool:
    """Whether neither the heading nor the cells show the column to be an item, a background or an answer."""
    answers, words = sheet.answers[name], words_of(sheet.heading(name))
    if answers.ladders or answers.are_yes_or_no or is_bookkeeping(name) or name in sheet.times:
        return False
    if named([name], "item", _KNOWN) or is_something_else(words) or _REMARK.search(words):
        return False
    # Numbers under "Group" or "Which…?" are no answers, but that does not say what they are.
    is_open = re.match(r"group\b", words) or _ASKS_WHICH.match(words)
    return bool(is_open) or not reason_not_to_score(sheet.heading(name), answers)


def _recurring(cells: Sequence[str]) -> list[str]:
    """The labels of a column that is mostly filled in, and has each twice on average."""
    given = list(filter(None, cells))
    labels = list({plain_text(cell): cell for cell in dict.fromkeys(given)}.values())
    return labels if 2 * len(labels) <= len(given) and 2 * len(given) > len(cells) else []


def _shown(sheet: RatingSheet, name: str) -> str:
    return f"{quoted(name, 60)} ({listing(map(quoted, _recurring(sheet.columns[name])), most=3)})"
