"""What keeps a person one rater, a form from being carried out twice, and deleted data from staying for ever."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _identify_raters()
    _add_sent_forms()
    _prepare_purges()
    op.add_column("ratings", sa.Column("response", sa.JSON(), nullable=True))
    op.add_column("jobs", sa.Column("takeovers", sa.Integer(), nullable=False, server_default="0"))
    _never_reuse_ids()


def _identify_raters() -> None:
    _add_mergers()
    op.add_column("invitations", sa.Column("standing", sa.Text(), nullable=False, server_default="handed"))
    op.execute(sa.text("UPDATE invitations SET standing = 'joined' WHERE parent_id IS NOT NULL"))
    _add_references("ratings", merger_id="rater_mergers")
    _add_references("invitations", merger_id="rater_mergers", maker_id="users")
    _recall_makers()
    op.add_column("invited_variants", sa.Column("letter", sa.Integer(), nullable=True))
    op.execute(
        sa.text(
            "UPDATE invited_variants SET letter = number "
            "WHERE invitation_id IN (SELECT id FROM invitations WHERE hide_names)"
        )
    )


def _add_mergers() -> None:
    owners = {"project_id": "projects", "rater_id": "raters", "into_id": "raters"}
    op.create_table(
        "rater_mergers",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(column, sa.Integer(), nullable=False) for column in owners),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{owner}.id"], name=op.f(f"fk_rater_mergers_{column}"), ondelete="CASCADE"
            )
            for column, owner in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rater_mergers")),
        sa.UniqueConstraint("rater_id", name=op.f("uq_rater_mergers_rater_id")),
    )
    for column in ("project_id", "into_id"):
        op.create_index(op.f(f"ix_rater_mergers_{column}"), "rater_mergers", [column])


def _add_references(table: str, **targets: str) -> None:
    with op.batch_alter_table(table) as batch:
        for column, target in targets.items():
            batch.add_column(sa.Column(column, sa.Integer(), nullable=True))
            batch.create_foreign_key(
                op.f(f"fk_{table}_{column}"), target, [column], ["id"], ondelete="SET NULL"
            )
            batch.create_index(op.f(f"ix_{table}_{column}"), [column])


def _recall_makers() -> None:
    """A link's maker is the author of the entry that was written with it, unless they are renamed since."""
    when = ("created_at", sa.DateTime())
    links = sa.table(
        "invitations", *map(sa.column, ("id", "parent_id", "project_id", "maker_id")), sa.column(*when)
    )
    activity = sa.table("activity", *map(sa.column, ("project_id", "author", "deed")), sa.column(*when))
    users = sa.table("users", sa.column("id"), sa.column("name"), sa.column(*when))
    made = sa.select(links.c.id, links.c.project_id, links.c.created_at).where(links.c.parent_id.is_(None))
    for id_, project_id, created_at in op.get_bind().execute(made).all():
        author = (
            sa.select(activity.c.author)
            .where(activity.c.project_id == project_id, activity.c.deed.like("invited ratings of %"))
            .where(activity.c.created_at.between(created_at, created_at + timedelta(minutes=1)))
            .order_by(activity.c.created_at)
            .limit(1)
        )
        maker = sa.select(users.c.id).where(
            users.c.name == author.scalar_subquery(), users.c.created_at <= created_at
        )
        own = (links.c.id == id_) | (links.c.parent_id == id_)
        op.execute(links.update().where(own).values(maker_id=op.get_bind().scalar(maker)))


def _add_sent_forms() -> None:
    op.create_table(
        "sent_forms",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("contents", sa.Text(), nullable=False),
        sa.Column("reply", sa.LargeBinary(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_sent_forms")),
    )
    op.create_index(op.f("ix_sent_forms_expires_at"), "sent_forms", ["expires_at"], unique=False)


def _prepare_purges() -> None:
    for table, name in (("projects", "hidden"), ("projects", "failed"), ("imports", "hidden")):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("projects", sa.Column("arrived_at", sa.DateTime(), nullable=True))
    op.add_column("projects", sa.Column("left_out", sa.JSON(), nullable=True))
    op.add_column("imports", sa.Column("undone_at", sa.DateTime(), nullable=True))
    _start_the_purge_clock()


def _start_the_purge_clock() -> None:
    """Earlier releases kept deleted things for ever, so their time starts now."""
    now = sa.bindparam("now", datetime.now(UTC).replace(tzinfo=None), type_=sa.DateTime())
    for statement in (
        "UPDATE projects SET arrived_at = :now",
        "UPDATE imports SET undone_at = :now WHERE stage = 'undone'",
        "UPDATE library_trees SET deleted_at = :now WHERE deleted_at IS NOT NULL",
    ):
        op.execute(sa.text(statement).bindparams(now))


def _never_reuse_ids() -> None:
    """SQLite would give a purged row's id to the next one, and scripts, pins and citations would follow it."""
    if op.get_bind().dialect.name == "sqlite":
        for table in ("projects", "runs", "trees", "sweeps", "dashboards"):
            with op.batch_alter_table(table, recreate="always", table_kwargs={"sqlite_autoincrement": True}):
                pass
