import pytest

from tests.support.ratings import Studio


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)
