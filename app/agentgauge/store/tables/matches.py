"""Matches, in packed chunks. A project numbers its matches from 1, and never uses a number for another."""

from datetime import datetime

from sqlalchemy import BigInteger, Index
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import IDS_NEVER_REUSED, BaseRow, Key, maybe_part_of, part_of


class MatchChunkRow(BaseRow):
    """Some matches of one league, whose numbers lie between `first` and `last`.

    An import's chunks are `hidden` while it is undone. Matches in view that have the same number are one match, and
    the latest account of it counts.
    """

    __tablename__ = "match_chunks"
    __table_args__ = (Index(None, "project_id", "league"), IDS_NEVER_REUSED)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects", index=False)
    league: Mapped[str]
    import_id: Mapped[int | None] = maybe_part_of("imports")
    hidden: Mapped[bool]
    size: Mapped[int]
    first: Mapped[int] = mapped_column(BigInteger)
    last: Mapped[int] = mapped_column(BigInteger)
    data: Mapped[bytes]


class MatchPlayerRow(BaseRow):
    """The variant that a chunk's matches call by the number `slot`."""

    __tablename__ = "match_players"

    chunk_id: Mapped[int] = part_of("match_chunks", primary_key=True)
    slot: Mapped[int] = mapped_column(primary_key=True)
    variant_id: Mapped[int] = part_of("variants")


class LeftOutMatchRow(BaseRow):
    """Keeps a match from ratings."""

    __tablename__ = "left_out_matches"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, primary_key=True)


class MatchCounterRow(BaseRow):
    """The highest number that a project has given to a match."""

    __tablename__ = "match_counters"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    last: Mapped[int] = mapped_column(BigInteger)


class MatchReceiptRow(BaseRow):
    """The numbers that a batch with the client's `key` was given, so that sending it again stores nothing."""

    __tablename__ = "match_receipts"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    first: Mapped[int] = mapped_column(BigInteger)
    stored: Mapped[int]


class MatchFeedRow(BaseRow):
    """Says that a `source`, such as a collector, is adding to a league. It has stopped if `until` is past."""

    __tablename__ = "match_feeds"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    league: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    until: Mapped[datetime]
