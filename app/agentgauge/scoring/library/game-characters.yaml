name: Game characters
description: |-
  Whether a build's characters are believable, get on with their goals and stay out of trouble.
  It joins three kinds of evidence: people's ratings on the five game criteria, figures from the characters' journals, and telemetry from playtests. Leave out whichever you do not collect yet.
  The weights and scales are ours. Faults weigh heavily, since one guard walking into a wall undoes much good behaviour. Set each fault's worst to the rate at which you would not ship.
root:
  name: Character quality
  children:
    - {name: Rated by people, metric: rating.game.E, weight: 3, optional: true, scale: {worst: 3.9, best: 11.7},
       description: "E of the five-criteria form, whose range here is that of a role game. It is optional, so that a build which nobody has rated is still scored."}
    - name: Behaviour
      weight: 3
      description: What the journals show the characters doing.
      children:
        - {name: Goals achieved, metric: journal.goal_share, weight: 2, scale: {worst: 0, best: 1},
           description: "The share of the goals adopted that were reached."}
        - {name: Intentions followed, metric: journal.intention_share, scale: {worst: 0, best: 1},
           description: "The share of stated intentions that were acted on."}
        - {name: Time spent interacting, metric: journal.interaction_coverage, scale: {worst: 0, best: 1},
           description: "The share of the playtest's periods in which characters dealt with somebody."}
    - name: Freedom from faults
      weight: 3
      aggregate: geometric_mean
      description: A geometric mean, so that one bad fault is not averaged away.
      children:
        - {name: Getting stuck, metric: stuck_per_minute, weight: 2, over_steps: mean, scale: {worst: 5, best: 0},
           description: "Times a minute that a character wants to move and does not."}
        - {name: Failed paths, metric: path_failure_rate, over_steps: mean, scale: {worst: 0.25, best: 0},
           description: "The share of path requests that find no way."}
        - {name: Reaction time, metric: reaction_seconds, over_steps: mean, scale: {worst: 3, best: 0.3},
           description: "Seconds from seeing the player to responding. Quicker than a person gains nothing."}
    - name: Fit to the game
      children:
        - {name: Challenge, metric: player_win_rate, over_steps: mean, scale: {target: 0.6, tolerance: 0.4},
           description: "The share of encounters that the player wins. Too many is as bad as too few."}
        - {name: Frame cost, metric: ai_frame_ms, over_steps: mean, scale: {worst: 6, best: 1},
           description: "Milliseconds of each frame that the characters' thinking takes."}
