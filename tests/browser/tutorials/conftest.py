"""A module here follows the tutorial of its name, against the server that the tutorial itself starts."""

import pytest

from tests.support.manual import ROOT, Reader


@pytest.fixture
def tutorial(request, tmp_path):
    """The test fails if it leaves one of the tutorial's commands unrun."""
    name = request.path.stem.removeprefix("test_").replace("_", "-")
    with Reader(ROOT / "docs/tutorials" / f"{name}.md", tmp_path) as reader:
        yield reader
    assert reader.waiting == []


@pytest.fixture
def url(tutorial):
    return tutorial.url


@pytest.fixture
def sign_in_link(tutorial):
    return tutorial.sign_in_link
