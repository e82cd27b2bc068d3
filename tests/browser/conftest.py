import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import required

WIDE = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    program = required("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def new_page(browser, url):
    """Opens a page in a browser profile of its own. The test fails on any console error or outside request."""
    contexts, faults = [], []

    def note_console(message):
        # The browser logs the status of a form that was rightly refused.
        if message.type == "error" and not any(
            f"status of {status}" in message.text for status in (409, 422)
        ):
            faults.append(f"{message.text} at {message.location['url']}")

    def note_request(request):
        if not request.url.startswith((f"{url}/", "data:", "blob:")):
            faults.append(f"A request went to {request.url}")

    def open_page(*, phone=False, **options):
        contexts.append(browser.new_context(base_url=url, **(PHONE if phone else WIDE), **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", note_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        return page

    yield open_page
    found = list(faults)
    for context in contexts:
        context.close()
    assert found == []


@pytest.fixture
def page(new_page, sign_in_link):
    """A wide page, signed in and at Home."""
    page = new_page()
    page.goto(sign_in_link)
    return page
