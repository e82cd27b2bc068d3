"""What lies behind a league's ranking: its cross-table, cycles, Nash mix, breakdowns and next pairings."""

from dataclasses import dataclass

from agentgauge.access.roles import Caller
from agentgauge.features.matches import leagues
from agentgauge.matches.breakdown import Breakdown, by_scenario, by_side, upsets
from agentgauge.matches.cross_table import CrossTable, cross_table
from agentgauge.matches.cycles import Cycles, NashShare, clear_results, cycles_of, nash_mix
from agentgauge.matches.league import League
from agentgauge.matches.pairings import Pairing, next_pairings
from agentgauge.records.arrays import Bools
from agentgauge.store.database import Database

# The time that the mix takes grows with the cube of the players.
MOST_IN_MIX = 400


@dataclass(frozen=True, slots=True, eq=False)
class Reasons:
    """The reasons for a ranking. `is_clear` marks the table's cells that are beyond noise.

    The `mix` is in the table's order, and empty for a league with a pool of more than `MOST_IN_MIX` players.
    """

    table: CrossTable
    is_clear: Bools
    cycles: Cycles
    mix: tuple[NashShare, ...]
    scenarios: Breakdown | None
    upsets: str
    sides: Breakdown | None
    pairings: tuple[Pairing, ...]


def explained(
    db: Database, caller: Caller, *, project_id: int, league: str, scenario: str | None = None
) -> tuple[League, Reasons | None]:
    """Return a league's fit with the reasons that were read from it. There are none without a finished game."""
    early = leagues.is_early(db, caller, project_id=project_id, league=league)

    def explain() -> tuple[League, Reasons | None]:
        fitted = leagues.fitted_unchecked(db, project_id, league, scenario)
        return fitted, _reasons(fitted, early) if fitted.pools else None

    return leagues.kept(db, project_id, ("reasons", league, scenario, early), explain)


def _reasons(league: League, early: bool) -> Reasons:
    table = cross_table(league)
    return Reasons(
        table=table,
        is_clear=clear_results(table),
        cycles=cycles_of(table),
        mix=nash_mix(league, table) if all(len(pool) <= MOST_IN_MIX for pool in league.pools) else (),
        scenarios=by_scenario(league),
        upsets=upsets(league, early=early),
        sides=by_side(league),
        pairings=next_pairings(league),
    )
