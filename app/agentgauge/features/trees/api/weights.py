"""Finding the weights of a tree's group, and saving them."""

from fastapi import APIRouter

from agentgauge.errors import BadInput
from agentgauge.features.trees import weights
from agentgauge.features.trees.api.trees import TreeVersion
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.weights.learning import Learnt
from agentgauge.scoring.weights.pairwise import Answer, Priorities
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(tags=["trees"])


class PairAnswer(Body):
    """`first` matters `times` as much as `second`: from 1/9 to 9."""

    first: str
    second: str
    times: float


class PairAnswers(Body):
    node: str | None = None
    answers: list[PairAnswer]


class Outcomes(Body):
    """Give `outcomes` by variant, or the `metric` that holds them."""

    node: str | None = None
    outcomes: dict[str, float] | None = None
    metric: str | None = None
    better: Better


class NewWeights(Body):
    weights: dict[str, float]
    edited_version: int | None = None


@router.post("/trees/{tree_id}/weights/pairwise")
def weights_from_answers(tree_id: int, body: PairAnswers, caller: SignedIn, db: Db) -> Priorities:
    """Weights by AHP, with the consistency ratio and the most inconsistent answer. Nothing is saved."""
    answers = [Answer(**dict(answer)) for answer in body.answers]
    return weights.from_answers(db, caller, tree_id=tree_id, node=body.node, answers=answers)


@router.post("/trees/{tree_id}/weights/learnt")
def weights_from_outcomes(tree_id: int, body: Outcomes, caller: SignedIn, db: Db) -> Learnt:
    """Weights learnt from past variants, with their cross-validated error beside today's. Nothing is saved."""
    outcomes = body.metric if body.outcomes is None else body.outcomes
    if outcomes is None or None not in (body.outcomes, body.metric):
        raise BadInput(
            'Give either "outcomes", a number for each past variant, or the "metric" that holds them.'
        )
    return weights.from_outcomes(
        db, caller, tree_id=tree_id, node=body.node, outcomes=outcomes, lower_is_better=body.better == "lower"
    )


@router.patch("/trees/{tree_id}/weights")
def save_weights(tree_id: int, body: NewWeights, caller: SignedIn, db: Db) -> TreeVersion:
    """Add a version in which the named nodes have these weights."""
    return TreeVersion.of(
        weights.save(db, caller, tree_id=tree_id, weights=body.weights, edited_version=body.edited_version)
    )
