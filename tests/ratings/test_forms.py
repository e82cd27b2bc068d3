import pytest

from agentgauge.demo.supermarket import add_paper_rating
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.projects import projects
from agentgauge.features.ratings import answers, forms, raters, results, rubrics
from agentgauge.features.ratings.forms import Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Criterion, Scale
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.verdict import judge
from agentgauge.store.paging import Window
from tests.support.ratings import Studio, replies

FIVE_LEVELS = Scale(labels=("Nil", "", "", "", "Vast"))


def edit(studio, *criteria):
    changed = GAME.model_copy(update={"criteria": criteria, "game_types": ()})
    return studio.call(rubrics.change, key="game", rubric=changed).rubric


def listed(studio):
    return studio.call(answers.list_ratings, key="game", window=Window()).items


def test_the_papers_rating_has_the_papers_e(studio):
    add_paper_rating(studio.db, studio.caller, variant_id=studio.variant("Scene"))
    assert studio.summary().headline == (
        'Scene has E = 8.5, 59% of the way from worst to best. It is weakest in "Impact".'
    )


def test_a_draft_never_counts_and_leaves_the_submitted_answers_alone(studio):
    assert studio.rate("A", [1, None, None, None, None], draft=True).is_draft
    assert studio.e() == {}
    studio.rate("A", [1, 2, 2, 3, 3])
    amending = studio.rate("A", [3] * 5, draft=True)
    assert (amending.score.e, studio.e()) == (11.7, {"A": 8.5})
    assert not studio.rate("A", [1, 2, 2, 3, 3], draft=True).is_draft
    studio.rate("A", [3] * 5)
    assert (len(listed(studio)), studio.e()) == (1, {"A": 11.7})


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (replies([1, 2, 2, 3, None]), 'Still to answer: "Deliberation"'),
        (replies([1, 2, 4, 3, 3]), '"4" is off the scale of "Success"'),
        (replies([1] * 5) | {"fun": Reply(1)}, 'no criterion "fun"'),
        (replies([1] * 5) | {"impact": Reply(1, lines=("1:1",))}, "have no line 1:1"),
    ],
)
def test_a_refused_form_stores_nothing(studio, given, words):
    with pytest.raises(BadInput, match=words):
        studio.call(forms.save_by_name, variant="New", subject=RatingSubject(0), replies=given)
    assert studio.call(variants.names) == []
    assert studio.call(raters.list_raters, window=Window()).total == 0


def test_new_weights_rescore_the_same_answers_and_the_old_ones_can_still_be_seen(studio):
    studio.rate("A", [1, 2, 2, 3, 3])
    before = listed(studio)[0].answers
    studio.call(rubrics.set_weights, key="game", game_type="rts", weights={"impact": 1}, seen=1)
    assert (studio.e(), studio.e(version=1)) == ({"A": 6.3}, {"A": 8.5})
    assert listed(studio)[0].answers == before
    with pytest.raises(Conflict, match="Somebody else changed"):
        studio.call(rubrics.set_weights, key="game", game_type="sim", seen=1)


def test_editing_a_rubric_neither_alters_nor_orphans_an_answer(studio):
    studio.rate("A", [2, 2, 2, 3, 3])
    rescaled = GAME.criteria[0].model_copy(update={"title": "Growth", "scale": FIVE_LEVELS, "weight": 1})
    rubric = edit(studio, rescaled)
    assert studio.e() == {"A": 3}
    carried, removed = studio.summary().warnings
    assert '1 answer to "Growth"' in carried
    assert '"Knowledge"' in removed
    assert listed(studio)[0].answers["impact"].label == "Medium (2)"

    studio.rate("A", [5], rubric=rubric)
    assert [answer.level for answer in listed(studio)[0].answers.values()] == [2, 2, 3, 3, 5]
    assert "rating.game.knowledge" in {metric.name for metric in studio.call(samples.list_metrics)}


def test_a_new_question_does_not_inherit_the_answers_to_a_removed_one(studio):
    studio.rate("A", [2] * 5)
    edit(studio, *GAME.criteria[1:])
    edit(studio, *GAME.criteria[1:], Criterion(title="Impact", scale=FIVE_LEVELS))
    assert studio.summary().variants[0].score.missing == ("impact_2",)


def test_a_form_opened_before_an_edit_is_read_as_it_was_shown(studio):
    subject = RatingSubject(studio.variant("A"))
    edit(studio, GAME.criteria[0].model_copy(update={"scale": FIVE_LEVELS, "weight": 1}))
    forms.save(studio.db, studio.caller, subject=subject, replies=replies([3] * 5), version=1)
    assert studio.e() == {"A": 5}


def test_an_answer_keeps_the_lines_that_it_cites(studio):
    run, other = studio.playtest("A"), studio.playtest("B")
    subject = RatingSubject(studio.variant("A"))
    forms.cite(studio.db, studio.caller, subject=subject, key="success", add=[f"{run}:1", f"{run}:2"])
    forms.cite(studio.db, studio.caller, subject=subject, key="success", add=[], drop=[f"{run}:1"])
    assert studio.rate("A", [2] * 5).answers["success"].lines == (f"{run}:2",)
    with pytest.raises(BadInput, match="have no line"):
        forms.cite(studio.db, studio.caller, subject=subject, key="success", add=[f"{other}:1"])
    with pytest.raises(NotFound, match="has no run"):
        studio.rate("A", [2] * 5, run_id=other)


def test_a_tree_sees_the_same_e_and_pairs_the_raters(studio):
    for rater, old, new in (("Ana", 1, 2), ("Ben", 2, 3), ("Cy", 1, 3)):
        studio.rate("Old", [old, old, old, old, "cannot judge" if rater == "Cy" else 2], rater=rater)
        studio.rate("New", [new] * 5, rater=rater.upper(), character="Guard")
    tree = Tree("Feel", Node("E", metric="rating.game.E"))
    verdict = judge(tree, studio.call(samples.gather, metrics=tree.metrics))
    assert {variant.name: variant.score for variant in verdict.variants} == pytest.approx(studio.e())
    assert verdict.differences[0].paired
    assert (studio.summary().headline, studio.summary().design) == (verdict.headline, "2 variants × 3 raters")


def test_deleting_a_rater_or_a_rating_can_be_undone_until_it_is_erased(studio):
    db, caller = studio.db, studio.caller
    studio.rate("A", [1] * 5, rater="Ana")
    studio.rate("A", [3] * 5, rater="Ben")
    ben = listed(studio)[0]
    answers.set_deleted(db, caller, rating_id=ben.id, deleted=True)
    assert studio.e() == {"A": 3.9}
    answers.set_deleted(db, caller, rating_id=ben.id, deleted=False)
    raters.delete(db, caller, rater_id=ben.rater_id)
    assert studio.e() == {"A": 3.9}
    raters.restore(db, caller, rater_id=ben.rater_id)
    assert studio.e() == {"A": 7.8}
    raters.delete(db, caller, rater_id=ben.rater_id, for_good=True)
    with pytest.raises(NotFound):
        answers.set_deleted(db, caller, rating_id=ben.id, deleted=False)


def test_projects_compare_only_under_the_same_weights(studio):
    studio.rate("A", [1, 2, 2, 3, 3])
    for name, game_type in (("Castle", "role"), ("Front", "rts")):
        other = Studio(studio.db, studio.caller, projects.create(studio.db, studio.caller, name=name).id)
        other.call(rubrics.set_weights, key="game", game_type=game_type)
        other.rate("First", [1] * 5)
        other.rate("Second", [3] * 5)
    found = studio.call(results.across_projects, key="game")
    assert [(s.project, s.variant, s.e, s.same_weights, s.reweighted) for s in found] == [
        ("Castle", "Second", 11.7, True, 11.7),
        ("Harbour", "A", 8.5, True, 8.5),
        ("Front", "Second", 8.1, False, 11.7),
    ]


def test_removing_a_criterion_keeps_the_games_type_and_another_can_still_be_chosen(studio):
    kinds = [kind.model_copy(update={"weights": dict(kind.weights)}) for kind in GAME.game_types]
    for kind in kinds:
        del kind.weights["knowledge"]
    criteria = tuple(criterion for criterion in GAME.criteria if criterion.key != "knowledge")
    shorter = GAME.model_copy(update={"criteria": criteria, "game_types": tuple(kinds)})
    assert studio.call(rubrics.change, key="game", rubric=shorter).rubric.game_type.key == "role"
    for key in ("global_simulation", "role"):
        assert studio.call(rubrics.set_weights, key="game", game_type=key).rubric.game_type.key == key


def test_a_deleted_rating_is_not_counted_for_its_rater(studio):
    studio.rate("A", (1, 2, 2, 3, 3))
    (rating,) = studio.call(answers.list_ratings, key="game", window=Window()).items
    answers.set_deleted(studio.db, studio.caller, rating_id=rating.id, deleted=True)
    assert [rater.variants for rater in studio.call(raters.list_raters, window=Window()).items] == [0]
