"""Offers leagues to trees, as the source of `match.elo`, `match.win_rate` and their likes for people's choices."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agentgauge.errors import Diagnostic
from agentgauge.matches.estimates import estimates_of
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.matches.winner import objections, pool_result
from agentgauge.records.estimates import WIN_RATE, Doubt, Estimates
from agentgauge.records.series import Metric
from agentgauge.scoring.scores.binding import matching
from agentgauge.wording import listing, quoted


def described(name: str) -> Metric:
    return Metric(name, unit=None if name.split(".")[1] == WIN_RATE else "Elo", source="match")


@dataclass(frozen=True, eq=False)
class LeagueSource:
    """The `MatchSource` of some leagues. `leagues` has the key of each metric's league, which `fitted` fetches.

    Matches are still coming in to the `early` ones. `keep` may remember what it computes for later sources.
    """

    leagues: Mapping[str, str]
    fitted: Callable[[str], League]
    early: Collection[str] = ()
    keep: Callable[[Hashable, Callable[[], Any]], Any] = lambda _, compute: compute()
    _held: dict[Hashable, Any] = field(default_factory=dict)

    def estimates(self, metric: str, globs: tuple[str, ...]) -> Estimates | None:
        if metric not in self.leagues:
            return None
        key = "estimates", self.leagues[metric], metric, globs
        found: Estimates = self._once(key, lambda: self.keep(key, lambda: self._estimates(metric, globs)))
        return found

    def is_early(self, metric: str) -> bool:
        return self.leagues.get(metric) in self.early

    def doubts(
        self, metric: str, globs: tuple[str, ...], leader: str, rivals: Sequence[str], *, alone: bool
    ) -> dict[str, Doubt]:
        league = self._league(metric, globs)
        places = {name: place for place, name in enumerate(league.names)}
        field = np.array([places[name] for name in (leader, *rivals)])
        if not alone:
            return {name: Doubt(1.0, "matches", words) for name, words in objections(league, field).items()}
        result = pool_result(league, field, early=self.is_early(metric))
        leads = {lead.second: lead for lead in result.leads}
        if result.withheld:
            is_early = result.withheld == "still_running"
            doubt = Doubt(1.0, "still_running" if is_early else "matches", result.obstacle)
            return {name: doubt for name in rivals if name not in leads or not leads[name].clear}
        return {
            name: Doubt((leads[name].p or 1.0) if name in leads else 1.0)
            for name in rivals
            if name not in leads or not leads[name].clear
        }

    def _once(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in self._held:
            self._held[key] = compute()
        return self._held[key]

    def _league(self, metric: str, globs: tuple[str, ...]) -> League:
        name = self.leagues[metric]

        def narrowed() -> League:
            matches = self._league(metric, ()).matches
            taken = matching([*matches.scenarios.names, None], globs)
            return League.of(matches.take(taken[matches.scenarios.codes]))

        key = "leaf's league", name, globs
        found: League = self._once(key, lambda: self.keep(key, narrowed) if globs else self.fitted(name))
        return found

    def _estimates(self, metric: str, globs: tuple[str, ...]) -> Estimates:
        league, what = self._league(metric, globs), described(metric)
        players, kind = estimates_of(league, as_win_rate=what.unit is None)
        ranking, scenarios = rank(league), league.matches.scenarios
        apart = frozenset(league.names[player] for pool in league.pools[1:] for player in pool)
        cause = (
            f"There is no {quoted(metric)} for {listing(sorted(apart), 8)}, whom no chain of games connects "
            "with the others."
        )
        pools = [Diagnostic("not_connected", cause, hint="Let them play the others.")] if apart else []
        return Estimates(
            metric=what,
            league=self.leagues[metric],
            scenarios=frozenset([*scenarios.names, *[None] * bool((scenarios.codes < 0).any())]),
            players=players,
            apart=apart,
            kind=kind,
            design=ranking.design.partition(". ")[0].removesuffix("."),
            diagnostics=(*pools, *ranking.diagnostics),
        )
