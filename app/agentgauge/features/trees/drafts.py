"""Scores a tree that is not saved yet, and finds the data that its editor shows."""

from dataclasses import dataclass, replace
from functools import partial

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.errors import BadInput
from agentgauge.features.projects import projects
from agentgauge.features.samples import older
from agentgauge.features.summaries import contests
from agentgauge.features.summaries.summaries import Missing
from agentgauge.features.trees import trees
from agentgauge.features.trees.catalogue import meanings
from agentgauge.records.series import Metric
from agentgauge.scoring.results import Verdict
from agentgauge.scoring.starter.building import leaf_of
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.starter.suggestions import suggest
from agentgauge.scoring.summaries.summary import definitions
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.store.database import Database

_MOST_TEXTS_SCORED = 200


@dataclass(frozen=True, slots=True)
class Preview:
    """A draft's verdict or, in `problem`, why it has none. `observed` is the data behind the open node."""

    verdict: Verdict | None
    problem: str | None
    observed: Observed


def verdict(db: Database, caller: Caller, *, project_id: int, tree: Tree) -> Verdict:
    """Judge the project by this tree, which is not saved.

    Summing up a long project's older builds for new leaves takes a while, and is done only for those who may write.
    """
    is_waited_for = projects.get(db, caller, project_id=project_id).allows("write")
    return _judge(
        db,
        caller,
        project_id,
        tree,
        "make" if is_waited_for or _is_saved(db, caller, project_id, tree) else "leave",
    )


def preview(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, node: Node, saved: Tree | None = None
) -> Preview:
    """Judge a draft at once, with whatever summaries the tree that it was `saved` as has in common with it."""
    observed = Observed() if edits.is_group(node) else data_of(db, caller, project_id=project_id, leaf=node)
    missing: Missing = "ask" if saved and definitions(saved) == definitions(tree) else "leave"
    try:
        return Preview(_judge(db, caller, project_id, tree, missing), None, observed)
    except BadInput as refusal:
        return Preview(None, refusal.message, observed)


def _is_saved(db: Database, caller: Caller, project_id: int, tree: Tree) -> bool:
    stored = trees.of_project(db, caller, project_id=project_id)
    return stored is not None and definitions(stored.tree) == definitions(tree)


def _judge(db: Database, caller: Caller, project_id: int, tree: Tree, missing: Missing) -> Verdict:
    """Judge the project by a draft. Empty groups are passed over, so that adding one does not take the score away."""
    leaves = [leaf.name for leaf in tree.root.leaves() if not edits.is_group(leaf)]
    if not leaves:
        raise BadInput("Add a metric, and the variants are scored as you go.")

    def judged(reader: Caller) -> Verdict:
        judge = partial(
            contests.judge, db, reader, project_id=project_id, tree=tree, leaves=leaves, missing=missing
        )
        contest = judge()
        evidence = contest.scored.evidence
        if all(sample.unit.state != "finished" for sample in evidence.samples) and any(
            run.state == "running" for run in evidence.runs
        ):
            contest = judge(running=True)
        return contest.verdict

    return shared_result(db, caller, project_id, ("draft", tree, missing), judged)


def metric_names(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    return older.metrics_of(db, caller, project_id=project_id).names


def leaf_for(db: Database, caller: Caller, *, project_id: int, metric: str) -> Node:
    """Make a leaf that suits the metric's data.

    The metric need not have been measured yet. Texts start at one score, unless there are too many to list.
    """
    evidence = older.gather_recent(db, caller, project_id=project_id, metrics=[metric]).evidence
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
    recent = older.gather_recent(db, caller, project_id=project_id, metrics=[leaf.metric or ""])
    return replace(observe([leaf], recent.evidence)[0], covers=recent.covers)
