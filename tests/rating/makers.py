from agentgauge.rating.answers import Answer, Rater, Rating
from agentgauge.rating.checks import checked
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.samples import rating_samples
from agentgauge.records.samples import Evidence
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.verdict import judge


def rated(name, levels, *, variant="A", rubric=GAME, **where):
    """A rating with one level for each criterion, in order. None is "cannot judge"."""
    answers = {
        criterion.key: Answer(criterion, level, cannot_judge=level is None)
        for criterion, level in zip(rubric.scored, levels, strict=True)
    }
    return Rating(Rater(name, name), variant, answers, **where)


def verdict_on(ratings, rubric=GAME, variants=("A", "B")):
    """The verdict of a tree that weighs E alone."""
    tree = Tree("Ratings", Node("E", metric=f"rating.{rubric.key}.E"))
    return judge(tree, Evidence(variants, rating_samples(rubric, ratings, tree.metrics)))


def rubric_of(*criteria, **rest):
    return checked(Rubric.model_validate({"name": "Feel", "criteria": criteria, **rest}))


def question(title, labels=("Poor", "", "", "", "Great"), lowest=1, **rest):
    return {"title": title, "scale": {"labels": labels, "lowest": lowest}, **rest}
