"""`make test-newest` runs these on the versions of Mesa that need a newer Python."""

import copy

import mesa
import pytest


class Fish(mesa.Agent):
    size = 0

    def step(self):
        self.size += self.random.randint(1, 9)


class Shark(Fish):
    teeth = 40


class Shoal(mesa.Model):
    def __init__(self):
        super().__init__(rng=1)
        Fish.create_agents(self, 2)
        Shark(self)
        self.datacollector = mesa.DataCollector(
            {"luck": lambda model: model.random.random()}, {"size": "size"}, {Shark: {"teeth": "teeth"}}
        )
        self.datacollector.collect(self)

    def step(self):
        self.agents.shuffle_do("step")
        self.datacollector.collect(self)


def test_a_mesa_model_reports_what_it_collects_and_runs_as_if_unwatched(start, read):
    unwatched = Shoal()
    with start() as run:
        model = run.watch_mesa(Shoal())
        for _ in range(3):
            model.step()
            unwatched.step()
    luck = read(run.id, "luck")
    assert (luck["steps"], luck["values"]) == ([0, 1, 2, 3], unwatched.datacollector.model_vars["luck"])
    sizes = unwatched.datacollector.get_agent_vars_dataframe()["size"]
    assert read(run.id, "size", agent="2")["values"] == sizes.xs(2, level="AgentID").tolist()
    assert read(run.id, "teeth")["agents"] == ["3"] * 4


@pytest.mark.skipif(not hasattr(mesa.Model, "schedule_event"), reason="Mesa has events from 3.5 on")
@pytest.mark.parametrize("reporters", [{}, {"now": "time"}])
def test_what_a_mesa_model_collects_between_steps_is_logged_at_its_time(start, read, reporters):
    model = mesa.Model()
    fish = Fish(model)
    model.datacollector = mesa.DataCollector(reporters, {"size": "size"})

    def feed():
        fish.size += 10
        model.datacollector.collect(model)

    with start() as run:
        run.watch_mesa(model)
        for moment in (1, 1.5, 2.25):
            model.schedule_event(feed, at=moment)
        model.run_for(3)
    sizes = read(run.id, "size")
    assert (sizes["steps"], sizes["values"]) == ([1, 1.5, 2.25], [10, 20, 30])
    assert all(read(run.id, name)["steps"] == [1, 1.5, 2.25] for name in reporters)


def test_a_copy_of_a_watched_model_collects_for_itself_alone(start, read):
    with start() as run:
        model = run.watch_mesa(Shoal())
        twin = copy.deepcopy(model)
        twin.step()
    assert [len(each.datacollector.model_vars["luck"]) for each in (model, twin)] == [1, 2]
    assert read(run.id, "luck")["steps"] == [0]
