# Scores the made-up results beside this file, which the manual's examples use.
name: Delivery fleet
root:
  name: Overall
  children:
    - name: Service
      weight: 3
      children:
        - {name: On time, metric: on_time, type: boolean}
        - {name: Wait, metric: wait, unit: s, over_agents: max, scale: {worst: 120, best: 10}}
    - name: Battery left
      metric: battery
      agents: robot-*
      scale: {target: 40, tolerance: 40}
