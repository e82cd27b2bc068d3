import pytest

from tests.support.choices import SKILLS, play
from tests.support.ratings import Studio


@pytest.fixture
def studio(db, caller, project):
    """A project with a journal of each of three variants."""
    studio = Studio(db, caller, project)
    for variant in SKILLS:
        play(studio, variant)
    return studio
