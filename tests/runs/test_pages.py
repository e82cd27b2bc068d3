import re

from agentgauge.features.runs import runs


def listed(reply):
    return re.findall(r'aria-label="Tick .*? of (.*?)"', reply.text)


def test_the_runs_that_crashed_are_found_and_stay_in_view_while_they_are_left_out(site, db, caller, project):
    here, made = f"/projects/{project}/runs", {}
    for night in range(12):
        made[night] = runs.start(db, caller, project_id=project, variant=f"night {night}")
        runs.change(db, caller, run_id=made[night], state="finished" if night % 5 else "crashed")
    assert site.get(here).text.count('name="revision"') == 8

    crashed = site.get(here, params={"variant": "", "state": "crashed"})
    assert listed(crashed) == ["night 10", "night 5", "night 0"]
    action = re.search(r'id="chosen"[^>]* action="([^"]+)"', crashed.text)[1]
    after = site.post(action, data={"runs": [made[0], made[5]], "action": "leave-out"})
    assert listed(after) == listed(crashed) and "Verdicts leave out 2" in after.text


def test_a_variants_page_leads_to_its_evidence(site, db, caller, project):
    for variant in ("a & b", "a & b", "c"):
        run = runs.get(db, caller, run_id=runs.start(db, caller, project_id=project, variant=variant))
    page = site.get(f"/projects/{project}/variants/{run.variant_id - 1}").text
    assert listed(site.get(re.search(r'href="([^"]+)">2 runs', page)[1])) == ["a &amp; b"] * 2
