"""Gating a project's newest build."""

from dataclasses import replace

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.history.builds import builds_of, tree_of
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.scoring.gates.gate import Gate, run_gate
from agentgauge.scoring.gates.options import LAST_GOOD, BuildMarks, GateOptions, builds_needed, contenders
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow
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

    With no baseline named, it is the pinned one. With none pinned, it is the last good build, unless the
    gate is given a score to fail under.
    """
    pinned, left_out = _pinned_and_left_out(db, caller, project_id)
    named = (pinned if options.baseline is None else options.baseline, options.candidate)
    builds = [
        build
        for build in builds_of(db, caller, project_id, also=named)
        if build.is_build or build.name in named
    ]
    tree = tree or tree_of(db, caller, project_id, tree_id).tree
    names, notes = [build.name for build in builds], []
    if options.baseline is None:
        counted = [name for name in names if name not in left_out or name == options.candidate]
        candidate, _ = contenders(counted, options)
        baseline = pinned or (LAST_GOOD if options.fail_under is None else None)
        if baseline == candidate:
            baseline = None
            notes.append(f"{quoted(candidate)} is the pinned build, so it has no baseline to meet.")
        options = replace(options, baseline=baseline, candidate=candidate)
    options = replace(options, candidate=contenders(names, options)[0])
    evidence, known = samples.for_tree(
        db,
        caller,
        project_id=project_id,
        tree=tree.under(options.node),
        variants=set(builds_needed(names, tree, options)),
    )
    marks = BuildMarks({build.name for build in builds if build.accepted}, left_out)
    gate = run_gate(tree, evidence, options, known, marks)
    return replace(gate, warnings=(*notes, *gate.warnings))


def _pinned_and_left_out(db: Database, caller: Caller, project_id: int) -> tuple[str | None, set[str]]:
    names = variants.shown(project_id).with_only_columns(VariantRow.name)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        pinned = session.scalar(names.where(VariantRow.is_baseline))
        return pinned, set(session.scalars(names.where(VariantRow.left_out)))


def of_latest_build(db: Database, caller: Caller, *, project_id: int, tree: Tree) -> Gate | None:
    """Work out what `agentgauge gate` would say of the newest build.

    None where the latest build is the first, or the pinned one.
    """
    builds = [build for build in builds_of(db, caller, project_id) if build.is_build]
    if len(builds) < 2 or builds[-1].is_baseline:
        return None
    return run(db, caller, project_id=project_id, options=GateOptions(), tree=tree)


def accept(db: Database, caller: Caller, *, project_id: int, name: str) -> None:
    """Say that a build's drop is meant, so that it passes and later builds are held to it."""
    builds = {build.name: build for build in builds_of(db, caller, project_id, also=[name])}
    build = builds[known_variant(name, builds, "variant")]
    variants.change(db, caller, variant_id=build.id, change=variants.VariantUpdate(accepted=True))
