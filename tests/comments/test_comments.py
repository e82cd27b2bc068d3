import pytest

from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound, TooLarge
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.dashboards import boards
from agentgauge.features.projects import projects
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.store.paging import Window
from tests.support.people import add_member
from tests.support.projects import add_rivals, add_tree


def said(db, caller, project, topic):
    thread = comments.thread(db, caller, project_id=project, topic=topic, window=Window())
    return [comment.text for comment in thread.comments.items if not comment.deleted]


def test_each_topic_has_its_own_thread_and_a_verdict_includes_its_nodes(db, caller, project):
    tree = add_rivals(db, caller, project).id
    saved = saved_verdicts.save(db, caller, project_id=project, question=VerdictQuestion()).id
    board = boards.create(db, caller, project_id=project, name="Weekly").id
    topics = {
        "live": CommentTopic(tree=tree),
        "node": CommentTopic(tree=tree, node="Care"),
        "saved": CommentTopic(verdict=saved),
        "board": CommentTopic(dashboard=board),
    }
    for text, topic in topics.items():
        comments.add(db, caller, project_id=project, topic=topic, text=text)
    threads = [said(db, caller, project, topic) for topic in topics.values()]
    assert threads == [["node", "live"], ["node"], ["saved"], ["board"]]


def test_raters_comment_and_only_authors_change_their_words(db, caller, project):
    topic = CommentTopic(tree=add_tree(db, caller, project, speed=1).id)
    rater, viewer = (add_member(db, caller, project, role) for role in ("rater", "viewer"))
    with pytest.raises(Forbidden):
        comments.add(db, viewer, project_id=project, topic=topic, text="Hello")
    comment = comments.add(db, rater, project_id=project, topic=topic, text="Too slw").id
    with pytest.raises(Forbidden, match="Only rater"):
        comments.edit(db, caller, comment_id=comment, text="Perfect")
    with pytest.raises(Forbidden):
        comments.delete(db, caller, comment_id=comment)
    assert comments.edit(db, rater, comment_id=comment, text="Too slow", revision=1).edited_at
    with pytest.raises(Conflict):
        comments.edit(db, rater, comment_id=comment, text="From an old tab", revision=1)

    comments.delete(db, rater, comment_id=comment)
    totals = [
        comments.thread(db, who, project_id=project, topic=topic, window=Window()).comments.total
        for who in (rater, viewer)
    ]
    assert totals == [1, 0]
    comments.restore(db, rater, comment_id=comment)
    assert said(db, viewer, project, topic) == ["Too slow"]


def test_a_bad_comment_is_refused_with_its_cause(db, caller, project):
    tree = add_tree(db, caller, project, speed=1).id
    foreign = add_tree(db, caller, projects.create(db, caller, name="Other").id, speed=1).id
    for topic, text, refusal, words in [
        (CommentTopic(tree=tree), " \n", BadInput, "empty"),
        (CommentTopic(tree=tree), "x" * 10_001, TooLarge, "10,000"),
        (CommentTopic(tree=tree, node="Sped"), "x", BadInput, 'Did you mean "Speed"'),
        (CommentTopic(), "x", BadInput, "one of"),
        (CommentTopic(tree=tree, dashboard=1), "x", BadInput, "one of"),
        (CommentTopic(tree=foreign), "x", NotFound, "no tree"),
    ]:
        with pytest.raises(refusal, match=words):
            comments.add(db, caller, project_id=project, topic=topic, text=text)
    assert said(db, caller, project, CommentTopic(tree=tree)) == []
