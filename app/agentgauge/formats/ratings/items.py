"""Finding the column that says what each row rated, where its name does not give it away."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from agentgauge.formats.base import find_column
from agentgauge.formats.ratings.answers import Answers
from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.names import IDENTITIES
from agentgauge.formats.ratings.table import RatingSheet

# These name an item, unless the column holds answers on a scale.
MAYBE_ITEMS = ("question", "sample", "video", "conversation", "dialogue", "transcript")
_MANY_MORE = 1.5
_NEARLY_ALL = 0.9


def with_items(
    sheet: RatingSheet, roles: Mapping[str, str], answers: Mapping[str, Answers], settled: Collection[str]
) -> dict[str, str]:
    """`roles`, with the item and then the run given to columns that tell a rater's rows apart.

    Only one column is the item. Were each trial of a task an item of its own, a few tasks would pass for many.
    The columns that the user has `settled` keep their roles, as do questions whose words show a scale.
    """
    roles = dict(roles)
    for role in ("item", "run"):
        free = [
            name
            for name in sheet.columns
            if name not in settled and roles[name] in ("ignore", "question", "text")
            if name not in sheet.times and not is_bookkeeping(name)
            if not (roles[name] == "question" and _is_surely_asked(name, roles, answers[name]))
        ]
        if role not in roles.values() and (found := _best(sheet, roles, free, role)):
            roles[found] = role
    return roles


def _is_surely_asked(name: str, roles: Mapping[str, str], answers: Answers) -> bool:
    is_only = not any(role in ("question", "reversed") for other, role in roles.items() if other != name)
    return bool(answers.stated or answers.ladders) or is_only


def _best(sheet: RatingSheet, roles: Mapping[str, str], free: Sequence[str], role: str) -> str | None:
    worded = [name for name in free if roles[name] != "question"]
    if role == "item" and (named := find_column(worded, *MAYBE_ITEMS)) is not None:
        return worded[named]
    if "rater" not in roles.values():
        return None
    groups = list(zip(*(sheet.columns[name] for name in roles if roles[name] in IDENTITIES), strict=True))
    if len(groups) < _MANY_MORE * len(set(groups)):
        return None
    variants = next((sheet.columns[n] for n in roles if roles[n] == "variant"), [""] * len(groups))
    fitting = [
        name
        for name in free
        if _splits_evenly(groups, sheet.columns[name])
        and (name in worded or _all_have_each(groups, variants, sheet.columns[name]))
    ]
    return max(
        fitting, key=lambda name: len(set(zip(groups, sheet.columns[name], strict=True))), default=None
    )


def _splits_evenly(groups: Sequence[object], cells: Sequence[str]) -> bool:
    """Whether the cells recur, as row numbers do not, and cut the groups into equal parts, as answers do not."""
    parts = Counter(zip(groups, cells, strict=True))
    usual = Counter(parts.values()).most_common(1)[0][1]
    recur = len(cells) >= _MANY_MORE * len(set(cells))
    return recur and len(parts) >= _MANY_MORE * len(set(groups)) and usual >= _NEARLY_ALL * len(parts)


def _all_have_each(groups: Sequence[object], variants: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether nearly every group has every one of its variant's cells, as with items that are numbered."""
    of_variant = defaultdict(set)
    for variant, cell in zip(variants, cells, strict=True):
        of_variant[variant].add(cell)
    full = sum(len(of_variant[variant]) for _, variant in set(zip(groups, variants, strict=True)))
    return len(set(zip(groups, cells, strict=True))) >= _NEARLY_ALL * full
