"""Works something out for all of a project's variants a block at a time, so that a new build costs only its block."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

from sqlalchemy.orm import Session

from agentgauge.store.database import Database, batches
from agentgauge.store.memo import remembered
from agentgauge.store.stamps import variant_stamps

T = TypeVar("T")

VARIANTS_A_BLOCK = 50


def by_blocks(db: Database, project_id: int, compute: Callable[[Session, Sequence[int]], T]) -> list[T]:
    """Return what `compute` gives for each block of variants' ids, in the order in which they were made.

    A result is kept until the evidence of one of its variants changes, so it may rest on nothing else, and nobody
    may change it. `compute` is its key, and must be a module's own function. The caller has checked access.
    """

    def computed(variant_ids: Sequence[int]) -> T:
        with db.read() as session:
            return compute(session, variant_ids)

    found = []
    for block in batches(sorted(variant_stamps(db, project_id).items()), VARIANTS_A_BLOCK):
        key: Hashable = compute, project_id, repr(block)
        found.append(remembered(db, key, partial(computed, [id_ for id_, _ in block]), heavy=False))
    return found
