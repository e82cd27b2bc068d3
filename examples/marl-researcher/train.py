"""Trains hysteretic Q-learning and logs to MLflow. It knows nothing of AgentGauge."""

import argparse

import mlflow
from lifting import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--optimism", type=float, default=0.8)
optimism = parser.parse_args().optimism

mlflow.set_experiment("hysteretic-q")
for robots in (3, 4):
    for seed in range(5):
        with mlflow.start_run():
            env = f"lifting/lift-{robots}ag-v0"
            mlflow.log_params(
                {"algo": "hysteretic", "env": env, "n_agents": robots, "optimism": optimism, "seed": seed}
            )
            curve = list(train(robots, seed, optimism=optimism))
            for steps, value in curve:
                mlflow.log_metric("eval/return", value, step=steps)
            mlflow.log_metric("best_return", max(value for _, value in curve))
