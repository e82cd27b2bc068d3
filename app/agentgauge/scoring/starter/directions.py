"""Tells which way is better for a metric, where its name leaves no doubt.

A wrong direction crowns the wrong variant, and an unknown one costs the user one click. So a name tells only
if it is an idiom, or if its last word tells and no other word could turn that around.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.names import SPREADS, TIME_UNITS, UNITS, word_set, words

Better = Literal["higher", "lower"]

_RETURN = word_set("return reward rew")
# Mishaps that are counted one by one.
FAULTS = word_set(
    "collision collided crash crashed failure failed fail fault stuck violation timeout bug deadlock livelock "
    "conflict hallucination stutter hitch freeze glitch exception mistake retry complaint incident accident "
    "desync disconnect softlock"
)
# These tell whatever stands before them: `lobby_latency` is a latency.
_GOOD = _RETURN | word_set(
    "accuracy precision auc auroc bleu rouge throughput goodput coverage "
    "completed solved resolved passed correctness delivered achieved fitness quality "
    "efficiency effectiveness profit revenue utility satisfaction reliability availability uptime retention fps "
    "framerate elo fun fairness welfare enjoyment immersion believability helpfulness faithfulness "
    "groundedness relevance coherence fluency"
)
_BAD = FAULTS | word_set(
    "loss error err mse rmse mae wer regret perplexity ppl cost latency ttft delay wait waiting makespan tardiness "
    "lateness penalty frustration waste wasted lag jitter churn downtime overhead toxicity congestion"
)
# These tell only alone or after a known word, since `wolf_deaths` and `risk_score` may be wanted either way.
_PLAINLY_GOOD = word_set(
    "score win won victory winrate survival survived alive pass rating finished delivery success successful "
    "succeeded completion solve correct acc recall"
)
_PLAINLY_BAD = word_set("death died dead lost defeat token memory ram vram runtime idle miss quit")
OWN = word_set(
    "team agent our own ally friendly robot drone npc bot unit game match battle round level task mission "
    "judge llm model input output prompt reasoning gpu cpu deadline near goal quest objective tutorial tool call "
    "plan path navigation grasp packet message answer"
)
# Said first, these tell of whatever is counted after them: `invalid_actions`.
_GOOD_KINDS = word_set("successful correct solved completed delivered")
_BAD_KINDS = word_set("failed invalid illegal incorrect wrong missed wasted redundant repeated")
_COUNTED = word_set(
    "action tool call answer move step request task attempt handoff output response test mission delivery path "
    "robot agent plan item goal quest objective order deadline frame work"
)
# These make it somebody else's figure, a setting, a change, or the opposite.
_RIVALS = word_set(
    "enemy opponent opp rival adversary adversarial attacker attack intruder boss monster predator prey red blue "
    "baseline jailbreak exploit injection cheat hack harmful unsafe"
)
_TURNING = SPREADS | word_set(
    "no non not without un zero never anti neg negative minus inverse inv false fake gap diff difference delta "
    "change drop decrease reduction reduced improvement saved saving avoided prevented recovered recovery fixed "
    "found detected caught handled inflicted dealt caused injected remaining left until before since between "
    "limit budget threshold cap allowed target required coef coefficient weight predicted rank vs "
    "first low lowest high early late product"
)
NEUTRAL = UNITS | word_set(
    "mean avg average median iqm min max peak best worst p total sum cumulative overall final last num n number "
    "count event rate ratio share fraction frac probability prob of the is has was top k episode ep episodic "
    "train training eval evaluation val validation test rollout absolute raw normalized normalised norm smoothed"
)


def _any(choices: frozenset[str]) -> str:
    return f"(?:{'|'.join(sorted(choices))})"


_TIME = _any(TIME_UNITS | word_set("time duration"))
_EFFORT = rf"(?:{_TIME}|step|timestep|tick|frame|turn|move|round|episode|iteration|sample|attempt|token)"
_MISHAP = _any(FAULTS | word_set("error death"))
_RESOURCE = _any(word_set("energy fuel power battery token memory mem ram cpu gpu bandwidth compute"))
_CHORE = _any(
    word_set(
        "completion solve solving finish response reaction inference decision planning compute computation "
        "execution processing load loading frame render lap travel delivery queue wait waiting idle stuck "
        "convergence recovery search evacuation"
    )
)
_AIM = _any(
    word_set(
        "goal target win victory success solve solution complete completion finish converge convergence "
        "consensus recover recovery answer resolve resolution token byte exit"
    )
)
# An idiom must be all of a name's words, save for neutral ones around it.
_GOOD_IDIOMS = (
    r"(?:win (?:to )?loss|k d|kd|kda) ratio|kill (?:to )?death|win (?:rate )?(?:vs|against) \w+",
    r"(?:human|user) (?:rating|normali[sz]ed score)|token (?:throughput|accuracy)",
    r"(?:macro |micro )?f 1(?: score)?|exact match|pass at \w+|rouge l",
    r"(?:level|stage|wave|goal) reached|reached goal|goal scored|on time|frame rate",
    r"(?:food|coin|gold|item|resource|reward) (?:collected|gathered)|area (?:covered|explored)",
    rf"(?:\w+ )?{_MISHAP} (?:free|avoidance)(?: (?:session|user|run))?",
    rf"(?:cost|time|{_RESOURCE}) (?:saving|saved|efficiency)",
    rf"(?:completion )?(?:token|tok|frame|request|query) per {_any(TIME_UNITS)}",
    rf"{_EFFORT} (?:to|until|before|between) (?:first )?{_MISHAP}",
    rf"(?:survival|alive) {_EFFORT}|{_EFFORT} (?:alive|survived)",
)
_BAD_IDIOMS = (
    r"completion token|token (?:in|out)|false (?:positive|negative|alarm)|(?:lag|latency) spike",
    r"damage (?:taken|received)|live lost|timed out",
    r"(?:dropped|lost) (?:frame|packet|message)|(?:frame|packet|message) (?:drop|dropped|lost)",
    r"time (?:taken|stuck|idle|waiting)|time per (?:step|frame|task|decision|move|turn|call|request)",
    rf"(?:{_EFFORT}|distance) (?:to|until) (?:reach |first )?{_AIM}",
    rf"(?:\w+ )?{_CHORE} {_TIME}",
    rf"(?:\w+ )?{_RESOURCE} (?:use|used|usage|consumed|consumption|spent)",
)
_AROUND = rf"(?:{_any(NEUTRAL | OWN)}|\d+)"
_GOOD_IDIOM, _BAD_IDIOM = (
    re.compile(rf"(?:{_AROUND} )*(?:{'|'.join(idioms)})(?: {_AROUND})*")
    for idioms in (_GOOD_IDIOMS, _BAD_IDIOMS)
)
# The singular is as likely a setting as a result.
_SETTING = re.compile(
    r"timeout(?!s|.?(?:rate|count))|^max.?(?:new.?)?(?:token|retr|error|fail)", re.IGNORECASE
)
_DENOMINATORS = TIME_UNITS | word_set("episode step run game match task agent")
_DIVIDENDS = _TURNING | word_set("kill assist damage gold point xp goal")
_RISING_FIGURES = word_set(
    "goal_share local_goal_share global_goal_share intention_share knowledge_share deliberation_share"
)


def direction_in(metric: Metric) -> Better | None:
    """Tell which way is better for a metric, or None where its name leaves any doubt."""
    if metric.source in ("rating", "anytime", "match"):
        return "higher"
    if metric.source != "journal":
        return direction_of(metric.name)
    family, _, kind = metric.name.removeprefix("journal.").partition(".")
    if family in ("count", "rate"):
        return direction_of(kind.replace("timeout", "timeouts"))
    return "higher" if family in _RISING_FIGURES else None


def is_rivals(name: str) -> bool:
    """Tell whether the name speaks of somebody else, as `opponent_result` does."""
    return not _RIVALS.isdisjoint(words(name))


@lru_cache(maxsize=20_000)
def direction_of(name: str) -> Better | None:
    """Tell which way is better from a name alone.

    A slash may end a task's name, as in `maze/return`, or divide, as in `cost/win` and `tokens/s`.
    """
    *sections, own = (words(part) for part in name.split("/"))
    if _SETTING.search(name.rpartition("/")[2]) or any(len(s) == 1 and s[0] in _RIVALS for s in sections):
        return None
    if not sections:
        return _told_by(own)
    before = sections[-1]
    if len(own) == 1 and own[0] in _DENOMINATORS:
        return _told_by((*before, "per", *own))
    if all(word in NEUTRAL or word.isdigit() for word in own):
        return _told_by((*before, *own))
    if idiom := _idiom((*before, *own)):
        return idiom
    way = _told_by(own)
    divides = "ratio" in own or any(word in _DIVIDENDS or re.fullmatch(_EFFORT, word) for word in before[-1:])
    return way if _told_by(before) in (None, way) and not divides else None


def _idiom(said: Sequence[str]) -> Better | None:
    if not _RIVALS.isdisjoint(said) or not (_TURNING - {"false"}).isdisjoint(said[:1]):
        return None
    text = " ".join(said)
    return "higher" if _GOOD_IDIOM.fullmatch(text) else "lower" if _BAD_IDIOM.fullmatch(text) else None


def _told_by(said: Sequence[str]) -> Better | None:
    if idiom := _idiom(said):
        return idiom
    if not (_RIVALS.isdisjoint(said) and _TURNING.isdisjoint(said)):
        return None
    if "per" in said[1:]:
        place = said.index("per", 1)
        # Tokens are a cost for each task, but a yield for each second or dollar.
        is_yield = "token" in said[:place] and not UNITS.isdisjoint(said[place:])
        return None if is_yield else _told_by(said[:place])
    meaningful = [word for word in said if word not in NEUTRAL and not word.isdigit()]
    if not meaningful or "to" in meaningful:
        return None
    way = _by_last_word(meaningful) or _by_first_word(meaningful)
    # `success_ms` is a time, and `steps_completed` only counts the work that was done.
    is_effort = not TIME_UNITS.isdisjoint(said) or (
        re.fullmatch(_EFFORT, said[0]) and said[-1].endswith("ed")
    )
    return None if way == "higher" and is_effort else way


def _by_last_word(meaningful: Sequence[str]) -> Better | None:
    *before, last = meaningful
    good, bad = _GOOD | _PLAINLY_GOOD, _BAD | _PLAINLY_BAD
    if last in good and bad.isdisjoint(before) and _BAD_KINDS.isdisjoint(before):
        return "higher" if last in _GOOD or (good | OWN).issuperset(before) else None
    if last in bad and good.isdisjoint(set(before) - {"delivery"}):
        return "lower" if last in _BAD or (bad | OWN).issuperset(before) else None
    return None


def _by_first_word(meaningful: Sequence[str]) -> Better | None:
    first, *counted = meaningful
    if not _COUNTED.issuperset(counted):
        return None
    if first in _GOOD_KINDS and "step" not in counted:
        return "higher"
    return "lower" if first in _BAD_KINDS else None


def is_return(name: str) -> bool:
    return not _RETURN.isdisjoint(words(name)) and _BAD.isdisjoint(words(name))
