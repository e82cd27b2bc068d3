"""A project with every kind of match, made through the API, and a description of it that holds no id."""

from tests.support.furnished import EVENTS, call

TABLE = "date,map,opening,white,black,result\n" + "".join(
    f"2026-01-{day:02},{'bay' if day % 2 else 'fog'},{day // 2},Ash,Ünal,{result}\n"
    for day, result in enumerate(["1-0", "0-1", "1/2-1/2", "1-0", "*", "1-0"], 1)
)


def play_league(api):
    """Make the project, and return its id."""
    project_id = call(api, "POST", "/projects", json={"name": "League"})["id"]
    here = f"/projects/{project_id}"
    call(api, "POST", f"{here}/imports", files={"file": ("games.csv", TABLE)})
    teams = [{"players": ["Ash", "Elm"], "score": 3}, {"players": ["Ünal", "Oak"], "score": 1.5}]
    posted = [{"players": ["Ash", "Elm"], "winner": "Elm"}, {"sides": teams}, {"sides": teams[:1]}]
    first = call(api, "POST", f"{here}/matches", json={"matches": posted, "key": "a"})["first"]
    call(api, "PATCH", f"{here}/matches", json={"matches": [first], "left_out": True})
    for variant in ("Ash", "Elm"):
        run = call(api, "POST", f"{here}/runs", json={"variant": variant})["id"]
        call(api, "POST", f"/runs/{run}/events", json={"events": EVENTS})
        call(api, "PATCH", f"/runs/{run}", json={"state": "finished"})
    asked = {"variants": ["Ash", "Elm"], "criteria": ["Fun"], "rater": "First rater"}
    pairs = f"/links/{call(api, 'POST', f'{here}/choice-invitations', json=asked)['secret']}/pairs"
    call(api, "PUT", f"{pairs}/{call(api, 'POST', pairs)['pair']['key']}/answer", json={"answer": "a"})
    return project_id


def league_portrait(api, project_id):
    here = f"/projects/{project_id}"
    keys = [league["key"] for league in call(api, "GET", f"{here}/leagues")["items"]]
    players = call(api, "GET", f"{here}/ranking")["players"]
    return {
        "matches": {key: api.get(f"{here}/matches.csv", params={"league": key}).text for key in keys},
        "games": {player["name"]: [player["games"], player["unfinished"]] for player in players},
        "invited": [item["ranked"] for item in call(api, "GET", f"{here}/invitations")["items"]],
    }
