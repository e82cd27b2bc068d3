import html
import re

import pytest

from agentgauge.charts.sweeps.tabs import TABS
from agentgauge.features.projects import projects
from agentgauge.features.sweeps import lifecycle
from agentgauge.store.paging import Window
from tests.support.programs import eventually
from tests.support.sweeps import SMALL

FORM = {**SMALL, "modes": ["direct", "isolated"], "seed": 0, "leader": "oracle"}


def test_every_view_and_form_works_without_scripts(site, db, caller, project):
    sweeps = f"/projects/{project}/sweeps"
    home = site.post(sweeps, data={**FORM, "side": "12,14", "name": "<b>Ants</b>"}).url.path
    eventually(lambda: "Add repeats" in site.get(home).text)
    for view in (each for each in TABS if each.key != "comparison"):
        page = site.get(home, params={"view": view.key, "side": 14}).text
        assert 'class="empty"' not in page
        assert "<b>Ants" not in page
        address = re.search(r'href="([^"]+)" download>This analysis', page)[1].replace("&amp;", "&")
        assert len(site.get(address).text.splitlines()) > 1

    refused = site.post(f"{home}/resume", data={"repeats": "50"})
    assert "70 repeats already" in refused.text
    assert 'value="50"' in refused.text
    cell = f"{home}/cell?mode=direct&observation=1&communication=2"
    assert "cannot be empty" in site.post(cell, data={"variant": " "}).text
    assert "Attached to Bees" in site.post(cell, data={"variant": "Bees"}).text

    elsewhere = projects.create(db, caller, name="Elsewhere").id
    assert site.get(home.replace(sweeps, f"/projects/{elsewhere}/sweeps")).status_code == 404
    assert "Deleted sweeps" in site.post(f"{home}/delete").text
    assert "Bees" in site.post(f"{home}/restore").text


def test_a_sweep_opens_on_its_own_target_and_keeps_another_that_the_reader_tries(site, project):
    sweeps = f"/projects/{project}/sweeps"
    refused = site.post(sweeps, data={**FORM, "target_score": "0.3", "observation_cost": "-1"})
    assert "The sensor cost must be" in refused.text
    home = site.post(sweeps, data={**FORM, "target_score": "0.3", "observation_cost": "2"}).url.path
    eventually(lambda: "Add repeats" in site.get(home).text)
    assert all(
        "for 5 agents to score 0.3 is" in site.get(page).text for page in (home, sweeps, f"{home}/report")
    )

    other = site.get(home, params={"target_score": 0.99}).text
    assert "no sure way for 5 agents to score 0.99" in other
    resume = html.unescape(re.search(r'action="([^"]+/resume[^"]*)"', other)[1])
    assert "to score 0.99" in site.post(resume, data={"repeats": "80"}).text


@pytest.mark.parametrize("overrides", [{"job_workers": 0}])
def test_a_large_sweep_shows_its_time_first_and_a_bad_one_keeps_what_was_typed(site, db, caller, project):
    sweeps = f"/projects/{project}/sweeps"
    refused = site.post(sweeps, data={**FORM, "observation": "2-40"})
    assert "from 1 to 5 at side 12" in refused.text
    assert 'value="2-40"' in refused.text

    large = {**FORM, "agents": 1000, "iterations": 10_000, "repeats": 50_000}
    asked = site.post(sweeps, data=large).text
    assert "This would take about" in asked
    assert lifecycle.list_sweeps(db, caller, project_id=project, window=Window()).total == 0
    again = {"confirmed": ""}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', asked):
        again.setdefault(name, []).append(value)
    waiting = site.post(sweeps, data=again)
    assert "Waiting for its turn" in waiting.text
    assert "Direct talk and isolated agents" in waiting.text
    views = set(re.findall(r"\?view=(\w+)", waiting.text))
    assert len(views) == 10 and all(
        site.get(waiting.url.path, params={"view": view}).is_success for view in views
    )
    assert site.get(f"{waiting.url.path}/report").is_success
    assert "Resume" in site.post(f"{waiting.url.path}/stop").text
