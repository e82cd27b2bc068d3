"""Markup, quotes and formulas in every name stay text, in whatever any route answers."""

import csv
import io
import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.access.table import LINES, LINKS, OK
from tests.browser.conftest import browser, new_page  # noqa: F401

pytestmark = pytest.mark.slow

# Unescaped, this is a formula, ends an attribute or a script, opens an element, and is a field of Plotly's.
HOSTILE = "=1\"x-a='x-b=</script><x-{}>%{{q}}"
ELEMENT = re.compile(r"<x-(\w+)>")
NEVER_DRAWN = {"legendgroup", "uirevision"}
MARKUP = """() => [...document.querySelectorAll("*")]
    .flatMap((element) => [element.localName, ...element.getAttributeNames()])
    .filter((name) => name.startsWith("x-"))"""


@pytest.fixture
def named():
    def name(thing):
        name.things.add(thing)
        return HOSTILE.format(thing)

    name.things = set()
    return name


class Markup(HTMLParser):
    """Reads a page's markup. `texts` are what a reader sees."""

    def __init__(self, page):
        super().__init__()
        self.faults, self.texts, self.script = [], [], None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = {name: value or "" for name, value in attrs}
        self.faults += [f"{name} became markup" for name in (tag, *attrs) if name.startswith("x-")]
        self.script = attrs.get("type", "") if tag == "script" else None
        if attrs.get("href", "").startswith("data:text/csv"):
            self.faults += _csv_faults(unquote(attrs["href"].partition(",")[2]))
        self.texts += attrs.values()

    def handle_endtag(self, tag):
        self.script = None

    def handle_data(self, data):
        if self.script == "application/json":
            self.faults += _chart_faults(json.loads(data))
        elif self.script is None:
            self.texts.append(data)


def test_names_stay_text_in_every_page_chart_report_download_and_header(world, named):
    faults, shown = [], set()
    for line in LINES:
        who = "stranger" if line.rule in LINKS else _highest(line)
        replies = [world.send(line, who)]
        if replies[0].is_error and not line.status:
            faults.append(
                f"{line} is refused: {' '.join(replies[0].text.rpartition('<main')[2].split())[:300]}"
            )
        if replies[0].is_redirect:
            # The next page shows the notice, which travels in a cookie.
            cookies = [world.headers[who].get("Cookie", ""), *map("=".join, replies[0].cookies.items())]
            replies.append(
                world.client.get(replies[0].headers["location"], headers={"Cookie": ";".join(cookies)})
            )
        for reply in replies:
            faults += [f"{line}: {fault}" for fault in dict.fromkeys(_faults(reply, shown))]
        if line.method != "GET":
            world.keeper.put_back()
    assert not faults, "\n".join(faults)
    assert named.things - shown == set()


def test_charts_draw_names_as_they_were_typed(world, new_page):  # noqa: F811
    """Charts are the one place where a script makes elements out of names."""
    page, drawn = new_page(extra_http_headers=world.headers["owner"]), set()
    for address in _pages_with_charts(world):
        page.goto(address)
        expect(page.locator(".plot:visible:not([data-drawn])")).to_have_count(0)
        texts = " ".join(page.locator(".plot text").all_text_contents())
        assert page.evaluate(MARKUP) == [], address
        assert "&lt;" not in texts and "&#" not in texts, address
        drawn.update(ELEMENT.findall(texts))
    assert drawn >= {"variant", "leaf"}


def _pages_with_charts(world):
    """One address for each route that has any."""
    lines = [line for line in LINES if line.method == "GET" and line.rule not in LINKS]
    for line in {line.route: line for line in lines if line.address.startswith("/projects/")}.values():
        reply = world.send(line, "owner")
        if 'class="plot"' in reply.text and "content-disposition" not in reply.headers:
            yield str(reply.url)


def _highest(line):
    return next(who for who in ("owner", "admin", "rater") if line.answers[who] is OK)


def _faults(reply, shown):
    """Yield the ways in which a reply fails to keep names as text.

    Also adds to `shown` the things whose names a page has, whole and as text.
    """
    yield from (f"the header {name} is {value}" for name, value in reply.headers.items() if "<x-" in value)
    kind = reply.headers.get("content-type", "").partition(";")[0]
    if kind == "text/html":
        page = Markup(reply.text)
        text = " ".join(page.texts)
        shown.update(ELEMENT.findall(text))
        yield from page.faults
        yield from (f"{twice} is escaped twice" for twice in re.findall(r"&lt;x-\w+", text))
    elif kind == "text/csv":
        yield from _csv_faults(reply.text)
    elif kind.endswith(".sheet"):
        book = openpyxl.load_workbook(io.BytesIO(reply.content))
        cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
        yield from (f"{cell.value} is a formula" for cell in cells if cell.data_type == "f")
    elif kind == "application/xml":
        tags = (element.tag for element in ElementTree.fromstring(reply.content).iter())
        yield from (f"{tag} became markup" for tag in tags if tag.startswith("x-"))
    elif kind == "text/markdown":
        yield from (f"{tag} became markup" for tag in re.findall(r"(?<!\\)<x-\w+", reply.text))


def _csv_faults(text):
    cells = (cell for row in csv.reader(io.StringIO(text.removeprefix("\ufeff"))) for cell in row)
    return [f"{cell} is a formula" for cell in cells if cell.startswith("=")]


def _chart_faults(value, key=None):
    if isinstance(value, dict):
        return [fault for name, item in value.items() for fault in _chart_faults(item, name)]
    if isinstance(value, list):
        return [fault for item in value for fault in _chart_faults(item, key)]
    raw = isinstance(value, str) and ("<x-" in value or "%{q}" in value) and key not in NEVER_DRAWN
    return [f"a chart's {key} has {value}"] if raw else []
