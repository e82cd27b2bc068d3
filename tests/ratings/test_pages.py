"""The rating pages, as a browser without JavaScript uses them."""

import html
import re

from agentgauge.features.ratings import rubrics
from agentgauge.features.ratings.pages.rubric_fields import fields_of
from agentgauge.rating.library import GAME, PLAYER
from tests.support.ratings import Studio

MARKUP = "<b>Hal</b>"


def filled(levels, rubric=GAME, **more):
    answers = {f"answer.{c.key}": level for c, level in zip(rubric.scored, levels, strict=False)}
    return {"version": 1, **{f"note.{c.key}": "" for c in rubric.criteria}, **answers, **more}


def text_of(page):
    return " ".join(html.unescape(page.text).split())


def test_a_form_keeps_what_was_typed_and_its_rating_reaches_every_page(site, db, caller, project):
    here = f"/projects/{project}/ratings"
    assert "Nobody has rated" in site.get(here).text
    form = site.post(f"{here}/new", data={"new_variant": MARKUP, "game_type": "role"}).url

    refused = site.post(form, data=filled([1, 2], submit="", **{"note.impact": "=1+1"}))
    assert refused.status_code == 422
    assert "Still to answer" in refused.text
    assert "=1+1</textarea>" in refused.text
    assert len(re.findall("required checked", refused.text)) == 2
    assert len(re.findall("required checked", site.post(form, data=filled([1, 2, 2], draft="")).text)) == 3

    results = site.post(form, data=filled([1, 2, 2, 3, 3], submit="", **{"note.impact": "=1+1"}))
    assert f"{MARKUP} has E = 8.5, 59% of the way" in text_of(results)
    Studio(db, caller, project).rate(MARKUP, [3] * 5, rater=MARKUP)
    for path in ("", "/answers", "/raters", "/invitations", "/new"):
        page = site.get(here + path)
        assert MARKUP in html.unescape(page.text)
        assert MARKUP not in page.text

    exported = site.get(f"{here}/answers.csv").content
    assert b"'=1+1" in exported
    preview = site.post(f"{here}/sheets", files={"file": ("back.csv", exported)})
    assert "back.csv holds 2 ratings of 1 variant by 2 raters" in text_of(preview)


def test_the_editor_rearranges_refuses_and_saves(site, db, caller, project):
    editor = f"/projects/{project}/ratings/rubrics/game/edit"
    criteria = enumerate(map(fields_of, GAME.criteria))
    typed = {f"criteria.{i}.{name}": text for i, fields in criteria for name, text in fields.items() if text}
    typed |= {"name": GAME.name, "description": GAME.description, "seen": 1}
    assert "is saved as version 1" in site.post(editor, data=typed).text
    assert "1. Knowledge" in site.post(editor, data=typed | {"arrange": "up:1"}).text
    assert "6. New question" in site.post(editor, data=typed | {"arrange": "add"}).text

    refused = site.post(editor, data=typed | {"criteria.2.scale.levels": 5})
    assert "Criterion 3 has 5 levels but 3 labels" in refused.text
    assert re.search('name="criteria.2.scale.labels"[^>]*aria-invalid', refused.text)

    typed |= {"criteria.2.scale.levels": 5, "criteria.2.scale.labels": "Never\r\nAlways"}
    assert "is saved as version 2" in site.post(editor, data=typed).text
    saved = rubrics.get(db, caller, project_id=project, key="game").newest.rubric
    assert (saved.scales["success"].labels, saved.game_type.key) == (("Never", "", "", "", "Always"), "role")
    assert site.post(editor, data=typed | {"name": "Mine"}).status_code == 409

    weights = f"/projects/{project}/ratings/rubrics/game/weights"
    refused = site.post(weights, data={"seen": 2, **{f"criteria.{i}.weight": i / 2 for i in range(5)}})
    assert re.search('name="criteria.3.weight" value="1.5"[^>]*aria-invalid', refused.text)


def test_a_survey_is_imported_with_a_rubric_made_on_its_preview_page(site, project):
    survey = "Timestamp,It felt fair,Mood\n3/4/2026 10:00,Disagree,sombre\n3/4/2026 10:09,Disagree,gaie\n"
    preview = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("Friday.csv", survey)})
    assert "scoring 25 out of 100" in text_of(preview)
    choices = {"rubric": "", "new_rubric": "Feel", "raters": "players", "variant": "B7", "confirm": ""}
    choices |= {"column": ["Timestamp", "It felt fair", "Mood"], "columns.0.role": "ignore"}
    choices |= {"columns.1.role": "reversed", "columns.2.role": "question"}
    assert "Give its scale" in site.post(preview.url, data=choices).text
    scale = {"levels": 2, "lowest": 1, "labels": "sombre\ngaie"}
    results = site.post(preview.url, data=choices | {f"columns.2.scale.{k}": v for k, v in scale.items()})
    assert "B7 has E = 5.5, 70%" in text_of(results)
    assert "Agreement is not measurable" in results.text


def test_a_survey_with_a_complaint_is_not_imported_until_its_direction_is_chosen(site, project):
    survey = "It felt fair,I got lost\nAgree,Disagree\nAgree,Disagree\n"
    preview = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("Friday.csv", survey)})
    assert "Which way is better? 1 question of Friday.csv needs your answer." in text_of(preview)
    assert re.findall(r'<option value="(question|undecided)" selected', preview.text) == [
        "undecided",
        "question",
    ]
    choices = {"new_rubric": "Feel", "confirm": "", "column": ["It felt fair", "I got lost"]}
    choices |= {"columns.0.role": "question", "columns.1.role": "undecided"}
    assert site.post(preview.url, data=choices).status_code == 422
    assert "E = 8, 75%" in text_of(site.post(preview.url, data=choices | {"columns.1.role": "reversed"}))


def test_players_share_one_link_and_see_neither_scores_nor_journals(site, stranger, db, caller, project):
    studio = Studio(db, caller, project)
    studio.playtest("A")
    terms = {"variants": "A", "rubric": "player", "player": "on", "days": 7}
    made = site.post(f"/projects/{project}/ratings/invitations", data=terms)
    assert "works only on this computer" in made.text
    assert 'src="data:image/png;base64,' in made.text
    link = re.search("/links/[0-9a-f]+", made.text)[0]
    for levels in ([5, 1] * 3, [3] * 6):
        form = stranger.post(link)
        assert "E from" not in form.text
        assert "journals suggest" not in form.text
        assert stranger.get(f"{form.url}/lines").status_code == 403
        assert "That was all" in stranger.post(form.url, data=filled(levels, PLAYER, submit="")).text
    assert "Go on as Player 2" in stranger.get(link).text
    assert studio.e("player") == {"A": 24}
    assert "Restore" in site.post(f"/projects/{project}/ratings/raters/2/delete").text
    assert studio.e("player") == {"A": 30}


def test_of_many_variants_the_best_and_the_newest_are_drawn_and_the_scores_are_paged(
    site, db, caller, project
):
    rows = "".join(f"Ana,v{n},{3 if n == 2 else 1},2,2,2,2\n" for n in range(40))
    sheet = "rater,build,impact,knowledge,success,interaction,deliberation\n" + rows
    preview = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("nights.csv", sheet)})
    site.post(preview.url, data={"rubric": "game", "confirm": ""})
    Studio(db, caller, project).variant("Tonight")
    page = site.get(f"/projects/{project}/ratings")
    assert re.findall(r'"type":"scatterpolar","name":"(\w+)"', page.text) == ["v2", "v37", "v38", "v39"]
    assert "1–15 of 40" in page.text
    assert re.search('Not rated yet: <a href="[^"]*variant=Tonight"', text_of(page))
    assert "31–40 of 40" in site.get(page.url, params={"offset": 30}).text
