from collections import Counter

import numpy as np
import pytest
from scipy import stats

from agentgauge.anytime import rules
from agentgauge.anytime.rules import Iteration, Torus
from agentgauge.anytime.tasks import complexity, draw_tasks, roll
from agentgauge.anytime.world import Cell

GOOD = (10, 10)


def shares(mode, places, observation=1, communication=1, relay=False, leader="oracle", next_good=GOOD):
    """The chance of each move of the first agent, in 360ths, on a grid of side 30."""
    agents = len(places) - (mode == "imitation")
    cell = Cell(mode, 30, agents, 1, observation, communication, relay, leader)
    dice = ([(2 * k + 1) * 2**32 // 720] * len(places) for k in range(360))
    return Counter(Iteration(cell, Torus(30), places, each, GOOD, next_good).moves()[0] for each in dice)


def test_a_step_goes_the_shorter_way_round_and_forwards_on_a_tie():
    assert Torus(10).step_toward((1, 9), (8, 0)) == (-1, 1)
    assert Torus(10).step_toward((7, 2), (2, 7)) == (1, 1)


def test_good_and_evil_each_have_a_ring_of_half_their_reward():
    rewards = Torus(7).rewards((0, 6))
    assert Counter(rewards.values()) == {1: 1, 0.5: 8, -0.5: 8, -1: 1}
    assert (rewards[0, 6], rewards[6, 0], rewards[2, 2]) == (1, 0.5, -1)


def test_a_lone_agent_picks_evenly_among_the_best_cells_in_view():
    assert shares("isolated", [(8, 10)]) == {(1, -1): 120, (1, 0): 120, (1, 1): 120}
    assert shares("isolated", [(0, 0)]) == dict.fromkeys(rules.MOVES, 40)


def test_an_agent_on_evil_that_sees_nothing_better_steps_onto_its_ring():
    assert shares("isolated", [(20, 25)]) == {move: 45 for move in rules.MOVES if move != (0, 0)}


def test_direct_talk_reaches_along_a_chain_only_with_relay():
    chain = [(3, 10), (6, 10), (9, 10)]
    assert len(shares("direct", chain, communication=3)) == 9
    assert shares("direct", chain, communication=3, relay=True) == {(1, 0): 360}


def test_a_mark_draws_an_agent_and_a_stronger_mark_wins():
    weak, strong = (8, 8), (9, 11)
    assert set(shares("stigmergy", [(4, 10), weak], communication=3)) == {(1, -1), (1, 0), (1, 1)}
    assert shares("stigmergy", [(5, 7), weak, strong], communication=3) == {(1, 1): 360}


def test_an_imitator_heads_for_the_cell_that_its_leader_moves_to():
    assert shares("imitation", [(5, 2), (4, 4)], communication=2) == {(0, 1): 360}
    assert shares("imitation", [(3, 2), (4, 4)], communication=2, leader="adversary") == {(0, 1): 360}


def test_good_walks_its_path_there_and_back_resting_at_each_end():
    tasks = draw_tasks(4, range(1), 9, 1)
    path = tasks.path(0)
    walked = [tuple(place) for place in (tasks.goods(3 * len(path) - 1)[0] % 9).tolist()]
    assert walked == path + path[::-1] + path
    assert max(map(Torus(9).distance, path, path[1:])) == 1


def test_a_task_depends_only_on_the_seed_and_the_repeat():
    together, alone = draw_tasks(7, range(50), 12, 9), draw_tasks(7, range(41, 42), 12, 3)
    assert together.path(41) == alone.path(0) != draw_tasks(8, range(41, 42), 12, 3).path(0)
    assert together.starts[41, [0, 1, 2, -1]].tolist() == alone.starts[0].tolist()


def test_lengths_moves_starts_and_dice_are_uniform():
    tasks = draw_tasks(0, range(4000), 8, 2)
    dice = np.array([roll(int(key), turn) >> 30 for key in tasks.keys[:100] for turn in range(100)])
    samples = [
        (tasks.lengths - 8, 8),
        ((np.diff(tasks.walks, axis=1) + 1) @ [3, 1], 9),
        (tasks.starts @ [8, 1], 64),
        (dice.reshape(-1, 2) @ [4, 1], 16),
    ]
    for values, kinds in samples:
        counts = np.bincount(values.ravel())
        assert len(counts) == kinds
        assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    ("text", "phrases"), [("0001101001000101", 6), ("0000000", 2), ("0101010", 3), ("0123", 4)]
)
def test_complexity_counts_lempel_ziv_phrases(text, phrases):
    assert complexity([(int(letter), 0) for letter in text]) == phrases
