"""Trains two baselines, and prints their results as marl-eval's JSON, as Mava and BenchMARL would save them."""

import json

from lifting import train

BASELINES = {"iql": {}, "iql_greedy": {"exploration": 0.3}}


def results(robots, seed, settings):
    curve = list(train(robots, seed, **settings))
    run = {
        f"step_{number}": {"step_count": steps, "mean_episode_return": [value]}
        for number, (steps, value) in enumerate(curve)
    }
    return run | {"absolute_metrics": {"mean_episode_return": [max(value for _, value in curve)]}}


tasks = {
    f"lift-{robots}ag": {
        name: {f"seed_{seed}": results(robots, seed, settings) for seed in range(5)}
        for name, settings in BASELINES.items()
    }
    for robots in (3, 4)
}
print(json.dumps({"Lifting": tasks}))
