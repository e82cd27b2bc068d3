"""Puts together a ranking: every player's rating, the winner if there is one, and the sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from agentgauge.errors import Diagnostic
from agentgauge.matches.league import League
from agentgauge.matches.results import PlayerRating, PoolResult, Ranking, RankingOutcome
from agentgauge.matches.standings import standings
from agentgauge.matches.winner import pool_result
from agentgauge.records.grouping import grouped
from agentgauge.wording import count, listing, percent, quoted

_MOST_POOLS_TOLD = 3
_TOO_MANY = 100_000


def rank(league: League, *, anchor: str | None = None, early: bool = False) -> Ranking:
    """Rank a league's players. With `early`, games are still coming in, so a win needs an always-valid test."""
    players = standings(league, anchor)
    pools = tuple(pool_result(league, pool, early=early) for pool in league.pools)
    only = pools[0] if len(pools) == 1 else None
    outcome: RankingOutcome = only.outcome if only else "not_connected" if pools else "no_score"
    diagnostics = tuple(_diagnostics(league, players))
    return Ranking(
        headline=_headline(pools, {player.name: player for player in players}),
        outcome=outcome,
        winner=only.leader if only and outcome == "winner" else None,
        withheld=only.withheld if only else None,
        design=_design(league),
        players=players,
        pools=pools,
        advantage=league.advantage,
        warnings=tuple(map(str, diagnostics)),
        diagnostics=diagnostics,
    )


def _headline(pools: Sequence[PoolResult], players: dict[str, PlayerRating]) -> str:
    if not pools:
        return "No game between two players has been finished yet."
    if not pools[1:]:
        return _finding(pools[0], players[pools[0].leader])
    told = (
        _finding(pool, players[pool.leader], brief=True) for pool in pools[:_MOST_POOLS_TOLD] if pool.leads
    )
    apart = f"No common winner: the players form {len(pools):,} pools that the games give no way to compare."
    return " ".join([apart, *told])


def _finding(pool: PoolResult, leader: PlayerRating, *, brief: bool = False) -> str:
    if not pool.leads:
        return f"No winner: {listing([leader.name, *leader.always_with], 4)} have no rival to compare with."
    name, (next_best, *_) = listing([leader.name, *leader.always_with], 4), pool.leads
    verb, rivals = "lead" if leader.always_with else "leads", _few([lead.second for lead in pool.leads])
    if pool.outcome == "winner":
        size = (
            ""
            if brief
            else f" It is {'at least ' * bool(leader.bound)}{_gap(pool, leader)} Elo ahead of {next_best.second}."
        )
        return f"{name} is better than {rivals}, and that is unlikely to be noise.{size}"
    if pool.withheld:
        return f"No winner: {name} {verb} {rivals}, but {pool.obstacle}."
    if pool.outcome == "tie":
        level = [lead.second for lead in pool.leads if abs(lead.gap - next_best.gap) < 0.5]
        return f"Too close to call: {listing([name, *level], 4)} are level."
    if pool.outcome == "noise_unknown":
        return f"{name} {verb} {rivals}, but with only one {pool.kind} there is no telling whether that is noise."
    close = _few([lead.second for lead in pool.leads if not lead.clear])
    finding = f"Too close to call: {name} {verb} {close}, but that could be noise."
    beaten = [lead.second for lead in pool.leads if lead.clear]
    settled = f"{_few(beaten)} {'are' if beaten[1:] else 'is'} clearly behind." if beaten else ""
    return finding if brief else " ".join(filter(None, [finding, _more(pool), settled]))


def _gap(pool: PoolResult, leader: PlayerRating) -> str:
    lead = pool.leads[0]
    return f"{max(lead.interval[0], 0) if leader.bound and lead.interval else lead.gap:,.0f}"


def _more(pool: PoolResult) -> str:
    if pool.units_needed is None:
        return ""
    (fewest, most), each = pool.units_needed, "" if pool.kind == "rater" else " each"
    if fewest > _TOO_MANY:
        return f"A lead this small would take over {count(_TOO_MANY, pool.kind)}{each} to confirm."
    if most is None or most > _TOO_MANY:
        return f"Telling them apart would take at least {count(fewest, pool.kind)}{each}, and maybe far more."
    span = f"about {count(most, pool.kind)}" if fewest == most else f"{fewest:,} to {count(most, pool.kind)}"
    return f"Telling them apart should take {span}{each}."


def _few(names: list[str]) -> str:
    return listing(names) if len(names) < 4 else f"{len(names):,} other players"


def _design(league: League) -> str:
    matches, duels = league.matches, league.fit.duels
    games = int(np.count_nonzero(np.bincount(duels.match)))
    noun = "choice" if matches.raters.names else "finished game"
    sentences = [f"{count(games, noun)} among {count(int(league.is_rated.sum()), 'player')}."]
    for grouping in duels.groupings:
        if grouping.kind == "rater":
            sentences.append(
                f"Each rater's choices count together: {count(len(matches.raters.names), 'rater')}."
            )
        elif grouping.kind == "seed":
            seeds = len(matches.seeds.names)
            sentences.append(f"Games with the same seed or opening count together: {count(seeds, 'seed')}.")
    if (advantage := league.advantage) is not None:
        sure = "" if advantage.clear else ", which could be noise"
        sentences.append(
            f"Between equals the first side takes {percent(advantage.share)} of the points{sure}, "
            "and the ratings allow for that."
        )
    return " ".join(sentences)


def _spelling(name: str) -> str:
    return "".join(name.casefold().split())


def _diagnostics(league: League, players: Sequence[PlayerRating]) -> Iterator[Diagnostic]:
    matches, fit = league.matches, league.fit
    is_contest = matches.sides > 1
    if unfinished := int(is_contest.sum() - np.count_nonzero(np.bincount(fit.duels.match))):
        verb = "is" if unfinished == 1 else "are"
        yield Diagnostic("unfinished_games", f"{count(unfinished, 'unfinished game')} {verb} left out.")
    if alone := np.count_nonzero(~is_contest):
        yield Diagnostic("no_opponent", f"Games with no opponent are left out: {alone:,} of them.")
    if unrated := [player.name for player in players if player.elo is None]:
        yield Diagnostic(
            "unrated", f"There is no rating for {listing(unrated)}, with no finished game against another."
        )
    for alike in grouped((player.name for player in players), _spelling).values():
        if alike[1:]:
            cause = f"{listing(map(quoted, alike))} differ only in capitals or spaces, and are rated apart."
            yield Diagnostic("alike_names", cause, hint="If they are one player, give them one name.")
    if bounds := [player.name for player in players if player.bound]:
        cause = "took every point or none from those above or below, so the true gap may be far larger"
        yield Diagnostic("perfect_score", f"Only a bound is known for {listing(bounds)}, who {cause}.")
    for team in dict.fromkeys(tuple(sorted([p.name, *p.always_with])) for p in players if p.always_with):
        cause = f"{listing(team)} always play together, so they cannot be told apart and have equal shares."
        yield Diagnostic("always_together", cause, hint="Mix the teams.")
    if fit.duels.has_real_sides and not fit.has_advantage and fit.duels.sided.any():
        cause = "The players never changed sides, so a side's advantage cannot be told from their strength."
        yield Diagnostic("one_side", cause, hint="Play each pairing both ways round.")
