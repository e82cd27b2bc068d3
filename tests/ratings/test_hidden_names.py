"""A build's name is planted in every field, and then sought in all that a blind judge's link reaches."""

import re
from dataclasses import dataclass
from urllib.parse import unquote_plus, urlsplit

import pytest

from agentgauge.errors import BadInput, Diagnostic, Place
from agentgauge.features.journals import journals
from agentgauge.features.projects import projects
from agentgauge.features.ratings import answers, forms, links, rubrics
from agentgauge.features.ratings.forms import Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.ratings.veil import veiled
from agentgauge.features.runs import runs, variants
from agentgauge.journal.events import Event
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Criterion, GameType, Guidance, Scale
from agentgauge.server import create_app
from agentgauge.store.paging import Window
from tests.support.rating_pages import OpenPage, levels
from tests.support.ratings import Studio, guest, replies
from tests.support.routes import served

NAME = "Nightjar 13"
SPELLINGS = re.compile("nightj|osprey", re.IGNORECASE)
GUARD, COOK = f"{NAME} guard", "NIGHTJAR_13Cook"
_PLANTED = {field: f"{field} of {NAME}" for field in ("name", "task", "text", "goal", "channel", "note")}
EVENTS = [
    {"agent": GUARD, "kind": kind, "to": [COOK], "mental_states": [NAME], "value": 1, **_PLANTED}
    | {NAME: {"newer than": ["Osprey"]}, "nightjar": 13, "clip": "/clips/Nightjar%2013.mp4"}
    for kind in ("feature", "feature", "action", "needs", "intention", "message", "decision", NAME)
]


@pytest.fixture
def studio(db, caller):
    return Studio(db, caller, projects.create(db, caller, name=f"Tests of {NAME}").id)


def play(studio, variant, events):
    run = studio.call(runs.start, variant=variant, name=f"{variant} on Friday")
    timed = [{"time": time, **event} for time, event in enumerate(events)]
    journals.record(studio.db, studio.caller, run_id=run, events=timed)
    return run


def blind_link(studio, *names):
    return f"/links/{studio.invite(*names, hide_names=True, rater='Ana').secret}"


def rated(studio):
    return studio.call(answers.list_ratings, key="game", window=Window(), rater="Ana").items


def planted_rubric():
    about = f"About {NAME}"
    question = Criterion(
        title=f"{NAME} feel",
        question=about,
        subscale=about,
        scale=Scale(labels=(f"Unlike {NAME}", f"Like {NAME}")),
        guidance=Guidance(**dict.fromkeys(Guidance.model_fields, about)),
    )
    long_title = Criterion(key="nightjar-13", title=f"{'x' * 71} {NAME} again", scale=question.scale)
    kinds = (GameType(key="nightjar13", name=about, weights={}),)
    changes = {"name": about, "description": about, "game_types": kinds}
    return GAME.model_copy(update={"criteria": (*GAME.criteria, question, long_title), **changes})


def test_the_name_is_nowhere_that_a_blind_judge_can_reach(studio, stranger, settings):
    studio.variant("Osprey")
    run = play(studio, NAME, EVENTS)
    rubric = studio.call(rubrics.change, key="game", rubric=planted_rubric()).rubric
    noted = {c.key: Reply(1, f"{NAME} is slow", (f"{run}:1",)) for c in rubric.criteria}
    for rater, character in ((f"{NAME} fan", ""), ("Ben", f"Thief of {NAME}"), ("Ana", "")):
        subject = RatingSubject(studio.variant(NAME), character, rater=rater)
        forms.save(studio.db, studio.caller, subject=subject, replies=noted)
    shared = f"/links/{studio.invite(NAME, hide_names=True).secret}"
    link = blind_link(studio, NAME)

    api = f"/api/v1{link}/forms/1"
    got = [stranger.get(f"/api/v1{address}") for address in (shared, link)]
    got += [stranger.get(api + below) for below in ("", "/evidence", "/lines")]
    got += [stranger.get(shared), stranger.post(shared, data={"name": "Cy"})]
    got += [stranger.post(f"/api/v1{shared}/raters", json={"name": "Di"})]
    got += [stranger.post(f"{link}/forms/1/lines?criterion=question.6", data={"line": f"{run}:2"})]
    waiting, visited = [link, f"{link}/forms/1?run={run}"], set()
    while waiting:
        if (address := waiting.pop().partition("#")[0]).startswith(link) and address not in visited:
            visited.add(address)
            page = OpenPage.at(stranger, address)
            got.append(page.response)
            waiting += page.links if "character=" not in address and "run=" not in address else []
    assert {response.status_code for response in got} <= {200, 201}
    refused = [
        stranger.post(api, json={"answers": given, "character": "New"})
        for given in (
            {},
            {"fun": 1},
            {"question.6": 9},
            {"question.7": 9},
            {"question.6": {"lines": ["9:9"]}},
        )
    ]
    refused += [stranger.post(f"{link}/forms/1?character=New", data={"version": 2, "submit": ""})]
    refused += [stranger.get(f"{link}/forms/1/lines?criterion=fun"), stranger.get(f"{api}?run_id=999")]
    assert {response.status_code for response in refused} == {404, 422}

    replies_ = [r for response in got + refused for r in (*response.history, response)]
    everything = unquote_plus("\n".join(f"{r.headers.multi_items()} {r.text}" for r in replies_))
    assert [everything[max(m.start() - 60, 0) : m.end() + 20] for m in SPELLINGS.finditer(everything)] == []
    for masked in (
        "Thief of [hidden]",
        "[hidden] is slow",
        "Tests of [hidden]",
        "[hidden] fan",
        "Like [hidden]",
    ):
        assert masked in everything
    line = stranger.get(f"{api}/lines").json()["items"][0]["event"]
    unplanted = {"line", "time", "value", "achieved", "scope", "file_line", "kind"}
    assert {field for field in line if "[hidden]" in str(line[field])} == set(
        Event.__struct_fields__
    ) - unplanted

    app = create_app(settings)
    app.state.db.close()
    asked = {f"{r.request.method} {urlsplit(str(r.url)).path}" for r in replies_}
    for method, path in served(app):
        if "/links/{secret}" in path and "dashboard" not in path and "/pairs" not in path:
            pattern = f"{method} {re.sub('{[^}]+}', '[^/]+', path)}"
            assert any(re.fullmatch(pattern, request) for request in asked), f"{method} {path} is not tried"


def test_a_new_field_is_masked_and_a_service_that_forgets_the_veil_fails(studio, db):
    @dataclass
    class Novel:
        deep: dict

    @veiled
    def novel(db, caller):
        return Novel({NAME: [("made by " + NAME,)]})

    ana = guest(studio.invite(NAME, hide_names=True, rater="Ana").secret)
    assert novel(db, ana) == Novel({"[hidden]": [("made by [hidden]",)]})
    with db.read() as session, pytest.raises(RuntimeError, match="must be @veiled"):
        links.opened(session, ana, "read")


def test_no_search_or_filter_tests_a_guess(studio, stranger):
    play(studio, NAME, EVENTS)
    api = f"/api/v1{blind_link(studio, NAME)}/forms/1"
    studio.variant("Osprey")

    def found(**query):
        return stranger.get(f"{api}/lines", params=query).json()["total"]

    assert [found(search=word) for word in (NAME, "ghtj", "clips", "[hidden] guard")] == [0, 0, 8, 8]
    for key, real, shown in (
        ("agent", GUARD, "[hidden] guard"),
        ("kind", NAME, "[hidden]"),
        ("task", f"task of {NAME}", "task of [hidden]"),
        ("party", GUARD, "[hidden] guard"),
        ("to", COOK, "[hidden]Cook"),
    ):
        assert found(**{key: real}) == 0 < found(**{key: shown})
    right, wrong = (
        stranger.get(f"{api}/evidence", params={"character": c}).text for c in (GUARD, "Osprey guard")
    )
    assert right == wrong


def test_masked_characters_questions_and_lines_are_filed_under_their_real_names(studio, stranger):
    studio.variant("Osprey")
    agents = ["Osprey guard", GUARD, "Orc", "Mage"]
    run = play(studio, NAME, [{"agent": agent, "kind": "action", "name": "wait"} for agent in agents])
    rubric = studio.call(rubrics.change, key="game", rubric=planted_rubric()).rubric
    form = f"{blind_link(studio, NAME)}/forms/1"
    shown = stranger.get(f"/api/v1{form}/evidence").json()["agents"]
    assert shown == ["Mage", "Orc", "[hidden-2] guard", "[hidden] guard"]

    lines = OpenPage.at(stranger, f"{form}/lines", character=shown[2], criterion="question.6", agent=shown[2])
    assert f'value="{run}:2"' in lines.html
    assert f'value="{run}:1"' not in lines.html
    page = lines.press(changes={"line": f"{run}:2"})
    page.press("submit", changes=levels(*[2] * 5) | {"answer.question.6": 2, "answer.question.7": 1})
    (rating,) = rated(studio)
    feel = rating.answers[rubric.criteria[5].key]
    assert (rating.character, feel.label, feel.lines) == (GUARD, f"Like {NAME} (2)", (f"{run}:2",))
    for unclear in (GUARD, "[hidden] thief"):
        assert stranger.get(form, params={"character": unclear}).status_code == 404


def test_a_judges_own_notes_keep_their_words(studio, stranger):
    earlier = replies([2] * 5) | {key: Reply(2, f"{NAME} is slow") for key in ("impact", "knowledge")}
    forms.save(
        studio.db, studio.caller, subject=RatingSubject(studio.variant(NAME), rater="Ana"), replies=earlier
    )
    page = OpenPage.at(stranger, f"{blind_link(studio, NAME)}/forms/1")
    assert page.fields["note.impact"] == ["[hidden] is slow"]
    page = page.press(
        "submit", changes={"note.knowledge": "[hidden] is dim", "note.success": f"Is it {NAME}?"}
    )
    assert page.fields["note.success"] == [f"Is it {NAME}?"]
    assert page.fields["note.knowledge"] == ["[hidden] is dim"]
    page.press("submit")
    notes = [answer.note for answer in rated(studio)[0].answers.values()]
    assert notes[:3] == [f"{NAME} is slow", f"{NAME} is dim", f"Is it {NAME}?"]


def test_names_that_are_also_our_words_or_numbers_break_no_form(studio, stranger):
    run = studio.playtest("Medium")
    form = f"{blind_link(studio, 'Medium')}/forms/1"
    for name in ("form", "input", "game", "impact", "Version A", "seconds", f"{run}.2", "100", "message"):
        studio.variant(name)
    page = OpenPage.at(stranger, form)
    for words in ("Rate Version A", "Low 1 Medium 2 High 3", "The journals suggest Usual", "100%"):
        assert words in page.text
    page = page.press("cite", "success").press(changes={"line": f"{run}:2"})
    page.press("submit", changes=levels(*[2] * 5, keys=("question.1", *list(GAME.weights)[1:])))
    assert (studio.e(), rated(studio)[0].answers["success"].lines) == ({"Medium": 7.8}, (f"{run}:2",))


def test_a_renamed_variants_old_name_stays_hidden(studio, stranger, api):
    play(studio, "Osprey", [{"agent": "Cook", "kind": "message", "text": "loaded Osprey"}])
    link = blind_link(studio, "Osprey")
    api.patch(f"/variants/{studio.variant('Osprey')}", json={"name": "Old AI"})
    assert studio.call(variants.names) == ["Old AI"]
    assert (
        stranger.get(f"/api/v1{link}/forms/1/lines").json()["items"][0]["event"]["text"] == "loaded [hidden]"
    )


def test_measured_numbers_stay_where_builds_are_numbers(studio, stranger):
    studio.variant("13")
    hp = {"agent": "Guard", "kind": "feature", "name": "hp", "task": "hold 13"}
    fields = {"gold": 12, "buildings": 13, "game_version": 12, "BuildId": 13}
    play(
        studio,
        "12",
        [hp | {"value": 12} | fields, hp | {"value": 13}, *[hp | {"name": "build", "value": 12}] * 2],
    )
    form = f"{blind_link(studio, '12')}/forms/1"
    first, _, build, _ = (line["event"] for line in stranger.get(f"/api/v1{form}/lines").json()["items"])
    assert (first["name"], first["value"]) == ("hp", 12)
    assert first["extra"] == {"gold": 12, "buildings": 13, "[hidden]": "[hidden]"}
    assert (build["name"], build.get("value")) == ("[hidden]", None)
    text = OpenPage.at(stranger, form).text
    assert "hp 12 → 13 (+1) in hold [hidden]," in text
    assert "build 12" not in text


def test_a_recipient_has_the_same_stand_in_in_the_evidence_as_in_the_lines(studio, stranger):
    studio.variant("Thief")
    talk = [("Guard", "Thief"), ("Thief", "Guard")]
    play(studio, "Guard", [{"agent": agent, "kind": "message", "to": to} for agent, to in talk])
    text = OpenPage.at(stranger, f"{blind_link(studio, 'Guard')}/forms/1").text
    assert "[hidden]: to [hidden-2] (1 message)" in text.replace(" :", ":")


def test_a_refusals_place_and_hint_tell_a_blind_judge_no_name(studio, stranger):
    studio.variant(NAME)
    link = blind_link(studio, NAME)

    @veiled
    def refuse(db, caller):
        raise BadInput("it is empty.", place=Place(f"{NAME}.csv", node=NAME), hint=f"Ask {NAME}.")

    with pytest.raises(BadInput) as refused:
        refuse(studio.db, guest(link.removeprefix("/links/")))
    masked = '[hidden].csv, node "[hidden]": it is empty. Ask [hidden].'
    assert refused.value.diagnostic == Diagnostic("bad_input", masked)

    problem = stranger.post(f"/api/v1{link}/forms/1", json={"answers": {"fun": 1}}).json()
    assert problem.keys() == {"type", "title", "status", "detail", "code", "field"}


def test_a_findings_numbers_are_not_masked_in_any_field(studio, stranger):
    """A masked measurement would tell that a variant has that number for its name."""
    events = [{"agent": "Guard", "kind": "feature", "name": "speed", "value": v} for v in (12, 2077)]
    play(studio, "Build 2077", [event | {"task": "Test of Build 2077"} for event in events])
    found = stranger.get(f"/api/v1{blind_link(studio, 'Build 2077')}/forms/1/evidence").text
    assert "speed 12 → 2077 (+2065) in Test of [hidden], from" in found
    assert "→ [hidden]" not in found and "Build 2077" not in found
