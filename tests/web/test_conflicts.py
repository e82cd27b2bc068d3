"""Two people edit one thing, and neither change is lost unseen."""

import pytest

from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.store.paging import Window
from tests.support.forms import visit
from tests.support.projects import add_rivals


@pytest.fixture
def rivals(db, caller, project):
    """The variants as they are now, by name."""
    add_rivals(db, caller, project)
    return lambda: {
        each.name: each
        for each in variants.list_variants(db, caller, project_id=project, window=Window()).items
    }


def test_changes_to_different_settings_both_stand(site, db, caller, project):
    mine, theirs = (visit(site, f"/projects/{project}/settings") for _ in range(2))
    theirs.press("Save", description="Their words")
    refused = mine.press("Save", name="Dock")
    assert refused.status == 409
    assert "Their words This was changed while you were editing." in refused.text
    refused.press("Save")
    saved = projects.get(db, caller, project_id=project)
    assert (saved.name, saved.description) == ("Dock", "Their words")


def test_a_setting_that_both_changed_shows_both(site, db, caller, project):
    mine, theirs = (visit(site, f"/projects/{project}/settings") for _ in range(2))
    theirs.press("Save", description="Their <words>")
    refused = mine.press("Save", description="My words")
    assert "My words Yours would replace what was saved meanwhile: Their <words>" in refused.text
    refused.press("Save")
    assert projects.get(db, caller, project_id=project).description == "My words"


def test_a_refusal_for_another_cause_does_not_hide_the_others_change(site, project, rivals):
    mine, theirs = (visit(site, f"/projects/{project}/variants/{rivals()['Hare'].id}") for _ in range(2))
    theirs.press("Save", commit="abc123", left_out="on")
    refused = mine.press("Save", note="Mine", date="soon")
    assert refused.status == 422
    refused.press("Save", date="2026-03-01T22:30")
    hare = rivals()["Hare"]
    assert (hare.commit, hare.left_out, hare.note) == ("abc123", True, "Mine")


def test_an_open_form_does_not_take_back_a_pin_that_has_moved(site, db, caller, project, rivals):
    variants.change(db, caller, variant_id=rivals()["Hare"].id, change=VariantUpdate(is_baseline=True))
    mine = visit(site, f"/projects/{project}/variants/{rivals()['Hare'].id}")
    variants.change(db, caller, variant_id=rivals()["Tortoise"].id, change=VariantUpdate(is_baseline=True))
    mine.press("Save", note="Mine").press("Save")
    assert (rivals()["Hare"].note, rivals()["Tortoise"].is_baseline) == ("Mine", True)


def test_a_refused_order_of_builds_undoes_nobodys_mark(site, db, caller, project, rivals):
    hare, mine = rivals()["Hare"].id, visit(site, f"/projects/{project}/builds")
    variants.change(db, caller, variant_id=hare, change=VariantUpdate(left_out=True))
    field = f"position-{hare}"
    assert mine.press("Save", {field: "first"}).press("Save", {field: mine.value(field)}).status == 200
    assert rivals()["Hare"].left_out


@pytest.mark.parametrize(
    ("address", "button", "ours", "other"),
    [
        ("journals/settings", "Save", {"players": "Mira"}, {"gap": "77"}),
        ("ratings/rubrics", "Save the traits", {}, {"agents": "12"}),
        (
            "ratings/rubrics/game/weights",
            "Save the weights",
            {"criteria.0.weight": "0.25"},
            {"criteria.1.weight": "0.75"},
        ),
    ],
)
def test_other_forms_with_a_revision_keep_both_changes(site, project, address, button, ours, other):
    mine, theirs = (visit(site, f"/projects/{project}/{address}") for _ in range(2))
    theirs.press(button, other)
    refused = mine.press(button, ours)
    assert (refused.status, refused.press(button).status) == (409, 200)
    saved = visit(site, mine.url)
    assert {name: saved.value(name) for name in ours | other} == ours | other


def test_the_rubrics_editor_lists_the_others_changes(site, project):
    mine, theirs = (visit(site, f"/projects/{project}/ratings/rubrics/game/edit") for _ in range(2))
    theirs.press("Save the rubric", {"criteria.1.question": "Do they know?", "name": "Theirs"})
    refused = mine.press("Save the rubric", description="Mine")
    assert (refused.status, refused.value("description")) == (409, "Mine")
    assert "The name is now “Theirs”." in refused.text
    assert "is now “Do they know?”." in refused.text
