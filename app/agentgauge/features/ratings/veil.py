"""The one point at which names are hidden: all that a service gives to a blind rater passes through `veiled`.

It masks every text of the result, however deep, so a new field needs no thought. Pages and the API are made
from that result, and so masking never meets markup.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import datetime
from functools import cache, lru_cache, wraps
from itertools import count
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, get_origin, get_type_hints

import msgspec
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest
from agentgauge.access.roles import Caller
from agentgauge.errors import Diagnostic, NotFound, Refusal
from agentgauge.features.ratings.rubrics import lineage_by_id
from agentgauge.journal.events import Event
from agentgauge.journal.findings import JournalFinding
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.masking import BLANK, BLANKED, VERBATIM, Mask
from agentgauge.rating.rubric import Rubric
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import FormerNameRow
from agentgauge.store.tables.projects import VariantRow
from agentgauge.store.tables.ratings import InvitationRow

P = ParamSpec("P")
T = TypeVar("T")

_CUT_WORD = re.compile(r'\w+(?=…")')


class OwnWords(str):
    """A text that the rater typed on a blind form. It tells them nothing, and is given back as it is."""


class Veil:
    """What one rater reads in place of each text, and the way back for those that they send in.

    Keys of questions and names of characters come back, so each that is masked has a stand-in of its own.
    """

    def __init__(self, names: Iterable[str] = (), keys: Iterable[str] = ()) -> None:
        self.mask = Mask(names)
        self._masked = lru_cache(maxsize=10_000)(self.mask)
        # No real key has a dot.
        self._keys = {key: f"question.{n}" for n, key in enumerate(keys, 1) if self.mask(key) != key}
        self._characters: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        return self._characters.get(text) or self._keys.get(text) or self._masked(text)

    def key(self, shown: str) -> str:
        """The key of the question that the rater knows by this one."""
        return next((key for key, stand_in in self._keys.items() if stand_in == shown), shown)

    def add_characters(self, names: Sequence[str]) -> None:
        """Learn the rated variant's characters, in the order of their arrival, so that each keeps its stand-in."""
        taken = set(names)
        for name in dict.fromkeys(names):
            if (masked := self.mask(name)) != name and name not in self._keys:
                self._characters[name] = next(shown for shown in _numbered(masked) if shown not in taken)
                taken.add(self._characters[name])

    def character(self, given: str) -> str:
        """The character that the rater means. Any hidden name does for any other, or a guess could be tested."""
        stand_ins = {shown: name for name, shown in (self._keys | self._characters).items()}
        if given in stand_ins:
            return stand_ins[given]
        masked = self.mask(given)
        alike = [name for name in self._characters if self.mask(name) == masked]
        if len(alike) > 1 or (not alike and BLANK.search(given)):
            raise NotFound(
                "It is not clear which character that is. Choose it on the form.", field="character"
            )
        return alike[0] if alike else given

    def cover(self, value: Any) -> Any:
        """A copy of any result with its texts masked."""
        if isinstance(value, Rubric):
            # Our own wording is the same in every project, and a level called "Medium" is not the variant.
            stock = _stock_texts()
            return _mapped(
                value, lambda text: text if text in stock and text not in self._keys else self(text)
            )
        if isinstance(value, Event):
            value = self._without_numbered_names(value)
        covered = _mapped(value, self, self.cover)
        if isinstance(value, JournalFinding):
            return msgspec.structs.replace(covered, text=self._text_of(value), parts=())
        return covered

    def _text_of(self, finding: JournalFinding) -> str:
        """Mask a finding's names but not its measured numbers, unless the two together spell a hidden name."""
        _, name, *rest = finding.parts
        if self.mask.names_together(name, "".join(rest)):
            return self(finding.text)
        return "".join(self(part) if n % 2 else part for n, part in enumerate(finding.parts))

    def _without_numbered_names(self, event: Event) -> Event:
        """`"build": 13` reads as "Build 13", though neither half is a name."""

        def spells_name(label: str, value: object) -> bool:
            is_plain = isinstance(value, str | int | float)
            return is_plain and self.mask.names_together(label, str(value).removesuffix(".0"))

        def blanked(held: Any) -> Any:
            if isinstance(held, dict):
                return dict(
                    (BLANKED, BLANKED) if spells_name(k, v) else (k, blanked(v)) for k, v in held.items()
                )
            return list(map(blanked, held)) if isinstance(held, list) else held

        if spells_name(event.name, event.value):
            event = msgspec.structs.replace(event, name=BLANKED, value=None)
        return msgspec.structs.replace(event, extra=blanked(event.extra))


@dataclass(frozen=True, slots=True, kw_only=True)
class BlindGuest(Caller):
    """A guest whose link hides names, as a `veiled` service gets them."""

    veil: Veil


def veiled(
    service: Callable[Concatenate[Database, Caller, P], T],
) -> Callable[Concatenate[Database, Caller, P], T]:
    """Decorate a service that a guest can call. Where the link hides names, its result and refusals are masked."""

    @wraps(service)
    def behind_veil(db: Database, caller: Caller, /, *arguments: P.args, **named: P.kwargs) -> T:
        veil = None if isinstance(caller, BlindGuest) else _veil_for(db, caller)
        if veil is None:
            return service(db, caller, *arguments, **named)
        guest = BlindGuest(**{field.name: getattr(caller, field.name) for field in fields(Caller)}, veil=veil)
        try:
            covered: T = veil.cover(service(db, guest, *arguments, **named))
        except Refusal as refusal:
            # A quotation that was cut short may end in half a name.
            masked = _CUT_WORD.sub("", veil.mask(refusal.message))
            refusal.diagnostic = Diagnostic(refusal.diagnostic.code, masked)
            refusal.args, refusal.field = (masked,), refusal.field and veil(refusal.field)
            raise
        return covered

    return behind_veil


def veil_of(caller: Caller) -> Veil:
    """Return the veil of a `veiled` service's caller. Anybody who is not blind has one that hides nothing."""
    return caller.veil if isinstance(caller, BlindGuest) else Veil()


def require_veil(guest: Caller, link: InvitationRow) -> None:
    """Makes a service that lacks `veiled` fail rather than leak."""
    if link.hide_names and not isinstance(guest, BlindGuest):
        raise RuntimeError("A service that opens a link with hidden names must be @veiled.")


def variant_names(session: Session, project_id: int) -> list[str]:
    """List every name that a variant has or had. Its journals keep the one that it had then."""
    queries = (select(table.name).filter_by(project_id=project_id) for table in (VariantRow, FormerNameRow))
    return [name for query in queries for name in session.scalars(query)]


def _veil_for(db: Database, caller: Caller) -> Veil | None:
    """Make the veil of a link that hides names.

    All of the project's variants are hidden, since "newer than Build 12" gives Build 13 away.
    """
    if caller.link is None:
        return None
    with db.read() as session:
        link = session.scalar(select(InvitationRow).filter_by(digest=digest(caller.link), hide_names=True))
        if link is None:
            return None
        names = variant_names(session, link.project_id)
        versions = lineage_by_id(session, link.rubric_id).versions
    return Veil(names, dict.fromkeys(c.key for version in versions for c in version.rubric.criteria))


def _numbered(masked: str) -> Iterator[str]:
    yield masked
    yield from (masked.replace(BLANKED, f"[hidden-{n}]", 1) for n in count(2))


def _mapped(value: Any, text: Callable[[str], str], part: Callable[[Any], Any] | None = None) -> Any:
    """`value` with `text` applied if it is one, or else `part` to its parts. An unknown type is a fault."""
    part = part or (lambda inner: _mapped(inner, text))
    if isinstance(value, str):
        return str(value) if isinstance(value, OwnWords) else text(value)
    if value is None or isinstance(value, int | float | datetime):
        return value
    if isinstance(value, dict):
        return {part(key): part(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(part, value))
    kind: type = type(value)
    changes = {name: part(getattr(value, name)) for name in _fields_to_mask(kind)}
    if isinstance(value, BaseModel):
        return value.model_copy(update=changes)
    return (msgspec.structs.replace if isinstance(value, msgspec.Struct) else replace)(value, **changes)


@cache
def _fields_to_mask(kind: type) -> list[str]:
    if issubclass(kind, BaseModel):
        return list(kind.model_fields)
    if not (is_dataclass(kind) or issubclass(kind, msgspec.Struct)):
        raise TypeError(f"A {kind.__name__} cannot be masked.")
    return [
        name
        for name, hint in get_type_hints(kind, include_extras=True).items()
        if get_origin(hint) is not Literal and VERBATIM not in getattr(hint, "__metadata__", ())
        if not name.startswith("_")
    ]


@cache
def _stock_texts() -> frozenset[str]:
    texts: set[str] = set()

    def keep(text: str) -> str:
        texts.add(text)
        return text

    _mapped(BUILT_IN, keep)
    return frozenset(texts)
