"""A project's rules for its journals: the interaction gap, the player's names and the thresholds."""

import msgspec
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.journal.rules import THRESHOLDS, JournalRules
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision
from agentgauge.store.tables.journals import JournalRulesRow


class ProjectRules(JournalRules, frozen=True):
    """A project's rules, with their revision.

    When saving, `revision` is the one that was read, or None to overwrite whatever is there.
    """

    revision: int | None = None


def get(db: Database, caller: Caller, *, project_id: int) -> ProjectRules:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return in_force(session, project_id)


def save(db: Database, caller: Caller, *, project_id: int, rules: ProjectRules) -> ProjectRules:
    """Store a project's rules. Figures follow when they are next read. Ratings already given stay as they are."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        rules.check()
        revision = in_force(session, project_id).revision or 0
        check_revision(rules.revision, revision, "the settings of the journals")
        document = {
            name: msgspec.to_builtins(getattr(rules, name)) for name in JournalRules.__struct_fields__
        }
        session.merge(JournalRulesRow(project_id=project_id, document=document, revision=revision + 1))
        activity.note(session, caller, project_id, "changed how journals are judged")
        session.flush()
        return in_force(session, project_id)


def in_force(session: Session, project_id: int) -> ProjectRules:
    """Load a project's rules for other services. Every threshold is spelt out."""
    row = session.get(JournalRulesRow, project_id)
    rules = msgspec.convert(row.document if row else {}, JournalRules)
    return ProjectRules(rules.gap, rules.players, THRESHOLDS | rules.thresholds, row.revision if row else 0)
