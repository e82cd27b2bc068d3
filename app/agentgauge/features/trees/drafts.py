"""Scores a tree that is not saved yet, and finds the data that its editor shows."""

from dataclasses import dataclass, replace

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.samples import samples
from agentgauge.features.trees.catalogue import meanings
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.scoring.results import Verdict
from agentgauge.scoring.starter.building import leaf_of
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.starter.suggestions import suggest
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.verdict import judge
from agentgauge.store.database import Database

_MOST_TEXTS_SCORED = 200


@dataclass(frozen=True, slots=True)
class Preview:
    """A draft's verdict or, in `problem`, why it has none. `observed` is the data behind the open node."""

    verdict: Verdict | None
    problem: str | None
    observed: Observed


def verdict(db: Database, caller: Caller, *, project_id: int, tree: Tree) -> Verdict:
    """Judge the project by this tree. Nothing is stored."""
    evidence = samples.gather(db, caller, project_id=project_id, metrics=tree.metrics)
    return _judge(db, caller, project_id, tree, evidence)


def preview(db: Database, caller: Caller, *, project_id: int, tree: Tree, node: Node) -> Preview:
    evidence = samples.gather(db, caller, project_id=project_id, metrics=tree.metrics)
    observed = Observed() if edits.is_group(node) else observe([node], evidence)[0]
    try:
        return Preview(_judge(db, caller, project_id, tree, evidence), None, observed)
    except BadInput as refusal:
        return Preview(None, refusal.message, observed)


def _judge(db: Database, caller: Caller, project_id: int, tree: Tree, evidence: Evidence) -> Verdict:
    """Judge the evidence by a draft. Empty groups are passed over, so that adding one does not take the score away."""
    leaves = [leaf.name for leaf in tree.root.leaves() if not edits.is_group(leaf)]
    if not leaves:
        raise BadInput("Add a metric, and the variants are scored as you go.")
    only_running = all(sample.unit.state != "finished" for sample in evidence.samples)
    lacking = tree.metrics - {edits.EMPTY} - {sample.metric.name for sample in evidence.samples}
    known = metric_names(db, caller, project_id=project_id) if lacking else ()
    return judge(tree, evidence, leaves=leaves, running=only_running, known_metrics=known)


def metric_names(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    return list(dict.fromkeys(m.name for m in samples.list_metrics(db, caller, project_id=project_id)))


def leaf_for(db: Database, caller: Caller, *, project_id: int, metric: str) -> Node:
    """Make a leaf that suits the metric's data.

    The metric need not have been measured yet. Texts start at one score, unless there are too many to list.
    """
    evidence = samples.gather(db, caller, project_id=project_id, metrics=[metric])
    found = {sample.metric.source: sample.metric for sample in evidence.samples}
    known = found[min(found)] if found else Metric(metric)
    (suggestion,) = suggest([known], evidence, {}, meanings(db, caller, project_id, [known]))
    leaf = leaf_of(suggestion, suggestion.title, [metric] if len(found) > 1 else [])
    texts = observe([leaf], evidence)[0].texts if leaf.undecided and not known.misfit else ()
    if 0 < len(texts) <= _MOST_TEXTS_SCORED:
        scale = Categories(tuple((text, 0.5) for text in texts))
        return replace(leaf, scale=scale, weight=1.0, undecided=False, description=None, type=None)
    return leaf


def data_of(db: Database, caller: Caller, *, project_id: int, leaf: Node) -> Observed:
    return observe([leaf], samples.gather(db, caller, project_id=project_id, metrics=[leaf.metric or ""]))[0]
