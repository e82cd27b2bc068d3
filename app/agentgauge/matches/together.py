"""Cooperative games: the cross-play table, self-play against cross-play, and who depends on which partner."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from agentgauge.errors import BadInput, Diagnostic
from agentgauge.matches.team_scores import Estimate, Lineup, TeamScores, mean_of
from agentgauge.records.matches import Matches
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import Interval
from agentgauge.scoring.verdicts.comparison import adjusted, holm
from agentgauge.wording import count, listing, number

MOST_PARTNERS = 300

# For one player: the line-ups in which it has each set of teammates.
_Teams = dict[Lineup, list[Lineup]]


@dataclass(frozen=True, slots=True)
class Partner:
    """One player as a teammate: its mean score with copies of itself, and with others.

    It scores `best_score` with its `best_partners`, and `other_score` with the rest. It `depends` on those if that
    gap is beyond noise, allowing for all the partners that might have been picked.
    """

    name: str
    self_play: float | None
    cross_play: float | None
    interval: Interval | None
    games: int
    best_partners: tuple[str, ...]
    best_score: float
    other_score: float | None
    depends: bool


@dataclass(frozen=True, slots=True)
class Together:
    """How players do together. Each line-up has the same weight in a mean, however often it played.

    `gap` is self-play less cross-play. The `winner` is the best partner for others. `players` are in order of
    cross-play, and so are the rows and columns of `table`. Among pairs the row has the first seat; in larger teams a
    cell has every line-up with both players.
    """

    headline: str
    self_play: float | None
    cross_play: float | None
    gap: Estimate | None
    winner: str | None
    players: tuple[Partner, ...]
    table: tuple[tuple[float | None, ...], ...]
    warnings: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


def together(matches: Matches, *, early: bool = False) -> Together:
    """Work out the results of the matches that have one side of two or more players. A higher score is better."""
    starts = np.cumsum(matches.sides) - matches.sides
    is_team = (matches.sides == 1) & (matches.sizes[starts] > 1)
    games = matches.take(is_team & np.isfinite(matches.scores[starts]))
    if not len(games):
        raise BadInput(
            "There is no cooperative game here: one with two or more players and one score for them all."
        )
    if (players := len(games.players.names)) > MOST_PARTNERS:
        raise BadInput(
            f"These games have {players:,} players, and the limit for cross-play is {MOST_PARTNERS}."
        )
    scores, teams = TeamScores(games, early=early), defaultdict[str, _Teams](lambda: defaultdict(list))
    for lineup in scores.places:
        for name in dict.fromkeys(lineup):
            teams[name][tuple(sorted(lineup[: (at := lineup.index(name))] + lineup[at + 1 :]))].append(lineup)
    own, mixed = (
        [[each] for each in scores.places if (len(set(each)) > 1) == is_mixed] for is_mixed in (0, 1)
    )
    partners = _partners(scores, teams)
    gap = scores.estimate(mean_of(own) | mean_of(mixed, -1)) if own and mixed and scores.comparable else None
    self_play, cross_play = (scores.estimate(mean_of(each)).value if each else None for each in (own, mixed))
    unfinished = int(is_team.sum()) - len(games)
    winner, best = _best_partner(scores, teams, partners) if scores.comparable else (None, "")
    diagnostics = tuple(_diagnostics(scores, unfinished, int((~is_team).sum())))
    return Together(
        headline=" ".join(
            filter(None, [_against_self_play(self_play, cross_play, gap), best, _dependence(partners)])
        ),
        self_play=self_play,
        cross_play=cross_play,
        gap=gap,
        winner=winner,
        players=partners,
        table=_table(scores, [partner.name for partner in partners]),
        warnings=tuple(map(str, diagnostics)),
        diagnostics=diagnostics,
    )


def _partners(scores: TeamScores, teams: dict[str, _Teams]) -> tuple[Partner, ...]:
    found, choices = [], sum(map(len, teams.values()))
    for name, own in teams.items():
        means = {
            mates: float(scores.means[[scores.places[each] for each in own[mates]]].mean()) for mates in own
        }
        best = max(means, key=means.__getitem__)
        alone = [means[mates] for mates in own if set(mates) == {name}]
        others, rest = [own[m] for m in own if set(m) != {name}], [own[m] for m in own if m != best]
        crossed = scores.estimate(mean_of(others)) if others else None
        lift = scores.estimate(mean_of([own[best]]) | mean_of(rest, -1)) if rest else None
        is_clear = (
            scores.comparable
            and lift is not None
            and lift.p is not None
            and holm([lift.p], choices)[0] <= ALPHA
        )
        found.append(
            Partner(
                name,
                self_play=sum(alone) / len(alone) if alone else None,
                cross_play=crossed.value if crossed else None,
                interval=crossed.interval if crossed else None,
                games=int(sum(scores.games[scores.places[each]] for group in own.values() for each in group)),
                best_partners=best,
                best_score=means[best],
                other_score=means[best] - lift.value if lift else None,
                depends=bool(is_clear),
            )
        )
    return tuple(
        sorted(found, key=lambda each: (each.cross_play is None, -(each.cross_play or 0), each.name))
    )


def _best_partner(
    scores: TeamScores, teams: dict[str, _Teams], partners: tuple[Partner, ...]
) -> tuple[str | None, str]:
    """Compare the leader with each rival on the teammates that both have had, so that good company helps neither."""
    # One who is everybody's only partner, such as a fixed stand-in for a person, is no rival of theirs.
    hosts = {name for name in teams if all(name in each or len(set(each)) == 1 for each in scores.places)}
    names = [each.name for each in partners if each.cross_play is not None and each.name not in hosts]
    if len(names) < 2:
        return None, ""
    leader, gaps = names[0], {}
    for rival in names[1:]:
        shared = [
            mates for mates in teams[leader] if mates in teams[rival] and not {leader, rival} & set(mates)
        ]
        if not shared:
            return (
                None,
                f"{leader} and {rival} have had no partner in common, so neither is known to be the better one.",
            )
        weights = mean_of(teams[leader][m] for m in shared) | mean_of((teams[rival][m] for m in shared), -1)
        gaps[rival] = scores.estimate(weights)
    p = np.array([gap.p if gap.p is not None and gap.value > 0 else 1.0 for gap in gaps.values()])
    if close := [rival for rival, q in zip(gaps, adjusted(p, len(names)), strict=True) if q > ALPHA]:
        return (
            None,
            f"No best partner: {leader} scores most with others, but is not clearly better than {listing(close, 3)}.",
        )
    return leader, f"{leader} is the best partner for others, and that is unlikely to be noise."


def _against_self_play(self_play: float | None, cross_play: float | None, gap: Estimate | None) -> str:
    if self_play is None or cross_play is None:
        kind, lacking = ("others", "itself") if self_play is None else ("copies of themselves", "another")
        score = number(cross_play if self_play is None else self_play)
        return f"With {kind}, players score {score}. None has played with {lacking}."
    told = f"Players score {number(self_play)} with copies of themselves and {number(cross_play)} with others"
    if gap is None:
        return f"{told}, but in different scenarios, so the two cannot be compared."
    if gap.p is None:
        return f"{told}, but with one game or seed a line-up there is no telling whether that is noise."
    return (
        f"{told}, and that gap is unlikely to be noise."
        if gap.p <= ALPHA
        else f"{told}, but that gap could be noise."
    )


def _dependence(partners: tuple[Partner, ...]) -> str:
    depending = [each for each in partners if each.depends]
    if not depending:
        return ""
    most = max(depending, key=lambda each: each.best_score - (each.other_score or 0))
    whom = "itself" if set(most.best_partners) == {most.name} else listing(most.best_partners)
    best, other = number(most.best_score), number(most.other_score)
    return f"{most.name} depends most on its partner: {best} with {whom}, and {other} with the rest."


def _table(scores: TeamScores, names: list[str]) -> tuple[tuple[float | None, ...], ...]:
    cells = defaultdict[tuple[str, ...], list[float]](list)
    for lineup, mean in zip(scores.places, scores.means.tolist(), strict=True):
        members = set(lineup)
        pairs = [lineup[:2]] if len(lineup) == 2 or len(members) == 1 else permutations(members, 2)
        for pair in pairs:
            cells[pair].append(mean)
    means = {pair: sum(each) / len(each) for pair, each in cells.items()}
    return tuple(tuple(means.get((row, column)) for column in names) for row in names)


def _diagnostics(scores: TeamScores, unfinished: int, others: int) -> Iterator[Diagnostic]:
    for code, games, which in (
        ("unfinished_games", unfinished, "unfinished, with no score"),
        ("not_cooperative", others, "not of one team"),
        ("uncounted_scenarios", scores.uncounted, "in scenarios that not every line-up played"),
    ):
        if games:
            yield Diagnostic(
                code, f"This leaves out {count(games, 'game that is', 'games that are')} {which}."
            )
    if not scores.comparable:
        cause = "No scenario was played by every line-up, so their scores cannot be compared."
        yield Diagnostic("no_shared_scenario", cause, hint="Choose one scenario.")
