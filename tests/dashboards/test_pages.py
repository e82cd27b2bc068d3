import csv
import html
import io
import re
from urllib.parse import parse_qsl, unquote, urlsplit

import openpyxl
import pytest

from agentgauge.access import credentials
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.dashboards import boards, pins
from agentgauge.features.dashboards.pins import NewPin
from tests.support.people import add_member
from tests.support.pins import verdict_pin
from tests.support.projects import add_rivals, add_variant

HOSTILE = "=1+1\"'</script><img src=x>{{7*7}};\r\nX-Set: 1"


@pytest.fixture
def board(db, caller, project):
    add_rivals(db, caller, project)
    return boards.create(db, caller, project_id=project, name="Weekly").id


@pytest.fixture
def home(project, board):
    return f"/projects/{project}/dashboards/{board}"


def pin_links(page):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*/dashboards/pin\?[^"]*)"', page.text)]


def pin_all(site, page, board, **fields):
    for link in pin_links(page):
        parts = urlsplit(link)
        form = {**dict(parse_qsl(parts.query)), "dashboard": board, **fields}
        site.post(parts.path, data=form, follow_redirects=False)


def share(site, home):
    return re.search(r"http://[^<]+/links/\w+/dashboard", site.post(f"{home}/links", data={"days": ""}).text)[
        0
    ]


def cells(reply):
    return [
        cell for sheet in openpyxl.load_workbook(io.BytesIO(reply.content)) for row in sheet for cell in row
    ]


def test_every_chart_offers_a_pin_that_draws_it_on_the_dashboard(site, project, board, home):
    charts = 0
    for path in ("", "/verdict?node=Care", "/history", "/metrics?metric=speed"):
        page = site.get(f"/projects/{project}{path}")
        drawn = page.text.count('<figure class="chart"')
        assert sum("chart=" in link for link in pin_links(page)) == drawn > 0, path
        assert "Pin frozen" in site.get(pin_links(page)[-1]).text
        pin_all(site, page, board, frozen="")
        charts += len(pin_links(page))
    dashboard = site.get(home)
    assert (dashboard.text.count('<figure class="chart"'), pin_links(dashboard)) == (charts, [])


def test_a_viewer_sees_live_pins_and_is_offered_none(stranger, db, caller, project, board, home):
    pins.add(db, caller, dashboard_id=board, new=verdict_pin(db, caller, project, "Now"))
    token = credentials.create_token(db, add_member(db, caller, project, "viewer"), name="own").token
    stranger.headers["Authorization"] = f"Bearer {token}"
    assert "Hare is better than Tortoise" in stranger.get(home).text
    assert pin_links(stranger.get(f"/projects/{project}/verdict")) == []
    assert stranger.post(f"/projects/{project}/dashboards/pin").status_code == 403


def test_the_second_of_two_editors_sees_the_first_edit_and_keeps_their_own(site, db, caller, board, home):
    pin = pins.add(db, caller, dashboard_id=board, new=NewPin("note", "Plan")).id
    site.post(f"{home}/pins/{pin}", data={"title": "Plan", "note": "Ship on Monday", "revision": 1})
    second = {"title": "Plan", "note": "Ship on Friday", "revision": 1}
    refused = site.post(f"{home}/pins/{pin}", data=second)
    assert refused.status_code == 409
    assert "Ship on Monday</p>" in refused.text
    assert "Ship on Friday</textarea>" in refused.text

    site.post(f"{home}/pins/{pin}/remove")
    assert "Ship on Friday</textarea>" in site.post(f"{home}/pins/{pin}", data=second).text
    assert "Ship on Monday" in site.post(f"{home}/pins/{pin}/restore").text
    assert "1 deleted dashboard" in site.post(f"{home}/delete").text
    assert "Ship on Monday" in site.post(f"{home}/restore").text
    assert "restored this dashboard" in site.get(f"{home}/changes").text


def test_comments_stand_on_the_verdict_and_on_their_node(site, project, board):
    here = f"/projects/{project}"
    action = html.unescape(
        re.search(r'action="([^"]*/comments\?[^"]*)"', site.get(f"{here}/verdict").text)[1]
    )
    posted = site.post(action, data={"text": "Clumsy at doors", "node": "Care", "back": "/tokens"})
    assert (posted.url.path, "Clumsy at doors" in posted.text) == (f"{here}/verdict", True)
    shown = [
        "Clumsy" in site.get(f"{here}/verdict", params={"node": node}).text for node in ("Care", "Speed")
    ]
    assert shown == [True, False]
    assert "Worth keeping</textarea>" in site.post(action, data={"text": "Worth keeping", "node": "Oak"}).text

    comment = f"{here}/comments/{re.search(r'comment-([0-9]+)', posted.text)[1]}"
    assert "Clumsy at gates" in site.post(comment, data={"text": "Clumsy at gates", "revision": 1}).text
    assert "Clumsy" not in site.post(f"{comment}/delete").text
    assert "Clumsy at gates" in site.post(f"{comment}/restore").text


def test_a_link_shows_its_dashboard_and_nothing_else(site, stranger, db, caller, project, board, home):
    add_variant(db, caller, project, "Unannounced", speed=0.5, care=0.5)
    pin_all(site, site.get(f"/projects/{project}/verdict?variant=Hare&variant=Tortoise"), board)
    comments.add(db, caller, project_id=project, topic=CommentTopic(board), text="Between ourselves")
    private = boards.create(db, caller, project_id=project, name="Private").id
    elsewhere = pins.add(db, caller, dashboard_id=private, new=NewPin("note", "Layoffs")).id
    link = share(site, home)

    for address in (link, f"{link}/files/report.html", link.replace("/links/", "/api/v1/links/")):
        text = stranger.get(address).text.partition("<script>")[0]
        assert "Hare is better than Tortoise" in text
        for hidden in ("/projects/", "Harbour", "Unannounced", "Between ourselves", "Private", caller.name):
            assert hidden not in text, (address, hidden)
    assert stranger.get(f"{link}/files/tables.csv", params={"pin": elsewhere}).status_code == 404
    assert stranger.get(home).status_code == 401


def test_markup_quotes_and_formulas_stay_text_everywhere(site, stranger, db, caller, project, board, home):
    name = HOSTILE.partition("\r")[0]
    add_variant(db, caller, project, name, speed=0.95, care=0.95)
    boards.rename(db, caller, dashboard_id=board, name=HOSTILE)
    leaf = site.get(f"/projects/{project}/verdict?node=Care")
    pin_all(site, leaf, board, title=name, note=HOSTILE)
    comments.add(db, caller, project_id=project, topic=CommentTopic(board), text=HOSTILE)
    site.post(f"{home}/links", data={"label": HOSTILE})
    link = share(site, home)

    inside = [home, f"{home}/arrange", f"{home}/links", f"{home}/changes", f"/projects/{project}/dashboards"]
    for page in [
        *map(site.get, [*inside, pin_links(leaf)[0]]),
        *map(stranger.get, [link, f"{link}/files/report.html"]),
    ]:
        assert "&lt;img src=x&gt;{{7*7}}" in page.text, page.url
        assert "<img src=x>" not in page.text, page.url

    for path in (f"{home}/files/tables", f"/projects/{project}/verdict"):
        written = [
            cell
            for row in csv.reader(io.StringIO(site.get(f"{path}.csv").content.decode("utf-8-sig")))
            for cell in row
        ]
        assert f"'{name}" in written
        assert not any(cell.startswith("=") for cell in written)
        stored = cells(site.get(f"{path}.xlsx"))
        assert name in [cell.value for cell in stored]
        assert pytest.approx(0.95) in [cell.value for cell in stored]
        assert {cell.data_type for cell in stored} == {"s", "n"}

    for file in ("report.html", "tables.csv", "tables.xlsx"):
        headers = stranger.get(f"{link}/files/{file}").headers
        saved_as = re.fullmatch(r"attachment; filename\*=UTF-8''([\w%.-]+)", headers["content-disposition"])[
            1
        ]
        assert ("x-set" in headers, set(unquote(saved_as)) & set('"/<>\r\n')) == (False, set())
