"""Says what an archive has that its import leaves out."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, func, or_, select

from agentgauge.store import copies
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import CommentRow, DashboardLinkRow
from agentgauge.store.tables.imports import ImportRow
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, RatingSheetRow
from agentgauge.store.tables.users import MemberRow, UserRow
from agentgauge.wording import count, listing, quoted


def describe_omissions(copy: Connection) -> Iterator[str]:
    """Yield a sentence or two for each kind of thing, with what to do about it."""

    def rows(*where: ColumnElement[bool]) -> int:
        return copy.scalar(select(func.count()).where(*where)) or 0

    members = copy.execute(select(UserRow.name, MemberRow.role).join(MemberRow).order_by(UserRow.login)).all()
    if members:
        named = listing((f"{quoted(name)} ({role})" for name, role in members), len(members))
        yield f"The roles of {count(len(members), 'member')}: {named}. Add those who need one under Team."
    link = InvitationRow
    is_open = (link.parent_id.is_(None), link.revoked_at.is_(None))
    if links := rows(*is_open, or_(link.expires_at.is_(None), link.expires_at > now())):
        yield f"{count(links, 'rating link')}, now revoked. The ratings are kept; send new links under Ratings."
    if links := rows(DashboardLinkRow.id > 0):
        yield f"{count(links, 'dashboard link')}. Share the dashboards again."
    if drafts := rows(RatingRow.draft.is_not(None)):
        yield f"{count(drafts, 'draft')} that raters had not submitted."
    authored = {
        "comment": rows(CommentRow.user_id.is_not(None)),
        "rater": rows(RaterRow.key.startswith("user:")),
    }
    if owned := [count(number, noun) for noun, number in authored.items() if number]:
        yield f"The accounts behind {listing(owned)}. What they said is kept under their names."
    if uploads := rows(ImportRow.stage == "draft") + rows(RatingSheetRow.imported_at.is_(None)):
        yield f"{count(uploads, 'upload')} that nobody had confirmed. Add the files again."
    files = copy.execute(select(ArtifactRow.file, ArtifactRow.path)).all()
    if missing := [quoted(path) for name, path in files if not copies.has_file(copy, name)]:
        yield f"The contents of {count(len(missing), 'artifact')}, which the archive lacks: {listing(missing)}."
