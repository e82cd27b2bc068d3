"""Returns lists a page at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

T = TypeVar("T")
Other = TypeVar("Other")


@dataclass(frozen=True, slots=True)
class Window:
    limit: int = 100
    offset: int = 0


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a list. `items` are at most `limit` of the `total`, from `offset` on."""

    items: list[T]
    total: int
    limit: int
    offset: int

    def holding(self, items: Iterable[Other]) -> "Page[Other]":
        """The same page of the list, with these in place of its items."""
        return Page(list(items), self.total, self.limit, self.offset)


def page_of(
    session: Session, query: Select[*tuple[Any, ...]], window: Window, view: Callable[..., T]
) -> Page[T]:
    """Return a page of an ordered query. `view` is called with each row's columns."""
    total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    rows = session.execute(query.limit(window.limit).offset(window.offset)).all()
    return Page([view(*row) for row in rows], total, window.limit, window.offset)


def slice_of(items: list[T], window: Window) -> Page[T]:
    """Return a page of a list that is already in memory."""
    return Page(items[window.offset : window.offset + window.limit], len(items), window.limit, window.offset)
