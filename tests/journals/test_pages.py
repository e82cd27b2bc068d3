import re

from agentgauge.features.journals import journals
from agentgauge.features.journals import rules as journal_rules
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs
from tests.journal.makers import DOCK, event


def shown_lines(page):
    return [int(line) for line in re.findall(r'<li id="line-(\d+)"', page.text)]


def add_run(db, caller, project, events):
    run = runs.start(db, caller, project_id=project, variant="<i>v1</i>")
    journals.record(db, caller, run_id=run, events=events)
    return run


def test_every_filter_and_line_has_an_address_and_text_stays_text(site, db, caller, project):
    home = f"/projects/{project}/journals"
    assert "No journals yet" in site.get(home).text
    at = f"{home}/{add_run(db, caller, project, DOCK + [event(130, '<u>Gull', 'cry')] * 60)}"
    assert "has 1 journal" in site.get(home).text
    page = site.get(at)
    assert "74 events of 3 agents" in page.text
    assert not re.search("<b>third|<i>v1|<u>Gull", page.text)
    assert shown_lines(site.get(at, params={"agent": "Pilot", "kind": "message"})) == [7, 12]
    assert shown_lines(site.get(at, params={"line": 70})) == list(range(51, 75))
    assert shown_lines(site.get(at, params={"line": 70, "offset": 0})) == list(range(1, 51))
    assert [site.get(at, params=query).status_code for query in ({"line": 75}, {"outcome": "x"})] == [
        404,
        422,
    ]
    elsewhere = projects.create(db, caller, name="Elsewhere").id
    assert site.get(at.replace(home, f"/projects/{elsewhere}/journals")).status_code == 404
    for bare in (
        [{"kind": "storm"}],
        [{"tick": 3, "agent": "Ann", "text": "Hi"}],
        [{"text": "Hi", "to": "Bo"}],
    ):
        assert shown_lines(site.get(f"{home}/{add_run(db, caller, project, bare)}")) == [1]


def test_the_list_sets_the_newest_variants_side_by_side_without_the_runs_left_out(site, db, caller, project):
    for variant, achieved in (("Old", False), ("New", True), ("New", False)):
        run = runs.start(db, caller, project_id=project, variant=variant)
        journals.record(db, caller, run_id=run, events=[event(0, "Ann", "goal", achieved=achieved)])
    home = f"/projects/{project}/journals"
    assert "New and Old differ most in goals achieved: 50% against 0%" in site.get(home).text
    runs.change(db, caller, run_id=run, left_out=True)
    assert "100% against 0%" in site.get(home).text


def test_tags_and_settings_work_without_scripts_and_a_refusal_keeps_what_was_typed(site, db, caller, project):
    home = f"/projects/{project}/journals"
    tag = f"{home}/{add_run(db, caller, project, DOCK)}/interactions/7"
    assert "Time on conflict" in site.post(tag, data={"goal": "conflict", "seen": ""}).text
    assert site.post(tag, data={"goal": "information", "seen": ""}).status_code == 409

    form = dict(re.findall(r'name="([\w.]+)" value="([^"]*)"', site.get(f"{home}/settings").text))
    refused = site.post(f"{home}/settings", data=form | {"gap": "7.5", "thresholds.impact.medium": "95"})
    assert (refused.status_code, 'value="7.5"' in refused.text, "aria-invalid" in refused.text) == (
        422,
        True,
        True,
    )
    site.post(
        f"{home}/settings", data=form | {"gap": "7.5", "thresholds.impact.medium": "20", "players": "Hero"}
    )
    rules = journal_rules.get(db, caller, project_id=project)
    assert (rules.gap, rules.players, rules.threshold("impact").medium) == (7.5, ("Hero",), 0.2)
    site.post(f"{home}/settings", data={"revision": 1, "reset": ""})
    assert journal_rules.get(db, caller, project_id=project).gap == 30


def test_a_field_that_is_null_is_not_shown(site, project):
    log = '{"agent": "Ann", "kind": "wave", "zone": "Inn", "mount": null}'
    preview = site.post(f"/projects/{project}/imports", files={"file": ("inn.jsonl", log)}).text
    assert "zone: Inn" in preview and "mount: None" not in preview
