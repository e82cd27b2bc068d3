"""Journals: a row for each run that has one, its events in packed chunks, and what was derived from them."""

from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.records.journals import Clock
from agentgauge.store.tables.base import BaseRow, UserText, part_of


class JournalRow(BaseRow):
    """The journal of one run.

    `loose` counts the small chunks at its end. `revision` grows with every append and every tag.
    """

    __tablename__ = "journals"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    clock: Mapped[Clock] = mapped_column(UserText)
    events: Mapped[int] = mapped_column(BigInteger)
    loose: Mapped[int]
    revision: Mapped[int] = mapped_column(BigInteger)
    unread: Mapped[bytes | None]


class JournalChunkRow(BaseRow):
    """A packed stretch of a journal. `first` is the position in the journal of the chunk's first event, from 0."""

    __tablename__ = "journal_chunks"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    first: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    facts: Mapped[bytes]
    words: Mapped[bytes]


class JournalTagRow(BaseRow):
    """The goal that a person gave to the interaction which holds this line."""

    __tablename__ = "journal_tags"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    line: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    goal: Mapped[str]


class JournalCacheRow(BaseRow):
    """One aspect of a journal's evidence. It holds for as long as `basis` is what it would be made from."""

    __tablename__ = "journal_caches"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    aspect: Mapped[str] = mapped_column(primary_key=True)
    basis: Mapped[str]
    data: Mapped[bytes]


class JournalRulesRow(BaseRow):
    __tablename__ = "journal_rules"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    revision: Mapped[int]
