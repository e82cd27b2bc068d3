import numpy as np
import pytest

from agentgauge.identity.matches import NONE, Fingerprints, MatchFile, MatchLedger, mixed


def games(many, seed=0, *, pairings=1, share=0.5, first_date=None):
    """Rows of a line-up, a fixture, a date and an outcome."""
    lineups = np.arange(many) % pairings + 1
    dates = np.full(many, NONE) if first_date is None else first_date + np.arange(many)
    outcomes = 1 + (np.random.default_rng(seed).random(many) < share)
    return np.column_stack([lineups, mixed(lineups, dates), dates, outcomes])


def recognised(old, new, name="league.csv", earlier_name="league.csv"):
    numbers = np.arange(1, len(old) + 1)
    ledger = MatchLedger(Fingerprints(np.vstack([np.zeros((1, 4), np.int64), old])), numbers)
    ledger.know(MatchFile(earlier_name, "old", numbers))
    return ledger.recognise(name, "new", Fingerprints(new))


def with_outcomes(rows, places, outcomes):
    changed = rows.copy()
    changed[places, 3] = outcomes
    return changed


@pytest.mark.parametrize("pairings", [1, 7])
@pytest.mark.parametrize("name", ["league.csv", "renamed.csv"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda rows: rows[100:],
        lambda rows: rows[:400],
        lambda rows: rows[200:300],
        lambda rows: rows[300:],
        lambda rows: rows[:200],
        lambda rows: rows,
        lambda rows: np.delete(rows[100:400], 150, axis=0),
    ],
    ids=["grown", "newest first", "part", "rolling", "rolling back", "both ends", "row deleted"],
)
def test_matches_that_came_before_are_known_and_no_others(edit, name, pairings):
    season, places = games(500, pairings=pairings), edit(np.arange(500))
    found = recognised(season[100:400], season[places], name)
    was_there = (places >= 100) & (places < 400)
    assert np.count_nonzero(found) == len(set(found) - {0}) == was_there.sum()
    assert (season[100:400][found[found > 0] - 1] == season[places][found > 0]).all()


def test_a_short_file_is_known_by_its_name_alone():
    rows = games(4, share=1)
    assert recognised(rows[:2], rows).tolist() == [1, 2, 0, 0]
    assert recognised(rows[:2], rows, "out/league (1).csv").tolist() == [1, 2, 0, 0]
    assert not recognised(rows[:2], rows, "tuesday.csv").any()
    assert not recognised(rows, rows, "b/league.csv", "a/league.csv").any()
    assert not recognised(rows, rows, "game (2).pgn", "game (1).pgn").any()


def test_results_that_are_filled_in_or_corrected_belong_to_the_same_matches():
    rows, every = games(200, pairings=5), list(range(1, 201))
    assert recognised(with_outcomes(rows, slice(3, None, 2), NONE), rows).tolist() == every
    assert recognised(rows, with_outcomes(rows, [90], 3)).tolist() == every


def test_dated_matches_are_known_in_any_order():
    rows = games(60, pairings=60, first_date=1000)
    order = np.random.default_rng(0).permutation(60)
    assert recognised(rows[:40], rows[order], "sorted.csv").tolist() == [
        n + 1 if n < 40 else 0 for n in order
    ]


@pytest.mark.parametrize(
    ("many", "pairings", "share"), [(40, 1, 0.5), (300, 1, 0.9), (300, 30, 0.7), (45, 45, 0.8)]
)
def test_another_nights_games_under_the_same_name_are_all_new(many, pairings, share):
    for seed in range(0, 40, 2):
        old, new = (games(many, seed + night, pairings=pairings, share=share) for night in (0, 1))
        assert not recognised(old, new).any()
