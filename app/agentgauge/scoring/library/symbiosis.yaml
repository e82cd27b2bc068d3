name: Symbiosis
description: |-
  An ecosystem in which prey and predators learn to survive: the worked example of the Agent Performance Evaluation (APE) paper.
  The thirteen simple metrics are the paper's. So are Symbiosis performance, Species dynamics, and each species' efficiency, adaptability, freedom of action and security. The paper gives no weights or scales: those here are ours, as are the groups "use of resources" and "Environment".
  Log every metric once an epoch. The scales suit AgentGauge's own small Symbiosis world, so check them against your data. To repeat the paper's comparison, open "Prey adaptability" as a verdict of its own.
root:
  name: Symbiosis performance
  children:
    - name: Prey efficiency
      weight: 3
      description: How well the plant eaters have learnt to live in their world.
      children:
        - name: Prey adaptability
          weight: 3
          description: Rises with effectiveness, and falls as more situations are unknown.
          children:
            - {name: Prey effectiveness, metric: prey.e, weight: 0.7, over_steps: tail, scale: {worst: 0, best: 1},
               description: "e: how well energy and resources are used, from 0 to 1."}
            - {name: Prey unknown situations, metric: prey.usr, weight: 0.3, over_steps: tail, scale: {worst: 0.2, best: 0},
               description: "usr: the share of moves for which no rule applied."}
        - name: Prey freedom of action
          description: A large store of general rules leaves more ways to act.
          children:
            - {name: Prey knowledge base completeness, metric: prey.kbc, weight: 0.6, over_steps: tail, scale: {worst: 0, best: 1},
               description: "kbc: the share of possible situations that the rules cover."}
            - {name: Prey rule generality, metric: prey.rg, weight: 0.4, over_steps: tail, scale: {worst: 0, best: 1},
               description: "rg: the share of the rules' conditions that match anything."}
        - name: Prey security
          description: Moving safely, in a world that can be trusted.
          children:
            - {name: Prey trap collisions, metric: prey.tcr, weight: 0.75, over_steps: tail, scale: {worst: 0.1, best: 0},
               description: "tcr: traps hit for each move."}
            - {name: Reliability for prey, metric: r, weight: 0.25, over_steps: tail, scale: {worst: 0, best: 1},
               description: "r: how often the environment gives what an action promised."}
        - name: Prey use of resources
          children:
            - {name: Prey resource consumption, metric: prey.rcr, over_steps: tail, scale: {worst: 0, best: 0.5},
               description: "rcr: meals for each move."}
            - {name: Prey net effectiveness, metric: prey.eNET, over_steps: tail, scale: {worst: 0, best: 1},
               description: "eNET: effectiveness less mishaps."}
    - name: Predator efficiency
      weight: 3
      description: How well the hunters have learnt to live in their world.
      children:
        - name: Predator adaptability
          weight: 3
          description: Rises with effectiveness, and falls as more situations are unknown.
          children:
            - {name: Predator effectiveness, metric: predator.e, weight: 0.7, over_steps: tail, scale: {worst: 0, best: 0.6},
               description: "e: how well energy and resources are used."}
            - {name: Predator unknown situations, metric: predator.usr, weight: 0.3, over_steps: tail, scale: {worst: 0.2, best: 0},
               description: "usr: the share of moves for which no rule applied."}
        - name: Predator freedom of action
          description: A large store of general rules leaves more ways to act.
          children:
            - {name: Predator knowledge base completeness, metric: predator.kbc, weight: 0.6, over_steps: tail, scale: {worst: 0, best: 1},
               description: "kbc: the share of possible situations that the rules cover."}
            - {name: Predator rule generality, metric: predator.rg, weight: 0.4, over_steps: tail, scale: {worst: 0, best: 1},
               description: "rg: the share of the rules' conditions that match anything."}
        - name: Predator security
          description: Moving safely, in a world that can be trusted.
          children:
            - {name: Predator trap collisions, metric: predator.tcr, weight: 0.75, over_steps: tail, scale: {worst: 0.1, best: 0},
               description: "tcr: traps hit for each move."}
            - {name: Reliability for predators, metric: r, weight: 0.25, over_steps: tail, scale: {worst: 0, best: 1},
               description: "r: how often the environment gives what an action promised."}
        - name: Predator use of resources
          children:
            - {name: Predator resource consumption, metric: predator.rcr, over_steps: tail, scale: {worst: 0, best: 0.1},
               description: "rcr: meals for each move."}
            - {name: Predator net effectiveness, metric: predator.eNET, over_steps: tail, scale: {worst: -1, best: 0.5},
               description: "eNET: effectiveness less mishaps."}
    - name: Species dynamics
      weight: 2
      aggregate: geometric_mean
      description: The balance between the species. It is a geometric mean, so one cannot make up for the other dying out.
      children:
        - {name: Prey population, metric: prey.cp, unit: animats, weight: 2, over_steps: tail, scale: {worst: 0, best: 150},
           description: "cp: the prey alive."}
        - {name: Predator population, metric: predator.cp, unit: animats, weight: 2, over_steps: tail, scale: {worst: 0, best: 40},
           description: "cp: the predators alive."}
        - {name: Prey reproduction, metric: prey.rr, over_steps: mean, scale: {worst: 0, best: 0.03},
           description: "rr: births for each move."}
        - {name: Predator reproduction, metric: predator.rr, over_steps: mean, scale: {worst: 0, best: 0.015},
           description: "rr: births for each move."}
    - name: Environment
      description: Whether the world lasts, and stays rich and varied.
      children:
        - {name: Epochs survived, metric: N, unit: epochs, scale: {worst: 0, best: 30},
           description: "N: the last epoch reached. Set its best to the length of your runs."}
        - {name: Resource availability, metric: a, over_steps: tail, scale: {worst: 0, best: 0.5},
           description: "a: the share of the world that holds food."}
        - {name: Environmental variety, metric: v, over_steps: tail, scale: {worst: 0, best: 1},
           description: "v: how varied the situations are, from 0 to 1."}
