"""Refusals and warnings that are meant for the user, as records. Code reads their fields, never their sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Callable, Tuple, Union

from agentgauge.wording import quoted

if TYPE_CHECKING:
    from typing import Self


@dataclass(frozen=True)
class Place:
    """Where a fault lies. `part` says it in words where there is no name to give, such as `the root`."""

    file: str | None = None
    line: int | None = None
    column: str | None = None
    node: str | None = None
    part: str | None = None

    def __str__(self) -> str:
        """`results.csv, line 14, column "energy"`, or `Node "Speed"`."""
        named = (("column", self.column), ("node", self.node))
        parts = [self.file, None if self.line is None else f"line {self.line}"]
        parts += [f"{kind} {quoted(name)}" for kind, name in named if name is not None]
        text = ", ".join(filter(None, [*parts, self.part]))
        return text if self.file else text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Option:
    """A command-line option that a hint names. A page says its own field's label instead, and the API its field."""

    flag: str

    def as_flag(self) -> str:
        return self.flag

    def as_field(self) -> str:
        """The API's name for it, in backticks: `step_by`, or `variant_from=folder`."""
        return f"`{self.flag.lstrip('-').replace('-', '_').replace(' ', '=')}`"


Hint = Union[str, Tuple[Union[str, Option], ...]]
OptionNamer = Callable[[Option], str]


def naming_options(text: str, *flags: str) -> tuple[str | Option, ...]:
    """A hint that ends in a choice of options: `text --a, --b or --c.`"""
    gaps = [*[", "] * (len(flags) - 2), *[" or "] * (len(flags) > 1), "."]
    return (
        f"{text} ",
        *(part for flag, gap in zip(flags, gaps) for part in (Option(flag), gap)),
    )


@dataclass(frozen=True)
class Diagnostic:
    """A warning or a refusal: its kind, what is wrong, where, and how to mend it. `str` gives its sentence.

    A hint may name things that the reader did not ask about, so outsiders get a warning `without_hint`.
    """

    code: str
    cause: str
    place: Place | None = None
    hint: Hint = ""

    def __str__(self) -> str:
        return self.sentence()

    def sentence(self, labels: Mapping[str, str] | None = None) -> str:
        """Write it as `place: cause hint`. `labels` has a page's words for options, by their flags."""
        stated = f"{self.place}: {self.cause}" if self.place else self.cause
        hint = self.worded(lambda option: (labels or {}).get(option.flag, option.flag)).hint
        return f"{stated} {hint}" if hint else stated

    def worded(self, name: OptionNamer) -> Diagnostic:
        """A copy whose hint is plain text, with each option as `name` calls it."""
        parts = (self.hint,) if isinstance(self.hint, str) else self.hint
        return replace(self, hint="".join(p if isinstance(p, str) else name(p) for p in parts).strip())

    def without_hint(self) -> Diagnostic:
        return replace(self, hint="")


class Refusal(Exception):
    """An error for the user that says where, what, and how to mend it.

    `field` names the form field or JSON key at fault. Its code is its class's name, such as `bad_input`, unless one
    is given.
    """

    def __init__(
        self,
        cause: str,
        *,
        field: str | None = None,
        place: Place | None = None,
        hint: Hint = "",
        code: str | None = None,
    ) -> None:
        super().__init__(cause)
        code = code or re.sub(r"\B(?=[A-Z])", "_", type(self).__name__).lower()
        self.diagnostic = Diagnostic(code, cause, place, hint)
        self.field = field

    @classmethod
    def of(cls, found: Diagnostic, field: str | None = None) -> Self:
        return cls(found.cause, field=field, place=found.place, hint=found.hint, code=found.code)

    def __str__(self) -> str:
        return self.message

    @property
    def message(self) -> str:
        return str(self.diagnostic)

    def at(self, **where: str | int | None) -> Self:
        """Add to its place what an outer caller knows, such as the file: `raise refusal.at(file=name)`."""
        place = replace(self.diagnostic.place or Place(), **where)  # type: ignore[arg-type]
        self.diagnostic = replace(self.diagnostic, place=place)
        return self


class BadInput(Refusal):
    """A file, tree, option or request that cannot be used as it is."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class NotFound(Refusal):
    """The thing does not exist, or the caller may not know that it does."""


class Conflict(Refusal):
    """The request clashes with what is stored: a taken name, or an edit to an outdated version."""


class NotSignedIn(Refusal):
    """The credentials are missing, wrong or expired."""


class TooSoon(Refusal):
    """The request may work later, but not now."""


class Unavailable(Refusal):
    """The database is out of reach. Nothing is half stored, and the same request may work later."""


class DiskFull(Unavailable):
    """There is no room to store it."""


class Forbidden(Refusal):
    """The caller is known, but may not do this."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Refuses, with the system's reason, where the block fails to write a file that the user named."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
