"""The cache of the gate's search for the last good build."""

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Key, part_of


class GateResultRow(BaseRow):
    """The `StretchResult` of the builds from the variant `first` on, with `good` as a variant's id too.

    `question` is a digest of the tree, the gate's options and the code. Any row may be deleted at any time.
    """

    __tablename__ = "gate_results"
    __table_args__ = (UniqueConstraint("project_id", "question", "first"),)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects", index=False)
    question: Mapped[str]
    first: Mapped[int]
    key: Mapped[str]
    good: Mapped[int | None]
    passed: Mapped[dict[str, bool]] = mapped_column(JSON)
