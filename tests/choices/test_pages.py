"""The pages and the API of "A or B?", which tell a rater nothing of which variant is which."""

import re

import pytest

from agentgauge.features.matches import leagues
from agentgauge.server import create_app
from tests.support.choices import invite, play
from tests.support.ratings import Studio
from tests.support.routes import served

SPELLINGS = re.compile("nightj|ospr|2031|c0ffee|run_id|variant_id", re.IGNORECASE)
NAMES = ("Nightjar 13", "Osprey")


def field(page, name):
    return re.findall(rf'name="{name}" value="(\w+)"', page.text)[0]


def test_an_editor_invites_and_a_rater_answers_without_scripts(studio, site, stranger, project):
    here = f"/projects/{project}/ratings/invitations/choices"
    asked = {"variants": ["Osprey", "Kestrel"], "criteria": "", "pairs": "2", "days": "7"}
    refused = site.post(here, data=asked)
    assert (refused.status_code, "1 to 10 criteria" in refused.text) == (422, True)
    link = re.search(r"/links/\w+", site.post(here, data=asked | {"criteria": "Fun <b>"}).text)[0]
    assert "2 pairs of journals" in stranger.get(link).text
    own = stranger.post(link, data={"name": "Ana"}).url.path
    first = stranger.post(f"{own}/pairs", data={"_once": ""})
    assert "Which is better on “Fun &lt;b&gt;”?" in first.text
    for _ in range(2):
        second = stranger.post(f"{own}/pairs", data={"pair": field(first, "pair"), "answer": "a"})
        assert "Pair 2 of 2" in second.text
    assert len(studio.call(leagues.load, league="choices:Fun <b>")) == 1
    assert "1 of 2 pairs answered" in stranger.get(own).text
    assert field(stranger.get(f"{own}/pairs"), "pair") == field(second, "pair")
    last = stranger.post(f"{own}/pairs", data={"pair": field(second, "pair"), "answer": "skip"})
    assert "That was all. Thank you, Ana." in last.text
    assert "Pair 2 of 2" in stranger.post(f"{own}/pairs", data={"take_back": field(last, "take_back")}).text
    listed = site.get(here).text
    assert "1 of 2 pairs" in listed
    assert "Fun &lt;b&gt;" in site.get(re.search(r'href="([^"]+)">See the ranking', listed)[1]).text


@pytest.mark.parametrize("shows", ["journals", "videos"])
def test_nothing_that_the_link_reaches_tells_a_variant(db, caller, project, stranger, settings, shows):
    studio, stranger.follow_redirects = Studio(db, caller, project), False
    for number, name in enumerate(NAMES):
        said = {"agent": f"{name} guard", "kind": "message", "text": f"I am {name}", "commit": "c0ffee"}
        events = [said | {"time": f"2031-0{number + 1}-01T10:00:0{second}Z"} for second in (0, 5)]
        for file in ("q7", name.replace(" ", "%20"), name.replace(" ", "_").lower()):
            play(
                studio, name, events, scenario="Osprey's cave", video_url=f"https://videos.invalid/{file}.mp4"
            )
    link = (
        f"/links/{invite(studio, NAMES, ['Better than Osprey?'], shows=shows, pairs=6, rater='Ana').secret}"
    )
    api = f"/api/v1{link}/pairs"
    replies = [stranger.post(api)]
    while pair := stranger.get(api).json()["pair"]:
        replies += [stranger.get(f"{api}/{pair['key']}/videos/{side}") for side in "ab"]
        assert [reply.status_code for reply in replies[-2:]] == [307 if shows == "videos" else 404] * 2
        replies += [stranger.get(path) for path in (api, f"{link}/pairs", link, f"/api/v1{link}")]
        replies.append(stranger.put(f"{api}/{pair['key']}/answer", json={"answer": "a"}))
        key = pair["key"]
    replies += [stranger.post(f"{link}/pairs", data={"pair": key, "answer": "b"})]
    replies += [stranger.delete(f"{api}/{key}/answer")]
    forms = [stranger.get(f"{root}{link}/forms/1{end}") for root in ("", "/api/v1") for end in ("", "/lines")]
    assert {reply.status_code for reply in forms} == {404}
    for reply in replies + forms:
        told = re.sub(r"[0-9a-f]{12,}", "", f"{reply.text} {reply.headers.get('location')}")
        assert not SPELLINGS.findall(told), reply.url
    if shows == "journals":
        events = replies[0].json()["pair"]["a"]["journal"]["events"]
        assert [(event["time"], event["text"]) for event in events] == [
            (0, "I am [hidden]"),
            (5, "I am [hidden]"),
        ]
    app = create_app(settings)
    app.state.db.close()
    asked = {f"{reply.request.method} {reply.url.path}" for reply in replies}
    for method, path in served(app):
        if "/links/{secret}/pairs" in path:
            pattern = f"{method} {re.sub('{[^}]+}', '[^/]+', path)}"
            assert any(re.fullmatch(pattern, request) for request in asked), f"{method} {path} is not tried"


def test_a_long_journal_is_shown_a_stretch_at_a_time_without_its_features(db, caller, project, stranger):
    studio = Studio(db, caller, project)
    kinds = ["feature", "action"] * 50
    for name in NAMES:
        play(
            studio,
            name,
            [{"time": n, "agent": "Cook", "kind": k, "name": "x", "value": 1} for n, k in enumerate(kinds)],
        )
    api = f"/api/v1/links/{invite(studio, NAMES, rater='Ana').secret}/pairs"
    short, whole = stranger.post(api).json(), stranger.get(api, params={"lines": 200}).json()
    shown = [sitting["pair"]["b"]["journal"] for sitting in (short, whole)]
    assert [(len(journal["events"]), journal["goes_on"]) for journal in shown] == [(40, True), (50, False)]
    assert stranger.get(api, params={"lines": 0}).status_code == 422
