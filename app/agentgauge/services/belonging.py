"""Whether the thing that a page's address names is in the project that it names."""

from typing import Literal

from agentgauge.errors import NotFound
from agentgauge.services.access import Caller, InProject, project_for, row_for
from agentgauge.store.database import Database
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, RatingSheetRow
from agentgauge.store.tables.users import JoinLinkRow

Noun = Literal["artifact", "invitation", "join link", "rater", "rating", "sheet"]

_TABLES: dict[Noun, type[InProject]] = {
    "artifact": ArtifactRow,
    "invitation": InvitationRow,
    "join link": JoinLinkRow,
    "rater": RaterRow,
    "rating": RatingRow,
    "sheet": RatingSheetRow,
}


def check(db: Database, caller: Caller, *, project_id: int, noun: Noun, row_id: int) -> None:
    """Refuse a thing of another project as one that does not exist, even to a member of both."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if row_for(session, caller, _TABLES[noun], row_id, "read", noun).project_id != project_id:
            raise NotFound(f"There is no {noun} {row_id}.")
