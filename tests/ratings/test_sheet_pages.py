"""Answering the preview's question about a scale, on the page and by API."""

import io
import re

import openpyxl

SURVEY = "Timestamp,Sly,Fast,Loot\n5/6/2026 9:00,3,5,40\n5/6/2026 9:07,4.5,4,75\n"


def test_the_page_asks_for_unknown_ends_once_and_imports_nothing_before(site, project):
    preview = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("Fox.csv", SURVEY)})
    assert "Which scale did people see?" in preview.text
    assert "Score E" not in preview.text
    form = {"new_rubric": "Fox", "column": ["Timestamp", "Sly", "Fast", "Loot"], "confirm": ""}
    form |= {f"columns.{n}.role": "question" if n else "ignore" for n in range(4)}
    form |= dict(re.findall(r'name="(columns.\d.asked_in)" value="([^"]+)"', preview.text))
    assert site.post(preview.url, data=form).status_code == 422
    assert "E = 8.25, 52%" in site.post(preview.url, data=form | {"ends.1": "1 to 7", "ends.3": "none"}).text


def test_a_program_is_asked_too_and_gives_only_the_ends(api, project):
    sheet = api.post(f"/projects/{project}/rating-sheets", files={"file": ("Fox.csv", SURVEY)}).json()["id"]
    preview = api.post(f"/rating-sheets/{sheet}/preview", json={}).json()
    assert ([c["scale_from"] for c in preview["columns"]], preview["summary"]) == (
        [None, *["guess"] * 3],
        None,
    )
    assert api.post(f"/rating-sheets/{sheet}/confirm", json={}).status_code == 422
    scales = {"Sly": {"lowest": 0, "highest": 10}, "Fast": preview["columns"][2]["scale"]}
    endless = api.post(
        f"/rating-sheets/{sheet}/confirm", json={"scales": {"Loot": {"lowest": 0, "highest": 10**12}}}
    )
    assert "cannot run from 0 to" in endless.text
    scales["Loot"] = {"lowest": 0, "highest": 100}
    assert api.post(f"/rating-sheets/{sheet}/confirm", json={"scales": scales}).json()["ratings"] == 2
    given = api.get(f"/projects/{project}/ratings?rubric=fox").json()["items"]
    assert sorted(rating["answers"]["sly"]["level"] for rating in given) == [3, 4.5]
    assert sorted(rating["e"] for rating in given) == [12, 16]


def test_the_tools_own_columns_come_after_the_questions(site, project):
    survey = "Start time,IP Address,Language,Sly (1-5)\n5/6/2026 9:00,,EN,3\n"
    page = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("Fox.csv", survey)}).text
    assert page.index("columns.3.role") < page.index("3 more columns") < page.index("columns.0.role")


def test_another_tab_is_offered_under_the_name_of_its_field(site, project):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for tab in (book.active, book.create_sheet("Owl")):
        tab.append(["Rater", "Sly (1-5)"])
        tab.append(["Kim", 4])
    book.save(content)
    page = site.post(f"/projects/{project}/ratings/sheets", files={"file": ("Hunt.xlsx", content.getvalue())})
    assert "name it under Worksheet" in page.text
