from tests.support.pinboard import Pinboard
from tests.support.projects import add_rivals, add_tree


def test_the_overviews_ranking_keeps_its_tree(api, site, db, caller, project):
    first = add_rivals(db, caller, project)
    board = Pinboard(api, project)
    board.pin("", "ranking-chart")
    add_tree(db, caller, project, care=1)
    board.pin("", "ranking-chart")
    assert [rows[0][0] for rows in board.shown("rows")] == ["Hare", "Tortoise"]
    page = site.get(board.panels()[0]["address"]).text
    assert "Hare is better than Tortoise" in page and f"/verdict?tree={first.id}" in page
