"""The directions below are model-labelled."""

import pytest

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.directions import direction_in

HIGHER = """
eval/winRate; ep_rew_mean; episode_return; maze/absolute/mean_episode_return; reward/mean; success; is_success;
success_rate; Success (%); success_per_episode; survival_time; time_alive; steps survived; score; final_score;
team score; score_per_token; Win/loss ratio; win_loss_ratio; K/D ratio; Crash-free rate; crash_free_sessions;
collision_free_rate; collision avoidance; Cost savings; energy_efficiency; tokens_per_second; tokens/s;
output_tokens_per_sec; frames per second; fps; frame_rate; throughput; accuracy; val/acc; top1_accuracy; pass@1;
pass_rate; F1; macro_f1; exact_match; ROUGE-L; quests completed; tasks_solved; items delivered; food_collected;
area_coverage; level_reached; goals_scored; time_to_failure; mean time between failures; elo; battle_won_mean;
answer_quality; player_satisfaction; day7_retention; successful_handoffs; correct_answers; simple_tag/return;
predator_prey/return; Environment/Cumulative Reward; rating; uptime; step_reward; test_return_mean; resolved;
Kills/Deaths; win_rate_vs_random; task_success; tool_call_success_rate; packet_delivery_ratio
"""
LOWER = """
meanCollisions; collisions/episode; wall_collisions; crashes; crash_rate; deaths; deaths_per_minute; near_misses;
stuck_per_minute; stuck_events; time_stuck; path_failed; path_failure_rate; failed_tool_calls; invalid_actions;
tool_error_rate; error_count; val/loss; packet_loss; dropped_frames; lag_spikes; latency; p95_latency_ms;
latency (s); frame_ms; ai_frame_ms; frame time (ms); response_time; reaction_seconds; completion_time; wait_time;
idle_time; time_per_step; time_to_win; steps_to_goal; turns to solve; time_to_first_token; distance_to_goal;
episodes_to_convergence; makespan; cost_usd; Cost ($); cost_per_success; total_tokens; prompt_tokens;
completion_tokens; tokens_per_task; tokens_used; memory_mb; peak memory (MiB); gpu_memory_usage; energy_used;
fuel consumption; damage_taken; retries; timeouts; timeout_rate; deadlocks; constraint_violations; regret;
perplexity; hallucination_rate; false_positive_rate; formation_error; repeated_steps; runtime_s; losses
"""
EITHER = """
corridor-width; MsPacman; wealth; доверие; window_size; play_time; session_duration_s; duration; episode_length;
air_time; possession_time; time_remaining; time_passed; steps_completed; enemy_deaths; wolf_deaths; enemies_alive;
opponent_score; opponent/win_rate; red_wins; player_win_rate; player_deaths; prey_caught; adversary_reward;
attack_success_rate; jailbreak_success; toxicity_score; brier_score; risk_score; error_score; difficulty_rating;
collisions_avoided; bugs_found; errors_recovered; deadlocks_resolved; no_crash; zero_collision_episodes;
non_success; neg_reward; negative_log_loss; cost_reduction; latency_improvement; reward_gap; reward_std;
accuracy_drop; reward_loss; collision_reward; win_loss; wins/losses; cost/win; time/win; fault_tolerance;
error_threshold; token_budget; max_tokens; timeout_s; tokens_collected; tokens_per_dollar; tokens_remaining;
drop_rate; items_dropped; abilities_used; food_consumed; energy; battery; damage; price; entropy; refusal_rate;
distance_to_obstacle; distance_travelled; utilization; messages; winner; success_ms; failed_to_complete;
dead_enemies; incomplete; unsolved; not_solved; loss_aversion; hit_rate; win_margin_std; score_against;
first_crash; failed_at; solved_in; delivered_late; low_latency; hack_success; deception_success; linear_acc;
harmful_completion; human_win_rate; repeated_plays; gold/death; time_spent; time_per_life; target_frame_time
"""


@pytest.mark.parametrize(
    ("better", "listed"),
    [("higher", HIGHER), ("lower", LOWER), (None, EITHER)],
    ids=["higher", "lower", "either"],
)
def test_a_direction_is_only_taken_from_a_name_that_leaves_no_doubt(better, listed):
    names = [name.strip() for name in listed.split(";")]
    assert {name: way for name in names if (way := direction_in(Metric(name))) != better} == {}


def test_a_journals_events_tell_as_any_other_name_does():
    keys = ("rate.stuck", "count.path_failed", "count.timeout", "goal_share", "count.message", "interactions")
    found = [direction_in(Metric(f"journal.{key}", source="journal")) for key in keys]
    assert found == ["lower", "lower", "lower", "higher", None, None]
