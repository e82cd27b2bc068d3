"""A league's charts with their words, under the ids that pins store."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentgauge.charts.base import Colours
from agentgauge.charts.frozen import Picture
from agentgauge.charts.matches import grids, rows
from agentgauge.features.matches.findings import told
from agentgauge.features.matches.leagues import LeagueSummary
from agentgauge.features.matches.reasons import Reasons
from agentgauge.features.matches.views.parameters import PLAYERS_A_PAGE, MatchesParameters
from agentgauge.matches.cycles import NashShare
from agentgauge.matches.results import Advantage, Ranking
from agentgauge.matches.together import Together
from agentgauge.wording import listing, percent


@dataclass(frozen=True, slots=True)
class Pictures:
    """Draws one page of a league's players."""

    project_id: int
    league: LeagueSummary
    asked: MatchesParameters

    def of_ranking(self, ranking: Ranking, colours: Colours) -> dict[str, Picture]:
        rated = [player for player in ranking.players if player.elo is not None]
        if not (shown := [rated[place] for place in self.asked.places(len(rated))]):
            return {}
        zero = self.asked.anchor or "The mean"
        caption = f"A dot is a rating, and its bar the 95% interval. {zero} is at 0."
        if self.asked.anchor and ranking.pools[1:]:
            caption += " In the other pools, the mean is."
        if any(player.bound for player in shown):
            caption += " An arrow is a bound: the rating may lie any distance that way."
        chart = rows.ratings(self._title("Ranking", len(rated)), ranking, shown, colours)
        details = (ranking.design, *ranking.warnings)
        return {"ranking": Picture(chart, caption, self._told(ranking.headline), details)}

    def of_reasons(self, ranking: Ranking, why: Reasons) -> dict[str, Picture]:
        players = len(why.table.players)
        if not (places := self.asked.places(players)):
            return {}
        noun = "choice" if self.league.kind == "choices" else "game"
        hint = f"Click a cell for its {noun}s."
        title = self._title("Cross-table", players)
        drawn = {
            "cross-table": Picture(
                grids.cross_table(title, why.table, why.is_clear, places, noun, self._games),
                "The row's share of the points against the column, in %: blue above 50, orange below. "
                "A star marks a result that is beyond noise.",
                self._told(why.cycles.sentence),
                hint=hint,
            )
        }
        pool = ranking.players[places.start].pool
        mix = [share for share, own in zip(why.mix, ranking.players, strict=False) if own.pool == pool]
        if len(mix) > 2:
            title = self._title(f"Nash mix of pool {pool}" if ranking.pools[1:] else "Nash mix")
            drawn["nash-mix"] = Picture(
                rows.nash_mix(title, mix, PLAYERS_A_PAGE),
                "Beating weak players earns nothing here. It takes the results as measured, noise and all.",
                self._told(_mix_sentence(mix)),
            )
        if why.scenarios:
            title, kept = self._title("By scenario", players), len(why.scenarios.parts)
            which = f" These are the {kept} that were played most." * (kept < len(self.league.scenarios))
            drawn["scenarios"] = Picture(
                grids.breakdown(title, why.scenarios, places, "Scenario", noun, self._games_in),
                f"Each player's share of the points, in %.{which}",
                self._told(why.upsets),
                hint=hint,
            )
        if why.sides:
            title = self._title("By side", players)
            drawn["sides"] = Picture(
                grids.breakdown(title, why.sides, places, "Side", noun, lambda name, _: self._games(name)),
                "Each player's share of the points, in %.",
                self._told(_advantage_sentence(ranking.advantage)),
            )
        return drawn

    def of_together(self, found: Together) -> dict[str, Picture]:
        players = len(found.players)
        places = self.asked.places(players)
        title, shown = (
            self._title("Self-play against cross-play", players),
            [found.players[n] for n in places],
        )
        return {
            "partners": Picture(
                rows.partners(title, found.players, shown),
                "A bar is the 95% interval of a player's score with others.",
                self._told(found.headline),
                found.warnings,
            ),
            "cross-play": Picture(
                grids.cross_play(self._title("Cross-play", players), found, places, self._games),
                "The mean score of the row with the column: the bluer, the higher. Self-play is in bold.",
                hint="Click a cell for its games.",
            ),
        }

    def _title(self, name: str, players: int = 0) -> str:
        """Name a chart with all that it is limited to, since a pin shows it apart from the page."""
        places, league = self.asked.places(players), self.league
        limits = [
            league.criterion or (league.title if league.kind == "choices" else None),
            self.asked.scenario,
            f"places {places.start + 1:,} to {places.stop:,} of {players:,}"
            if len(places) < players
            else None,
        ]
        return ": ".join(filter(None, [name, ", ".join(filter(None, limits))]))

    def _told(self, sentence: str) -> str:
        return told(self.league, sentence, self.asked.scenario)

    def _games(self, *players: str) -> str:
        return self.asked.games_address(self.project_id, players)

    def _games_in(self, player: str, scenario: str) -> str:
        return self.asked.but(scenario=scenario).games_address(self.project_id, [player])


def _mix_sentence(mix: Sequence[NashShare]) -> str:
    members = sorted(filter(rows.is_in_mix, mix), key=lambda share: -share.weight)
    if len(members) == 1:
        return f"As measured, no player beats {members[0].name}, so the Nash mix is that player alone."
    shares = listing((f"{share.name} {percent(share.weight)}" for share in members), 6)
    return f"The mix that no player beats is {shares}." if members else "The mix is spread over many players."


def _advantage_sentence(advantage: Advantage | None) -> str:
    if advantage is None:
        return ""
    span = f" ({' to '.join(map(rows.elo_text, advantage.interval))})" if advantage.interval else ""
    noise = "and that is unlikely to be noise" if advantage.clear else "but that could be noise"
    return f"The first side is worth {rows.elo_text(advantage.elo)} Elo{span}, {noise}."
