"""A project's leagues as a source of metrics for trees. The callers have checked that the project may be read."""

from collections.abc import Collection
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.features.matches import leagues
from agentgauge.features.matches.feeds import early_leagues
from agentgauge.features.matches.keys import GAMES, leagues_by_metric
from agentgauge.features.ratings.blindness import unseen_rubrics
from agentgauge.matches.opponents import NonBuilds, non_builds
from agentgauge.matches.samples import LeagueSource, described
from agentgauge.records.estimates import is_match_metric
from agentgauge.records.series import Metric
from agentgauge.store.database import Database
from agentgauge.store.matches import league_keys
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.variants import HAS_PLAYED


def metrics(db: Database, caller: Caller, project_id: int) -> list[Metric]:
    with db.read() as session:
        return list(map(described, leagues_by_metric(leagues.keys_in_sight(session, caller, project_id))))


def source_of(db: Database, caller: Caller, project_id: int, wanted: Collection[str]) -> LeagueSource | None:
    """Offer the leagues that the caller may see, if any wanted metric may come from one."""
    if not any(map(is_match_metric, wanted)):
        return None
    with db.read() as session:
        keys, early = leagues.keys_in_sight(session, caller, project_id), early_leagues(session, project_id)
    fitted, keep = partial(leagues.fitted_unchecked, db, project_id), partial(leagues.kept, db, project_id)
    return LeagueSource(leagues_by_metric(keys), fitted, early, keep)


def unseen_metrics(session: Session, caller: Caller, project_id: int) -> tuple[str, ...]:
    """List how the names start of the metrics whose ratings or choices the caller may not see yet."""
    rated = (f"rating.{key}." for key in unseen_rubrics(session, caller, project_id))
    return (*rated, *leagues_by_metric(leagues.withheld_leagues(session, caller, project_id)))


def opponents(db: Database, project_id: int) -> NonBuilds:
    """Name the players that are no builds, or may be none."""
    has_runs = select(RunRow.id).where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden).exists()
    query = select(VariantRow.name).where(VariantRow.project_id == project_id, HAS_PLAYED, has_runs)
    with db.read() as session:
        if GAMES not in league_keys(session, project_id):
            return NonBuilds()
        with_runs = frozenset(session.scalars(query))

    def find() -> NonBuilds:
        with db.read() as session:
            return non_builds(leagues.load_in(session, project_id, GAMES), with_runs)

    return leagues.kept(db, project_id, ("opponents", with_runs), find)
