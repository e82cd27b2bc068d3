"""Derives weights from answers such as "safety matters three times as much as speed", by Saaty's AHP."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats
from agentgauge.wording import listing, nearest, quoted

# Saaty's mean consistency index of random answers, for 3 to 15 things.
_RANDOM_INDEX = (0.52, 0.89, 1.11, 1.25, 1.35, 1.40, 1.45, 1.49, 1.52, 1.54, 1.56, 1.58, 1.59)
MOST_COMPARED = len(_RANDOM_INDEX) + 2
STRONGEST = 9
_ACCEPTABLE_RATIO = 0.1
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class PairwiseAnswer:
    """Says that `first` matters `times` as much as `second`: from 1/9 to 9."""

    first: str
    second: str
    times: float


@dataclass(frozen=True, slots=True)
class InconsistentAnswer:
    """Holds an answer, and the `times` that all the other answers imply for its pair."""

    answer: PairwiseAnswer
    implied: float


@dataclass(frozen=True, slots=True)
class Priorities:
    """Holds the weights, which sum to 1, and how consistent the answers are.

    There is no ratio where no answer can be checked against others. `most_inconsistent` has several answers where
    they are equally to blame, as any three in a circle are.
    """

    weights: dict[str, float]
    consistency_ratio: float | None
    consistent: bool
    most_inconsistent: list[InconsistentAnswer]


def prioritise(names: Sequence[str], answers: Sequence[PairwiseAnswer]) -> Priorities:
    """Find the weights as the principal eigenvector. Pairs may go unanswered, if answers link all the names."""
    matrix = _matrix(names, answers)
    if apart := [name for name, linked in zip(names, _linked(matrix), strict=True) if not linked]:
        raise BadInput(
            f"No answer links {listing(map(quoted, apart), last='or')} to {quoted(names[0])} yet.",
            field="answers",
        )
    excess, weights = _principal(matrix)
    size, spare = len(names), len(answers) - len(names) + 1
    ratio = None
    if spare:
        # Fewer answers leave less room to disagree, so the random index shrinks with them.
        random_index = _RANDOM_INDEX[size - 3] * spare / math.comb(size - 1, 2)
        ratio = excess / (size - 1) / random_index
    return Priorities(
        weights=dict(zip(names, weights.tolist(), strict=True)),
        consistency_ratio=ratio,
        consistent=ratio is None or ratio <= _ACCEPTABLE_RATIO,
        most_inconsistent=_doubts(names, answers, matrix) if excess else [],
    )


def _matrix(names: Sequence[str], answers: Sequence[PairwiseAnswer]) -> Floats:
    """Return how many times the row matters as much as the column; 0 where that is not answered."""
    if not 2 <= len(names) <= MOST_COMPARED:
        raise BadInput(
            f"Pairwise questions take a group of 2 to {MOST_COMPARED} children, and this has {len(names):,}.",
            field="node",
        )
    matrix = np.eye(len(names))
    for answer in answers:
        for name in (answer.first, answer.second):
            if name not in names:
                raise BadInput(
                    f"The group has no child {quoted(name)}.", hint=nearest(name, names), field="answers"
                )
        pair = f"{quoted(answer.first)} and {quoted(answer.second)}"
        row, column = names.index(answer.first), names.index(answer.second)
        if matrix[row, column]:
            cause = "are one and the same" if row == column else "are compared twice"
            raise BadInput(f"{pair} {cause}. Remove that answer.", field="answers")
        # 0.11 is how people write a ninth.
        if not 0.11 <= answer.times <= STRONGEST:
            raise BadInput(
                f"The answer for {pair} is {answer.times:g}. It must be from 1/9 to 9.", field="answers"
            )
        matrix[row, column], matrix[column, row] = answer.times, 1 / answer.times
    return matrix


def _linked(matrix: Floats) -> list[bool]:
    """Say whether a chain of answers leads from the first name to each."""
    return [bool(paths) for paths in np.linalg.matrix_power(matrix, len(matrix))[0]]


def _principal(matrix: Floats) -> tuple[float, Floats]:
    """Return by how much the largest eigenvalue exceeds that of consistent answers, and its vector.

    Harker's rule moves each unanswered pair onto the diagonal, which takes it to agree with the result.
    """
    values, vectors = np.linalg.eig(matrix + np.diag((matrix == 0).sum(axis=1)))
    largest = np.argmax(values.real)
    vector = np.abs(vectors[:, largest])
    excess = float(values[largest].real) - len(matrix)
    return (excess if excess > _ROUNDING else 0.0), vector / vector.sum()


def _doubts(
    names: Sequence[str], answers: Sequence[PairwiseAnswer], matrix: Floats
) -> list[InconsistentAnswer]:
    """Return the answers without which the rest agree best."""
    trials = []
    for answer in answers:
        row, column = names.index(answer.first), names.index(answer.second)
        without = matrix.copy()
        without[row, column] = without[column, row] = 0
        if all(_linked(without)):
            excess, weights = _principal(without)
            trials.append((excess, InconsistentAnswer(answer, float(weights[row] / weights[column]))))
    least = min(excess for excess, _ in trials)
    return [doubt for excess, doubt in trials if excess <= least + _ROUNDING]
