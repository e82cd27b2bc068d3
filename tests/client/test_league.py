import gc
import weakref

import numpy as np
import pyspiel
import pytest
from pettingzoo.classic.rps import rps
from pettingzoo.classic.tictactoe import tictactoe

import agentgauge
from agentgauge.anytime import parallel_env


@pytest.fixture
def league(url, token):
    with agentgauge.start_league("Harbour", url=url, token=token) as league:
        yield league


@pytest.fixture
def stored(api, project):
    def read(league="games"):
        return api.get(f"/projects/{project}/matches", params={"league": league}).json()["items"][::-1]

    return read


def outcomes(matches, field="result"):
    return [{"+".join(side["players"]): side[field] for side in match["sides"]} for match in matches]


def play_turns(env, moves):
    for move in moves:
        env.step(move)
    while env.agents and all(env.terminations.values()):
        env.step(None)


def test_each_way_to_log_a_match_arrives_and_the_league_is_early_until_it_ends(api, project, stored, league):
    league.log("A", "B", winner="B", seed=np.int64(7), scenario="dunes")
    league.log("A", "B", draw=True)
    league.log(["A", "B"], ["C", "D"], winner="D")
    league.log("A", "B", "C", scores=np.array([3, 9, 3]))
    league.log("A", "B", unfinished=True)
    league.log(["A", "B"], score=12)
    assert league.flush()
    assert outcomes(stored()) == [
        {"A": -2, "B": -1},
        {"A": 0.5, "B": 0.5},
        {"A+B": 0, "C+D": 1},
        {"A": 3, "B": 9, "C": 3},
        {"A": None, "B": None},
    ]
    assert (stored()[0]["seed"], stored()[0]["scenario"]) == ("7", "dunes")
    assert outcomes(stored("together"), "score") == [{"A+B": 12}]
    assert [each["early"] for each in api.get(f"/projects/{project}/leagues").json()["items"]] == [True] * 2
    assert league.finish()
    assert [each["early"] for each in api.get(f"/projects/{project}/leagues").json()["items"]] == [False] * 2
    assert api.get(f"/projects/{project}/runs").json()["total"] == 0


def test_a_bad_match_is_reported_and_kept_aside_and_the_others_arrive(stored, league, spool, caplog):
    league.log("A", "B", winner="A")
    league.log("A", "B", winner="Nobody")
    league.log("A", "B", scores=[1])
    league.log("A", "B", scores=[1, 2])
    league.finish()
    assert len(stored()) == 2
    assert "is not one of its players" in caplog.text and "one score for each side" in caplog.text
    assert "Nobody" in next(spool.glob("refused-*-matches.jsonl")).read_text()


def test_matches_wait_while_the_server_is_down_and_none_is_stored_twice(stored, line, league):
    for line.fault in ("down", "loses replies"):
        league.log("A", "B", winner="A")
        assert not league.flush()
    line.fault = None
    assert league.finish()
    assert len(stored()) == 2


@pytest.mark.slow
def test_what_a_program_could_not_deliver_is_sent_later(stored, line, url, token, program, cli):
    line.fault = "down"
    ended = program('import agentgauge; agentgauge.start_league("Harbour").log("A", "B", draw=True)', url)
    assert ended.returncode == 0 and "1 league for" in ended.stderr
    line.fault = None
    assert "Delivered 1 league" in cli("send", "--url", url, "--token", token).out
    assert outcomes(stored()) == [{"A": 0.5, "B": 0.5}]


def test_turn_based_games_go_to_those_who_sat_there(stored, league):
    env, first_wins = tictactoe.env(), [0, 3, 1, 4, 2]
    for players, moves in [("AB", first_wins), ("BA", first_wins), ("AB", [0]), ("AB", [0, 0]), ("BA", [4])]:
        league.watch_pettingzoo(env, list(players), scenario="3x3").reset(seed=5)
        play_turns(env, moves)
    league.finish()
    assert outcomes(stored()) == [
        {"A": 1, "B": -1},
        {"B": 1, "A": -1},
        {"A": None, "B": None},
        {"A": 0, "B": -1},
        {"B": None, "A": None},
    ]
    assert {(match["seed"], match["order"], match["scenario"]) for match in stored()} == {
        ("5", "sides", "3x3")
    }


def test_parallel_games_add_up_their_rewards_and_keep_no_environment_alive(stored, league):
    env = league.watch_pettingzoo(rps.parallel_env(max_cycles=3), {"player_1": "paper", "player_0": "rock"})
    env.reset()
    while env.agents:
        env.step({"player_0": 0, "player_1": 1})
    team = league.watch_pettingzoo(parallel_env(agents=2, iterations=5), ["A", "B"], together=True)
    team.reset(seed=0)
    total = 0
    while team.agents:
        total += np.mean(list(team.step(dict.fromkeys(team.agents, 0))[1].values()))
    league.flush()
    assert outcomes(stored()) == [{"rock": -3, "paper": 3}]
    assert outcomes(stored("together"), "score") == [{"A+B": pytest.approx(total)}]
    env = weakref.ref(env)
    gc.collect()
    assert env() is None


def test_a_wrong_seating_credits_nobody(stored, league, caplog):
    env = league.watch_pettingzoo(tictactoe.env(), ["A", "B"])
    league.watch_pettingzoo(env, ["C"]).reset()
    play_turns(env, [0, 3, 1, 4, 2])
    league.finish()
    assert stored() == [] and "one player for each of ['player_1', 'player_2']" in caplog.text


def test_openspiel_games_are_logged_by_their_returns(stored, league):
    def played(game, actions):
        state = pyspiel.load_game(game).new_initial_state()
        for action in actions:
            state.apply_action(action)
        return state

    league.log_openspiel(played("tic_tac_toe", [0, 3, 1, 4, 2]), ["A", "B"], seed=1)
    league.log_openspiel(played("tic_tac_toe", [0]), ["A", "B"])
    league.log_openspiel(poker := played("kuhn_poker(players=4)", [0, 1, 2, 3, 0, 0, 0, 0]), list("ABCD"))
    league.log_openspiel(poker, list("ABCD"), teams=[[0, 2], [1, 3]])
    league.log_openspiel(hanabi := played("tiny_hanabi", [0, 0, 0, 0]), ["A", "B"])
    league.finish()
    assert outcomes(stored()) == [
        {"A": 1, "B": -1},
        {"A": None, "B": None},
        {"A": -1, "B": -1, "C": -1, "D": 3},
        {"A+C": -1, "B+D": 1},
    ]
    assert outcomes(stored("together"), "score") == [{"A+B": hanabi.returns()[0]}]
