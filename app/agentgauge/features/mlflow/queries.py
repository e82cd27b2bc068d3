"""MLflow's search syntax: conditions joined by AND, and orderings."""

import fnmatch
import glob
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from agentgauge.errors import BadInput, TooLarge
from agentgauge.wording import listing, quoted

T = TypeVar("T")

LONGEST_FILTER = 100_000
MOST_FIELDS = 100

_KINDS = {
    **dict.fromkeys(("metric", "metrics"), "metrics"),
    **dict.fromkeys(("param", "params", "parameter", "parameters"), "params"),
    **dict.fromkeys(("tag", "tags"), "tags"),
    **dict.fromkeys(("attr", "attribute", "attributes", "run"), "attributes"),
}
_ALIASES = {"created": "start_time", "run name": "run_name"}
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_TEXT = r"""(?:'(?:[^']|'')*+'|"(?:[^"]|"")*+")"""
_FIELD = rf"(?:(?P<kind>\w++)\.)?(?P<key>`[^`]*+`|{_TEXT}|[\w./-]++)"
_CONDITION = re.compile(
    rf"""\s*+{_FIELD}\s*+(?:
        IS\s++(?P<present>NOT\s++)?(?P<null>NULL)
        | (?P<outside>NOT\s++)?IN\s*+\((?P<list>\s*+{_TEXT}(?:\s*+,\s*+{_TEXT})*+)\s*+,?\s*+\)
        | (?P<sign>[!<>]?=|[<>]|I?LIKE)\s*+
          (?:(?P<text>{_TEXT})|(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?))
    )\s*+(?:AND\b(?=\s*+\S)|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_ORDERING = re.compile(rf"\s*+{_FIELD}(?:\s++(?:ASC|(?P<descending>DESC)))?\s*+", re.IGNORECASE)


class Field(NamedTuple):
    """Something that a search filters or orders by. `kind` is `metrics`, `params`, `tags` or `attributes`."""

    kind: str
    key: str


@dataclass(frozen=True, slots=True)
class Searchable:
    """What one kind of thing can be searched by. `attributes` gives each one's type."""

    kinds: tuple[str, ...]
    attributes: Mapping[str, type]


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed search.

    Each condition tests a field's value, which is None where it is absent. An ordering's flag means descending.
    `texts` are those that the conditions ask a field to equal, by which a database can narrow the search.
    """

    conditions: Sequence[tuple[Field, Callable[[Any], bool]]]
    orderings: Sequence[tuple[Field, bool]]
    texts: Sequence[tuple[Field, str]]

    @property
    def fields(self) -> set[Field]:
        return {field for field, _ in (*self.conditions, *self.orderings)}

    def apply(self, things: Iterable[T], value_of: Callable[[T, Field], Any]) -> list[T]:
        """Return the things that match, in order. Ties keep their order; NaN and then absent values come last."""
        found = [
            each for each in things if all(test(value_of(each, field)) for field, test in self.conditions)
        ]
        for field, descending in reversed(self.orderings):
            ranks = [_rank(value_of(each, field), descending) for each in found]
            found = [found[at] for at in sorted(range(len(found)), key=ranks.__getitem__, reverse=descending)]
        return found


def parse(filter_text: str, order_by: Sequence[str], searchable: Searchable) -> Query:
    if len(filter_text) > LONGEST_FILTER or len(order_by) > MOST_FIELDS:
        raise TooLarge(
            f"A search may have a filter of {LONGEST_FILTER:,} characters and {MOST_FIELDS} orderings."
        )
    conditions, texts, at, text = [], [], 0, filter_text.strip()
    while at < len(text):
        if (parts := _CONDITION.match(text, at)) is None:
            raise BadInput(
                f"The filter cannot be read at {quoted(text[at:].strip())}. Write conditions like "
                "params.lr = '0.1' or metrics.loss < 2, joined by AND."
            )
        field = _field(parts, searchable)
        numeric = field.kind == "metrics" or (
            field.kind == "attributes" and searchable.attributes[field.key] is int
        )
        conditions.append((field, _test(parts, field, numeric)))
        if parts["sign"] == "=" and parts["text"]:
            texts.append((field, parts["text"][1:-1]))
        if len(conditions) > MOST_FIELDS:
            raise TooLarge(f"A filter may have {MOST_FIELDS} conditions.")
        at = parts.end()
    return Query(conditions, [_ordering(each, searchable) for each in order_by], texts)


def _ordering(text: str, searchable: Searchable) -> tuple[Field, bool]:
    if (parts := _ORDERING.fullmatch(text)) is None:
        raise BadInput(f"The ordering {quoted(text)} cannot be read. Write it like metrics.loss DESC.")
    return _field(parts, searchable), bool(parts["descending"])


def _field(parts: re.Match[str], searchable: Searchable) -> Field:
    kind, key = _KINDS.get(parts["kind"] or "attributes"), parts["key"]
    key = key[1:-1] if key[0] in "`'\"" else key
    if kind in searchable.kinds:
        return Field(kind, key)
    if kind == "attributes" and (name := _ALIASES.get(key.lower(), key)) in searchable.attributes:
        return Field(kind, name)
    known = [*(f"{each}.NAME" for each in searchable.kinds), *searchable.attributes]
    asked = f"{parts['kind']}.{key}" if parts["kind"] else key
    raise BadInput(f"AgentGauge cannot search by {quoted(asked)}. It knows {listing(known, len(known))}.")


def _test(parts: re.Match[str], field: Field, numeric: bool) -> Callable[[Any], bool]:
    """Make the test of one condition. As in SQL, an absent value passes no test but IS NULL."""
    if parts["null"]:
        return lambda value: (value is not None) == bool(parts["present"])
    if parts["list"]:
        texts = {text[1:-1] for text in re.findall(_TEXT, parts["list"])}
        return lambda value: value is not None and (str(value) in texts) != bool(parts["outside"])
    sign = parts["sign"].upper()
    if numeric and parts["number"] and sign in _COMPARISONS:
        number = float(parts["number"])
        return lambda value: value is not None and _COMPARISONS[sign](value, number)
    if parts["text"] and sign in ("=", "!=") and (not numeric or field.key == "experiment_id"):
        return lambda value: value is not None and _COMPARISONS[sign](str(value), parts["text"][1:-1])
    if parts["text"] and sign.endswith("LIKE") and not numeric:
        # Unlike a plain translation into `.*`, that of fnmatch cannot take exponential time.
        wildcards = glob.escape(parts["text"][1:-1]).replace("%", "*").replace("_", "?")
        pattern = re.compile(fnmatch.translate(wildcards), re.IGNORECASE if sign == "ILIKE" else 0)
        return lambda value: value is not None and pattern.match(value) is not None
    right = (
        "a number without quotes, by =, !=, <, <=, > or >=" if numeric else "quoted text, by =, != or LIKE"
    )
    raise BadInput(f"In the filter, compare {quoted(field.key)} with {right}.")


def _rank(value: Any, descending: bool) -> tuple[int, Any]:
    lateness = 2 if value is None else int(isinstance(value, float) and math.isnan(value))
    return -lateness if descending else lateness, 0 if lateness else value
