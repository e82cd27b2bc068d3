"""Every form that posts has a key of its own, on every page."""

import re
from html.parser import HTMLParser

from agentgauge import bundled
from tests.access.table import LINES, LINKS


class Forms(HTMLParser):
    """Collects a page's forms. `found` has the action and the inputs of each form that posts."""

    def __init__(self, page):
        super().__init__()
        self.found, self.inputs = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.inputs = []
            if attrs.get("method", "").lower() == "post":
                self.found.append((attrs.get("action"), self.inputs))
        elif tag == "input":
            self.inputs.append(attrs)


def test_every_form_on_every_page_has_its_own_key_and_passwords_are_marked(world):
    keys = []
    for line in (line for line in LINES if line.method == "GET"):
        reply = world.send(line, "stranger" if line.rule in LINKS else "admin")
        if not reply.headers.get("content-type", "").startswith("text/html"):
            continue
        for action, inputs in Forms(reply.text).found:
            own = [field["value"] for field in inputs if field.get("name") == "_once"]
            assert len(own) == 1, f"{line}: {action}"
            has_password = any(field.get("type") == "password" for field in inputs)
            assert has_password == any(field.get("name") == "_private" for field in inputs), (
                f"{line}: {action}"
            )
            keys += own
    assert len(set(keys)) == len(keys) > 100


def test_no_template_posts_in_a_way_that_gets_no_key():
    """This reaches the forms that only some states of a page show."""
    for file in bundled.folder("templates").rglob("*.html"):
        assert set(re.findall(r"\w*method\s*=\s*\S{5}\"?", file.read_text(encoding="utf-8"))) <= {
            'method="post"',
            'method="get"',
        }, file
