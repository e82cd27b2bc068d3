import re

from playwright.sync_api import expect

from agentgauge.features.trees import trees
from tests.support.projects import add_rivals, add_tree, add_variant


def outline(page):
    return page.locator(".line .name")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("#editor[aria-busy]")).to_have_count(0)


def test_a_two_level_tree_is_built_by_clicking_and_a_weight_flips_the_winner(page, db, caller, project):
    add_variant(db, caller, project, "Tortoise", speed=0.3, range=0.2, collisions=0.02)
    add_variant(db, caller, project, "Hare", speed=0.9, range=0.8, collisions=0.98)
    page.goto(f"/projects/{project}/trees")
    page.get_by_role("link", name="Build one by hand").click()
    expect(page.locator("#metrics option")).to_have_count(3)
    for group, metrics in (("Pace", ("speed", "range")), ("Safety", ("collisions",))):
        press(page, "Overall empty" if group == "Pace" else "Overall")
        press(page, "Add group")
        page.keyboard.type(group)
        for metric in metrics:
            page.get_by_label("Metric to add").fill(metric)
            press(page, "Add metric")
            if metric != "collisions":
                press(page, "↑ Higher is better")
    expect(outline(page)).to_have_text(["Overall", "Pace", "speed", "range", "Safety", "collisions"])
    expect(page.locator("#spread")).to_contain_text("Lower is better")
    expect(page.locator("#scale-chart .point")).to_have_count(10)

    answer = page.locator("#score .answer")
    expect(answer).to_contain_text("Tortoise is better than Hare")
    press(page, "Pace")
    flip = float(re.search(r"up to ([\d.]+), then Hare", page.locator("#flips").inner_text())[1])
    slider = page.get_by_role("slider")
    slider.fill(f"{flip - 0.1:.1f}".removesuffix(".0"))
    expect(page.locator("#flips")).to_contain_text(f"{round(flip - 0.1, 1):g}, which is")
    expect(page.locator("#score li").first).to_contain_text("Tortoise")
    slider.fill(f"{flip + 0.4:.1f}".removesuffix(".0"))
    expect(answer).to_contain_text("Hare is better than Tortoise")

    press(page, "Save")
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    page.get_by_role("link", name="Full verdict").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Hare is better than Tortoise")


def test_nodes_are_moved_by_keyboard_by_dragging_and_by_menu(page, db, caller, project):
    stored = add_tree(db, caller, project, a=1, b=1, c=1)
    page.goto(f"/projects/{project}/trees/{stored.id}")
    outline(page).first.focus()
    for key in ("ArrowDown", "Alt+ArrowDown"):
        page.keyboard.press(key)
    expect(outline(page)).to_have_text(["Overall", "B", "A", "C"])
    expect(outline(page).nth(2)).to_be_focused()
    page.keyboard.press("Control+z")
    expect(outline(page)).to_have_text(["Overall", "A", "B", "C"])

    press(page, "Add group")
    outline(page).nth(1).drag_to(outline(page).nth(4))
    expect(outline(page)).to_have_text(["Overall", "B", "C", "New group", "A"])
    press(page, "B")
    page.get_by_text("Move into").click()
    page.locator(".placing").get_by_role("button", name="New group").click()
    expect(outline(page)).to_have_text(["Overall", "C", "New group", "A", "B"])
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    assert len(trees.get(db, caller, tree_id=stored.id).tree.find("New group").children) == 2


def test_a_mistake_is_shown_as_it_is_typed_and_unsaved_work_is_guarded(page, db, caller, project):
    page.goto(f"/projects/{project}/trees/{add_rivals(db, caller, project).id}?node=Speed")
    best = page.get_by_label("Best", exact=True)
    best.fill("0")
    expect(page.locator("#fault")).to_contain_text("They must differ")
    best.fill("9")
    expect(page.locator("#score")).to_contain_text("Tortoise is better than Hare")
    expect(page.locator("#fault")).to_be_hidden()
    expect(best).to_be_focused()

    page.locator("#scale").select_option("target")
    expect(best).to_be_hidden()
    expect(page.get_by_label("Tolerance")).to_be_visible()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_role("heading", name="Version 1")).to_be_visible()
    assert asked == ["beforeunload"]


def test_pairwise_weights_follow_the_answers(page, db, caller, project):
    page.goto(f"/projects/{project}/trees/{add_rivals(db, caller, project).id}/weights")
    page.get_by_label("Speed or Care?").select_option(label="Care, 4×")
    expect(page.locator("#result")).to_contain_text("80%")
    page.get_by_role("button", name="Use these weights").click()
    expect(page.locator("#score")).to_contain_text("Tortoise is better than Hare")


def test_one_click_gives_all_unknown_metrics_a_direction(page, db, caller, project):
    add_variant(db, caller, project, "Tortoise", pong=9, qbert=2, zaxxon=30)
    add_variant(db, caller, project, "Hare", pong=3, qbert=1, zaxxon=5)
    page.goto(f"/projects/{project}/trees/new")
    page.get_by_role("button", name="All higher").click()
    page.get_by_role("button", name="See the verdict").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Tortoise is better than Hare")
    expect(page.get_by_text("Which way is better?")).to_have_count(0)


def test_the_starter_ticks_a_metric_whose_direction_is_set(page, db, caller, project):
    add_variant(db, caller, project, "Tortoise", score=9, elapsed=50)
    add_variant(db, caller, project, "Hare", score=3, elapsed=5)
    page.goto(f"/projects/{project}/trees/new")
    page.get_by_role("checkbox", name="score").uncheck()
    page.get_by_text("1 other metric").click()
    page.get_by_role("radiogroup", name="elapsed").get_by_label("Lower").check()
    page.get_by_role("button", name="See the verdict").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Hare is better than Tortoise")
