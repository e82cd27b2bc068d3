"""Every route is tried by every kind of caller. The rules are in rules/."""

import re
from html.parser import HTMLParser
from itertools import product

import pytest

from agentgauge import bundled
from agentgauge.server import create_app
from agentgauge.settings import Settings
from tests.access.table import LINES, LINKS, NOBODIES, OK
from tests.access.world import new_world
from tests.support.clients import in_process
from tests.support.routes import served

# The library is for everybody with an account, and says who added each tree.
OUR_WORDS = re.compile(r"Our (?!library|account)\w+")
FORM_KEY = re.compile(r'name="_once" value="\w+"')
OUTSIDE = (*NOBODIES, "outsider", "other token")
# Whoever is let in to read may leave figures there for the next reader.
CACHES = {"journal_caches", "series", "sketches"}
SECRETS = [key for keys, _ in LINKS.values() for key in keys]


@pytest.fixture(scope="module")
def shared_world(new_database, tmp_path_factory):
    settings = Settings(database_url=new_database(), data_folder=tmp_path_factory.mktemp("world") / "data")
    app = create_app(settings)
    with in_process(app) as connect, new_world(connect, app.state.db, settings) as world:
        yield world


@pytest.fixture
def world(shared_world):
    """Stocking a world takes seconds, so these tests share one, and each gets it as it was stocked."""
    shared_world.keeper.put_back()
    return shared_world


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


def test_every_route_has_a_rule_and_every_rule_a_route(settings):
    routes = served(create_app(settings))
    ruled = {line.route for line in LINES}
    assert routes - ruled == {("HEAD", "/openapi.json")}
    assert ruled - routes == set()


def test_every_route_refuses_all_but_those_whom_its_rule_names(world):
    walks = ((line, _walk_link if line.rule in LINKS else _walk) for line in LINES)
    _none([f"{line}: {fault}" for line, walk in walks for fault in walk(world, line)])


@pytest.mark.slow
def test_every_route_lets_in_those_whom_its_rule_names(world):
    _none([f"{line}: {fault}" for line in LINES for fault in _admitted(world, line)])


def test_nothing_is_reached_through_another_projects_address(world):
    """Not even by the owner of both. Where the path names the thing, that is a 404."""
    _none([f"{line}: {fault}" for line in LINES for fault in _cross(world, line)])


def test_every_write_from_another_origin_is_refused(world):
    faults = []
    for line in (line for line in LINES if line.method != "GET"):
        for foreign in ({"Origin": "http://other.invalid"}, {"Sec-Fetch-Site": "cross-site"}):
            reply = world.send(line, "owner", headers=foreign)
            if reply.status_code != 403 or "another site" not in reply.text:
                faults.append(f"{line} with {foreign}: {_told(reply)}")
    _none(faults)
    assert world.keeper.put_back() == []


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


def _walk(world, line):
    for who, status in line.answers.items():
        if status is not OK:
            reply = world.send(line, who)
            yield from _refused(reply, status, who)
            if status == 404 and who in OUTSIDE:
                yield from _like_unused(world, line, who, reply, {}, [*line.ids, "project", "mlflow_run"])
    if changed := world.keeper.put_back():
        yield f"a refused request changed {changed}"


def _walk_link(world, line):
    """Yield the faults of a route that a link opens. Only the secret counts, so it does not help to be the owner."""
    fitting, status = LINKS[line.rule]
    own = line.path_keys[0]
    for who in ("stranger", "owner"):
        for secret in (world.ours[key] for key in SECRETS if key not in fitting):
            reply = world.send(line, who, {own: secret})
            yield from _refused(reply, status, who)
            yield from _like_unused(world, line, who, reply, {own: secret}, [own])
    if changed := world.keeper.put_back():
        yield f"a refused request changed {changed}"


def _refused(reply, status, who):
    if reply.status_code != status:
        yield f"{who} should get {status}, not {_told(reply)}"
    if who in OUTSIDE:
        yield from _leaks(reply, who)


def _admitted(world, line):
    callers = (
        ["stranger"] if line.rule in LINKS else [who for who, status in line.answers.items() if status is OK]
    )
    for who in callers:
        reply = world.send(line, who)
        if not (reply.status_code == line.status if line.status else reply.status_code < 400):
            yield f"{who} should get in, not {_told(reply)}"
        if who in OUTSIDE and line.method == "GET" and line.rule not in LINKS:
            yield from _leaks(reply, who)
        if line.method != "GET":
            changed = set(world.keeper.put_back()) - CACHES
            if changed and who == "reading token" and line.rule != "anyone":
                yield f"{who} changed {changed}"
    if (changed := set(world.keeper.put_back()) - CACHES) and line.rule != "sign-in-link":
        yield f"reading changed {changed}"


def _cross(world, line):
    """Yield the faults of asking at their project's address, with one id of ours at a time."""
    askers, children = (
        (["stranger"], line.ids) if line.rule in LINKS else (["owner", "outsider"], line.ids[1:])
    )
    for key, who in product(children, askers):
        mixed = world.theirs | {key: world.ours[key]}
        reply = world.send(line, who, mixed)
        if changed := set(world.keeper.put_back()) - CACHES:
            yield f"with our {key}, {who} changed {changed}"
        if key in line.path_keys and reply.status_code != 404:
            yield f"with our {key}, {who} should get 404, not {_told(reply)}"
        if who != "owner":
            yield from _leaks(reply, who)
            if reply.is_error:
                yield from _like_unused(world, line, who, reply, mixed, [key])


def _leaks(reply, who):
    asked = str(reply.request.url.params.multi_items())
    if told := [words for words in OUR_WORDS.findall(reply.text) if words not in asked]:
        yield f"{who} is told {told[:3]}"


def _like_unused(world, line, who, reply, changed, keys):
    """The reply must be the one that ids which were never used get, but for those ids."""
    real = world.ours | changed
    unused = {key: _unused(key, real[key], 987_654_300 + place) for place, key in enumerate(keys)}
    other = world.send(line, who, changed | unused)
    text = other.text
    for key, value in unused.items():
        text = text.replace(str(value), str(real[key]))
        if key == "mlflow_run":
            text = text.replace(str(int(value[:8], 16)), str(int(real[key][:8], 16)))
    if (other.status_code, FORM_KEY.sub("", text)) != (reply.status_code, FORM_KEY.sub("", reply.text)):
        yield f"{who} can tell {_told(reply)} from the unused {_told(other)}"


def _unused(key, real, number):
    """Make an id or a name that nothing has.

    MLflow's id of a run starts with ours, in hexadecimal. A name stays as near to the others as it was.
    """
    if key == "project":
        return real.replace("Our", "Oar")
    return f"{number:08x}".ljust(32, "0") if isinstance(real, str) else number


def _told(reply):
    main = re.sub(r"<[^>]*>", " ", reply.text.rpartition("<main")[2].partition(">")[2]) or reply.text
    alert = re.search(r'role="alert"[^>]*>(.*?)</(?:p|div)>', reply.text, re.DOTALL)
    return f"{reply.status_code} {' '.join((alert[1] if alert else main).split())[:160]}"


def _none(faults):
    assert not faults, "\n".join(faults)
