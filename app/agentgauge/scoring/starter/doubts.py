"""Finds the metrics that may be the result, but that should not count before the user has looked at them."""

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.directions import FAULTS, NEUTRAL, OWN, direction_in
from agentgauge.scoring.starter.names import word_set, words
from agentgauge.scoring.starter.observed import Observed
from agentgauge.scoring.starter.texts import are_answers, is_outcome

_RESULT_NAMES = word_set("result outcome verdict grade winner status judgement judgment rating label reason")
# Text with no more values than this, which changes from run to run, may be a result in any language.
_FEW_TEXTS = 3
_ACHIEVED = word_set(
    "success successful succeeded win won winrate accuracy acc precision recall solved resolved passed pass "
    "completed completion correct coverage survived"
)
_TOTALS = word_set("return reward rew score fitness")
_MISHAPS = (FAULTS | word_set("death error")) - word_set("retry timeout")
_CHANCES = word_set("rate ratio prob probability pct percent fraction frac")
# This many runs, beyond one a variant, must agree before a value is taken for a constant.
_LEAST_SPARE_RUNS = 2


def is_named_as_result(metric: Metric) -> bool:
    return bool(direction_in(metric) or _RESULT_NAMES.intersection(words(metric.name)))


def may_be_result(metric: Metric, observed: Observed) -> bool:
    """Tell whether a metric that holds text might say how its runs went."""
    texts = observed.texts
    is_few = observed.varies and len(texts) <= _FEW_TEXTS
    return bool(is_named_as_result(metric) or observed.problem or is_few or any(map(is_outcome, texts)))


def may_be_setting(metric: Metric, observed: Observed) -> bool:
    """Tell whether a metric never changes between a variant's runs, and is not plainly a result for all that."""
    spare = len(observed.pooled) - len(observed.values)
    if metric.source != "measurement" or observed.varies or spare < _LEAST_SPARE_RUNS:
        return False
    is_told = bool(observed.levels) and not are_answers(observed.texts)
    return not (is_told or observed.ends == (0, 0) or _is_plainly_result(metric.name))


def _is_plainly_result(name: str) -> bool:
    """Tell whether a name can only be a result's, as `return` and `crashes` are.

    `goal_reward` may be what a goal pays, and `failure_rate` what was injected.
    """
    said = words(name.rpartition("/")[2])
    said = said if set(said) - NEUTRAL else words(name)
    *before, last = [word for word in said if word not in NEUTRAL and not word.isdigit()] or [""]
    if last in _TOTALS:
        return last == "return" or set(before) <= {"team", "judge"}
    if last in _MISHAPS:
        return _CHANCES.isdisjoint(said) and OWN.issuperset(before)
    return last in _ACHIEVED and {"prob", "probability"}.isdisjoint(said)
