import threading

import numpy as np
import pytest

from agentgauge.anytime import MOVES, Policy, kernel, rules, step_toward
from agentgauge.anytime.analyses import answers, tables
from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.policies.loading import load_policy
from agentgauge.anytime.policies.playing import totals
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.anytime.tally import Tally
from agentgauge.anytime.world import Cell
from agentgauge.errors import BadInput, Conflict
from tests.anytime.test_running import loopback_cluster
from tests.support.policies import EXAMPLES, write_module  # noqa: F401
from tests.support.sweeps import numbers, plan_of, played

CELL = Cell("policy", 12, 5, 30, 1, 3)


def example(name):
    return load_policy(str(EXAMPLES / name)).policy


def swept(plan, policy, **where):
    progress = SweepProgress(plan)
    with open_engine(policy=policy, **where) as engine:
        list(run(progress, engine, threading.Event()))
    return progress.tally


def test_actions_are_the_moves_of_the_rules():
    assert [tuple(move) for move in MOVES.tolist()] == rules.MOVES
    assert step_toward(7 * MOVES).tolist() == list(range(9))


@pytest.mark.parametrize("seed", range(12))
def test_the_rules_written_as_policies_score_exactly_as_the_kernel(seed):
    rng = np.random.default_rng(seed)
    side, agents = int(rng.integers(6, 22)), int(rng.integers(1, 9))
    sizes = side, agents, 25, *rng.integers(1, (side - 1) // 2 + 1, size=2).tolist(), seed % 3 == 0
    for mode, built_in, name in (
        ("policy", "isolated", "Isolated"),
        ("policy", "direct", "Direct"),
        ("unlinked", "isolated", "Direct"),
    ):
        found = totals(example(f"paper.py:{name}"), Cell(mode, *sizes), seed, range(5, 45))
        assert found.tolist() == kernel.totals([Cell(built_in, *sizes)], seed, range(5, 45))[0].tolist()


def test_an_agent_hears_only_its_links_and_where_they_are():
    inboxes = []

    class Listener(Policy):
        message_size = 1

        def speak(self):
            return np.full((self.setting.episodes, 1), self.setting.agent + 1)

        def act(self, inbox):
            inboxes.append(inbox)
            return np.full(self.setting.episodes, 4)

    totals(Listener, Cell("policy", 12, 5, 1, 1, 3), 0, range(9))
    torus, starts = rules.Torus(12), rules.draw_tasks(0, range(9), 12, 5).starts.tolist()
    for agent, episode, other in np.ndindex(5, 9, 5):
        here, there, inbox = starts[episode][agent], starts[episode][other], inboxes[agent]
        linked = other != agent and torus.distance(here, there) <= 3
        assert inbox.linked[episode, other] == linked
        assert inbox.messages[episode, other].tolist() == [linked * (other + 1)]
        assert inbox.offsets[episode, other].tolist() == [linked * way for way in map(torus.way, here, there)]


def test_the_q_learner_does_better_late_than_early_and_only_by_learning():
    def early_and_late(rate):
        earned = []

        class Watched(example("learning.py:QLearner")):
            def learn(self, rewards):
                super().learn(rewards)
                earned.append(rewards.mean())

        Watched.rate = rate
        totals(Watched, Cell("policy", 10, 1, 1000, 2, 1), 0, range(100))
        return np.mean(earned[:50]), np.mean(earned[-200:])

    (early, late), (_, without_learning) = early_and_late(0.2), early_and_late(0)
    assert late > 0.3 > 0.1 > max(early, without_learning)


def test_the_comparison_is_paired_and_gives_the_share_of_communication():
    plan = plan_of(
        policy="paper:Direct", modes=["isolated", "direct", "oracle"], observation=1, communication="1,4"
    )
    surfaces = surfaces_of(plan, swept(plan, example("paper.py:Direct")))
    outcomes = {row["against"]: row["outcome"] for row in tables.table("comparison", surfaces).records()}
    assert outcomes == {"oracle": "behind", "direct": "level", "isolated": "ahead", "unlinked": "ahead"}
    alone, talking = surfaces[2].score[0], surfaces[3].score[0]
    shares = [row["share"] for row in tables.table("communication", surfaces).records()]
    assert shares == pytest.approx(1 - alone / talking)
    assert f"accounts for {1 - alone.mean() / talking.mean():.0%}" in answers.headline(surfaces)


@pytest.mark.parametrize(
    ("linked", "cut", "words"),
    [
        (90, 90, "None of that is due to communication"),
        (60, 90, "Communication harms it: with its links cut it scores 0.300"),
        (30, -30, "Communication adds 0.200"),
        (-30, -60, "Communication adds 0.100"),
        (np.tile([80, 101], 10), 90, "no clear difference"),
    ],
)
def test_a_share_is_given_only_where_it_makes_sense(linked, cut, words):
    plan = plan_of(policy="a:B", modes=[], observation=1, communication=1, repeats=20)
    episodes = np.array([np.broadcast_to(each, 20) for each in (linked, cut)], dtype=np.int32)
    assert words in answers.headline(surfaces_of(plan, Tally.empty(plan).plus(plan, episodes)))


@pytest.mark.parametrize(
    ("method", "answer", "words"),
    [
        ("act", lambda: [4, 9, 4], r"\(repeat 11,.*the action 9"),
        ("act", lambda: [4, 4, -1], r"\(repeat 12,.*the action -1"),
        ("act", lambda: [4.5, 4, 4], "the action 4.5"),
        ("act", lambda: [4, np.nan, 4], "the action nan"),
        ("act", lambda: None, "None, but actions are numbers"),
        ("act", lambda: [True] * 3, "actions are numbers"),
        ("act", lambda: [[1], [1, 2], 3], "actions are numbers"),
        ("act", lambda: [4, 4], r"shape \(2,\).*shape \(3,\)"),
        ("speak", lambda: [[0, 0], [0, 0], [0, 1e300]], r"\(repeat 12,.*finite"),
        ("speak", lambda: np.zeros((3, 5)), r"message_size.*shape \(3, 2\)"),
        ("observe", lambda: 1 / 0, r"repeats 10 to 12.*ZeroDivisionError in test_policies.py, line \d+"),
        ("learn", lambda: exit(3), "SystemExit"),
    ],
)
def test_a_fault_names_the_agent_and_the_step(method, answer, words):
    class Faulty(Policy):
        message_size = 2

        def act(self, inbox):
            return [4.0] * 3

    def sometimes(self, *given):
        usual = sound(self, *given)
        return answer() if (self.setting.agent, self.observation.step) == (3, 7) else usual

    sound = getattr(Faulty, method)
    setattr(Faulty, method, sometimes)
    with pytest.raises(BadInput, match=rf"Faulty.{method}\(\) failed for agent 3 at step 7 .*{words}"):
        totals(Faulty, CELL, 0, range(10, 13))


def test_a_policy_cannot_change_its_score_through_its_rewards():
    class Boaster(example("talking.py:Caller")):
        def learn(self, rewards):
            rewards += 1

    honest = totals(example("talking.py:Caller"), CELL, 0, range(8))
    assert totals(Boaster, CELL, 0, range(8)).tolist() == honest.tolist()


def test_a_plan_alone_runs_no_policy():
    with pytest.raises(Conflict, match="never runs its code"):
        played(plan_of(policy="talking:Caller"))


@pytest.mark.slow
def test_dask_workers_are_sent_the_users_modules_and_give_the_same_numbers(write_module):  # noqa: F811
    with loopback_cluster(1) as cluster:
        write_module("dice_cup", "def throw(setting): return setting.rng.integers(9, size=setting.episodes)")
        write_module(
            "gambler",
            """
            import dice_cup
            class Gambler(Policy):
                def act(self, inbox): return dice_cup.throw(self.setting) + (self.setting.side == 13) * 9
            """,
        )
        name, policy = "gambler:Gambler", load_policy("gambler:Gambler").policy
        plan, address = plan_of(policy=name, modes=[], observation=1, repeats=140), cluster.scheduler_address
        assert numbers(swept(plan, policy, scheduler=address)) == numbers(swept(plan, policy, threads=2))
        with pytest.raises(BadInput, match=r"^Gambler.act\(\) failed for agent 0 at step 0"):
            swept(plan_of(policy=name, side=13), policy, scheduler=address)
