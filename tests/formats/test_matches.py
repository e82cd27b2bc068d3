"""Files of matches, as people keep them, and tables of runs that only look like them."""

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files


@pytest.fixture
def reading(tmp_path):
    def read(text, name="games.csv", **options):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return read_files([tmp_path / name], ReadOptions(**options))

    return read


def matches_in(reading):
    return [match for file in reading.formats for match in reading.matches_of(file)]


def told(match):
    """A match as `A>B`, `A=B` or `A<B`, in the order of its sides, with `?` where it is unfinished."""
    text = "+".join(match.sides[0].players)
    for own, other in zip(match.sides, match.sides[1:], strict=False):
        known = None not in (own.result, other.result)
        text += "=><"[int(np.sign(own.result - other.result))] if known else "?"
        text += "+".join(other.players)
    return text


THREE = "Ash>Elm Elm=Ash Ash<Oak"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("player_a,player_b,winner / Ash,Elm,Ash / Elm,Ash,draw / Ash,Oak,oak", THREE),
        ("Player 1;Player 2;Winner / Ash;Elm;1 / Elm;Ash;0 / Ash;Oak;2", THREE),
        ("agent_0,agent_1,winner / Ash,Elm,0 / Elm,Ash,-1 / Ash,Oak,1", THREE),
        ("model_a,model_b,winner / Ash,Elm,model_a / Elm,Ash,tie (bothbad) / Ash,Oak,model_b", THREE),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie / Ash,Elm,1,0,0 / Elm,Ash,0,0,1 / Ash,Oak,0,1,0",
            THREE,
        ),
        ("White,Black,Result / Ash,Elm,1-0 / Elm,Ash,1/2-1/2 / Ash,Oak,0-1 / Ash,Oak,*", THREE + " Ash?Oak"),
        ("HomeTeam,AwayTeam,Result / Ash,Elm,H / Elm,Ash,D / Ash,Oak,A", THREE),
        (
            "home,away,home_goals,away_goals / Ash,Elm,10,9 / Elm,Ash,0,0 / Ash,Oak,1,3 / Ash,Oak,,",
            THREE + " Ash?Oak",
        ),
        ("p1,p2,score / Ash,Elm,1 / Elm,Ash,0.5 / Ash,Oak,0", THREE),
        ("bot1,bot2,score / Ash,Elm,2:1 / Elm,Ash,0:0 / Ash,Oak,1:4", THREE),
        ("player,opponent,outcome / Ash,Elm,W / Elm,Ash,D / Ash,Oak,L", THREE),
        ("agent,opponent,reward / Ash,Elm,1 / Elm,Ash,0 / Ash,Oak,-1", THREE),
        ("left,right,choice / Ash,Elm,L / Elm,Ash,same / Ash,Oak,R", THREE),
        ("player_a,player_b,b_won / Ash,Elm,false / Ash,Oak,true", "Ash>Elm Ash<Oak"),
        ("player_a,player_b,winner / A,B,A / B,A,A / B,C,C", "A>B B<A B<C"),
        ("player1_id,player2_id,winner / 1,2,2 / 2,1,2 / 3,1,1", "1<2 2>1 3<1"),
        ("a,b,winner / None,Ash,None / None,Ash,Ash", "None>Ash None<Ash"),
        ("winner,loser / Ash,Elm / Oak,Ash", "Ash>Elm Oak>Ash"),
        ("winners,losers / Ash+Elm,Oak+Yew", "Ash+Elm>Oak+Yew"),
        ("team_a,team_b,winner / Ash and Elm,Oak and Yew,b", "Ash+Elm<Oak+Yew"),
        ("p1,p2,winner / Ash,Elm,A / Elm,Ash,draw / Ash,Oak,B", THREE),
        ("1st,2nd,3rd / Ash,Elm,Oak", "Ash>Elm>Oak"),
        ("winner,loser,winner_score,loser_score / Ash,Elm,2,1 / Elm,Ash,1,1", "Ash>Elm Elm=Ash"),
        ("winner,loser,score / Ash,Elm,2-1 / Elm,Ash,1-1", "Ash>Elm Elm=Ash"),
        ("p1,p2,winner / Ash,Elm,Ash / Elm,Ash,none / Ash,Oak,Oak", THREE),
        ("p1,p2,winner / Ash,Elm,None / Elm,Ash,draw", "Ash?Elm Elm=Ash"),
        ("p1,p2,result / Ash,Elm,Ash wins / Elm,Ash,nobody / Ash,Oak,oak won", THREE),
        ("p1,p2,winner / ash,Elm,Ash / Ash,Elm,Elm", "ash>Elm Ash<Elm"),
        ("hero,villain,winner / Ash,Elm,Ash / Elm,Ash,Elm / Ash,Oak,Oak", "Ash>Elm Elm>Ash Ash<Oak"),
        ('players,winner / "[Ash, Elm]",Ash / "[Elm, Ash]",draw / "[Ash, Oak]",Oak', THREE),
        ("p1,p2,first_player,winner / Ash,Elm,Ash,Ash / Ash,Elm,Elm,draw / Oak,Ash,Ash,Oak", THREE),
        ("p1,p2,who_started,winner / Ash,Elm,p1,Ash / Ash,Elm,p2,draw / Oak,Ash,p2,Oak", THREE),
        ("p1,p2,score1,score2,status / Ash,Elm,0,0,scheduled / Ash,Elm,1,0,IN_PROGRESS", "Ash?Elm Ash?Elm"),
        ("p1,p2,score1,score2,finished / Ash,Elm,1,0,True / Ash,Elm,0,0,False", "Ash>Elm Ash?Elm"),
        (
            "round,table,player,result / 1,1,Ash,win / 1,1,Elm,loss / 1,2,Oak,loss / 1,2,Yew,win",
            "Ash>Elm Oak<Yew",
        ),
        ("challenger,defender,wins,draws,losses / Ash,Elm,2,1,1", "Ash>Elm Ash>Elm Ash<Elm Ash=Elm"),
        ("player_a,player_b,winner,status / Ash,Elm,Ash,crashed / Ash,Elm,,ok", "Ash?Elm Ash?Elm"),
        ("team_a,team_b,winner / Ash+Elm,Oak+Yew,b / Ash+Oak,Elm+Yew,a", "Ash+Elm<Oak+Yew Ash+Oak>Elm+Yew"),
        ("red_1,red_2,blue_1,blue_2,winner / Ash,Elm,Oak,Yew,blue", "Ash+Elm<Oak+Yew"),
        ("home_team,away_team,winner / Ash & Co,Elm,Ash & Co / Oak,Yew,Yew", "Ash & Co>Elm Oak<Yew"),
        ("bot_a,bot_b,winner / PPO+LSTM,SAC+HER,SAC+HER", "PPO+LSTM<SAC+HER"),
        ("first,second,third / Ash,Elm,Oak / Oak,Ash,Elm", "Ash>Elm>Oak Oak>Ash>Elm"),
        (
            "match,player,result / 1,Ash,win / 1,Elm,loss / 2,Elm,draw / 2,Ash,draw / 3,Ash,loss / 3,Oak,win",
            THREE,
        ),
        ("game,player,result / 1,Ash,win / 2,Ash,loss / 1,Elm,loss / 2,Oak,win", "Ash>Elm Ash<Oak"),
        (
            "game,player,opponent,result / 1,Ash,Elm,win / 1,Elm,Ash,loss / 2,Ash,Oak,loss / 2,Oak,Ash,win",
            "Ash>Elm Ash<Oak",
        ),
        ("game,player,color,won / 1,Ash,black,1 / 1,Elm,white,0", "Elm<Ash"),
        ("game,bot,place / 1,Ash,2 / 1,Elm,1 / 1,Oak,3", "Ash<Elm>Oak"),
        ("game,player,result / 1,Ash,win / 1,Elm,loss / 1,Oak,win / 1,Yew,loss", "Ash+Oak>Elm+Yew"),
        ("match,team,player,score / 1,x,Ash,3 / 1,x,Elm,3 / 1,y,Oak,2 / 1,y,Yew,3", "Ash+Elm>Oak+Yew"),
        ("match,player,model,result / 1,seat 1,Ash,win / 1,seat 2,Elm,loss", "Ash>Elm"),
        ("HomeTeam,AwayTeam,FTHG,FTAG,FTR / Ash,Elm,1,0,H / Elm,Ash,1,1,D / Ash,Oak,0,2,A", THREE),
        ("bot1,bot2,result / Ash,Elm,Player2Crash / Elm,Ash,Tie / Ash,Oak,Player1TimeOut", THREE),
        ("white,black,result / Ash,Elm,W+R / Elm,Ash,0 / Ash,Oak,B+3.5", THREE),
        ("model_a,model_b,verdict / Ash,Elm,A>>B / Elm,Ash,A=B / Ash,Oak,B much better", THREE),
        ("blue,red,result / Ash,Elm,2-1 / Elm,Ash,0-0 / Ash,Oak,0-1", THREE),
        ("away,score,home / Elm,1-2,Ash", "Ash>Elm"),
        ("away,home,away_score,home_score,result / Elm,Ash,3,7,4", "Ash>Elm"),
        ("home,away,home_rank,away_rank,home_score,away_score / Ash,Elm,30,4,2,1", "Ash>Elm"),
        (
            "white,black,winner,status / Ash,Elm,white,timeout / Elm,Ash,,draw / Ash,Oak,draw,timeout",
            "Ash>Elm Elm=Ash Ash?Oak",
        ),
        ("winner,loser,result / Ash,Elm,win / Elm,Ash,draw", "Ash>Elm Elm=Ash"),
        (
            "player,opponent,color,result / Ash,Elm,white,1-0 / Ash,Elm,black,1-0 / Oak,Ash,black,win",
            "Ash>Elm Elm>Ash Ash<Oak",
        ),
        ("player,opponent,is_home,won / Ash,Elm,1,1 / Oak,Ash,0,1", "Ash>Elm Ash<Oak"),
        ("player,opponent,wins,losses / Ash,Elm,7,1 / Elm,Ash,1,7", "Ash>Elm " * 7 + "Ash<Elm"),
        ("player,opponent,result / Ash,Elm,win / Elm,Ash,loss", "Ash>Elm Elm<Ash"),
        (
            "players;returns / ['Ash', 'Elm'];[1.0, -1.0] / ['Elm', 'Ash'];[0, 0] / ['Ash', 'Oak'];[-1, 1]",
            THREE,
        ),
        ("agents/player_0,agents/player_1,rewards/player_0,rewards/player_1 / Ash,Elm,1,-1", "Ash>Elm"),
        ("match,player,position,score / 1,Ash,1,9 / 1,Elm,2,3 / 2,Ash,1,2 / 2,Oak,2,5", "Ash>Elm Ash<Oak"),
        (
            "match,player,position,score / 1,Ash,1,70 / 1,Elm,2,73 / 2,Ash,2,75 / 2,Oak,1,71",
            "Ash>Elm Ash<Oak",
        ),
        ("game,player,team,winner / 1,Ash,0,0 / 1,Elm,1,0 / 2,Ash,0,1 / 2,Oak,1,1", "Ash>Elm Ash<Oak"),
        ("game,player,team,winner / 1,Ash,0,1 / 1,Elm,1,0 / 2,Ash,0,0 / 2,Oak,1,1", "Ash>Elm Ash<Oak"),
        (
            "game,model,role,won / 1,Ash,spy,1 / 1,Elm,thief,0 / 2,Oak,thief,1 / 2,Ash,spy,0",
            "Ash>Elm Ash<Oak",
        ),
        ("match,bot,result,status / 1,Ash,win,ok / 1,Elm,loss,error", "Ash?Elm"),
        ("EpisodeId,Index,Reward,SubmissionId / 5,0,1,71 / 5,1,-1,72", "71>72"),
    ],
)
def test_the_usual_tables_are_read_as_matches_and_never_as_runs(reading, text, expected):
    found = reading(text)
    assert " ".join(map(told, matches_in(found))) == expected
    assert list(found) == []


@pytest.mark.parametrize(
    "text",
    [
        "game,agent,score / Pong,DQN,18 / Pong,PPO,20 / Breakout,DQN,300 / Breakout,PPO,250",
        "game,agent,won / Pong,DQN,1 / Pong,PPO,1 / Qbert,DQN,1 / Qbert,PPO,1 / Krull,DQN,0 / Krull,PPO,1",
        "variant,opponent,seed,won,damage / v1,easy,1,1,30 / v2,easy,1,0,12",
        "variant,opponent,seed,reward / v1,easy,1,13.5 / v2,easy,1,7.25",
        "variant,seed,agent_1,agent_2,score / v1,1,0.3,0.4,1 / v2,1,0.5,0.1,0",
        "build,match,player,result / 7,1,Ash,win / 7,1,Elm,loss / 8,2,Ash,loss / 8,2,Elm,win",
        "variant,episode,score / v1,1,3 / v2,1,5 / v1,2,4 / v2,2,6",
        "variant,episode,won / v1,1,1 / v2,1,0 / v1,2,0 / v2,2,1",
        "variant,game,won / v1,1,1 / v1,2,0 / v2,1,1 / v2,2,1 / v1,3,1 / v2,3,0",
        "variant,agent_1,agent_2,won / v1,planner,coder,1 / v2,planner,coder,0",
        "variant,agent_1,agent_2,reward / v1,chef,chef,3.5 / v2,chef,chef,7",
        "model,game,score,rank / DQN,Pong,18,2 / PPO,Pong,20,1 / DQN,Krull,300,1 / PPO,Krull,250,2",
    ],
)
def test_tables_of_runs_stay_runs(reading, text):
    found = reading(text)
    assert matches_in(found) == []
    assert list(found)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "player_a,player_b,winner / Ash,Elm,Ash / Ash,Elm,Yew",
            'line 3, column "winner": "Yew" did not play',
        ),
        ("player_a,player_b,winner / A,B,A / B,C,A", 'line 3, column "winner": "A" did not play'),
        (
            "player_a,player_b,winner / Ash,Elm,Ash / Ash,,Ash",
            'line 3, column "player_b": this game has no player',
        ),
        (
            "player_a,player_b,winner / Ash,Elm,1 / Ash,Elm,0",
            "not clear whether 1 is the first side or the second",
        ),
        (
            "home,away,home_score,away_score / Ash,Elm,2,1 / Ash,Elm,two,1",
            'line 3, column "home_score": "two" is not',
        ),
        ("p1,p2,winner / Ash,Elm,1 / Ash,Elm,0 / Ash,Elm,-1", "not clear whether 1 is the first side"),
        ("player_0,player_1,result / Ash,Elm,1 / Ash,Elm,0", "not clear whether 1 is the first side"),
        ("black,white,score / Ash,Elm,40-24", "not clear which side's result"),
        ("away,home,result / Ash,Elm,2-1", "not clear which side's result"),
        ("players;returns / [Ash, Elm];[1, 0] / [Elm, Ash];[1]", "line 3.*a number for each player"),
        ("a,b,wins,losses / Ash,Elm,2,-1", 'line 2, column "losses": "-1" is not a number of games'),
        ("a,b,wins,losses / Ash,Elm,99999999999,1", "at most 10,000,000 games"),
        (
            "match,player,result / 1,Ash,win / 1,Elm,loss / 2,Ash,win / 2,Elm,win",
            "line 4.*do not fit together",
        ),
        ("match,player,result / 1,Ash,win / 1,Elm,loss / 2,Ash,win", 'line 4.*"2" has only one side'),
        (
            "match,player,result / 1,Ash,win / 1,Elm,loss / 2,Ash,wni / 2,Elm,loss",
            'line 4.*"wni" is no result',
        ),
        (
            "match,team,player,result / 1,x,Ash,win / 1,x,Elm,loss / 1,y,Oak,loss",
            "line 3.*that line 2 gives this side",
        ),
    ],
)
def test_a_bad_row_is_refused_by_its_line(reading, text, words):
    with pytest.raises(BadInput, match=words):
        found = reading(text)
        list(found), matches_in(found)


def test_a_games_setting_is_kept(reading):
    header = "date,map,opening,judge,criterion,video_url,white,black,winner"
    (match,) = matches_in(
        reading(f"{header} / 2026-03-04,Delta,e4,Kim,Fun,https://example.org/1,Ash,Elm,Elm")
    )
    assert (match.scenario, match.seed, match.rater, match.criterion) == ("Delta", "e4", "Kim", "Fun")
    assert (match.order, f"{match.date:%F}", match.video_url) == (
        "sides",
        "2026-03-04",
        "https://example.org/1",
    )


def test_a_worker_is_a_rater_only_on_a_sheet_of_choices(reading):
    for column, rater in (("choice", "w1"), ("winner", None)):
        (match,) = matches_in(reading(f"worker_id,model_a,model_b,{column} / w1,Ash,Elm,Elm"))
        assert match.rater == rater


def test_columns_with_other_names_can_be_given_roles(reading):
    roles = {"us": "player", "them": "player", "who": "result", "start": "seed"}
    (match,) = matches_in(reading("us,them,who,start / Ash,Elm,Elm,7", roles=roles))
    assert (told(match), match.seed) == ("Ash<Elm", "7")


def test_one_score_is_a_teams_where_that_is_evident_or_asked_for(reading):
    def scores(text, **options):
        return [
            (match.sides[0].players, match.sides[0].score) for match in matches_in(reading(text, **options))
        ]

    assert scores("first,second,score / A,A,9 / A,B,4") == [(("A", "A"), 9), (("A", "B"), 4)]
    assert scores("agent_1,agent_2,score / A,B,1 / B,A,0", format="cross-play") == [
        (("A", "B"), 1),
        (("B", "A"), 0),
    ]
    assert scores("agent_0,agent_1,reward_0,reward_1 / A,B,7,7", format="cross-play") == [(("A", "B"), 7)]
    assert scores("game,player,score / 1,A,7 / 1,B,7", format="cross-play") == [(("A", "B"), 7)]


@pytest.mark.parametrize("seed", range(5))
def test_a_random_league_reads_the_same_by_game_and_by_player(reading, seed):
    chance, by_game, by_player = (
        np.random.default_rng(seed),
        ["white,black,winner"],
        ["game,side,player,result"],
    )
    for game in range(60):
        (white, black), result = (
            chance.choice(["Ash", "B", "white", "7 of 9", "Ünal"], 2, replace=False),
            chance.integers(3),
        )
        by_game.append(f"{white},{black},{(white, 'draw', black)[result]}")
        words = ("win", "draw", "loss")
        by_player += chance.permutation(
            [f"{game},white,{white},{words[result]}", f"{game},black,{black},{words[2 - result]}"]
        ).tolist()
    first, second = (
        list(map(told, matches_in(reading(" / ".join(lines))))) for lines in (by_game, by_player)
    )
    assert first == second
    assert len(first) == 60


PGN = """[Event "Test"]
[White "New \\"beta\\""]
[Black "Old"]
[Result "1/2-1/2"]
[Date "2026.01.??"]
[Opening "Sicilian"]

1. e4 c5 { a comment that breaks before
[%clk 0:01:00] } 1/2-1/2

[White "Old"] [Black "New"] [Result "*"]
[FEN "8/8/8/8/8/8/k7/7K w - - 0 1"]

*
"""


def test_pgn_gives_its_headers(reading):
    drawn, open_ = matches_in(reading(PGN, "games.pgn"))
    assert (told(drawn), drawn.seed, drawn.order, drawn.date) == ('New "beta"=Old', "Sicilian", "sides", None)
    assert (told(open_), open_.seed) == ("Old?New", "8/8/8/8/8/8/k7/7K w - - 0 1")
    with pytest.raises(BadInput, match='line 4: "2-0" is no result'):
        matches_in(reading(PGN.replace('"1/2-1/2"', '"2-0"'), "games.pgn"))


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("goal_r_1 goal_l_1 goal_kick_l goal_r_2 time_over", "Reds<Blues"),
        ("goal_r_1 goal_l_1 penalty_score_l penalty_miss_r time_over", "Reds>Blues"),
        ("goal_l_1", "Reds?Blues"),
    ],
)
def test_a_robocup_log_is_a_match_as_well_as_a_run(reading, calls, expected):
    lines = [f"0,{n}\tRecv {team}_1: (init {team} (version 19))" for n, team in enumerate(("Reds", "Blues"))]
    found = reading("\n".join([*lines, *(f"9,0\t(referee {call})" for call in calls.split())]), "match.rcl")
    assert list(map(told, matches_in(found))) == [expected]
    assert list(found)


@pytest.mark.parametrize("column", ["Random Seed", "rng_seed", "start_fen"])
def test_a_seed_is_known_by_its_longer_names(reading, column):
    (match,) = matches_in(reading(f"{column},p1,p2,winner / 7,Ash,Elm,Ash"))
    assert match.seed == "7"


def test_roles_that_win_within_runs_are_no_players(reading):
    text = "variant,ours,theirs,winner,reward / A,fox,hen,fox,3 / B,hen,owl,hen,2 / A,fox,owl,owl,1"
    assert not matches_in(reading(text))


@pytest.mark.parametrize(
    ("column", "cell", "seed", "rater"),
    [
        ("start_position", "e4", "e4", None),
        ("user_id", "17", None, "17"),
        ("WorkerId", "A2XK93JQ0PLM7", None, "A2XK93JQ0PLM7"),
        ("worker", "gpu-3", None, None),
    ],
)
def test_games_from_one_position_or_one_person_go_together(reading, column, cell, seed, rater):
    (match,) = matches_in(reading(f"{column},model_a,model_b,winner / {cell},Ash,Elm,Elm"))
    assert (match.seed, match.rater) == (seed, rater)
