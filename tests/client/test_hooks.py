import gymnasium
import pettingzoo
import pytest
import supersuit
from pettingzoo.utils import parallel_to_aec


class Race(pettingzoo.ParallelEnv):
    """A runner's reward is its action. The hare stops after two steps, and the tortoise after three."""

    metadata = {"name": "race"}  # noqa: RUF012
    render_mode = None
    possible_agents = ["hare", "tortoise"]  # noqa: RUF012
    space = gymnasium.spaces.Discrete(9)

    def observation_space(self, agent):
        return self.space

    action_space = observation_space

    def reset(self, seed=None, options=None):
        self.agents, self.time = list(self.possible_agents), 0
        return dict.fromkeys(self.agents, 0), {agent: {} for agent in self.agents}

    def step(self, actions):
        self.time += 1
        ran = self.agents
        done = {agent: self.time >= {"hare": 2, "tortoise": 3}[agent] for agent in ran}
        self.agents = [agent for agent in ran if not done[agent]]
        rewards = {agent: actions[agent] for agent in ran}
        return dict.fromkeys(ran, 0), rewards, done, dict.fromkeys(ran, False), {agent: {} for agent in ran}


def play_in_parallel(env, pace):
    while env.agents:
        env.step({agent: pace[agent] for agent in env.agents})


def play_in_turns(env, pace):
    for agent in env.agent_iter():
        _, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else pace[agent])


@pytest.mark.parametrize(
    ("make", "play"), [(Race, play_in_parallel), (lambda: parallel_to_aec(Race()), play_in_turns)]
)
def test_a_pettingzoo_environment_reports_rewards_by_step_and_by_episode(start, read, make, play, caplog):
    with start() as run:
        env = run.watch_pettingzoo(make())
        for pace in ({"hare": 5, "tortoise": 1}, {"hare": 4, "tortoise": 2}):
            env.reset(seed=0)
            play(env, pace)
    assert read(run.id, "episode_reward", agent="hare")["values"] == [10, 8]
    assert read(run.id, "episode_reward", agent="tortoise")["values"] == [3, 6]
    assert read(run.id, "episode_length")["values"] == [3, 3]
    hare = read(run.id, "reward", agent="hare")
    assert (hare["steps"], hare["values"]) == ([1, 2, 4, 5], [5, 5, 4, 4])
    assert caplog.messages == []


def test_an_episode_that_is_cut_short_does_not_leak_into_the_next(start, read, api):
    with start() as run:
        env = run.watch_pettingzoo(Race(), every_step=False)
        env.reset()
        env.step({"hare": 8, "tortoise": 8})
        env.reset()
        play_in_parallel(env, {"hare": 1, "tortoise": 1})
    assert read(run.id, "episode_reward")["values"] == [2, 3]
    assert api.get(f"/runs/{run.id}/series?metric=reward").status_code == 404


def vector_of(env, **options):
    return supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 2, **options)


class Relay(Race):
    """Both runners go on until they have covered 6 between them."""

    def step(self, actions):
        self.time += sum(actions.values())
        done, infos = dict.fromkeys(self.agents, self.time >= 6), {agent: {} for agent in self.agents}
        return dict.fromkeys(self.agents, 0), dict(actions), done, dict.fromkeys(self.agents, False), infos


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("cpus", "agents"), [(0, ()), (2, Race.possible_agents)])
def test_each_copy_in_supersuits_vector_reports_its_own_episodes(start, read, caplog, cpus, agents):
    vector = vector_of(Relay(), num_cpus=cpus)
    vector.graceful_shutdown_timeout = 0
    with start() as run:
        run.watch_pettingzoo(vector, agents=agents).reset()
        vector.step([2, 1, 1, 1])
        for _ in range(3):
            vector.step_async([2, 1, 1, 1])
            vector.step_wait()
    vector.close()
    assert read(run.id, "episode_reward", agent="hare")["values"] == [4, 3, 4]
    assert read(run.id, "episode_reward", agent="tortoise")["values"] == [2, 3, 2]
    assert read(run.id, "episode_length")["values"] == [2, 3, 2]
    assert read(run.id, "reward", agent="hare")["values"] == [2, 1] * 4
    assert caplog.messages == []


def test_an_environment_that_supersuit_copies_says_at_once_what_to_watch(start, caplog):
    with start() as run:
        vector_of(run.watch_pettingzoo(Relay()))
        assert "watch what concat_vec_envs_v1 returns" in caplog.text


def test_an_environment_that_never_stepped_says_so_when_the_run_ends(start, caplog):
    with start() as run:
        run.watch_pettingzoo(Race())
        assert caplog.messages == []
    assert "has taken no step" in caplog.text


def test_watching_the_wrong_thing_only_warns(start, caplog):
    with start() as run:
        assert run.watch_mesa(7) == run.watch_pettingzoo(7) == 7
    assert "no DataCollector" in caplog.text and "not a PettingZoo environment" in caplog.text
