from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest

from agentgauge.errors import BadInput, Forbidden, NotFound
from agentgauge.features.matches import export, feeds, leagues, listing, matches
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.records.matches import Labels, Match, Matches, Side
from agentgauge.store import matches as stored_matches
from agentgauge.store import stamps
from agentgauge.store.paging import Window
from agentgauge.store.tables.base import now
from tests.support.people import add_member


def game(first, second, points=1.0, **about):
    return Match((Side((first,), points), Side((second,), None if points is None else 1 - points)), **about)


def mixed(many, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(many):
        players = iter(random.permutation(list("ABCDEFG")).tolist())
        sides = tuple(
            Side(tuple(next(players) for _ in range(random.integers(1, 3))), float(random.integers(3)), score)
            for score in [None, 2.5, 0.0][: random.integers(2, 4)]
        )
        yield Match(sides, "sides", random.choice([None, "dunes", "port"]), random.choice([None, "1", "2"]))


def assert_same(found, expected):
    for name in Matches.__slots__:
        ours, theirs = getattr(found, name), getattr(expected, name)
        if isinstance(ours, Labels):
            assert ours.names == theirs.names
            ours, theirs = ours.codes, theirs.codes
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.fixture
def call(db, caller, project):
    return lambda service, **given: service(db, caller, project_id=project, **given)


def test_matches_come_back_as_they_went_in_however_they_were_batched(call, monkeypatch):
    monkeypatch.setattr(stored_matches, "MATCHES_IN_CHUNK", 16)
    monkeypatch.setattr(stored_matches, "_MATCHES_IN_GROWING_CHUNK", 8)
    played = list(mixed(60))
    for start, end in [(0, 1), (1, 3), (3, 7), (7, 50), (50, 51), (51, 60)]:
        assert call(matches.add, matches=played[start:end]) == matches.MatchReceipt(end - start, start + 1)
    assert_same(call(leagues.load), Matches.of(played))
    assert_same(call(leagues.load, scenario="port"), Matches.of([m for m in played if m.scenario == "port"]))
    assert call(leagues.ranking) == rank(League.of(Matches.of(played)))
    page = call(listing.list_matches, window=Window(5, 2), players=["A", "B"])
    met = [n for n, m in enumerate(played, 1) if {"A", "B"} <= {p for side in m.sides for p in side.players}]
    assert (page.total, [match.number for match in page.items]) == (len(met), met[::-1][2:7])


def test_games_cooperative_games_and_each_criterion_are_leagues_apart(call):
    date = datetime(2026, 3, 1, 12, tzinfo=UTC)
    choice = game("A", "C", rater="Ann", criterion="fun", date=date, video_url="https://example.org/1")
    call(
        matches.add, matches=[choice, Match((Side(("A", "B"), 3, 3),)), game("A", "B"), game("B", "A", None)]
    )
    found = [(league.key, league.matches) for league in call(leagues.list_leagues)]
    assert found == [("games", 2), ("together", 1), ("choices:fun", 1)]
    (stored,) = call(listing.list_matches, window=Window(), league="choices:fun").items
    assert (stored.number, stored.rater, stored.criterion, stored.date) == (1, "Ann", "fun", date)
    with pytest.raises(NotFound, match="choices:fun"):
        call(leagues.load, league="choices:fan")


def test_a_batch_is_stored_once_for_its_key(call):
    receipts = [call(matches.add, matches=[game("A", "B")] * 2, key=key) for key in ("a", "b", "a")]
    assert [receipt.first for receipt in receipts] == [1, 3, 1]
    assert len(call(leagues.load)) == 4


@pytest.mark.parametrize(
    "bad",
    [
        game("A", " "),
        game("A", "B", float("inf")),
        game("A", "B", video_url="javascript:alert(1)"),
        game("A", "B", seed="\ud800"),
        game("A", "B\0"),
        Match((Side((), 1), Side(("A",), 0))),
        Match(()),
    ],
)
def test_a_bad_match_keeps_its_whole_batch_out(call, bad):
    with pytest.raises(BadInput):
        call(matches.add, matches=[game("C", "D"), bad])
    assert call(leagues.list_leagues) == call(variants.names) == []


def test_the_remembered_ranking_and_every_stamp_follow_each_kind_of_edit(db, caller, project, call):
    call(matches.add, matches=[*mixed(30), game("A", "Z")])
    ids = {name: call(variants.put, name=name).id for name in "ABZ"}

    def change(name, /, **fields):
        variants.change(db, caller, variant_id=ids[name], change=VariantUpdate(**fields))

    def erase():
        with db.write() as session:
            stored_matches.erase(session, project, [2, 31])

    for edit in (
        lambda: call(matches.add, matches=[game("C", "D")]),
        lambda: call(matches.leave_out, numbers=[1, 4]),
        lambda: call(matches.leave_out, numbers=[4], left_out=False),
        lambda: change("B", name="Bee"),
        lambda: change("B", left_out=True),
        lambda: change("B", left_out=False),
        erase,
    ):
        before, stamp = call(leagues.ranking), stamps.matches_stamp(db, project)
        own = stamps.variant_stamps(db, project)[ids["A"]]
        edit()
        assert before != call(leagues.ranking) == rank(League.of(call(leagues.load)))
        assert stamps.matches_stamp(db, project) != stamp
        assert stamps.variant_stamps(db, project)[ids["A"]] == own
    assert call(leagues.ranking) is call(leagues.ranking)
    assert "Z" not in call(variants.names)
    call(matches.add, matches=[game("B", "C")])
    assert "B" not in call(leagues.load).players.names


def test_a_league_is_early_until_its_collector_ends_or_goes_silent(db, project, call):
    for name in ("one", "two"):
        call(matches.add, matches=[game("A", "B")], collector=name)
    call(feeds.hear_from, collector="one", playing=False)
    assert call(leagues.is_early)
    assert not call(leagues.is_early, league="together")
    before = stamps.project_stamp(db, project)
    call(feeds.hear_from, collector="two", playing=True)
    assert stamps.project_stamp(db, project) == before
    with db.write() as session:
        feeds.keep_open(session, project, "games", "collector:two", now() - timedelta(seconds=1))
    assert not call(leagues.is_early)
    assert stamps.project_stamp(db, project) != before


def test_a_rater_sees_peoples_choices_only_after_their_own_and_once_the_choosing_is_over(
    db, caller, project, call
):
    rater = replace(add_member(db, caller, project, "rater"), read_only=True)

    def in_sight():
        return [league.key for league in leagues.list_leagues(db, rater, project_id=project)]

    call(matches.add, matches=[game("A", "B"), game("A", "B", rater="Ann", criterion="fun")])
    call(leagues.ranking, league="choices:fun")
    for service in (
        leagues.ranking,
        leagues.fitted,
        export.rows,
        partial(listing.list_matches, window=Window()),
    ):
        with pytest.raises(Forbidden):
            service(db, rater, project_id=project, league="choices:fun")
    assert in_sight() == ["games"]
    call(matches.add, matches=[game("B", "A", rater="rater", criterion="fun")], collector="panel")
    assert in_sight() == ["games"]
    call(feeds.hear_from, collector="panel", playing=False)
    assert in_sight() == ["games", "choices:fun"]
