import numpy as np
import pytest

from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.tally import Tally
from tests.support.sweeps import plan_of


@pytest.fixture
def surface_of():
    """A surface whose episodes scored `scores[observation, communication, repeat]`, to three decimals."""

    def make(scores, observation=None, communication=None, mode="direct", entropy="share", budget=None):
        rows, columns, repeats = np.shape(scores)
        radii = observation or range(1, rows + 1), communication or range(1, columns + 1)
        plan = plan_of(
            modes=[mode],
            side=50,
            agents=5,
            iterations=100,
            observation=radii[0],
            communication=radii[1],
            repeats=repeats,
            budget=budget,
        )
        totals = np.round(1000 * np.reshape(scores, (-1, repeats))).astype(np.int32)
        return surfaces_of(plan, Tally.empty(plan).plus(plan, totals), entropy)[0]

    return make
