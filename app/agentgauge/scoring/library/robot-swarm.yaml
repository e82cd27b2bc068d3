name: Robot swarm
description: |-
  Whether a swarm's controller gets the job done, safely and cheaply, and keeps going when robots fail.
  Make each trial a run, with its own seed, and log per-robot values under the robot's name. Give arenas and swarm sizes as scenarios, so that like is compared with like.
  The weights and scales are ours. The top is a geometric mean: a controller that scores nothing for safety scores nothing at all.
root:
  name: Swarm performance
  aggregate: geometric_mean
  children:
    - name: Mission
      weight: 4
      children:
        - {name: Task completed, metric: task_completion, weight: 3, scale: {worst: 0, best: 1},
           description: "The share of items fetched or targets reached by the end."}
        - {name: Area covered, metric: coverage, scale: {worst: 0, best: 1},
           description: "The share of the arena that some robot has visited."}
        - {name: Time to finish, metric: completion_time, weight: 2, scale: {worst: 600, best: 60},
           description: "Seconds until the job is done. Log the time limit for a trial that never finishes."}
    - name: Safety
      weight: 3
      children:
        - {name: Collisions, metric: collisions, weight: 2, scale: {worst: 5, best: 0},
           description: "Each robot's running count of collisions."}
        - {name: Closest approach, metric: nearest_distance, over_steps: min, over_agents: min, scale: {worst: 0, best: 0.2},
           description: "The smallest gap, in metres, that any robot ever left to another."}
    - name: Robustness
      weight: 2
      children:
        - {name: Robots still working, metric: active_share, scale: {worst: 0.5, best: 1},
           description: "The share of robots that are working at the end."}
        - {name: Connectivity, metric: connectivity, over_steps: mean, scale: {worst: 0, best: 1},
           description: "The share of robots in the largest group that can reach each other by radio."}
    - name: Economy
      children:
        - {name: Battery used, metric: energy_used, scale: {worst: 1, best: 0},
           description: "The share of its charge that a robot has spent."}
        - {name: Even workload, metric: distance_travelled, over_agents: gini, scale: {worst: 0.6, best: 0},
           description: "The Gini coefficient of the distances travelled. It is high where a few robots do the work."}
