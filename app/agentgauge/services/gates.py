"""Gating a project's newest build."""

from dataclasses import replace

from agentgauge.scoring.gates.gate import (
    PREVIOUS,
    Gate,
    GateOptions,
    contenders,
    needs_all_variants,
    run_gate,
)
from agentgauge.scoring.trees.tree import Tree
from agentgauge.services import samples, trees
from agentgauge.services.access import Caller
from agentgauge.services.builds import Build, builds_of, tree_of
from agentgauge.store.database import Database
from agentgauge.wording import quoted


def run(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    options: GateOptions,
    tree_id: int | None = None,
    tree: Tree | None = None,
) -> Gate:
    """Gate with the given `tree`, the project's tree `tree_id`, or the one that the project opens on.

    With no baseline named, it is the pinned one. With none pinned, it is the previous build, unless the
    gate is given a score to fail under.
    """
    builds = builds_of(db, caller, project_id, also=(options.baseline, options.candidate))
    tree = tree or tree_of(db, caller, project_id, tree_id).tree
    names = [build.name for build in builds]
    notes = []
    if options.baseline is None:
        candidate, _ = contenders(names, options)
        baseline = _default_baseline(builds, candidate, previous=options.fail_under is None)
        options = replace(options, baseline=baseline, candidate=candidate)
        if baseline is None and options.fail_under is None:
            notes.append(
                f"{quoted(candidate)} is the first build or the pinned one, so it has no baseline to meet."
            )
    candidate, baseline = contenders(names, options)
    compared = names if needs_all_variants(tree, options) else {candidate, baseline or candidate}
    part = tree.under(options.node)
    evidence, known = samples.for_tree(db, caller, project_id=project_id, tree=part, variants=compared)
    gate = run_gate(tree, evidence, replace(options, candidate=candidate, baseline=baseline), known)
    return replace(gate, warnings=(*notes, *gate.warnings))


def _default_baseline(builds: list[Build], candidate: str, previous: bool) -> str | None:
    pinned = next((build.name for build in builds if build.is_baseline), None)
    if pinned is not None:
        return None if pinned == candidate else pinned
    return PREVIOUS if previous and candidate != builds[0].name else None


def latest_against_baseline(
    db: Database, caller: Caller, *, project_id: int, tree_id: int | None = None, node: str | None = None
) -> Gate | None:
    """What a project with a pinned baseline opens on. None without a pin, a later build or a tree."""
    builds = builds_of(db, caller, project_id)
    if not any(build.is_baseline for build in builds[:-1]):
        return None
    stored = trees.of_project(db, caller, project_id=project_id, tree_id=tree_id)
    if stored is None:
        return None
    return run(db, caller, project_id=project_id, options=GateOptions(node=node), tree=stored.tree)
