from agentgauge.features.ratings import rubrics
from agentgauge.rating.library import GAME
from tests.support.pinboard import Pinboard
from tests.support.ratings import Studio


def test_a_pin_keeps_its_rubric_and_takes_in_its_new_ratings(api, db, caller, project):
    studio, board = Studio(db, caller, project), Pinboard(api, project)
    studio.rate("Hare", [3, 3, 3, 3, 3])
    board.pin("/ratings", "bars")
    studio.rate("Fox", [1, 1, 1, 1, 1])
    other = studio.call(rubrics.create, rubric=GAME.model_copy(update={"key": "mood", "name": "Mood"})).rubric
    studio.rate("Owl", [2, 2, 2, 2, 2], rubric=other)
    board.pin("/ratings", "bars")
    assert [columns[1:] for columns in board.shown("columns")] == [["Hare", "Fox"], ["Owl"]]
