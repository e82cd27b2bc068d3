name: Team of LLM agents
description: |-
  Whether a team of language-model agents solves its tasks, works together cleanly, and is worth what it costs.
  Make each attempt at a task a run, and name the task as its scenario. Repeat every task a few times, since the same team answers differently each time.
  The weights and scales are ours. Set the worst cost and waiting time to your budget. Where a model grades the answers, keep that model and its prompt the same for all variants.
root:
  name: Team quality
  children:
    - name: Results
      weight: 6
      children:
        - {name: Task solved, metric: success, weight: 3, scale: {worst: 0, best: 1},
           description: "True where the final answer passed its check."}
        - {name: Answer quality, metric: answer_quality, scale: {worst: 0, best: 1},
           description: "A grade for the final answer, from 0 to 1."}
    - name: Collaboration
      weight: 2
      children:
        - {name: Failed tool calls, metric: tool_error_rate, scale: {worst: 0.3, best: 0},
           description: "The share of tool calls that ended in an error."}
        - {name: Repeated steps, metric: repeated_steps, scale: {worst: 5, best: 0},
           description: "Steps that redo earlier work, as when two agents hand a task back and forth."}
        - {name: Messages, metric: journal.count.message, over_agents: sum, scale: {worst: 60, best: 5},
           description: "The messages in the chat history. Fewer for the same result is better."}
    - name: Cost
      weight: 2
      children:
        - {name: Tokens, metric: total_tokens, over_agents: sum, scale: {worst: 200000, best: 5000},
           description: "Tokens read and written by all agents in one attempt."}
        - {name: Waiting time, metric: latency_seconds, scale: {worst: 300, best: 10},
           description: "Seconds from the request to the final answer."}
