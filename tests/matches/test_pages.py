import csv
import html
import json
import re
from itertools import pairwise

import pytest

from agentgauge.access import credentials
from agentgauge.features.matches import matches
from agentgauge.features.matches.leagues import WITHHELD
from agentgauge.records.matches import Match, Side
from tests.support.people import add_member
from tests.support.pinboard import Pinboard


def beat(winner, loser, times=1, **about):
    sides = Side(tuple(winner.split("+")), 1), Side(tuple(loser.split("+")), 0)
    return [Match(sides, **{"order": "nothing"} | about)] * times


def cycle(**about):
    pairs = [("rock", "scissors", 30), ("scissors", "paper", 20), ("paper", "rock", 20)]
    return [game for a, b, wins in pairs for game in beat(a, b, wins, **about) + beat(b, a, 2, **about)]


def chart(page, id_):
    return json.loads(re.search(rf'id="{id_}">.*?application/json">(.*?)</script>', page, re.DOTALL)[1])


def answer(page):
    return html.unescape(re.search(r'class="answer[^>]*>(.*?)</', page)[1])


@pytest.fixture
def add(db, caller, project):
    return lambda games, **more: matches.add(db, caller, project_id=project, matches=games, **more)


@pytest.fixture
def read(site, project):
    return lambda path="/matches": site.get(f"/projects/{project}{path}").raise_for_status().text


def test_the_page_has_the_apis_sentence_and_a_cell_leads_to_its_games(add, read, api, site, project):
    assert "No matches yet" in read()
    add(cycle() + beat("rock", "lizard") + beat("lizard", "rock"))
    page, ranking = read(), api.get(f"/projects/{project}/ranking").json()
    assert answer(page) == ranking["headline"] and ranking["design"] in page
    assert (
        "rock beats scissors (94%), scissors beats paper (91%) and paper beats rock (91%), and that is"
        in page
    )
    figure = chart(page, "cross-table")
    names, (cells,) = figure["layout"]["yaxis"]["ticktext"], figure["data"]
    assert names == [player["name"] for player in ranking["players"]]
    rock, paper, lizard = map(names.index, ("rock", "paper", "lizard"))
    assert [cells["text"][rock][other] for other in (rock, paper, lizard)] == ["", "<b>9*</b>", "50"]
    assert (cells["zmin"], cells["zmax"]) == (0, 100)
    games = site.get(cells["customdata"][paper][rock]).text
    assert answer(games).startswith(
        "paper took 91% of the points in 22 games against rock, and that is unlikely"
    )
    assert games.count('name="leave_out"') == 22


def test_bounds_pools_and_fixed_teams_are_shown_as_what_they_are(add, read):
    add(
        beat("A", "B", 6)
        + beat("B", "A", 4)
        + beat("Ace", "A", 9)
        + beat("X+Y", "V+W", 3)
        + beat("V+W", "X+Y")
    )
    page = read()
    figure = chart(page, "ranking")
    ticks, dots = figure["layout"]["yaxis"]["ticktext"], figure["data"][-1]
    assert [tick for tick in ticks if "Pool" in tick] == ["<b>Pool 1</b>", "<b>Pool 2</b>"]
    assert [
        ticks[y] for y, mark in zip(dots["y"], dots["marker"]["symbol"], strict=True) if mark != "circle"
    ] == ["Ace"]
    assert page.count(">a bound<") == 1 and "Always with Y" in page and "Nothing compares them yet." in page


def test_a_league_of_200_is_shown_a_page_at_a_time_and_downloads_whole(add, read):
    names = [f"bot {n:03}" for n in range(200)]
    add([game for a, b in pairwise(names) for game in beat(a, b, 2) + beat(b, a)])
    page = read("/matches?offset=192")
    assert chart(page, "ranking")["layout"]["yaxis"]["ticktext"] == names[192:]
    assert "Cross-table: places 193 to 200 of 200" in page and len(read()) < 200_000
    assert len(list(csv.reader(read("/matches/cross-table.csv").splitlines()))) == 1 + 2 * 199


def test_a_scenario_and_an_anchor_narrow_the_page(add, read, site, project):
    add(
        beat("A", "B", 30, scenario="bay")
        + beat("B", "A", 12, scenario="mine")
        + beat("C", "A", scenario="bay")
    )
    assert chart(read(), "scenarios")["layout"]["xaxis"]["ticktext"] == ["bay", "mine"]
    page = read("/matches?scenario=mine&anchor=A")
    assert (
        answer(page).startswith("In mine: B is better than A")
        and chart(page, "ranking")["data"][-1]["x"][1] == 0
    )
    assert "C has no rating here" in read("/matches?scenario=mine&anchor=C")
    assert site.get(f"/projects/{project}/matches?scenario=moon").status_code == 404


def test_an_editor_leaves_a_game_out_and_counts_it_again(add, read, site, project):
    add(beat("A", "B"))
    before, games = answer(read()), f"/projects/{project}/matches/games"
    assert "Count again" in site.post(games, data={"leave_out": 1}).text
    assert answer(read()) == "Every match here is left out."
    assert "give no result to show" in answer(read(""))
    site.post(games, data={"count": 1})
    assert answer(read()) == before
    assert site.post(games, data={"count": 7}).status_code == 404


def test_two_names_are_merged_from_the_list_of_games(add, site, project):
    add(beat("A", "B") + beat("a", "B"))
    merge = f"/projects/{project}/matches/players/merge"
    assert "Choose two different players." in site.post(merge, data={"player": "A", "into": "A"}).text
    assert "2 finished games among 2 players" in site.post(merge, data={"player": "a", "into": "A"}).text


def test_unfinished_games_alone_give_a_page_with_no_charts(add, read):
    add([Match((Side(("A",), None), Side(("B",), None))), Match((Side(("A", "B"), None),))])
    assert answer(read()) == "No game between two players has been finished yet."
    assert "no cooperative game" in answer(read("/matches?league=together"))
    assert read("/matches/games").count("<small>unfinished</small>") == 2


def test_cooperative_games_show_cross_play_and_who_depends_on_whom(add, read, site):
    scores = {"AA": 9, "AB": 2, "BA": 3, "BB": 4}
    add(
        [
            Match((Side(tuple(team), s + n / 10, s + n / 10),))
            for team, s in scores.items()
            for n in range(-3, 4)
        ]
    )
    page = read()
    (cells,) = chart(page, "cross-play")["data"]
    assert cells["z"] == [pytest.approx([9, 2]), pytest.approx([3, 4])]
    assert answer(page).startswith("Players score 6.5 with copies of themselves and 2.5 with others")
    assert "depends on it" in page and answer(read("")) == answer(page)
    assert answer(site.get(cells["customdata"][0][0]).text).startswith("7 games")


def test_a_project_without_a_tree_opens_on_its_matches(add, read, site):
    add(cycle(), collector="arena")
    overview, finding = read(""), answer(read())
    assert answer(overview) == finding and finding in html.unescape(site.get("/").text)
    assert "54 matches" in overview and 'id="ranking"' in overview and "data-refresh" in overview
    assert "Start a tree" not in overview and "none yet" not in overview
    assert "See the matches" in read("/verdict")


def test_a_pin_follows_its_league_and_outlasts_the_renaming_of_its_anchor(add, api, site, project):
    add(cycle(criterion="fun"))
    board = Pinboard(api, project)
    board.pin_from(site, "/matches?anchor=rock", "Ranking: fun")
    board.pin("/matches", "cross-table", frozen=True)
    add(beat("A", "B") + beat("rock", "paper", criterion="fun"))
    listed = api.get(f"/projects/{project}/variants").json()["items"]
    rock = next(each["id"] for each in listed if each["name"] == "rock")
    api.patch(f"/variants/{rock}", json={"name": "stone"}).raise_for_status()
    live, frozen = board.panels()
    assert live["finding"].startswith("People's choices on fun: ") and "stone is at 0" in live["caption"]
    assert live["details"][0].startswith("77 finished games")
    assert ["paper", "rock", 22] in [row[:3] for row in frozen["chart"]["rows"]]


def test_a_blind_rater_sees_no_choices_on_any_page_or_frozen_pin(add, api, db, caller, connect, project):
    add(cycle(criterion="fun"))
    board = Pinboard(api, project)
    for frozen in (False, True):
        board.pin("/matches", "ranking", frozen=frozen)
    token = credentials.create_token(db, add_member(db, caller, project, "rater"), name="rater").token
    here, league = f"/projects/{project}", "?league=choices:fun"
    with connect(Authorization=f"Bearer {token}") as rater:

        def pinned():
            return [
                bool(each["chart"]) for each in rater.get(f"/api/v1{board.path}/contents").json()["panels"]
            ]

        assert WITHHELD in html.unescape(rater.get(f"{here}/matches").text)
        assert "Elo" not in rater.get(here).text
        for path in ("", ".csv", "/games", "/cross-table.csv"):
            assert rater.get(f"{here}/matches{path}{league}").status_code == 403
        assert pinned() == [False, False]
        add(beat("rock", "paper", criterion="fun", rater="rater"))
        assert pinned() == [True, True]
