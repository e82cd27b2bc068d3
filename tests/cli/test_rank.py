"""`agentgauge rank`."""

import json
from pathlib import Path

import pytest


def write(name, header, *rows):
    Path(name).write_text("\n".join([header, *(row for row, times in rows for _ in range(times))]) + "\n")
    return name


@pytest.fixture
def league(cli):
    rows = [(f"{a},{b},{a}", 30) for a, b in (("Paper", "Rock"), ("Rock", "Scissors"), ("Scissors", "Paper"))]
    return write("league.csv", "winner,loser,note", *rows, ("Rock,Paper,x", 8))


def test_json_has_the_ratings_and_the_cycles(cli, league):
    found = json.loads(cli("rank", league, "--anchor", "Paper", "--json").out)
    assert (found["outcome"], found["winner"]) == ("too_close", None)
    assert found["cycles"] == found["clear_cycles"] == [["Rock", "Scissors", "Paper"]]
    paper = next(player for player in found["players"] if player["name"] == "Paper")
    assert [paper[key] for key in ("elo", "pool", "games", "wins", "draws", "losses")] == [
        0,
        1,
        68,
        30,
        0,
        38,
    ]


def test_the_text_has_the_answer_the_tables_and_what_to_play_next(cli, league):
    text = cli("rank", league).out
    assert text.startswith("Too close to call: Rock leads")
    for expected in (
        "95% interval",
        "79%",
        "Rock beats Scissors (100%)",
        "The mix that no player beats",
        "Play next",
    ):
        assert expected in text


def test_a_copy_of_a_file_is_no_more_evidence(cli):
    first = write("monday.csv", "a,b,winner", *[("X,Y,X", 7), ("X,Y,Y", 3)] * 4)
    second = write("tuesday.csv", "a,b,winner", *[("X,Y,X", 7), ("X,Y,Y", 3)] * 4, ("X,Y,Y", 3))
    done = cli("rank", first, second, "--json")
    assert (json.loads(done.out)["players"][0]["games"], json.loads(done.out)["winner"]) == (43, None)
    assert "tuesday.csv: an earlier file has 40 games of these too" in done.err


def test_criteria_are_never_pooled(cli):
    rows = [
        (f"r{n},{criterion},X,Y,{best}", 1)
        for n in range(12)
        for criterion, best in (("fun", "X"), ("fair", "Y"))
    ]
    sheet = write("choices.csv", "rater,criterion,a,b,choice", *rows)
    assert 'Give --criterion with "fun" or "fair"' in cli("rank", sheet).err
    assert json.loads(cli("rank", sheet, "--criterion", "fair", "--json").out)["winner"] == "Y"


def test_cooperative_games_need_the_flag_where_they_could_be_contests(cli):
    games = write("pairs.csv", "agent_1,agent_2,score", ("A,B,7", 2), ("A,C,3", 2), ("B,C,2", 1))
    refused = cli("rank", games)
    assert (refused.code, "add --together" in refused.err) == (2, True)
    assert json.loads(cli("rank", games, "--together", "--json").out)["cross_play"] == pytest.approx(4)
    assert "With others" in cli("rank", games, "--together").out


def test_columns_can_be_named_and_one_scenario_chosen(cli):
    games = write("odd.csv", "us,them,who,map", ("X,Y,X,bay", 12), ("X,Y,Y,fog", 12))
    options = "--player-by", "us", "--player-by", "them", "--result-by", "who", "--json"
    assert json.loads(cli("rank", games, *options).out)["outcome"] == "tie"
    assert json.loads(cli("rank", games, *options, "--scenario", "fog").out)["winner"] == "Y"


def test_the_winners_show_which_columns_hold_the_players(cli):
    file = write("duels.csv", "north,south,winner", ("Ash,Elm,Ash", 7), ("Ash,Elm,Elm", 3))
    players = json.loads(cli("rank", file, "--json").out)["players"]
    assert [(player["name"], player["wins"]) for player in players] == [("Ash", 7), ("Elm", 3)]


def test_a_table_of_words_alone_is_told_what_columns_it_needs(cli):
    assert "--player-by" in cli("rank", write("notes.csv", "this,that", ("X,Y", 3))).err


def test_names_that_differ_only_in_capitals_or_spaces_are_pointed_out(cli):
    file = write("typed.csv", "winner,loser", ("Big Oak,Elm", 2), ("Elm,bigoak", 1), ("Elm,Big Oak", 1))
    warnings = json.loads(cli("rank", file, "--json").out)["warnings"]
    assert any('"Big Oak" and "bigoak" differ only' in warning for warning in warnings)


def test_a_cross_play_matrix_has_a_game_in_each_cell(cli):
    file = write("matrix.csv", ",A,B,C", ("A,10,2,", 1), ("B,4,8,3", 1), ("C,,3,6", 1))
    found = json.loads(cli("rank", file, "--together", "--json").out)
    assert (found["self_play"], found["cross_play"]) == pytest.approx((8, 3))
