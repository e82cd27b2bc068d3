"""On every page that the access rules list, axe finds no serious violation and nothing sticks out of a phone."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.access.stock import stock
from tests.access.table import LINES, LINKS

pytestmark = [pytest.mark.looks, pytest.mark.slow]

VIEWS = [
    line for line in LINES if line.method == "GET" and not line.address.startswith(("/api/", "/mlflow/"))
]
DRAWN = """() => !document.querySelector("#reference:not(:has(.opblock-tag))") &&
  [...document.querySelectorAll(".plot")].every((plot) => !plot.checkVisibility() || "drawn" in plot.dataset)"""
JUDGE = """async (options) => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} at ${nodes[0].target}`);
}"""


@pytest.fixture
def site(stranger, token):
    """Finds out which addresses are pages, without using up the browser's link to sign in."""
    stranger.headers["Authorization"] = f"Bearer {token}"
    return stranger


def long_name(thing):
    return f"{thing} of the winter playtest with_the_lantern_rules_and_both_gates_left_open"


def test_the_pages_of_a_full_project_with_long_names(page, new_page, api, site):
    keys = stock(api, long_name)
    guest = new_page()
    for_guests = [line for line in VIEWS if line.rule in {*LINKS, "anyone"} - {"sign-in-link"}]
    for_members = [line for line in VIEWS if line.rule not in {*LINKS, "anyone"}]
    found = _faults(page, _pages(site, for_members, keys))
    found += _faults(guest, _pages(site, for_guests, keys))
    assert not found, "\n".join(found)


def test_the_pages_of_an_empty_project(page, site, project):
    bare = [line for line in VIEWS if line.path_keys == ["project_id"]]
    addresses = {line.route[1].format(project_id=project) for line in bare}
    found = _faults(page, [address for address in sorted(addresses) if _is_page(site.get(address))])
    assert not found, "\n".join(found)


def _is_page(reply):
    return reply.is_success and reply.headers["content-type"].startswith("text/html")


def _pages(site, lines, keys):
    replies = (site.request(**line.request(keys)) for line in lines)
    return dict.fromkeys(
        str(reply.url) for reply in replies if _is_page(reply) and "content-disposition" not in reply.headers
    )


def _faults(page, addresses):
    assert addresses
    return [f"{address}: {fault}" for address in addresses for fault in _judge(page, address)]


def _judge(page, address):
    """On a phone in the light, and then the colours again in the dark."""
    page.set_viewport_size({"width": 390, "height": 844})
    page.emulate_media(color_scheme="light")
    page.goto(address)
    page.wait_for_function(DRAWN)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "it is wider than a phone"
    page.evaluate(AXE_SCRIPT)
    yield from page.evaluate(JUDGE, {})
    page.emulate_media(color_scheme="dark")
    yield from (f"{fault}, in the dark" for fault in page.evaluate(JUDGE, {"runOnly": ["color-contrast"]}))
