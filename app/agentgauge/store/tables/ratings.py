"""Rubrics, raters, their ratings, and the links and sheets that bring ratings in."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import (
    IDS_NEVER_REUSED,
    BaseRow,
    Created,
    Key,
    UserText,
    maybe_part_of,
    part_of,
)

_NOT_DELETED = text("deleted_at IS NULL")

Standing = Literal["handed", "joined", "tentative", "waiting"]
PairAnswer = Literal["a", "b", "same", "skip"]


def _moved_by_merger() -> Mapped[int | None]:
    """Make a column for the merger that gave the row to its present rater, so that it can be given back."""
    return mapped_column(ForeignKey("rater_mergers.id", ondelete="SET NULL"), index=True)


class RubricRow(BaseRow):
    """One of a project's rubrics.

    `version` is its newest. A built-in rubric gets a row once a project first uses it.
    """

    __tablename__ = "rubrics"
    __table_args__ = (UniqueConstraint("project_id", "key"), IDS_NEVER_REUSED)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects", index=False)
    key: Mapped[str]
    version: Mapped[int]


class RubricVersionRow(BaseRow):
    """One version of a rubric, never changed once written. Deleting or restoring a rubric adds one too."""

    __tablename__ = "rubric_versions"

    rubric_id: Mapped[int] = part_of("rubrics", primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    encoding: Mapped[int] = mapped_column(default=1)
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    author: Mapped[str]
    deleted: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[Created]


class TraitsRow(BaseRow):
    __tablename__ = "game_traits"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    agents: Mapped[int | None]
    heterogeneity: Mapped[str | None]
    scope: Mapped[str | None]
    goals: Mapped[str | None]
    revision: Mapped[int]


class RaterRow(BaseRow):
    """A person who rates in a project. `key` says who this is: a user, a name, or one anonymous participant."""

    __tablename__ = "raters"
    __table_args__ = (
        Index(
            "uq_raters_project_id_key",
            "project_id",
            "key",
            unique=True,
            sqlite_where=_NOT_DELETED,
            postgresql_where=_NOT_DELETED,
        ),
    )

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    key: Mapped[str]
    name: Mapped[str]
    deleted_at: Mapped[datetime | None]


class RaterMergerRow(BaseRow):
    """Records that the rater `rater_id` is the same person as `into_id`, who has their ratings and links.

    The merged rater's row stays, so that its key leads to the other. `into_id` is never merged itself.
    """

    __tablename__ = "rater_mergers"
    __table_args__ = (UniqueConstraint("rater_id"),)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    rater_id: Mapped[int] = part_of("raters", index=False)
    into_id: Mapped[int] = part_of("raters")


class RatingSheetRow(BaseRow):
    """An uploaded sheet of ratings.

    `content` is kept only until the import, so that no copy outlives a deleted participant.
    """

    __tablename__ = "rating_sheets"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    name: Mapped[str]
    text_encoding: Mapped[str | None]
    worksheet: Mapped[str | None]
    content: Mapped[bytes | None] = mapped_column(deferred=True)
    ratings: Mapped[int] = mapped_column(default=0)
    made_variant_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    created_at: Mapped[Created]
    imported_at: Mapped[datetime | None]


class RatingRow(BaseRow):
    """One rater's form on a variant, or on one of its characters or runs.

    `answers` count once submitted, and a `draft` never does. Each answer names the version of the rubric
    that asked it. A sheet adds rows of its own, so undoing it uncovers those that it replaced;
    `occasion` is what its run column says, and `item` its item columns. `response` holds the id and the
    times by which the row is known in a later export.
    """

    __tablename__ = "ratings"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    rubric_id: Mapped[int] = part_of("rubrics")
    rater_id: Mapped[int] = part_of("raters")
    variant_id: Mapped[int] = part_of("variants")
    sheet_id: Mapped[int | None] = maybe_part_of("rating_sheets")
    run_id: Mapped[int | None] = maybe_part_of("runs")
    character: Mapped[str] = mapped_column(default="")
    occasion: Mapped[str] = mapped_column(default="")
    item: Mapped[str] = mapped_column(default="", server_default="")
    response: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))
    player: Mapped[bool]
    encoding: Mapped[int] = mapped_column(default=1)
    answers: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    draft: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    submitted_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]
    merger_id: Mapped[int | None] = _moved_by_merger()


class InvitationRow(BaseRow):
    """A link to forms or, with `choices`, to pairs of variants. With a `rater_id` it is that rater's own.

    Whoever joins by a shared link gets an own one, which copies its `parent_id`'s terms and ends with it.
    A link works only while its maker, if it has one, may edit the project. Its `standing` is one of:

    - `handed`: an editor has seen its secret, and passed it on.
    - `joined`: only its rater has seen the secret.
    - `tentative`: it answered a request that may have been sent twice, and nothing is saved by it yet.
    - `waiting`: its holder says that they are this rater, and no editor has agreed yet.
    """

    __tablename__ = "invitations"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    rubric_id: Mapped[int] = part_of("rubrics")
    parent_id: Mapped[int | None] = maybe_part_of("invitations")
    rater_id: Mapped[int | None] = maybe_part_of("raters")
    digest: Mapped[str] = mapped_column(unique=True)
    player: Mapped[bool]
    hide_names: Mapped[bool]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    maker_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"), index=True)
    standing: Mapped[Standing] = mapped_column(UserText, server_default="handed")
    choices: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    merger_id: Mapped[int | None] = _moved_by_merger()


class InvitedVariantRow(BaseRow):
    """A variant that an invitation asks about.

    `number` counts the invitation's forms, from 1. Where names are hidden, `letter` counts from 1 for A.
    """

    __tablename__ = "invited_variants"

    invitation_id: Mapped[int] = part_of("invitations", primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    variant_id: Mapped[int] = part_of("variants")
    letter: Mapped[int | None]


class OfferedPairRow(BaseRow):
    """Two variants that an invitation has shown to a rater as A and B, who knows them only by `key`.

    A choice between them is the project's match `match_number` in `league`, which `store/choices.py` writes.
    """

    __tablename__ = "offered_pairs"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    invitation_id: Mapped[int] = part_of("invitations")
    rater_id: Mapped[int] = part_of("raters")
    variant_a_id: Mapped[int] = part_of("variants")
    variant_b_id: Mapped[int] = part_of("variants")
    run_a_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"), index=True)
    run_b_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"), index=True)
    merger_id: Mapped[int | None] = _moved_by_merger()
    key: Mapped[str]
    league: Mapped[str]
    scenario: Mapped[str | None]
    answer: Mapped[PairAnswer | None] = mapped_column(UserText)
    answered_at: Mapped[datetime | None]
    match_number: Mapped[int | None] = mapped_column(BigInteger)
