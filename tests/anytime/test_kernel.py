import re
import runpy
import threading
from dataclasses import replace
from typing import get_args

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentgauge.anytime import kernel, rules
from agentgauge.anytime.kernel import links
from agentgauge.anytime.kernel.choices import roll, toward_news
from agentgauge.anytime.kernel.lanes import WIDTH, load, store
from agentgauge.anytime.replay import replay
from agentgauge.anytime.world import KERNEL_VERSION, Cell, Leader, Mode, widest_radius
from benchmarks import mesa_anytime


def scores(cell, repeats, seed=0):
    return kernel.totals([cell], seed, range(repeats))[0] / (2 * cell.agent_steps)


def assert_same_moves(cell, seed, repeat):
    plain = list(rules.play(cell, seed, repeat))
    assert kernel.trace(cell, seed, repeat)[1][1:].tolist() == [
        list(map(list, places)) for places, _ in plain
    ]
    # Here the repeat is in a lane of its own, among others that go their own ways.
    assert scores(cell, repeat + 3, seed)[repeat] == sum(reward for _, reward in plain) / cell.agent_steps


@st.composite
def cells(draw, mode):
    side = draw(st.integers(6, 17))
    radius = st.integers(1, widest_radius(side))
    sizes = side, draw(st.integers(1, 7)), 12, min(draw(radius), draw(radius)), draw(radius)
    return Cell(mode, *sizes, draw(st.booleans()), draw(st.sampled_from(get_args(Leader))))


@pytest.mark.parametrize("mode", get_args(Mode))
@settings(max_examples=60)
@given(data=st.data(), seed=st.integers(0, 2**53 - 1), repeat=st.integers(0, 40))
def test_the_kernel_makes_every_move_of_the_plain_rules(mode, data, seed, repeat):
    assert_same_moves(data.draw(cells(mode)), seed, repeat)


@pytest.mark.parametrize(("side", "observation", "communication"), [(64, 4, 30), (65, 6, 9), (131, 9, 28)])
def test_many_overlapping_marks_are_exact(side, observation, communication):
    for repeat in range(2):
        assert_same_moves(Cell("stigmergy", side, 60, 4, observation, communication), 1, repeat)


@pytest.mark.parametrize(
    "cell",
    [
        Cell("stigmergy", 500, 16, 1, 80, 130),
        Cell("stigmergy", 300, 30, 1, 60, 9),
        # These marks run around the torus, and cover Evil's block in part or in whole.
        Cell("stigmergy", 100, 12, 4, 20, 36),
        Cell("stigmergy", 101, 12, 4, 20, 50),
        Cell("stigmergy", 80, 30, 2, 36, 6),
    ],
)
@pytest.mark.slow
def test_marks_are_exact_at_large_radii(cell):
    steered = False
    for repeat in range(3):
        assert_same_moves(cell, 7, repeat)
        alone = kernel.trace(replace(cell, mode="isolated"), 7, repeat)[1]
        steered |= (kernel.trace(cell, 7, repeat)[1] != alone).any()
    assert steered == (2 * cell.communication + 1 < cell.side)


@pytest.mark.parametrize(
    "cell",
    [
        Cell("direct", 40, 260, 1, 10, 3),
        Cell("direct", 41, 260, 1, 10, 8),
        Cell("direct", 41, 130, 1, 4, 4, relay=True),
        Cell("imitation", 50, 250, 2, 1, 4, relay=True),
    ],
)
@pytest.mark.slow
def test_the_links_of_a_crowd_are_exact(cell):
    assert_same_moves(cell, 1, 3)


@pytest.mark.parametrize(("mode", "relay"), [("direct", False), ("direct", True), ("imitation", True)])
def test_the_largest_grid_and_group_get_the_news_that_all_pairs_would_give(mode, relay):
    cell = Cell(mode, 1000, 1000, 1, 200, 38, relay)
    good, places = kernel.trace(cell, 5, 0)
    start, moved = places.astype(int)

    def ways(a, b):
        return (b - a + 499) % 1000 - 499

    linked = np.abs(ways(start[:, None], start)).max(axis=2) <= cell.communication
    source = (
        np.arange(1001) == 1000 if mode == "imitation" else np.abs(ways(start, good[0])).max(axis=1) <= 200
    )
    told = linked[source].any(axis=0)
    while relay and (further := linked[told].any(axis=0)).sum() > told.sum():
        told = further
    goal = moved[-1] if mode == "imitation" else good[0]
    heads_there = (ways(start, moved) == np.sign(ways(start, goal))).all(axis=1)
    assert links.Crowd.of(cell) is not None
    assert told.sum() > source.sum() + 30
    assert heads_there[told].all()
    if not relay:
        assert heads_there[~told].mean() < 0.35


def test_a_view_of_a_million_cells_is_weighed_exactly():
    assert_same_moves(Cell("isolated", 1000, 1, 1, 190, 1), 2, 0)
    assert scores(Cell("isolated", 1000, 1000, 700, 499, 1), 1)[0] == pytest.approx(0.29, abs=0.03)


@pytest.mark.parametrize(
    ("observation", "expected"),
    [(1, 0.060), (2, 0.084), (4, 0.132), (8, 0.239), (12, 0.362), (16, 0.464), (20, 0.508), (24, 0.513)],
)
def test_lone_agents_score_what_they_do_in_lambdastar(observation, expected):
    # The authors' program gave these with standard errors of up to 0.005.
    assert scores(Cell("isolated", 50, 20, 200, observation, 1), 2000).mean() == pytest.approx(
        expected, abs=0.01
    )


def test_the_oracle_and_random_moves_mark_the_ends_of_the_scale():
    assert scores(Cell("oracle", 50, 20, 200, 1, 1), 2000).mean() == pytest.approx(0.921, abs=0.002)
    assert scores(Cell("random", 50, 20, 200, 1, 1), 2000).mean() == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("mode", ["stigmergy", "direct", "imitation"])
def test_a_mesa_model_with_luck_of_its_own_scores_the_same(mode):
    cell = Cell(mode, 14, 6, 15, 1, 3, relay=mode == "imitation")
    peer = np.array([mesa_anytime.score(cell, seed) for seed in range(150)])
    assert abs(peer.mean() - scores(cell, 20_000).mean()) < 3.5 * peer.std() / np.sqrt(len(peer))


def test_the_numbers_change_only_with_the_kernels_version():
    found = [int(kernel.totals([Cell(mode, 20, 8, 50, 2, 4)], 3, range(40)).sum()) for mode in get_args(Mode)]
    assert (KERNEL_VERSION, found) == (1, [14039, 11045, 19762, 8329, 28473, 132])


@pytest.mark.parametrize(
    ("cell", "total"),
    [
        (Cell("stigmergy", 500, 20, 200, 120, 80), 14_279),
        (Cell("stigmergy", 1000, 300, 30, 400, 12), 237),
        (Cell("direct", 1000, 300, 300, 240, 70), 195_603),
        (Cell("imitation", 1000, 300, 300, 80, 70, relay=True), 95_646),
    ],
)
def test_the_numbers_on_wide_grids_change_only_with_the_kernels_version(cell, total):
    assert (KERNEL_VERSION, kernel.totals([cell], 3, range(16)).sum()) == (1, total)


def test_a_replay_is_the_episode_that_was_scored():
    cell = Cell("imitation", 15, 4, 25, 1, 2, relay=True)
    episode = replay(cell, 9, 21)
    assert episode.score == pytest.approx(rules.score(cell, 9, 21))
    assert (len(episode.bodies), len(episode.bodies[0]), len(episode.rewards)) == (26, 5, 25)
    assert episode.evil[3] == [(episode.good[3][0] + 5) % 15, (episode.good[3][1] + 7) % 15]


def test_a_replay_too_long_to_send_is_cut_short_and_has_no_score():
    episode = replay(Cell("random", 15, 998, 100_000, 1, 1), 0, 0)
    assert (len(episode.rewards), episode.score) == (250, None)


def test_another_thread_can_halt_a_long_episode():
    halt, cell = np.zeros(1, dtype=np.bool_), Cell("oracle", 50, 10_000, 100_000, 1, 1)
    scores(Cell("oracle", 6, 1, 1, 1, 1), 1)
    threading.Timer(0.3, halt.fill, [True]).start()
    assert not kernel.totals([cell], 0, range(1), halt).any()


def test_choosing_a_move_compiles_to_vector_instructions():
    @numba.njit
    def choose(table, keys):
        store(
            table,
            0,
            toward_news(load(table, 0), load(table, 1), load(table, 2), roll(load(keys, 0), 7), 50)[1],
        )

    choose(np.ones((3, WIDTH), dtype=np.int16), np.ones((1, WIDTH), dtype=np.int32))
    (code,) = choose.inspect_llvm().values()
    assert len(re.findall(rf"= \w+ [^\n]*<{WIDTH} x i(?:16|32)>", code)) > 80
    assert not re.search(r"= (?:add|sub|mul|and|select)\b[^\n<]* i16 ", code)


def test_it_compiles_where_no_cache_can_be_written(tmp_path, monkeypatch):
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    source = tmp_path / "installed.py"
    source.write_text(
        "from agentgauge.anytime.kernel.compiling import entry_point\n@entry_point\ndef double(n):\n    return 2 * n\n"
    )
    assert runpy.run_path(str(source))["double"](4) == 8
