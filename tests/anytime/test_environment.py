import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test, render_test
from pettingzoo.utils import parallel_to_aec

from agentgauge.anytime import parallel_env, rules, step_toward
from agentgauge.anytime.world import Cell
from agentgauge.errors import BadInput

SMALL = {"side": 10, "agents": 4, "iterations": 20, "observation": 1, "communication": 3}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [SMALL, {**SMALL, "relay": True}, {"side": 6, "agents": 1, "iterations": 1}]
)
def test_it_passes_pettingzoos_own_tests(options):
    parallel_api_test(parallel_env(**options))
    parallel_seed_test(lambda: parallel_env(**options))


def test_it_renders_good_evil_and_the_agents():
    render_test(lambda render_mode: parallel_to_aec(parallel_env(**SMALL, render_mode=render_mode)))
    text, picture = (parallel_env(**SMALL, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=1), picture.reset(seed=1)
    tasks, rows = (
        rules.draw_tasks(1, range(1), 10, 4),
        [row.split() for row in text.render().splitlines()[1:]],
    )
    starts, (good_x, good_y) = tasks.starts[0, :4].tolist(), tasks.path(0)[0]
    assert rows[good_y][good_x] == "G"
    assert all(rows[y][x] == "o" and picture.render()[60 * y + 30, 60 * x + 30].max() < 60 for x, y in starts)


def test_its_episodes_are_a_sweeps_repeats_and_it_shows_only_views_and_links():
    env, torus = parallel_env(**SMALL), rules.Torus(10)
    for repeat, reset in enumerate([{"seed": 5}, {}, {"seed": 5, "options": {"repeat": 2}}]):
        (seen, infos), tasks = env.reset(**reset), rules.draw_tasks(5, range(repeat, repeat + 1), 10, 4)
        places, goods = tasks.starts[0, :4].tolist(), (tasks.goods(20)[0] % 10).tolist()
        for good, (moved, earned) in zip(
            goods, rules.play(Cell("random", 10, 4, 20, 1, 3), 5, repeat), strict=False
        ):
            worth = torus.rewards(tuple(good))
            views = [[worth.get(cell, 0) for cell in torus.around(place, 1)] for place in places]
            for agent, (name, own) in enumerate(seen.items()):
                links = [
                    other != agent and torus.distance(places[agent], places[other]) <= 3 for other in range(4)
                ]
                assert env.observation_space(name).contains(own) and infos[name] == {}
                assert (own["view"].ravel().tolist(), own["linked"].tolist()) == (views[agent], links)
                assert np.array_equal(own["messages"], np.array(views) * np.array(links)[:, None])
            ways = [list(map(torus.way, *pair)) for pair in zip(places, moved, strict=True)]
            seen, rewards, _, truncated, infos = env.step(
                dict(zip(env.agents, step_toward(ways), strict=True))
            )
            places = moved
            assert sum(rewards.values()) == earned
        assert all(truncated.values()) and not env.agents


def test_agents_can_say_something_of_their_own():
    env = parallel_env(**SMALL, relay=True, message_size=1, speak=lambda name, view: [int(name[-1]) + 1])
    own = env.reset(seed=0)[0]["agent_0"]
    assert own["linked"].any() and own["messages"][:, 0].tolist() == (own["linked"] * [1, 2, 3, 4]).tolist()


def test_bad_options_and_actions_are_refused():
    for options, words in (
        ({"observation": 5}, "from 1 to 4 at side 10"),
        ({"communication": 0}, "communication radius"),
        ({"render_mode": "film"}, "no render mode"),
        ({"message_size": 2}, "together"),
    ):
        with pytest.raises(BadInput, match=words):
            parallel_env(**SMALL | options)
    env = parallel_env(**SMALL)
    with pytest.raises(BadInput, match="reset"):
        env.step({})
    env.reset(seed=0)
    env.step(still := dict.fromkeys(env.agents, 4))
    for action in (9, -1, 1.5, "up", None, [1, 2]):
        with pytest.raises(BadInput, match="At step 1, agent_2 gave"):
            env.step(still | {"agent_2": action})


def test_without_pettingzoo_only_the_environment_is_missing():
    script = (
        "import sys; sys.modules['pettingzoo'] = None; from agentgauge.anytime import *; print(Policy.__name__);"
        "from agentgauge.anytime import parallel_env"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "Policy\n" and "pip install pettingzoo" in done.stderr
