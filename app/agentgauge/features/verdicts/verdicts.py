"""A project's verdict: its tree, scored on its evidence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.errors import NotFound
from agentgauge.features.history import gates
from agentgauge.features.runs import variants
from agentgauge.features.samples import windows
from agentgauge.features.summaries import contests, summaries
from agentgauge.features.summaries.contests import IfPending, StillPendingError
from agentgauge.features.summaries.summaries import Missing
from agentgauge.features.trees import trees
from agentgauge.features.trees import weights as tree_weights
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.samples import Evidence
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.gates.reports import beside_verdict
from agentgauge.scoring.results import Coverage, Difference, Gap, Verdict
from agentgauge.scoring.scores.readings import UnitValue, unit_values
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.summaries.panorama import Standing, standing_of
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.standings import statuses
from agentgauge.scoring.verdicts.verdict import compare
from agentgauge.store.database import Database
from agentgauge.store.memo import do_not_keep


@dataclass(frozen=True, slots=True)
class VerdictQuestion:
    """What to judge. Left empty, it is every variant on the whole of the tree that the project opens on.

    A project with a pinned baseline compares only it and the latest build, unless `all_variants`.
    `weights` are tried in place of the tree's own. `first` and `second` are the variants whose gap is
    explained: by default the two best, or the latest build and then the baseline. Between two variants, the
    headline speaks of `first`. A long project also shows the `drawn` variant, and `before` asks for the window of
    builds just before one, in place of them all.
    """

    tree: int | None = None
    version: int | None = None
    node: str | None = None
    leaves: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    running: bool = False
    weights: Mapping[str, float] = field(default_factory=dict)
    first: str | None = None
    second: str | None = None
    all_variants: bool = False
    before: str | None = None
    drawn: str | None = None


@dataclass(frozen=True, slots=True)
class VerdictAnswer:
    """A verdict with the question's terms and the gap that it explains.

    `weights` are those that differed from the tree's. `units` are the runs behind a verdict on one leaf.
    `baseline` is set where the verdict holds the latest build against the pinned one, and `coverage` where it
    ranks only some of a long project's builds.

    Saved verdicts hold this as JSON for ever, so a field is never removed and a new one needs a default.
    """

    tree_id: int
    tree_version: int
    weights: dict[str, float]
    verdict: Verdict
    gap: Gap | None
    difference: Difference | None
    units: tuple[UnitValue, ...]
    running_runs: int
    baseline: str | None = None
    coverage: Coverage | None = None


def ask(
    db: Database, caller: Caller, *, project_id: int, question: VerdictQuestion, wait: bool = True
) -> VerdictAnswer:
    """Answer the question, once for all who ask it of the same data.

    Without `wait`, a long project whose summaries are still being made is judged on its newest builds, and the
    answer says so.
    """
    missing: Missing = "make" if wait else "ask"

    def shared(if_pending: IfPending) -> VerdictAnswer:
        answer = partial(ask_with_evidence, db, project_id=project_id, question=question, missing=missing)
        key = "verdict", repr(question), missing, if_pending
        return shared_result(
            db, caller, project_id, key, lambda reader: answer(reader, if_pending=if_pending)[0]
        )

    try:
        return shared("raise")
    except StillPendingError:
        do_not_keep()
        return shared("assume")


def ask_in_full(
    db: Database, caller: Caller, *, project_id: int, question: VerdictQuestion
) -> tuple[VerdictAnswer, Standing | None]:
    """Answer with every build that is weighed. If they are too many for that, add all their scores from summaries."""
    answer = ask(db, caller, project_id=project_id, question=question)
    if answer.coverage is None or not answer.coverage.weighs_all:
        return answer, None
    if answer.coverage.can_show_all:
        return ask(db, caller, project_id=project_id, question=replace(question, all_variants=True)), None
    question = replace(question, tree=answer.tree_id, version=answer.tree_version)
    tree = reweigh(_tree_for(db, caller, project_id=project_id, question=question).tree, answer.weights)
    names = windows.roster_of(db, project_id).counted
    panorama = summaries.load(
        db, caller, project_id=project_id, tree=tree, names=names, missing="make", running=question.running
    ).panorama
    if panorama is None:
        return answer, None
    return answer, standing_of(panorama, tree, node=question.node, leaves=question.leaves)


def ask_with_evidence(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    question: VerdictQuestion,
    missing: Missing = "make",
    if_pending: IfPending = "window",
) -> tuple[VerdictAnswer, Scored]:
    stored = _tree_for(db, caller, project_id=project_id, question=question)
    weights = changed_weights(stored.tree, question.weights)
    tree = reweigh(stored.tree, weights) if weights else stored.tree
    pinned = _pinned_pair(db, caller, project_id, question)
    baseline, latest = pinned or (None, None)
    if latest and not (question.first or question.second):
        question = replace(question, first=latest)
    contest = contests.judge(
        db,
        caller,
        project_id=project_id,
        tree=tree,
        node=question.node,
        leaves=question.leaves,
        running=question.running,
        variants=question.variants or pinned,
        all_variants=question.all_variants,
        before=question.before,
        also=[name for name in (question.first, question.second, question.drawn) if name],
        about=question.first or latest,
        missing=missing,
        if_pending=if_pending,
    )
    verdict, scored, evidence = contest.verdict, contest.scored, contest.scored.evidence
    running_runs = sum(run.state == "running" for run in evidence.runs)
    if running_runs and not question.running:
        verdict = _with_live_statuses(verdict, tree, evidence, question)
    is_whole = not (question.node or question.leaves or question.running)
    if pinned and is_whole and evidence.variants == pinned:
        gate = gates.run(db, caller, project_id=project_id, options=GateOptions(baseline, latest), tree=tree)
        verdict = replace(verdict, headline=beside_verdict(gate, verdict))
    gap, difference = _explained(scored, verdict, question)
    units = tuple(unit_values(scored, scored.root.name)) if scored.root.is_leaf else ()
    answer = VerdictAnswer(
        stored.id,
        stored.version,
        weights,
        verdict,
        gap,
        difference,
        units,
        running_runs,
        baseline,
        contest.coverage,
    )
    return answer, scored


def _pinned_pair(db: Database, caller: Caller, project_id: int, question: VerdictQuestion) -> tuple[str, ...]:
    """Find the baseline and the build to hold against it: the one that the question names, or else the newest."""
    if question.variants or question.all_variants or question.before:
        return ()
    pair = variants.baseline_and_latest(db, caller, project_id=project_id)
    named = {question.first, question.second} - {None}
    if not pair or named <= set(pair):
        return pair
    others = [name for name in variants.names(db, caller, project_id=project_id) if name in named - {pair[0]}]
    return (pair[0], *(others or pair[1:])) if len(others) < 2 else ()


def _tree_for(db: Database, caller: Caller, *, project_id: int, question: VerdictQuestion) -> StoredTree:
    stored = trees.of_project(
        db, caller, project_id=project_id, tree_id=question.tree, version=question.version
    )
    if stored is None:
        raise NotFound(
            "This project has no tree yet. Start one from its metrics, or upload one.", field="tree"
        )
    return stored


def keep_weights(db: Database, caller: Caller, *, project_id: int, question: VerdictQuestion) -> StoredTree:
    """Save the question's weights as a new version of its tree."""
    stored = _tree_for(db, caller, project_id=project_id, question=question)
    weights = changed_weights(stored.tree, question.weights)
    return tree_weights.save(db, caller, tree_id=stored.id, weights=weights, edited_version=stored.version)


def changed_weights(tree: Tree, weights: Mapping[str, float]) -> dict[str, float]:
    """The weights that differ from the tree's by more than a slider's rounding."""
    own = {node.name: node.weight for node in tree.root.walk()}
    return {
        name: weight for name, weight in weights.items() if not math.isclose(weight, own.get(name, math.nan))
    }


def _with_live_statuses(
    verdict: Verdict, tree: Tree, evidence: Evidence, question: VerdictQuestion
) -> Verdict:
    """Give unscored variants the status of their running runs.

    A running run binds leaves as it reports, but they are aggregated only once it has finished.
    """
    if all(variant.score is not None for variant in verdict.variants):
        return verdict
    live = score_tree(tree, evidence, node=question.node, leaves=question.leaves, running=True)
    status = dict(zip(live.variants, statuses(live), strict=True))
    updated = tuple(
        variant
        if variant.score is not None
        else replace(
            variant, status="BOUND" if status[variant.name] == "AGGREGATED" else status[variant.name]
        )
        for variant in verdict.variants
    )
    return replace(verdict, variants=updated)


def _explained(
    scored: Scored, verdict: Verdict, question: VerdictQuestion
) -> tuple[Gap | None, Difference | None]:
    ranked = [variant.name for variant in verdict.variants if variant.score is not None]
    if len(ranked) < 2:
        return None, None
    chosen = [name if name in ranked else None for name in (question.first, question.second)]
    first = chosen[0] or next(name for name in ranked if name != chosen[1])
    second = chosen[1] if chosen[1] and chosen[1] != first else next(name for name in ranked if name != first)
    if [first, second] == ranked[:2]:
        return verdict.gap, verdict.differences[0]
    gap, difference = compare(scored, first, second)
    return gap, next((d for d in verdict.differences if (d.first, d.second) == (first, second)), difference)
