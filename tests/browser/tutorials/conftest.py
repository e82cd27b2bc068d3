"""A module here follows the tutorial of its name, against the server that the tutorial itself starts."""

import pytest

from tests.support.tutorials import Tutorial


@pytest.fixture
def tutorial(request, tmp_path):
    """The test fails if it leaves one of the tutorial's commands unrun."""
    tutorial = Tutorial(request.path.stem.removeprefix("test_").replace("_", "-"), tmp_path)
    with tutorial.serving():
        yield tutorial
    assert tutorial.waiting == []


@pytest.fixture
def url(tutorial):
    return tutorial.url


@pytest.fixture
def sign_in_link(tutorial):
    return tutorial.sign_in_link
