import pytest

from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.records.matches import Matches


def won(winner, loser, **about):
    return {"players": sorted([winner, loser]), "winner": winner, **about}


@pytest.fixture
def post(api, project):
    return lambda *matches, **rest: api.post(
        f"/projects/{project}/matches", json={"matches": matches, **rest}
    )


@pytest.fixture
def get(api, project):
    return lambda path, **query: (
        api.get(f"/projects/{project}/{path}", params=query).raise_for_status().json()
    )


def test_posted_games_give_the_ranking_of_the_same_games_in_memory(post, get):
    assert post(*[won("A", "B")] * 57, *[won("B", "A")] * 43).json() == {"stored": 100, "first": 1}
    expected = rank(League.of(Matches.of_pairs(["A"] * 100, ["B"] * 100, [1] * 57 + [0] * 43)), anchor="B")
    ranking = get("ranking", anchor="B")
    assert (ranking["outcome"], ranking["headline"]) == ("too_close", expected.headline)
    assert ranking["players"][0]["interval"] == list(expected.players[0].interval)
    assert round(ranking["players"][0]["elo"]) == 49


def test_a_cycle_shows_in_the_cross_table_and_the_nash_mix(post, get):
    pairs = [("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")]
    post(*[won(*pair, order="nothing") for pair in pairs] * 20)
    table = get("cross-table")
    rock, paper = map(table["players"].index, ("rock", "paper"))
    cell = [table[part][paper][rock] for part in ("games", "shares", "clear")]
    assert (cell, table["shares"][rock][rock]) == ([20, 1, True], None)
    assert [cycle["clear"] for cycle in get("cycles")["firmest"]] == [True]
    assert [share["weight"] for share in get("nash-mix")["players"]] == pytest.approx([1 / 3] * 3)
    post(won("X", "Y"))
    assert get("pairings", most=1)["pairings"][0]["reason"] == "connect"


def test_a_project_without_matches_has_empty_answers(get):
    assert get("ranking")["outcome"] == "no_score"
    assert get("cross-table")["players"] == get("nash-mix")["players"] == get("pairings")["pairings"] == []
    assert get("cycles")["total"] == get("matches")["total"] == get("leagues")["total"] == 0


def test_the_full_form_takes_teams_ranks_scores_and_cooperative_games(post, get):
    sides = [{"players": ["A", "B"], "rank": 2, "score": 40}, {"players": ["C"], "rank": 1, "score": 31}]
    post({"sides": sides, "date": "2026-05-01T10:00:00+02:00"})
    post(*({"sides": [{"players": list(team), "score": score}]} for team, score in [("AA", 9), ("AB", 4)]))
    (match,) = get("matches", player=["A", "C"])["items"]
    assert [(side["result"], side["score"]) for side in match["sides"]] == [(-2, 40), (-1, 31)]
    assert match["date"] == "2026-05-01T08:00:00Z"
    assert (get("cross-play")["self_play"], get("cross-play")["cross_play"]) == (9, 4)


@pytest.mark.parametrize(
    ("match", "cause"),
    [
        ({"players": ["A", "B"]}, "no outcome"),
        ({"players": ["A", "B"], "winner": "C"}, "not one of its players"),
        ({"players": ["A", "A"], "winner": "A"}, "several sides"),
        ({"players": ["A", "B"], "winner": "A", "draw": True}, "only one"),
        ({"players": ["A"], "winner": "A"}, "only one side"),
        ({"sides": [{"players": ["A"], "rank": 1}, {"players": ["B"]}]}, "every side"),
        ({"winner": "A"}, "players or its sides"),
    ],
)
def test_a_match_that_is_not_clear_is_refused_by_its_place(post, get, match, cause):
    problem = post(won("A", "B"), match).json()
    assert problem["field"] == "matches[1]" and cause in problem["detail"]
    assert get("matches")["total"] == 0


def test_a_left_out_match_is_listed_but_not_rated(api, project, post, get):
    post(won("A", "B"), won("B", "A"))
    assert (
        api.patch(f"/projects/{project}/matches", json={"matches": [2, 3], "left_out": True}).status_code
        == 404
    )
    api.patch(f"/projects/{project}/matches", json={"matches": [2], "left_out": True}).raise_for_status()
    assert [match["left_out"] for match in get("matches")["items"]] == [True, False]
    assert [player["games"] for player in get("ranking")["players"]] == [1, 1]


def test_a_merged_player_gives_up_its_matches_and_its_name(api, project, post, get):
    def merge(player, into):
        return api.post(f"/projects/{project}/players/merge", json={"player": player, "into": into})

    post(won("Bot", "B"), won("bot", "B"))
    assert len(get("ranking")["players"]) == 3
    merge("bot", "Bot").raise_for_status()
    post(won("bot", "B"))
    assert [(each["name"], each["wins"]) for each in get("ranking")["players"]] == [("Bot", 3), ("B", 0)]
    assert sorted(variant["name"] for variant in get("variants")["items"]) == ["B", "Bot"]
    api.post(f"/projects/{project}/runs", json={"variant": "B"})
    assert merge("B", "Bot").status_code == 409
    assert len(get("ranking")["players"]) == 2
