"""No answer is lost or changed by a form that is out of date, or by a change of the rubric."""

import pytest

from agentgauge.features.journals import journals
from agentgauge.features.ratings import answers, rubrics
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Criterion, Scale
from agentgauge.store.paging import Window
from tests.support.rating_pages import OpenPage, levels
from tests.support.ratings import Studio

SHIFTED = Scale(labels=("None", "Low", "Medium"))


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)


@pytest.fixture
def link(studio):
    return f"/links/{studio.invite('Osprey', rater='Ana').secret}"


@pytest.fixture
def form(stranger, link):
    return lambda **query: OpenPage.at(stranger, f"{link}/forms/1", **query)


def stored(studio):
    (rating,) = studio.call(answers.list_ratings, key="game", window=Window()).items
    return rating.answers


def ask(studio, *criteria):
    studio.call(
        rubrics.change, key="game", rubric=GAME.model_copy(update={"criteria": criteria, "game_types": ()})
    )


def rescale(studio, scale):
    ask(studio, *GAME.criteria[:3], *(c.model_copy(update={"scale": scale}) for c in GAME.criteria[3:]))


def test_a_form_left_open_changes_only_what_was_touched_in_it(studio, form):
    phone = form()
    form().press("draft", changes=levels(3, 3, 3, 3) | {"note.impact": "Long\r\nthoughts"})
    merged = phone.press("draft", changes={"answer.deliberation": 1, "note.impact": "One more"})
    assert [merged.fields[name] for name in levels(*[0] * 5)] == [["3"]] * 4 + [["1"]]
    assert merged.fields["note.impact"] == ["Long\nthoughts\nOne more"]

    form().press("submit", changes={"answer.impact": 2, "note.impact": "Shorter"})
    assert "elsewhere in the meantime is kept" in merged.press("submit", changes={"answer.success": 1}).text
    assert [answer.level for answer in stored(studio).values()] == [2, 3, 1, 3, 1]
    assert stored(studio)["impact"].note == "Shorter"
    assert "count only once you submit again" not in phone.press("draft").text


def test_a_note_can_be_taken_back(studio, form):
    sent = form().press("submit", changes=levels(*[2] * 5) | {"note.impact": "Rash"})
    sent.press("draft", changes={"note.impact": ""}).press("submit")
    assert stored(studio)["impact"].note == ""


def test_by_api_a_question_that_is_left_out_keeps_its_answer(stranger, link):
    def send(**given):
        reply = stranger.post(f"/api/v1{link}/forms/1", json={"answers": given, "draft": True})
        return {key: answer["level"] for key, answer in reply.json()["answers"].items()}

    send(impact=3, success=2)
    assert send(knowledge=1, success=None) == {"impact": 3, "knowledge": 1}


@pytest.mark.parametrize("opened", ["before", "after"])
def test_new_labels_change_no_answer_at_the_next_submit(studio, form, opened):
    early = form().press("submit", changes=levels(2, 2, 2, 2, 3))
    rescale(studio, SHIFTED)
    late = form()
    assert late.fields["answer.interaction"] == ["3"]
    assert "answer.deliberation" not in late.fields
    assert "You answered “High (3)”" in late.text
    (early if opened == "before" else late).press("submit", changes={"answer.impact": 1})
    assert [a.label for a in stored(studio).values()][::3] == ["Bad (1)", "Medium (2)"]
    assert stored(studio)["deliberation"].label == "High (3)"
    assert studio.summary().variants[0].score.values["interaction"] == 3
    assert "Carried over from another scale, by label or by place: 2 answers" in studio.summary().warnings[0]

    early.press("submit", changes={"answer.deliberation": 1})
    form().press("submit", changes={"answer.interaction": 1})
    assert [a.label for a in stored(studio).values()][3:] == ["None (1)", "Low (1)"]


@pytest.mark.parametrize("button", ["draft", "submit"])
@pytest.mark.parametrize("change", ["free text", "removed"])
def test_an_answer_outlasts_its_scale_and_its_question(studio, form, change, button):
    form().press(button, changes=levels(2, 2, 2, 3, "cannot judge") | {"note.interaction": "Chatty"})
    if change == "removed":
        ask(studio, *GAME.criteria[:3])
        form().press("draft", changes={"answer.impact": 1}).press("submit")
    else:
        rescale(studio, None)
        form().press("draft", changes={"note.interaction": "Very chatty"}).press("submit")
    ask(studio, *GAME.criteria)
    again = form()
    assert (again.fields["answer.interaction"], again.fields["answer.deliberation"]) == (
        ["3"],
        ["cannot judge"],
    )
    assert stored(studio)["interaction"].label == "High (3)"
    assert stored(studio)["interaction"].note == ("Chatty" if change == "removed" else "Very chatty")


@pytest.mark.parametrize("scale", [SHIFTED, None])
def test_judges_and_the_lead_are_told_of_a_new_question(studio, site, link, form, scale):
    def told():
        pages = (
            link,
            f"/projects/{studio.project}/ratings",
            f"/projects/{studio.project}/ratings/invitations",
        )
        return [OpenPage.at(site, page).text for page in pages]

    form().press("submit", changes=levels(*[2] * 5))
    ask(studio, *GAME.criteria, Criterion(title="Humour", scale=scale))
    welcome, results, invitations = told()
    assert "1 new question is waiting" in form().text
    assert "“Humour” on Osprey : 1 of 1 rater (Ana)" in results
    assert "1 new question" in welcome
    assert "That was all" not in welcome
    assert "1 of 1 rated" not in invitations

    form().press("submit", changes={"answer.humour": 1} if scale else {})
    assert "new question" not in " ".join([*told(), form().text]).lower()
    assert "That was all" in told()[0]


def test_a_form_from_before_a_new_question_is_taken_and_leads_to_that_question(studio, form):
    early = form()
    ask(studio, *GAME.criteria, Criterion(title="Humour", scale=SHIFTED))
    form().press("draft", changes={"answer.impact": 3})
    assert "1 new question is waiting" in early.press("submit", changes=levels(*[2] * 5)).text
    assert len(stored(studio)) == 5


@pytest.mark.parametrize("part", ["character", "run"])
def test_one_character_or_run_does_not_finish_a_variant(studio, site, link, form, part):
    run = studio.playtest("Osprey")
    form(**{part: "Guard" if part == "character" else run}).press("submit", changes=levels(*[2] * 5))
    assert site.get(f"/api/v1{link}").json()["forms"][0]["submitted"] is False
    assert "0 of 1 rated" in OpenPage.at(site, f"/projects/{studio.project}/ratings/invitations").text


def test_ticked_lines_survive_paging_a_search_and_another_device(studio, stranger, link, form):
    run = studio.playtest("Osprey")
    chatter = [{"time": 10 + n, "agent": "Cook", "kind": "message", "text": "Salt"} for n in range(60)]
    journals.record(studio.db, studio.caller, run_id=run, events=chatter)
    first, left_open = (OpenPage.at(stranger, f"{link}/forms/1/lines", criterion="success") for _ in "ab")
    second = first.press("offset", 50, {"line": f"{run}:1"})
    assert "51–64" in second.text
    found = second.press("find", changes={"line": f"{run}:60", "search": "butcher"})
    assert '1 line containing "butcher"' in found.text
    everything = found.press("all", changes={"line": f"{run}:4"})
    assert everything.fields["line"] == [f"{run}:1", f"{run}:4"]
    left_open.press(changes={"line": f"{run}:2"})
    everything.press(changes={"line": f"{run}:4"}).press("submit", changes=levels(*[2] * 5))
    assert stored(studio)["success"].lines == (f"{run}:60", f"{run}:4", f"{run}:2")


def test_a_scale_of_a_hundred_is_a_menu(studio, form):
    ask(studio, Criterion(title="Fun", scale=Scale(labels=("Dull", *[""] * 99, "Great"), lowest=0)))
    assert form().press("submit", changes={"answer.fun": 0}).fields["answer.fun"] == ["0"]
    assert stored(studio)["fun"].label == "Dull (0)"
