"""The stamps that tell whether what was worked out from a project still holds."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, part_of

# The subjects that are no variant: a change to no variant's evidence, one to that of all, and one to the matches.
NO_VARIANT = 0
EVERY_VARIANT = -1
MATCHES = -2


class StampRow(BaseRow):
    """A random `token` that triggers replace whenever its `subject`, which is a variant's id, changes.

    On PostgreSQL a writer that finds a subject's rows locked adds one in a new `slot`, so that it never waits. The
    subject's stamp is the sum of its tokens.
    """

    __tablename__ = "stamps"
    __table_args__ = ({"sqlite_with_rowid": False},)

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    subject: Mapped[int] = mapped_column(primary_key=True)
    slot: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    token: Mapped[int] = mapped_column(BigInteger)
