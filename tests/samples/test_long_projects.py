"""The pages of a project that has more builds than they show at once."""

import re

import pytest

from agentgauge.features.journals import evidence
from agentgauge.features.metrics import export, heatmaps, selection
from agentgauge.features.mlflow.matching import sides
from agentgauge.features.runs import arranging, runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.samples import older, windows
from agentgauge.store import blocks, memo
from tests.support.measuring import add_curve
from tests.support.projects import add_run, add_tree
from tests.support.ratings import Studio

BUILDS = 7


@pytest.fixture(autouse=True)
def nights(db, caller, project, monkeypatch):
    """Seven builds in windows of two. Speed falls from each to the next, and only the first two have `stalls`."""
    for name in ("WINDOW_VALUES", "FEWEST_BUILDS", "MOST_BUILDS"):
        monkeypatch.setattr(windows, name, 2)
    monkeypatch.setattr(blocks, "VARIANTS_A_BLOCK", 2)
    return [
        add_run(db, caller, project, f"b{n}", speed=1 - n / 10, **({"stalls": n} if n < 3 else {}))
        for n in range(1, BUILDS + 1)
    ]


def test_metrics_open_on_the_newest_builds_and_lead_to_the_older(site, project):
    page = site.get(f"/projects/{project}/metrics").text
    assert "Among the newest 2 of 7 builds, speed is highest in b6 (0.4) and lowest in b7 (0.3)." in page
    earlier = site.get(re.search(r'href="([^"]+)">Older builds', page)[1]).text
    assert "just before b6, speed is highest in b4 (0.6)" in earlier and "Newer builds" in earlier


def test_a_metric_that_only_old_builds_have_is_offered_and_shown(site, api, project):
    here = f"/projects/{project}"
    assert '<option value="stalls"' in site.get(f"{here}/metrics").text
    assert (
        "stalls is highest in b2 (2) and lowest in b1 (1)." in site.get(f"{here}/metrics?metric=stalls").text
    )
    assert [each["name"] for each in api.get(f"{here}/metrics").json()["items"]] == ["speed", "stalls"]
    assert "speed is 0.9 in" in site.get(f"{here}/metrics?metric=speed&run=1").text


def test_programs_and_exports_get_every_build(api, project, monkeypatch):
    monkeypatch.setattr(export, "_BUILDS_AT_ONCE", 3)
    here, names = f"/projects/{project}/metrics", [f"b{n}" for n in range(1, BUILDS + 1)]
    summary = api.get(f"{here}/summary?metric=speed").json()
    assert [each["variant"] for each in summary["standings"]] == names
    assert [
        row.split(",")[0] for row in api.get(f"{here}/export?metric=speed").text.splitlines()[1:]
    ] == names


def test_a_heatmap_says_when_it_leaves_builds_out(db, caller, project, api, monkeypatch):
    for n, (x, y) in enumerate(("aa", "ab", "ba", "bb", "aa"), start=8):
        add_curve(db, caller, project, f"b{n}", [n], parameters={"x": x, "y": y})
    address = f"/projects/{project}/metrics/heatmap?metric=depth&x=x&y=y"
    whole = api.get(address).json()
    assert (whole["cells"][0]["value"], "covers" in whole["finding"]) == (10, False)
    monkeypatch.setattr(heatmaps, "MOST_READ", 4)
    newest, earlier = api.get(address).json(), api.get(f"{address}&before=b12").json()
    assert newest["finding"].endswith("This covers the newest 4 of 12 builds.")
    assert (newest["cells"][0]["value"], earlier["cells"][0]["value"]) == (12, 8)


def test_the_starter_says_where_its_ranges_come_from_and_takes_an_old_metric(site, api, project):
    here = f"/projects/{project}/trees"
    assert "The ranges come from the newest 2 of 7 builds." in site.get(f"{here}/new").text
    speed, stalls = api.get(f"{here}/starter").json()["items"]
    assert (list(speed["means"]), speed["left_out"]) == (["b6", "b7"], None)
    assert (stalls["means"], stalls["left_out"]) == ({"b1": 1, "b2": 2}, "Only older builds have it")
    assert api.post(f"{here}/starter", json={"metrics": [{"metric": "stalls", "better": "lower"}]}).is_success


def test_the_editor_says_whose_values_it_draws(db, caller, project, site):
    address = f"/projects/{project}/trees/{add_tree(db, caller, project, speed=1, stalls=1).id}"
    assert "from 0.3 to 0.4 in the newest 2 of 7 builds." in site.get(f"{address}?node=Speed").text
    assert (
        "from 1 to 2 in the newest 2 of 7 builds and 2 older ones." in site.get(f"{address}?node=Stalls").text
    )


def test_ratings_and_journals_of_old_builds_are_found(db, caller, project, site, monkeypatch):
    studio = Studio(db, caller, project)
    studio.playtest("b1")
    studio.rate("b2", [1, 2, 3, 2, 1])
    names = older.metrics_of(db, caller, project_id=project).names
    assert {"rating.game.E", "journal.count.message"} <= set(names)
    assert "in b2." in site.get(f"/projects/{project}/metrics?metric=rating.game.E").text
    monkeypatch.setattr(evidence, "_VARIANTS_SEARCHED", 3)
    assert list(evidence.compare_newest(db, caller, project_id=project).journals) == ["b4", "b5", "b6", "b7"]
    for n in (1, 3, 4, 5):
        studio.rate(f"b{n}", [1, 1, 1, 1, 1])
    assert (
        "This covers the newest 2 of 5 builds with ratings." in site.get(f"/projects/{project}/ratings").text
    )
    assert len(studio.e()) == 5


def test_what_is_kept_for_blocks_of_builds_follows_every_edit(db, caller, project, nights):
    def seen():
        asked = {"project_id": project}
        services = (arranging.census, arranging.grouping, selection.scenarios, older.metrics_of)
        return [service(db, caller, **asked) for service in services], sides.others(db, project)

    def change(variant, **fields):
        variants.put(db, caller, project_id=project, name=variant, change=VariantUpdate(**fields))

    for edit in (
        lambda: add_curve(db, caller, project, "b3", [1], scenario="fog", parameters={"q": "1"}),
        lambda: runs.change(db, caller, run_id=nights[0], state="crashed"),
        lambda: runs.change(db, caller, run_id=nights[1], left_out=True),
        lambda: change("b1", left_out=True),
        lambda: change("b4", name="b4a"),
        lambda: arranging.regroup(db, caller, project_id=project, by=["q"]),
        lambda: arranging.restore(db, caller, project_id=project),
    ):
        before = seen()
        edit()
        kept = seen()
        memo.forget(db)
        assert before != kept == seen()


def test_a_mistyped_name_starts_no_rating_and_makes_no_variant(db, caller, project, site):
    def start(**fields):
        return site.post(f"/projects/{project}/ratings/new", data=fields)

    before = variants.names(db, caller, project_id=project)
    refused = start(variant="bb1")
    assert (refused.status_code, "Did you mean" in refused.text) == (422, True)
    assert variants.names(db, caller, project_id=project) == before
    start(variant="b1", new_variant="bb1")
    assert set(variants.names(db, caller, project_id=project)) == {*before, "bb1"}


@pytest.mark.slow
def test_no_picker_lists_thousands_of_builds(db, project, site):
    with db.write() as session:
        for n in range(8, 501):
            variants.ensure(session, project, f"b{n}")
    for page in ("runs", "metrics", "ratings/new", "ratings/answers", "ratings/invitations"):
        text = site.get(f"/projects/{project}/{page}").text
        assert 'value="b500"' in text and 'value="b100"' not in text
    assert "b1</span>" in site.get(f"/projects/{project}/runs?variant=b1").text
