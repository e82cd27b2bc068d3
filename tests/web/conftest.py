"""A dashboard whose comment form the tests of forms send."""

import pytest

from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.dashboards import boards
from agentgauge.store.paging import Window
from tests.support.forms import visit


@pytest.fixture
def board(db, caller, project):
    return boards.create(db, caller, project_id=project, name="Weekly").id


@pytest.fixture
def dashboard(site, project, board):
    return visit(site, f"/projects/{project}/dashboards/{board}")


@pytest.fixture
def said(db, caller, project, board):
    def texts():
        thread = comments.thread(db, caller, project_id=project, topic=CommentTopic(board), window=Window())
        return [comment.text for comment in reversed(thread.comments.items)]

    return texts
