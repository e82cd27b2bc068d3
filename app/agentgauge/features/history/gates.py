"""Gating a project's newest build."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.errors import BadInput
from agentgauge.features.history import stretches
from agentgauge.features.history.builds import Lineup, evidence_of, lineup_of, names_to_suggest, tree_of
from agentgauge.features.matches.samples import opponents
from agentgauge.features.ratings.blindness import is_blind, reads_ratings
from agentgauge.features.runs import variants
from agentgauge.features.samples.windows import window_of
from agentgauge.features.summaries.code import CODE
from agentgauge.features.summaries.shelves import shared_stamp
from agentgauge.records.samples import Evidence
from agentgauge.scoring.gates.gate import Gate, gate_of
from agentgauge.scoring.gates.lines import BuildLine
from agentgauge.scoring.gates.options import LAST_GOOD, BuildMarks, GateOptions, contenders, wants_last_good
from agentgauge.scoring.gates.replay import LONGEST_STRETCH, SHORTEST_STRETCH, Replay
from agentgauge.scoring.gates.track import NOISE_BUILDS
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.memo import stop_if_abandoned, taking_turns
from agentgauge.store.stamps import variant_stamps
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class Unsettled:
    """Says that so many `builds` are still to be gated in turn before the last good one is known."""

    builds: int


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
    chosen = tree or tree_of(db, caller, project_id, tree_id).tree

    def compute(reader: Caller) -> Gate:
        replay, notes = _replay(db, reader, project_id, lineup_of(db, reader, project_id), chosen, options)
        if options.candidate is None:
            opponents(db, project_id).check_candidate(replay.candidate)
        gate = gate_of(replay)
        return replace(gate, warnings=(*notes, *gate.warnings))

    return shared_result(db, caller, project_id, ("gate", repr(chosen), options), compute)


def of_latest_build(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, most_stretches: int | None = None
) -> Gate | Unsettled | None:
    """Work out what `agentgauge gate` would say of the newest build.

    There is none where that is the first, the pinned one, or a player that may be an opponent.
    With `most_stretches`, a long project's older builds get about that much work, and the answer may be unsettled.
    """
    lineup = lineup_of(db, caller, project_id)
    builds = lineup.builds()
    if len(builds) < 2 or builds[-1] in (lineup.pinned, *opponents(db, project_id).unsure):
        return None
    left = 0 if most_stretches is None else _advance(db, caller, project_id, lineup, tree, most_stretches)
    if left > LONGEST_STRETCH and not window_of(db, caller, project_id=project_id, among=builds).is_whole:
        return Unsettled(left)
    return run(db, caller, project_id=project_id, options=GateOptions(), tree=tree)


def catch_up(db: Database, caller: Caller, *, project_id: int) -> int:
    """Take one step towards the last good build by the tree that the project opens on. Return the builds left."""
    try:
        tree = tree_of(db, caller, project_id, None).tree
        return _advance(db, caller, project_id, lineup_of(db, caller, project_id), tree, 1)
    except BadInput:
        # There is no tree or no build, or they do not fit each other. Whoever asks for the gate is told so.
        return 0


def accept(db: Database, caller: Caller, *, project_id: int, name: str) -> None:
    """Say that a build's drop is meant, so that it passes and later builds are held to it."""
    lineup = lineup_of(db, caller, project_id)
    id_ = lineup.ids[known_variant(name, lineup.counted(also=[name]), "variant")]
    variants.change(db, caller, variant_id=id_, change=variants.VariantUpdate(accepted=True))


def _advance(db: Database, caller: Caller, project_id: int, lineup: Lineup, tree: Tree, most: int) -> int:
    replay, _ = _replay(db, caller, project_id, lineup, tree, GateOptions())
    if not (left := replay.advance(0)) or not most:
        return left
    with taking_turns(db):
        return replay.advance(most)


def _replay(
    db: Database, caller: Caller, project_id: int, lineup: Lineup, tree: Tree, options: GateOptions
) -> tuple[Replay, list[str]]:
    """Fill in the options' defaults, and set up the gate. The notes tell of a default that could not be used."""
    named = (lineup.pinned if options.baseline is None else options.baseline, options.candidate)
    names, notes = lineup.builds(also=named), []
    if options.baseline is None:
        counted = [name for name in names if name not in lineup.left_out or name == options.candidate]
        candidate, _ = contenders(counted, options)
        baseline = lineup.pinned or (LAST_GOOD if options.fail_under is None else None)
        if baseline == candidate:
            baseline = None
            notes.append(f"{quoted(candidate)} is the pinned build, so it has no baseline to meet.")
        options = replace(options, baseline=baseline, candidate=candidate)
    part, ids, is_long = tree.under(options.node), lineup.ids, len(names) > NOISE_BUILDS + SHORTEST_STRETCH

    def gather(some: Sequence[str]) -> Evidence:
        stop_if_abandoned()
        return evidence_of(db, caller, project_id, part, {ids[name]: name for name in some}, of_many=is_long)

    marks = BuildMarks(lineup.accepted, lineup.left_out)
    line = BuildLine(names, marks, gather, partial(names_to_suggest, db, caller, project_id, part))
    if wants_last_good(names, options):
        question, stamps = _question(db, caller, project_id, tree, options), variant_stamps(db, project_id)
        shared = shared_stamp(db, project_id, part.metrics)
        line = replace(
            line,
            stamps={name: f"{id_}:{stamps.get(id_)}:{shared}" for name, id_ in ids.items()},
            kept=stretches.load(db, project_id, question, ids),
            keep=partial(stretches.keep, db, project_id, question, ids),
        )
    return Replay(tree, line, options), notes


def _question(db: Database, caller: Caller, project_id: int, tree: Tree, options: GateOptions) -> str:
    """Digest all but the builds that decides whether one passes against another.

    A rater who may not see every rating has results of their own.
    """
    with db.read() as session:
        is_own = reads_ratings(tree.metrics) and is_blind(session, caller, project_id)
    asked = tree, options.node, options.fail_under, options.allow_failed_runs, is_own and caller.user_id
    return blake2b(repr((asked, CODE)).encode(), digest_size=12).hexdigest()
