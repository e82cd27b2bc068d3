"""A project's builds over time, and the way from a bad build down to its worst runs."""

from dataclasses import dataclass

from sqlalchemy import select

from agentgauge.journal.selection import Selection
from agentgauge.records.samples import Evidence
from agentgauge.scoring.caveats import relative_nodes
from agentgauge.scoring.culprits import Culprit
from agentgauge.scoring.history import History, trace
from agentgauge.scoring.inspection import Inspection, inspect
from agentgauge.scoring.scored import known_variant
from agentgauge.scoring.tree import Tree
from agentgauge.services import journal_events, samples
from agentgauge.services.access import Caller
from agentgauge.services.builds import Build, builds_of, tree_of
from agentgauge.services.journal_events import Line
from agentgauge.services.paging import Window
from agentgauge.store.database import Database
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow

_JOURNAL_LINES = 8
_COUNTED_KINDS = ("journal.count.", "journal.rate.")


@dataclass(frozen=True, slots=True)
class ProjectHistory:
    """`builds` follow the history's `variants`."""

    tree_id: int
    builds: list[Build]
    history: History


@dataclass(frozen=True, slots=True)
class RunLinks:
    has_journal: bool
    video_url: str | None


@dataclass(frozen=True, slots=True)
class BuildInspection:
    """`runs` has the worst runs by id. `lines` start the journal of the first leaf's worst run and agent."""

    tree_id: int
    build: Build
    inspection: Inspection
    runs: dict[str, RunLinks]
    lines: list[Line]


def get(
    db: Database, caller: Caller, *, project_id: int, tree_id: int | None = None, node: str | None = None
) -> ProjectHistory:
    stored = tree_of(db, caller, project_id, tree_id)
    evidence = _evidence(db, caller, project_id, stored.tree, node, None)
    # Read after the evidence, so that a build which arrives in between is merely not shown yet.
    builds = {build.name: build for build in builds_of(db, caller, project_id)}
    evidence = Evidence(
        tuple(name for name in evidence.variants if name in builds), evidence.samples, evidence.runs
    )
    history = trace(stored.tree, evidence, node=node)
    return ProjectHistory(stored.id, [builds[name] for name in history.variants], history)


def inspect_build(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    scenario: str | None = None,
    against: str | None = None,
    tree_id: int | None = None,
    node: str | None = None,
) -> BuildInspection:
    """Compared with `against`; else with the pinned baseline if that is older, or with the previous build."""
    stored = tree_of(db, caller, project_id, tree_id)
    builds = {build.name: build for build in builds_of(db, caller, project_id, also=(variant, against))}
    earlier = list(builds)[: list(builds).index(known_variant(variant, builds))]
    references = [*(name for name in earlier if builds[name].is_baseline), *earlier[-1:]]
    if against is not None:
        references = [known_variant(against, builds, "baseline")]
    references = [name for name in references if name != variant]
    found = None
    # A scenario that is newer than the baseline can only be compared with the previous build.
    for reference in references or [None]:
        names = [variant] if reference is None else [reference, variant]
        everyone = bool(relative_nodes(stored.tree.root))
        evidence = _evidence(db, caller, project_id, stored.tree, node, list(builds) if everyone else names)
        found = inspect(stored.tree, evidence, variant, reference, node, scenario)
        if found.reference is not None:
            break
    assert found is not None
    runs = _links(db, [int(c.key) for leaf in found.leaves for c in leaf.worst if c.kind == "run"])
    return BuildInspection(stored.id, builds[variant], found, runs, _lines(db, caller, found, runs))


def selection_for(metric: str, culprit: Culprit) -> Selection:
    """The journal lines behind a run's value: its worst agent's, of the kind that the metric counts."""
    kind = next((metric.removeprefix(start) for start in _COUNTED_KINDS if metric.startswith(start)), "")
    return Selection(agent=culprit.agent or "", kind=kind)


def _evidence(
    db: Database, caller: Caller, project_id: int, tree: Tree, node: str | None, variants: list[str] | None
) -> Evidence:
    metrics = (tree if node is None else Tree(tree.name, tree.find(node))).metrics
    return samples.gather(db, caller, project_id=project_id, metrics=metrics, variants=variants)


def _links(db: Database, run_ids: list[int]) -> dict[str, RunLinks]:
    query = (
        select(RunRow.id, JournalRow.events, RunRow.video_url)
        .outerjoin(JournalRow, JournalRow.run_id == RunRow.id)
        .where(RunRow.id.in_(run_ids))
    )
    with db.read() as session:
        return {str(id_): RunLinks(bool(events), video) for id_, events, video in session.execute(query)}


def _lines(db: Database, caller: Caller, found: Inspection, runs: dict[str, RunLinks]) -> list[Line]:
    leaf = found.leaves[0]
    if not leaf.worst or leaf.worst[0].kind != "run" or not runs[leaf.worst[0].key].has_journal:
        return []
    selection, window = selection_for(leaf.metric, leaf.worst[0]), Window(limit=_JOURNAL_LINES)
    return list(
        journal_events.page(
            db, caller, run_id=int(leaf.worst[0].key), selection=selection, window=window
        ).items
    )
