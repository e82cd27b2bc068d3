from playwright.sync_api import expect

SURVEY = b"""Timestamp,The fox was [sly],The fox was [fast],How old are you?
5/6/2026 9:00,3,5,30
5/6/2026 9:07,4,4,41
"""


def test_one_tap_gives_a_survey_its_scale(page, project):
    page.goto(f"/projects/{project}/ratings/sheets")
    page.locator("input[type=file]").set_input_files(
        {"name": "Fox.csv", "mimeType": "text/csv", "buffer": SURVEY}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", name="Which scale did people see?")).to_be_visible()
    page.get_by_role("radio", name="1 to 5").check()
    expect(page.locator("#gist")).to_contain_text("scoring 75 out of 100")
    expect(page.locator("#found")).to_contain_text("How old are you?")
    page.get_by_role("radio", name="1 to 7").check()
    expect(page.locator("#gist")).to_contain_text("scoring 50 out of 100")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Fox has E = 8, 50%")).to_be_visible()


def test_a_later_exports_new_complaint_is_asked_about_and_added(page, project):
    first = "Timestamp,Sly (1-5),Fast (1-5)\n5/6/2026 9:00,3,3\n5/6/2026 9:07,5,5\n"
    later = first.replace("5)\n", "5),I got lost (1-5)\n") + "5/6/2026 9:20,4,4,2\n"
    for survey in (first, later):
        page.goto(f"/projects/{project}/ratings/sheets")
        page.locator("input[type=file]").set_input_files(
            {"name": "Fox.csv", "mimeType": "text/csv", "buffer": survey.encode()}
        )
        page.get_by_role("button", name="Preview").click()
        if survey is later:
            expect(page.get_by_role("heading", name="Which way is better?")).to_be_visible()
            page.wait_for_load_state()
            page.get_by_label("I got lost (1-5)").select_option("reversed")
            expect(page.locator("#found")).to_contain_text('importing adds "I got lost (1-5)"')
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("Imported")).to_be_visible()
    expect(page.get_by_text("Fox has E = 12, 75%")).to_be_visible()
