"""History on a project that has more builds than it shows at once."""

import html
import re

import pytest

from agentgauge.features.history import history
from agentgauge.features.summaries.wishes import hearing
from agentgauge.scoring.builds import past
from tests.support.long_projects import Build, add_long_project, shrink
from tests.support.pinboard import Pinboard

pytestmark = pytest.mark.slow


@pytest.fixture
def add(db, caller, project, monkeypatch):
    """Add nights with these means. History shows 16 of them at once."""
    shrink(monkeypatch, window=6)
    monkeypatch.setattr(past, "MOST_PERIODS", 20)

    def add(means, traits=lambda number: {}):
        builds = {
            f"night {number}": Build(mean, **{"seeds": (0, 1, 2)} | traits(number))
            for number, mean in enumerate(means, 1)
        }
        add_long_project(db, caller, project, builds)

    return add


@pytest.fixture
def get(api, project):
    return lambda **query: api.get(f"/projects/{project}/history", params=query).raise_for_status().json()


def test_a_calm_history_says_what_it_covers_and_pages_through_all_builds(add, get, api, project):
    add([0.5] * 40)
    found = get()
    assert found["history"]["headline"] == (
        "Overall has not dropped beyond noise in the newest 16 of 40 builds. "
        "The whole history shows no lasting drop or slide."
    )
    assert [period["builds"] for period in found["whole"]["periods"]] == [2] * 20
    seen = set(found["history"]["variants"])
    while found["whole"]["older"]:
        found = get(before=found["whole"]["older"])
        seen.update(found["history"]["variants"])
    assert len(seen) == 40
    for before in ("night 1", "night 0"):
        assert api.get(f"/projects/{project}/history", params={"before": before}).status_code == 404


def test_a_drop_at_the_edge_of_the_window_is_found(add, get):
    add([0.5] * 34 + [0.3] * 6)
    headline = get()["history"]["headline"]
    assert headline.startswith("In the newest 16 of 40 builds, Overall first dropped in night 35,")
    assert "come back" not in headline


def test_an_old_drop_that_stands_is_named_and_a_click_away(add, get, site, api, db, caller, project):
    add([0.5] * 15 + [0.3] * 35)
    history.pin_baseline(db, caller, project_id=project, name="night 2")
    assert get()["history"]["loss"]["began"] == "night 16"
    page = html.unescape(site.get(f"/projects/{project}/history").text)
    assert re.search(r"<h1[^>]*>([^:]+)", page)[1] == "Overall dropped in night 16, and has not come back"
    assert '<option value="night 2" selected>' in page
    assert '<option value="night 3"' not in page
    there = re.search(r'id="loss" href="([^"]+)"', page)[1]
    assert "Overall first dropped in night 16," in site.get(there).text

    board = Pinboard(api, project)
    board.pin(there.removeprefix(f"/projects/{project}"), "line")
    board.pin("/history", "whole")
    line, whole = board.shown("rows")
    assert (line[0][0], whole[-1][:3]) == ("night 18", ["night 1", "night 3", 3])


def test_a_drop_among_the_first_builds_is_named(add, get):
    add([0.8] * 4 + [0.5] * 116)
    assert get()["history"]["loss"]["began"] == "night 5"


def test_a_history_with_few_scores_gets_no_all_clear(add, get):
    add([0.8] * 10 + [0.3] * 20, lambda number: {"metrics": ("c",)} if number % 3 else {})
    assert get()["history"]["headline"].endswith("to search the whole history for a lasting drop.")


def test_a_slow_slide_is_named(add, get):
    add([0.5 - 0.0012 * max(number - 20, 0) for number in range(100)])
    loss = get()["history"]["loss"]
    assert loss["slid_until"]
    assert 10 <= int(loss["began"].split()[1]) <= 35


def test_an_old_drop_that_came_back_is_no_loss(add, get):
    add([0.5] * 14 + [0.3] * 12 + [0.5] * 24)
    assert get()["history"]["loss"] is None


def test_harder_seeds_are_no_loss(add, get):
    hardness = {seed: 0.04 * seed for seed in range(8)}
    add(
        [0.7] * 50,
        lambda number: {"seeds": range(5 if number < 16 else 8), "hardness": hardness, "noise": 0.005},
    )
    found = get()["history"]
    assert (found["loss"], "their runs cannot tell" in found["headline"]) == (None, True)


def test_while_summaries_are_made_it_claims_only_what_it_knows(add, db, caller, project):
    add([0.5] * 15 + [0.3] * 35)
    with hearing(db):
        early = history.get(db, caller, project_id=project, wait=False)
        assert (early.whole.pending, early.whole.periods) == (50, ())
        assert early.history.headline.endswith(
            "still being summed up, and may hold a drop that never came back."
        )
        assert history.get(db, caller, project_id=project).history.loss.began == "night 16"
