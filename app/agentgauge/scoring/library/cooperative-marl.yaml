name: Cooperative MARL
description: |-
  How well a team trained by multi-agent reinforcement learning ends up, how quickly it gets there, and whether every agent plays its part.
  Log evaluation episodes, not training ones, at the same steps for every variant, and give each variant five seeds or more. Returns are summarised over seeds by the interquartile mean, which one lucky seed cannot move.
  The weights are ours. Returns differ from task to task, so fit their scales to your data, or set worst to a random policy's return and best to the highest possible.
root:
  name: Team performance
  children:
    - name: Final performance
      weight: 5
      description: The last tenth of training.
      children:
        - {name: Final return, metric: episode_return, weight: 2, over_steps: tail, over_runs: iqm, scale: {worst: 0, best: 100},
           description: "The team's return in an evaluation episode."}
        - {name: Success rate, metric: win_rate, over_steps: tail, over_runs: iqm, scale: {worst: 0, best: 1},
           description: "The share of evaluation episodes won or solved."}
    - name: Learning
      weight: 3
      children:
        - {name: Sample efficiency, metric: episode_return, over_steps: mean, over_runs: iqm, scale: {worst: 0, best: 100},
           description: "The mean return over all of training, which is higher where learning comes sooner."}
        - {name: Worst seed, metric: episode_return, over_steps: tail, over_runs: min, scale: {worst: 0, best: 100},
           description: "The final return of the least successful seed."}
    - name: Teamwork
      weight: 2
      description: These need values for each agent.
      children:
        - {name: Even contribution, metric: agent_return, over_steps: tail, over_agents: gini, scale: {worst: 0.6, best: 0},
           description: "The Gini coefficient of the agents' own returns. It is high where one agent does all the work."}
        - {name: Conflicts, metric: collisions, over_steps: tail, scale: {worst: 10, best: 0},
           description: "Collisions or blocked moves in an episode."}
