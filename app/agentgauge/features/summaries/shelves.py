"""Makes, keeps and finds builds' summaries, for other services, which have checked the caller."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import msgspec
from sqlalchemy import delete, insert, select

from agentgauge.access.roles import Caller
from agentgauge.errors import Unavailable
from agentgauge.features.journals.runs import ways_of_logging
from agentgauge.features.runs.runs import is_silent
from agentgauge.features.samples.samples import gather_by_id
from agentgauge.features.summaries.code import CODE
from agentgauge.journal.samples import is_journal_metric
from agentgauge.records.estimates import is_match_metric
from agentgauge.scoring.summaries.summary import Detail, Gist, summarise
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.database import Database, batches
from agentgauge.store.stamps import matches_stamp, variant_stamps
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.summaries import SummaryRow

# Another process may be using summaries that this one has no use for.
_SPARED_FOR = timedelta(hours=1)
_DROPPED_AT_ONCE = 50

_GIST, _DETAIL = msgspec.msgpack.Decoder(Gist), msgspec.msgpack.Decoder(Detail)


@dataclass(frozen=True)
class Shelf:
    """A project's summaries for these definitions of `leaves`. With `running`, unfinished runs count in them."""

    project_id: int
    leaves: tuple[Node, ...]
    running: bool = False

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(ascii((CODE, self.leaves, self.running)).encode()).hexdigest()[:24]

    @property
    def metrics(self) -> set[str]:
        return {leaf.metric for leaf in self.leaves if leaf.metric}


def stamps_of(db: Database, shelf: Shelf, ids: Collection[int]) -> dict[int, str]:
    """Return the stamps that these variants' summaries must have to hold."""
    stamps = variant_stamps(db, shelf.project_id, ids if len(ids) == 1 else None)
    shared = shared_stamp(db, shelf.project_id, shelf.metrics)
    return {id_: stamps.get(id_, "") + shared for id_ in ids}


def shared_stamp(db: Database, project_id: int, metrics: Collection[str]) -> str:
    """Return the stamp of what a variant's values of these metrics rest on, beyond its own evidence."""
    ways = f" {ways_of_logging(db, project_id)}" if any(map(is_journal_metric, metrics)) else ""
    return ways + (matches_stamp(db, project_id) if any(map(is_match_metric, metrics)) else "")


def lacking(db: Database, shelf: Shelf, stamps: Mapping[int, str]) -> list[int]:
    """List those of these variants that have no summary for their stamp."""
    query = select(SummaryRow.variant_id, SummaryRow.stamp).join(VariantRow)
    query = query.where(VariantRow.project_id == shelf.project_id, SummaryRow.key == shelf.key)
    with db.read() as session:
        kept = dict(session.connection().execute(query).all())
    return [id_ for id_, stamp in stamps.items() if kept.get(id_) != stamp]


def gists(db: Database, shelf: Shelf, stamps: Mapping[int, str]) -> Iterator[tuple[int, Gist]]:
    """Yield the gists that are kept for these variants' stamps, by id."""
    return ((id_, _GIST.decode(data)) for id_, data in _kept(db, shelf, stamps, "gist"))


def details(db: Database, shelf: Shelf, stamps: Mapping[int, str]) -> dict[int, Detail]:
    return {id_: _DETAIL.decode(data) for id_, data in _kept(db, shelf, stamps, "detail")}


def _kept(db: Database, shelf: Shelf, stamps: Mapping[int, str], part: str) -> Iterator[tuple[int, bytes]]:
    query = select(SummaryRow.variant_id, SummaryRow.stamp, getattr(SummaryRow, part)).filter_by(
        key=shelf.key
    )
    for ids in batches(stamps, 250):
        with db.read() as session:
            rows = session.connection().execute(query.where(SummaryRow.variant_id.in_(ids))).all()
        yield from ((id_, data) for id_, stamp, data in rows if stamp == stamps[id_])


def make(
    db: Database, caller: Caller, shelf: Shelf, variant_id: int, *, keep: bool = True
) -> tuple[Gist, Detail]:
    """Sum up one variant, which also caches its series' reductions. The caller must see all ratings that count.

    It is kept unless a run is still going, which would soon outdate it. A full disk only makes reading slower.
    """
    stamp = stamps_of(db, shelf, [variant_id])[variant_id]
    with db.read() as session:
        variant = {variant_id: session.scalar(select(VariantRow.name).filter_by(id=variant_id)) or ""}
    evidence = gather_by_id(db, caller, shelf.project_id, shelf.metrics, variant, is_part=True)
    gist, detail = summarise(shelf.leaves, evidence, shelf.running)
    if keep and not gist.running:
        own = {"variant_id": variant_id, "key": shelf.key}
        parts = {"gist": msgspec.msgpack.encode(gist), "detail": msgspec.msgpack.encode(detail)}
        exists = select(VariantRow.id).filter_by(id=variant_id).with_for_update(read=True, key_share=True)
        with suppress(Unavailable), db.write(turn="summaries") as session:
            if session.scalar(exists):
                session.connection().execute(delete(SummaryRow).filter_by(**own))
                session.connection().execute(insert(SummaryRow), own | parts | {"stamp": stamp})
    return gist, detail


def under_way(db: Database, project_id: int) -> set[int]:
    """Find the variants that have a run which is still being logged to."""
    going = (RunRow.state == "running", ~is_silent(db), ~RunRow.hidden, ~RunRow.left_out)
    query = select(RunRow.variant_id).where(RunRow.project_id == project_id, *going).distinct()
    with db.read() as session:
        return set(session.scalars(query))


def drop_unused(db: Database, project_id: int, used: Collection[Shelf]) -> bool:
    """Delete a few of a project's summaries that are on none of these shelves. Returns whether there were any."""
    unused = SummaryRow.key.not_in([shelf.key for shelf in used]) & (SummaryRow.made_at < now() - _SPARED_FOR)
    query = select(SummaryRow.variant_id).join(VariantRow).where(VariantRow.project_id == project_id, unused)
    with db.read() as session:
        ids = session.scalars(query.limit(_DROPPED_AT_ONCE)).all()
    if ids:
        with db.write(turn="summaries") as session:
            session.connection().execute(delete(SummaryRow).where(SummaryRow.variant_id.in_(ids), unused))
    return bool(ids)
