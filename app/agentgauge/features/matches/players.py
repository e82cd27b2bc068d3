"""Joins two names of one player."""

from sqlalchemy import update

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.runs import variants
from agentgauge.store import variants as stored_variants
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import FormerNameRow
from agentgauge.store.tables.matches import MatchPlayerRow
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import nearest, quoted


def merge(db: Database, caller: Caller, *, project_id: int, player: str, into: str) -> None:
    """Give a player's matches to another variant for good, and also those that come under its name later."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        rows = {row.name: row for row in session.scalars(variants.shown(project_id))}
        for field, name in (("player", player), ("into", into)):
            if name not in rows:
                raise NotFound(f"There is no player {quoted(name)}.", hint=nearest(name, rows), field=field)
        source, target = rows[player], rows[into]
        if source is target:
            raise BadInput("Choose two different players.", field="into")
        if source.left_out != target.left_out:
            raise Conflict(
                "One of the two is left out. Let it count again, or leave out both.", field="player"
            )
        for table in (MatchPlayerRow, FormerNameRow):
            session.execute(update(table).filter_by(variant_id=source.id).values(variant_id=target.id))
        stored_variants.hide_empty(session, [source.id])
        if not session.get_one(VariantRow, source.id, populate_existing=True).hidden:
            cause = f"{quoted(player)} has other evidence than matches, such as runs or ratings."
            raise Conflict(
                cause, hint=f"Move its runs first, or merge {quoted(into)} into it.", field="player"
            )
        source.name = f"{player[:450]} (merged, {source.id})"
        session.merge(FormerNameRow(project_id=project_id, name=player, variant_id=target.id))
        activity.note(session, caller, project_id, f"merged the player {quoted(player)} into {quoted(into)}")
