import pytest

from tests.access.world import new_world, our


@pytest.fixture
def named():
    """Gives each thing in our project its name."""
    return our


@pytest.fixture
def world(connect, db, settings, named):
    with new_world(connect, db, settings, named) as world:
        yield world
