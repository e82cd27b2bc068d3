"""What the lines of a chart stand for, which TensorBoard's `add_scalars` draws under one tag."""

import re
from collections.abc import Collection

_MEANS = frozenset({"mean", "avg", "average"})
_AGENT = re.compile(
    r"(agent|player|robot|bot|unit|team|adversary|drone|uav|car|vehicle)s?|.+[-_ ](agent|player|team)"
    r"|(.*(agent|player|robot|bot|unit|team|adversary|drone|uav|car|vehicle|policy)|a)[-_ ]?(\d+|[-_ ][a-z]+)"
)
_EARNED = re.compile(r"reward|return|score|gain|payoff|utility|profit")
# A word for a statistic, a split, a part of a sum or a rival method.
_NO_AGENT = re.compile(
    r"mean|avg|average|median|std|stdev|stddev|sd|sem|var|variance|min|minimum|max|maximum|iqm|iqr|ci|[pq]\d\d"
    r"|sum|total|all|overall|global|cumulative|count|best|worst|last|current|upper|lower|high|low"
    r"|raw|smooth|smoothed|ema|moving|running|rolling|normalized|normalised|clipped|discounted|episode|step"
    r"|train|training|validation|valid|val|test|eval|evaluation|true|real|actual|predicted|pred|target"
    r"|intrinsic|extrinsic|shaped|sparse|dense|bonus|penalty|baseline|random|greedy|optimal|ours"
    r"|[a-z]{0,2}(ppo|dqn|ddpg|sac)|a[23]c|td3|trpo|qmix|vdn|iql|coma"
)


def curve_of(tag: str, line: str, lines: Collection[str], *, tag_is_taken: bool) -> tuple[str, str | None]:
    """The metric and the agent of one of a chart's lines. `tag_is_taken` if the run also logs the tag itself.

    Agents are averaged, so a line is one only if its name says so, or if the chart is of something that each
    agent earns and none of its lines is known to be anything else. Without agents, the mean is the tag's metric.
    """
    named = {other for other in lines if _is_agents_name(other)}
    earned = _EARNED.search(tag.lower()) and not any(map(_is_no_agent, lines))
    if line in named or earned:
        return tag, line
    means = [other for other in lines if other.lower() in _MEANS]
    return tag if means == [line] and not (named or tag_is_taken) else f"{tag}/{line}", None


def _is_agents_name(line: str) -> bool:
    return _AGENT.fullmatch(line.lower()) is not None and not _is_no_agent(line)


def _is_no_agent(line: str) -> bool:
    words = re.findall(r"[a-z\d]+", line.lower()) + re.findall(r"[a-z]+", line.lower())
    return any(map(_NO_AGENT.fullmatch, words))
