import pytest

from tests.formats.ratings.plans import by_row, roles

SLY = (1, 5, 4, 2)


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("Foxes (1-5; lower scores are better)", "reversed"),
        ("Foxes (higher = worse)", "reversed"),
        ("Difficulty (higher is better)", "question"),
        ("Foxes (rev.)", "undecided"),
        ("Foxes (1 = great, 5 = meh)", "undecided"),
        ("Foxes (1 = gripping, 5 = dull)", "undecided"),
        ("The foxes were cheating", "undecided"),
        ("The foxes were unresponsive", "undecided"),
        ("The foxes were understandable", "question"),
        ("Foxes (1 = hated them, 5 = loved them)", "question"),
    ],
)
def test_a_stated_direction_is_followed_and_a_hinted_one_is_asked_about(plan_of, heading, role):
    assert roles(plan_of(["rater", heading], by_row("kmno", SLY))) == ["rater", role]
