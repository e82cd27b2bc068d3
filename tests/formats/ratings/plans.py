"""A sheet's plan in few words."""

from agentgauge.rating.scores import variant_score


def roles(plan):
    return [column.role for column in plan.columns]


def ends(plan):
    assert plan.problem is None
    return [(scale.lowest, scale.highest) for scale in plan.rubric.scales.values()]


def scored(plan):
    assert plan.problem is None
    return [criterion.title for criterion in plan.rubric.scored]


def place(plan):
    assert plan.problem is None
    return variant_score(plan.rubric, plan.ratings).place


def by_row(*columns):
    return list(zip(*columns, strict=True))
